"""Cross-validation folds that hold speakers out and have every group, and the score of their rows."""

import numpy as np


def membership(labels: np.ndarray, speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which speaker is in which group, and which speaker each row belongs to.

    The first array is true or false, with shape (speakers, groups). The second has shape (rows,),
    and numbers the speakers as the first does: from 0, without gaps.
    """
    _, speaker_of_row = np.unique(speakers, return_inverse=True)
    member = np.zeros((speaker_of_row.max() + 1, labels.max() + 1), dtype=bool)
    member[speaker_of_row, labels] = True
    return member, speaker_of_row


def deal(labels: np.ndarray, speakers: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Each row's fold, from 0. There are `most`, or as many as the smallest group has speakers.

    Speakers are taken in a seeded order, and each goes to the fold that has fewest of their
    group. Those who are in several groups go first, with all their rows.
    """
    member, speaker_of_row = membership(labels, speakers)
    speaker_count, group_count = member.shape
    order = np.random.default_rng(seed).permutation(speaker_count)
    groups_of_each = member[order].sum(axis=1)
    order = order[np.argsort(-groups_of_each, kind="stable")]

    fold_count = min(most, member.sum(axis=0).min())
    dealt = np.zeros((fold_count, group_count), dtype=int)  # speakers so far
    fold_of_speaker = np.empty(speaker_count, dtype=int)
    for speaker in order:
        own_groups = member[speaker]
        fold = _emptiest_fold(dealt[:, own_groups])
        fold_of_speaker[speaker] = fold
        dealt[fold, own_groups] += 1
    return fold_of_speaker[speaker_of_row]


def _emptiest_fold(dealt: np.ndarray) -> int:
    """The fold with fewest speakers of any one group; of equals, the first with fewest in all.

    `dealt` counts speakers, and has shape (folds, groups).
    """
    ranking = np.lexsort((dealt.sum(axis=1), dealt.min(axis=1)))  # the last key counts most
    return int(ranking[0])


def balanced_accuracies(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The mean accuracy of the groups that are there, for each column of the two arrays."""
    right = labels == predicted
    accuracies = []
    for group in range(labels.max() + 1):
        own = labels == group
        if own.any():
            accuracies.append((right & own).sum(axis=0) / own.sum(axis=0))
    return np.mean(accuracies, axis=0)
