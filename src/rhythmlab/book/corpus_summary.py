"""Who was recorded, and for how long: the rhythm paper's Table 1."""

import pandas as pd

from rhythmlab.formats.missing_values import MissingValues
from rhythmlab.formats.words import counted, listed, ordered
from rhythmlab.inference.design import people
from rhythmlab.inference.lengths import differ_in_length, mean_lengths
from rhythmlab.measurement.measured import Measured
from rhythmlab.settings import DEFAULTS, Changes, Settings

_MAX_AGE_YEARS = 125
GROUPS_NAMED = 12
"""A sentence names at most this many groups."""
_VOICES_NAMED = 20


def by_group(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each group's name and rows, and last those of all groups together."""
    rows = table.groupby("group")
    each = [(group, rows.get_group(group)) for group in ordered(table["group"].unique())]
    return [*each, ("All groups", table)]


def one_row_each(rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The first row of each speaker."""
    seen_before = pd.Series(people(rows, settings)).duplicated().to_numpy()
    return rows[~seen_before]


def speaker_counts(speakers: pd.DataFrame) -> dict[str, int]:
    """From one row for each speaker: how many they are, and how many are men and women."""
    return {
        "speakers": len(speakers),
        "men": (speakers["gender"] == "M").sum(),
        "women": (speakers["gender"] == "F").sum(),
    }


def inventory(table: pd.DataFrame, *, settings: Changes = None) -> pd.DataFrame:
    """Count each group's speakers and utterances.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, with `group`, `speaker`, `gender`, `duration_s`, and perhaps
        `age` as text.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers`.

    Returns
    -------
    pandas.DataFrame
        A row for each group, and one for all. Ages are in years, and are left out if nobody has
        one. `mean_s` and `sd_s` are of the utterances' lengths, in seconds.

    References
    ----------
    Gogoi et al., Table 1.

    Examples
    --------
    >>> study, page = rl.open_chapter("recordings")
    >>> rl.book.inventory(study.table)["utterances"].tolist()
    [4, 4, 8]
    """
    chosen = DEFAULTS.changed(settings)
    if "age" not in table:
        table = table.assign(age="")
    table = MissingValues(chosen.missing_values).mask_table(table, ["age"])
    found = []
    for group, rows in by_group(table):
        speakers = one_row_each(rows, chosen)
        ages = pd.to_numeric(speakers["age"].str.replace(",", "."), errors="coerce")
        ages = ages[ages.between(0, _MAX_AGE_YEARS)]  # a code such as -999 is no age
        found.append(
            {
                "group": group,
                **speaker_counts(speakers),
                "age_mean": ages.mean(),
                "age_sd": ages.std(),
                "utterances": len(rows),
                "minutes": rows["duration_s"].sum() / 60,
                "mean_s": rows["duration_s"].mean(),
                "sd_s": rows["duration_s"].std(),
            }
        )
    counts = pd.DataFrame(found)
    if counts["age_mean"].isna().all():
        return counts.drop(columns=["age_mean", "age_sd"])
    return counts


def utterances_by_window(table: pd.DataFrame, *, settings: Changes = None) -> pd.DataFrame:
    """Count the utterances that are long enough for each window.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance and window.
    settings : dict, optional
        Changes to the defaults. This step uses `windows`.

    Returns
    -------
    pandas.DataFrame
        A row for each group and one for all, with a column for each window.

    Examples
    --------
    >>> table = pd.DataFrame({"group": "A", "window_s": [3, 4, 3]})
    >>> rl.book.utterances_by_window(table).head(1)
      group  fit 3 s  fit 4 s  fit 5 s
    0     A        2        1        0
    """
    windows = DEFAULTS.changed(settings).windows
    found = []
    for group, rows in by_group(table):
        counts = {
            f"fit {window_s:g} s": (rows["window_s"] == window_s).sum() for window_s in windows
        }
        found.append({"group": group, **counts})
    return pd.DataFrame(found)


def exclusion_counts(measured: Measured) -> pd.DataFrame:
    """Count what was left out, by group and by kind of cause.

    Parameters
    ----------
    measured : Measured
        ``study.rhythm`` or ``study.stops``.

    Returns
    -------
    pandas.DataFrame
        With the columns `group`, `cause` and `excluded`.

    Examples
    --------
    >>> study, page = rl.open_chapter("recordings", {"windows": 20})
    >>> rl.book.exclusion_counts(study.rhythm)
       group      cause  excluded
    0  Alpha  too short         4
    1   Beta  too short         4
    """
    counts = measured.left_out.groupby(["group", "kind"]).size()
    return counts.reset_index(name="excluded").rename(columns={"kind": "cause"})


def describe_corpus(table: pd.DataFrame, excluded: int, *, settings: Changes = None) -> str:
    """Say how much speech the analysis uses.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each usable utterance.
    excluded : int
        How many were left out.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers`.

    Returns
    -------
    str

    Examples
    --------
    >>> table = rl.datasets.simulated_table((2, 3)).assign(duration_s=6)
    >>> print(rl.book.describe_corpus(table, excluded=1))
    The analysis uses 50 utterances (5.0 minutes) from 5 speakers in 2 groups: G1 and G2.
    1 was excluded.
    """
    groups = ordered(table["group"])
    speakers = len(one_row_each(table, DEFAULTS.changed(settings)))
    verb = "was" if excluded < 2 else "were"
    return (
        f"The analysis uses {counted(len(table), 'utterance')} "
        f"({table['duration_s'].sum() / 60:.1f} minutes) from {counted(speakers, 'speaker')} in "
        f"{counted(len(groups), 'group')}: {listed(groups, GROUPS_NAMED)}. "
        f"{excluded or 'None'} {verb} excluded."
    )


def describe_lengths(table: pd.DataFrame) -> str:
    """Say how long the groups' utterances are, with a warning if they differ by over 15%.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, with `group` and `duration_s`.

    Returns
    -------
    str

    Examples
    --------
    >>> rl.book.describe_lengths(pd.DataFrame({"group": ["A", "B"], "duration_s": [8.0, 8.4]}))
    'Mean utterance length runs from 8.0 s (A) to 8.4 s (B).'
    """
    means = mean_lengths(table)
    if len(means) < 2:
        return f"Utterances last {means.iloc[0]:.1f} s on average."
    span = (
        f"Mean utterance length runs from {means.min():.1f} s ({means.idxmin()}) "
        f"to {means.max():.1f} s ({means.idxmax()})."
    )
    if differ_in_length(table):
        return f"{span} That alone can set the groups' features apart, whatever their rhythm."
    return span


def describe_voices(alike: pd.DataFrame) -> list[str]:
    """Name the speakers who sound like one person, if any do.

    Parameters
    ----------
    alike : pandas.DataFrame
        From `inference.same_voices`.

    Returns
    -------
    list of str

    Examples
    --------
    >>> row = {"first_group": "A", "first_speaker": "1", "second_group": "B", "second_speaker": "4"}
    >>> print(rl.book.describe_voices(pd.DataFrame([row]))[0])
    These speakers sound like one person: A/1 = B/4. Listen to them. ...
    """
    if alike.empty:
        return []
    names = []
    for row in alike.itertuples():
        first = f"{row.first_group}/{row.first_speaker}"
        names.append(f"{first} = {row.second_group}/{row.second_speaker}")
    sentence = (
        f"These speakers sound like one person: {listed(names, _VOICES_NAMED)}. Listen to them. If "
        "they are one, give them one name, and set paired_speakers if they are in two groups."
    )
    return [sentence]
