"""The user's own columns in a feature table. They may be private, so `run` omits them by default."""

import re
from collections.abc import Collection

import pandas as pd

from rhythmlab.corpus.tiers import matches
from rhythmlab.formats.tables import LABELS
from rhythmlab.formats.words import listed
from rhythmlab.measurement.f0_columns import F0_RANGE
from rhythmlab.measurement.measured import Measured

PREFIX = "user_"
"""Stands before a user's column whose name could be taken for one of ours."""
_OUR_NAMES = {*LABELS, *F0_RANGE, "start_s", "end_s", "duration_s"}
_OUR_NAMES |= {"vot_s", "lead_s", "lag_s", "rate_hz"}
_OUR_NAMES -= {"consonant", "vowel"}  # a manifest's columns of these names are ours
# A pattern such as "^rec_" must not take in a user's rec_date.
_OUR_FAMILIES = re.compile(
    r"(am|fm|mfcc|ext|est|rec|pro|man|voice|f[123]|flux|centroid|rolloff|entropy|exc)_"
)


def is_like_ours(name: str) -> bool:
    """Whether a column of this name could be taken for one that we measure or fill."""
    return name in _OUR_NAMES or bool(_OUR_FAMILIES.match(name))


def _as_written(measured: Measured) -> pd.DataFrame:
    """The cells that the corpus has for each row of the table, under their own names."""
    places = measured.table.index.unique()
    utterances = [measured.utterances[place] for place in places]
    rows = [dict(utterance.of_speaker + utterance.of_recording) for utterance in utterances]
    return pd.DataFrame(rows, places, dtype=str).fillna("").loc[measured.table.index]


def _new_names(written: pd.DataFrame, table: pd.DataFrame) -> dict[str, str]:
    """Each column's name in the table. One that the table already has, cell for cell, has none."""
    names: dict[str, str] = {}
    for name in written:
        if name in table and list(table[name]) == list(written[name]):
            continue
        new_name = name
        if name in table or is_like_ours(name):
            new_name = PREFIX + name
            while new_name in written or new_name in table or new_name in names.values():
                new_name = PREFIX + new_name
        names[name] = new_name
    return names


def users_columns(measured: Measured) -> pd.DataFrame:
    """The user's columns as text, with a row for each of the table's."""
    written = _as_written(measured)
    names = _new_names(written, measured.table)
    return written[list(names)].rename(columns=names)


def with_users_columns(measured: Measured, only: Collection[str] | None = None) -> pd.DataFrame:
    """The table with the user's columns after `gender`: all of them, or `only` those named."""
    table = measured.table
    if table.empty:
        return table
    own = users_columns(measured)
    if only is not None:
        own = own[[name for name in own if name in only]]
    labels_end = table.columns.get_loc("gender") + 1
    return pd.concat([table.iloc[:, :labels_end], own, table.iloc[:, labels_end:]], axis=1)


def select_users_columns(measured: Measured, patterns: str) -> list[str]:
    """Select the user's columns whose original or prefixed name matches a comma-separated pattern."""
    written = _as_written(measured)
    new_names = _new_names(written, measured.table)
    return [
        new_names.get(name, name)
        for name in written
        if any(
            matches(text, pattern)
            for text in (name, new_names.get(name, name))
            for pattern in patterns.split(",")
        )
    ]


def describe_users_columns(measured: Measured, only: Collection[str] | None = None) -> str:
    """For the terminal: which columns were copied (all, or `only` those), and under what names."""
    copied, omitted = [], []
    for old, new in _new_names(_as_written(measured), measured.table).items():
        if only is None or new in only:
            copied.append(f"'{old}'" if old == new else f"'{old}' as '{new}'")
        else:
            omitted.append(f"'{old}'")
    sentences = []
    if copied:
        sentences.append(
            f"The feature table has your columns {listed(copied, len(copied))}. Look at them before "
            "you pass it on."
        )
    if omitted:
        sentences.append(
            f"Your columns {listed(omitted, len(omitted))} are not copied to the results. The "
            "setting keep_columns copies those that it names."
        )
    return " ".join(sentences)
