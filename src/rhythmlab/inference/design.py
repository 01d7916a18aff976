"""Who is compared with whom: groups, pairs, people and strata."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.tables import LABELS, matching
from rhythmlab.formats.words import listed, ordered
from rhythmlab.limits import GROUPS
from rhythmlab.settings import REGIONS, Settings

STRATA = ("window_s", "region")
"""Rows that differ in these columns belong to different strata, which are analysed apart."""
_SPEAKERS_NAMED = 4
FEWEST_SPEAKERS = 2
"""A group needs this many speakers for one of them to be held out, or for them to vary."""


def pairs(table: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each two of the table's groups, in alphabetical order."""
    return combinations(ordered(table["group"].unique()), 2)


def require_few_groups(count: int) -> None:
    """Fail at once if there are too many groups to compare."""
    if count > GROUPS:
        raise RhythmlabError(
            f"There are {count:,} groups, and at most {GROUPS} can be compared. A group is a language "
            "or a dialect: are speakers or files listed as groups?"
        )


def contrast_name(first: str, second: str) -> str:
    """A pair of groups as tables name it."""
    return f"{first} - {second}"


def codes(labels: pd.Series) -> np.ndarray:
    """A number from 0 for each label: its place in alphabetical order."""
    return pd.Index(ordered(labels.unique())).get_indexer(labels)


def people(table: pd.DataFrame, settings: Settings) -> np.ndarray:
    """A number from 0 for each row's speaker. One name in two groups is two, unless paired."""
    names = codes(table["speaker"])
    if settings.paired_speakers or table.empty:
        return names
    # No group's code reaches len(table), so each combination gets a number of its own.
    name_in_group = names * len(table) + codes(table["group"])
    _, without_gaps = np.unique(name_in_group, return_inverse=True)
    return without_gaps


def names_in_two_groups(table: pd.DataFrame, settings: Settings) -> list[str]:
    """A note, if speakers of different groups have the same name and are not taken for one."""
    if settings.paired_speakers:
        return []
    names = table[["group", "speaker"]].drop_duplicates()["speaker"]
    shared = ordered(names[names.duplicated()])
    if not shared:
        return []
    return [
        f"the same name in two groups ({listed(shared, _SPEAKERS_NAMED)}) counts as two people. If "
        "it is one person, as with bilinguals, set paired_speakers=true"
    ]


def rank_rows_by_value(table: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Return each row's dense rank, from 0, in the lexicographic order of its values in `columns`.

    Seeded sampling that follows this rank cannot depend on labels or on the order of rows or columns.
    """
    if not len(columns):
        return np.zeros(len(table), int)
    values = table[sorted(columns)].to_numpy(float, na_value=np.nan)
    return np.unique(np.nan_to_num(values, nan=np.inf), axis=0, return_inverse=True)[1]


def list_numeric_features(table: pd.DataFrame) -> list[str]:
    """List the numeric columns of `table` that are not labels."""
    return [name for name in table.select_dtypes("number") if name not in LABELS]


def convert_labels_to_text(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with its columns `group` and `speaker` as text, even if they held numbers."""
    return table.astype({name: str for name in ("group", "speaker") if name in table})


def with_enough_speakers(table: pd.DataFrame) -> pd.DataFrame:
    """The table without its groups of one speaker."""
    speakers_in_group = table.groupby("group")["speaker"].transform("nunique")
    return table[speakers_in_group >= FEWEST_SPEAKERS]


def _is_where_speakers_live(table: pd.DataFrame) -> bool:
    """Whether `region` has one value for each speaker, and so names no part of their tokens."""
    if table["region"].isin(REGIONS).all():
        return False
    regions = table["region"].astype("string").str.strip().str.casefold()
    regions = regions.mask(regions == "")  # it need be given only once
    return regions.groupby([table["group"], table["speaker"]]).nunique().max() <= 1


def select_features(table: pd.DataFrame, features: str | Sequence[str]) -> list[str]:
    """Return the columns that match `features` if it is a regular expression, or else its names."""
    return matching(table.columns, features) if isinstance(features, str) else list(features)


def checked(
    table: pd.DataFrame, features: str | Sequence[str], *, predictors: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """A user's table with its labels as text, and the feature columns that `features` picks.

    The new table has those columns, the labels, the strata and the `predictors`. Its rows are
    numbered from 0.
    """
    for name in ("group", "speaker"):
        if name not in table or table[name].isna().any():
            raise RhythmlabError(f"The table needs a '{name}' in every row.")
    columns = select_features(table, features)
    for name in columns:
        if name not in table:
            raise RhythmlabError(f"The table has no column '{name}'.")
        values = table[name]
        if not pd.api.types.is_numeric_dtype(values) or np.isinf(values.array).any():
            raise RhythmlabError(f"Column '{name}' must hold finite numbers or blanks.")
    labels = table.reindex(columns=["group", "speaker", "gender"])  # a missing gender is blank
    labels = labels.astype(object).fillna("").astype(str)
    require_few_groups(labels["group"].nunique())
    if "region" in table and "region" not in predictors and _is_where_speakers_live(table):
        table = table.drop(columns="region")
    further = [name for name in predictors if name not in labels]
    rest = table[list(dict.fromkeys(stratum_columns(table) + further + columns))]
    return pd.concat([labels, rest], axis=1).reset_index(drop=True), columns


def require_two_groups(table: pd.DataFrame) -> None:
    """Fail if there is nothing to compare."""
    if table["group"].nunique() < 2:
        raise RhythmlabError("The table has only one group, so there is nothing to compare.")


def prepared(table: pd.DataFrame, features: str | Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """As `checked`, for an analysis that cannot begin without two groups."""
    table, columns = checked(table, features)
    require_two_groups(table)
    return table, columns


def unpooled(table: pd.DataFrame, features: str | Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """As `checked`, for an analysis that takes all rows together: they must be of one stratum."""
    table, columns = checked(table, features)
    for name in stratum_columns(table):
        if table[name].nunique() > 1:
            raise RhythmlabError(
                f"The table has rows for more than one {name}, which must not be pooled. Choose "
                "the rows of one."
            )
    return table, columns


def stratum_columns(table: pd.DataFrame) -> list[str]:
    """Those of `STRATA` that the table has."""
    return [name for name in STRATA if name in table]


def strata(
    table: pd.DataFrame, *, predictors: Sequence[str] = ()
) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    """Each window or region, such as ``{"window_s": 3}``, with its rows.

    A column that is among a model's `predictors` splits nothing.
    """
    names = [name for name in stratum_columns(table) if name not in predictors]
    if not names:
        yield {}, table
        return
    for values, rows in table.groupby(names, dropna=False):
        yield dict(zip(names, values)), rows


def thinned(speakers: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Indices of at most `most` random rows, evenly over the speakers, and at least one of each."""
    if len(speakers) <= most:
        return np.arange(len(speakers))
    shuffled = np.random.default_rng(seed).permutation(len(speakers))
    by_speaker = pd.Series(speakers[shuffled]).groupby(speakers[shuffled])
    # A speaker's first row has turn 0, their second turn 1, and so on. Early turns are kept.
    turn = by_speaker.cumcount().to_numpy()
    count = max(most, by_speaker.ngroups)
    earliest = np.argsort(turn, kind="stable")[:count]
    return np.sort(shuffled[earliest])
