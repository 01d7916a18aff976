"""Whether the groups' utterances differ in length, and how to make them equally long."""

import numpy as np
import pandas as pd

from rhythmlab.inference.design import (
    list_numeric_features,
    rank_rows_by_value,
    with_enough_speakers,
)

LENGTH_RATIO = 1.15
"""Groups whose mean lengths are further apart than this are said to differ in length."""


def mean_lengths(table: pd.DataFrame) -> pd.Series:
    """Each group's mean utterance length, in seconds."""
    return table.groupby("group")["duration_s"].mean()


def differ_in_length(table: pd.DataFrame) -> bool:
    """Whether the longest group's mean exceeds the shortest's by `LENGTH_RATIO`."""
    means = mean_lengths(table)
    return bool(means.max() > LENGTH_RATIO * means.min())


def matched_lengths(table: pd.DataFrame) -> pd.Series:
    """A length for each utterance, no longer than its own, with one distribution in every group.

    An utterance at some rank in its group gets the length that the shortest group has at that
    rank.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, with `group` and `duration_s`.

    Returns
    -------
    pandas.Series
        Seconds, with the table's index.

    Examples
    --------
    >>> table = pd.DataFrame({"group": ["A", "A", "B", "B"], "duration_s": [4.0, 9.0, 7.0, 5.0]})
    >>> rl.inference.matched_lengths(table).tolist()
    [4.0, 7.0, 7.0, 4.0]
    """
    lengths = table["duration_s"].groupby(table["group"])
    # Equal durations are ordered by the other numeric columns, so that the row order has no effect.
    order = np.argsort(rank_rows_by_value(table, list_numeric_features(table)), kind="stable")
    sorted_rows = table[["group", "duration_s"]].iloc[order]
    sorted_ranks = sorted_rows.groupby("group")["duration_s"].rank(method="first").to_numpy()
    ranks = (sorted_ranks[np.argsort(order)] - 0.5) / lengths.transform("size")  # from 0 to 1
    in_each_group = [np.quantile(own, ranks, method="hazen") for _, own in lengths]
    shortest = np.min(in_each_group, axis=0).round(2)  # to whole 10 ms frames
    return np.minimum(table["duration_s"], shortest)


def at_matched_lengths(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the `duration_s` that each utterance is to have."""
    # A group of one speaker is in no test, and must not cost the others their length.
    tested = with_enough_speakers(table)
    if tested.empty:
        return table
    return table.assign(duration_s=matched_lengths(tested).combine_first(table["duration_s"]))
