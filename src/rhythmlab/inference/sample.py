"""A table's rows as arrays, which the classifiers and the permutation test work on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rhythmlab.formats.words import ordered
from rhythmlab.inference.design import codes, people, rank_rows_by_value, thinned
from rhythmlab.inference.folds import membership
from rhythmlab.settings import Settings

_BLANKS_APART = 0.25  # a column is not used if two groups' shares of blanks are further apart


class Members(NamedTuple):
    """Each speaker in each of their groups. Only a paired speaker is more than one member."""

    groups: np.ndarray
    speakers: np.ndarray
    """Numbered from 0, without gaps."""
    of_row: np.ndarray
    """The member that each row belongs to."""


class Sample(NamedTuple):
    """Features of shape (rows, features), without blanks. Groups and speakers are numbers.

    `group_names` holds the name of each number in `labels`.
    """

    x: np.ndarray
    labels: np.ndarray
    speakers: np.ndarray
    group_names: tuple[str, ...] = ()

    def rows(self, chosen: np.ndarray) -> Sample:
        """Some of the rows, `chosen` by their indices or by true and false."""
        return Sample(self.x[chosen], self.labels[chosen], self.speakers[chosen], self.group_names)

    def get_alphabetical_labels(self) -> list[int]:
        """Return the group numbers in the alphabetical order of the group names."""
        return [self.group_names.index(name) for name in ordered(self.group_names)]

    def members(self) -> Members:
        """In the order of the speakers, and then of the groups."""
        member, speaker_of_row = membership(self.labels, self.speakers)
        speakers, groups = np.nonzero(member)
        numbers = member.cumsum().reshape(member.shape) - 1
        return Members(groups, speakers, numbers[speaker_of_row, self.labels])

    def fewest_speakers(self) -> int:
        """How many speakers the smallest group has."""
        return int(np.bincount(self.members().groups).min())

    def at_most(self, rows: int, seed: int) -> Sample:
        """So many random `rows`, evenly over the speakers. Each stays in all their groups."""
        return self.rows(thinned(self.members().of_row, rows, seed))


def unevenly_blank(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """The columns whose blanks alone would give a group away."""
    shares = table[list(columns)].isna().groupby(table["group"]).mean()
    return list(shares.columns[shares.max() - shares.min() > _BLANKS_APART])


def usable_columns(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those that have values, and about as many blanks in every group."""
    uneven = unevenly_blank(table, columns)
    has_values = table[list(columns)].notna().any()
    return [name for name in columns if has_values[name] and name not in uneven]


def _filled(x: np.ndarray, seed: int) -> np.ndarray:
    """With the values of a random row in each row's blanks.

    One value for all blanks, such as the mean, would let a classifier see where they were.
    """
    order = np.random.default_rng(seed).permutation(len(x))
    filled = x.copy()
    for column in np.flatnonzero(np.isnan(x).any(axis=0)):
        values = x[order, column]
        blank = np.isnan(values)
        filled[order[blank], column] = np.resize(values[~blank], blank.sum())
    return filled


def _renumber_by_content(contents: Mapping[int, list[Any]]) -> np.ndarray:
    """Map each key of `contents` (0, 1, ...) to the rank of its sorted list of items."""
    keys = sorted(contents, key=lambda key: sorted(contents[key]))
    return np.argsort(keys)


def number_by_value(
    table: pd.DataFrame, row_ranks: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Return a group number and a speaker number for each row that do not depend on any name.

    Groups and speakers are numbered by the `row_ranks` (from `rank_rows_by_value`) of their rows.
    """
    groups, speakers = codes(table["group"]), people(table, settings)
    ranks_by_member = defaultdict(list)
    for rank, group, speaker in sorted(zip(row_ranks.tolist(), groups.tolist(), speakers.tolist())):
        ranks_by_member[group, speaker].append(rank)
    members_by_group, members_by_speaker = defaultdict(list), defaultdict(list)
    for (group, _), ranks in ranks_by_member.items():
        members_by_group[group].append(ranks)
    group_numbers = _renumber_by_content(members_by_group)
    for (group, speaker), ranks in ranks_by_member.items():
        members_by_speaker[speaker].append((ranks, group_numbers[group]))
    return group_numbers[groups], _renumber_by_content(members_by_speaker)[speakers]


def sample_of(table: pd.DataFrame, columns: Sequence[str], settings: Settings) -> Sample:
    """Build a sample whose rows, speakers and groups are all ordered by their feature values.

    No seeded choice can then depend on names or on the row order of `table`. The `columns` come
    from `usable_columns`.
    """
    x = table[list(columns)].to_numpy(float, na_value=np.nan)
    row_ranks = rank_rows_by_value(table, columns)
    labels, speakers = number_by_value(table, row_ranks, settings)
    group_names = tuple(table["group"].iloc[np.unique(labels, return_index=True)[1]])
    order = np.lexsort([labels, speakers, row_ranks])  # the last key is the primary one
    return Sample(_filled(x[order], settings.seed), labels[order], speakers[order], group_names)
