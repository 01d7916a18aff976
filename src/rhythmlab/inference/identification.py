"""Placing new speakers among a corpus's groups."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rhythmlab.formats.words import ordered
from rhythmlab.inference.calibration import Trials, calibrated
from rhythmlab.inference.design import rank_rows_by_value
from rhythmlab.inference.folds import balanced_accuracies
from rhythmlab.inference.known_speakers import known_speakers
from rhythmlab.inference.permutation import PermutationResult, permute_sample
from rhythmlab.inference.ridge import HeldOutRidge
from rhythmlab.inference.sample import Members, Sample, number_by_value, sample_of
from rhythmlab.inference.strangers import are_strangers
from rhythmlab.settings import Settings

_FEWER_BY = 3  # a held-out speaker is also tried with 1, 3, 9, … of their rows
_MOST_REFITS = 10  # beyond so many known speakers, several are left out at once


class Placement(NamedTuple):
    """What came of placing new speakers.

    `probabilities` has a row for each of them, and a column for each group. `accuracy` is the
    balanced accuracy over the corpus's own `speakers`, each held out in turn. The `test` is of
    whether the corpus tells its groups apart by more than luck. For each new speaker who seems to be
    in the corpus, `is_left_out` says whether it could do without them.
    """

    probabilities: pd.DataFrame
    is_stranger: pd.Series
    is_left_out: dict[str, bool]
    accuracy: float
    speakers: int
    test: PermutationResult


def _means(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).groupby(owners).mean().to_numpy()


def _trials(scores: np.ndarray, members: Members, seed: int) -> Trials:
    """Each member with all their rows, and with fewer, since a new speaker may have any number."""
    order = np.random.default_rng(seed).permutation(len(scores))
    rows = pd.DataFrame(scores[order])
    member = members.of_row[order]
    turn = rows.groupby(member).cumcount().to_numpy()
    row_counts = np.bincount(member)
    means, counts, owners, weights = [], [], [], []
    size = 1
    while size < _FEWER_BY * row_counts.max():
        # The last of a member's sizes takes all their rows. Before it, each full batch is a trial.
        sizes = np.minimum(size, row_counts)[member]
        batches_each = row_counts[member] // sizes
        kept = (size < _FEWER_BY * row_counts[member]) & (turn // sizes < batches_each)
        batches = rows[kept].groupby([member[kept], (turn // sizes)[kept]]).mean()
        owner = batches.index.get_level_values(0).to_numpy()
        means.append(batches.to_numpy())
        owners.append(owner)
        counts.append(np.minimum(size, row_counts[owner]))
        weights.append(1 / np.bincount(owner)[owner])
        size *= _FEWER_BY
    owner, weight = np.concatenate(owners), np.concatenate(weights)
    groups = members.groups[owner]
    # Every member counts alike within their group, and every group alike.
    weight = weight / np.bincount(owner, weight)[owner] / np.bincount(members.groups)[groups]
    return Trials(np.vstack(means), np.concatenate(counts), groups, weight)


def _without_consonants(corpus: pd.DataFrame, new: pd.DataFrame, columns: list[str]) -> None:
    """Take each consonant's mean off its tokens, so that the choice of words does not place anyone.

    This is done only if the corpus has every label of the new tokens.
    """
    if "consonant" not in corpus or not set(new["consonant"]) <= set(corpus["consonant"]):
        return
    in_groups = corpus.groupby(["consonant", "group"])[columns].mean()
    means = in_groups.groupby("consonant").mean()
    for table in (corpus, new):
        table[columns] = table[columns].to_numpy() - means.loc[table["consonant"]].to_numpy()


def _scores_without(
    sample: Sample, left_out: set[int], new_x: np.ndarray, seed: int
) -> np.ndarray | None:
    """The new rows' scores without some speakers, or None if a group would be left empty."""
    rest = sample.rows(~np.isin(sample.speakers, list(left_out)))
    if set(rest.labels) != set(sample.labels):
        return None
    return HeldOutRidge(rest, seed).new_scores(rest.members().groups, new_x)


def place(
    corpus: pd.DataFrame, new: pd.DataFrame, columns: list[str], settings: Settings
) -> Placement:
    """Place each `speaker` of the `new` rows. All groups are taken for equally likely beforehand.

    The corpus needs two groups, and two speakers in each. No feature may be blank. A new speaker
    who seems to be in it is placed without their rows there.
    """
    original_corpus, original_new = corpus, new
    corpus, new = corpus.copy(), new.copy()
    _without_consonants(corpus, new, columns)
    _, speaker_numbers = number_by_value(corpus, rank_rows_by_value(corpus, columns), settings)
    known = known_speakers(original_corpus, speaker_numbers, original_new, columns)
    sample = sample_of(corpus, columns, settings)
    members = sample.members()
    new_x = new[columns].to_numpy(float)
    ridge = HeldOutRidge(sample, settings.seed)
    held_out, new_scores = ridge.scores(members.groups), ridge.new_scores(members.groups, new_x)
    answers = _means(held_out, members.of_row).argmax(axis=1)
    (accuracy,) = balanced_accuracies(members.groups[:, np.newaxis], answers[:, np.newaxis])

    is_left_out: dict[str, bool] = {}
    for turn in range(min(len(known), _MOST_REFITS)):
        batch = sorted(known)[turn::_MOST_REFITS]
        is_own = new["speaker"].isin(batch).to_numpy()
        twins = set().union(*(known[name] for name in batch))
        scores = _scores_without(sample, twins, new_x[is_own], settings.seed)
        is_left_out |= dict.fromkeys(batch, scores is not None)
        if scores is not None:
            new_scores[is_own] = scores

    speakers = int(members.speakers.max()) + 1
    calibration = calibrated(_trials(held_out, members, settings.seed), speakers)
    owners, names = pd.factorize(new["speaker"])
    counts = np.bincount(owners)
    probabilities = calibration.probabilities(_means(new_scores, owners), counts)
    return Placement(
        pd.DataFrame(probabilities, names, list(sample.group_names))[ordered(sample.group_names)],
        pd.Series(are_strangers(sample, _means(new_x, owners), counts), names),
        is_left_out,
        float(accuracy),
        speakers,
        permute_sample(sample, settings, ridge.predicted),
    )
