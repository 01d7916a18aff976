"""Kernel ridge regression as a classifier, with each speaker held out in turn.

It is the least-squares form of the SVM (Suykens and Vandewalle 1999), with the same RBF kernel. Its
scores are weighted sums of the training labels, and the weights do not depend on those labels. So
the weights are worked out once, and a thousand other labellings cost one matrix product.

With features Z in which the ridge's hat matrix is Z Zᵀ, the scores of a held-out speaker's rows s
are (I − Zₛ Zₛᵀ)⁻¹ Zₛ times the sum of label × features over everyone else's rows.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from rhythmlab.inference.sample import Sample
from rhythmlab.inference.svm import rbf_kernel, standardised

GAMMA = 0.5
"""The kernel's γ, times the number of features."""
PENALTY = 1.0
"""The ridge: what is added to the kernel's diagonal."""

# Each row is described by its likeness to so many rows at most (Nyström's method). Every row
# still trains the classifier and is scored, but time and memory grow only as the rows do.
_LANDMARKS = 500
_BLOCK_ROWS = 2000  # worked on at once, which limits the memory needed
_JITTER = 1e-6  # keeps the equations solvable where rows are equal
_TIE = 1e-7  # scores this close are equal, and the first group wins


class _Description:
    """Z, of shape (rows, landmarks), for a sample's `own` rows or new ones. No label plays a part."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self._x = sample.x
        x, _ = standardised(sample.x, test=sample.x[:0])
        landmarks = np.random.default_rng(seed).permutation(len(x))[:_LANDMARKS]
        self._landmarks = x[landmarks]
        likeness = self._likeness(x)
        penalty = PENALTY * (likeness[landmarks] + _JITTER * np.eye(len(landmarks)))
        self._root = cholesky(likeness.T @ likeness + penalty, lower=True)
        self.own = self._of_likeness(likeness)

    def _likeness(self, x: np.ndarray) -> np.ndarray:
        likeness = np.empty((len(x), len(self._landmarks)))
        for start in range(0, len(x), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            likeness[block] = rbf_kernel(x[block], self._landmarks, GAMMA)
        return likeness

    def _of_likeness(self, likeness: np.ndarray) -> np.ndarray:
        options = {"lower": True, "overwrite_b": True, "check_finite": False}
        return solve_triangular(self._root, likeness.T, **options).T

    def of(self, new: np.ndarray) -> np.ndarray:
        _, x = standardised(self._x, test=new)
        return self._of_likeness(self._likeness(x))


def _held_out(own: np.ndarray) -> np.ndarray:
    """(I − Zₛ Zₛᵀ)⁻¹ Zₛ for each speaker's rows. Its two forms are equal, and the smaller is used.

    The shape is (speakers, rows of each, landmarks).
    """
    _, rows, landmarks = own.shape
    if rows <= landmarks:
        return np.linalg.inv(np.eye(rows) - own @ own.mT) @ own
    return np.linalg.solve(np.eye(landmarks) - own.mT @ own, own.mT).mT


def _in_batches(speaker_of_row: np.ndarray) -> Iterator[np.ndarray]:
    """The numbers of the rows of speakers who have equally many, shape (speakers, rows of each)."""
    by_speaker = np.argsort(speaker_of_row, kind="stable")
    counts = np.bincount(speaker_of_row)
    for count in np.unique(counts):
        rows = by_speaker[np.repeat(counts == count, counts)].reshape(-1, count)
        yield from np.array_split(rows, min(len(rows), rows.size // _BLOCK_ROWS + 1))


class HeldOutRidge:
    """Predicts every row of a sample from the other speakers' rows, under any labels.

    Labels are given for each *member*: a speaker in a group. See `Sample.members`.
    """

    def __init__(self, sample: Sample, seed: int) -> None:
        members = sample.members()
        self._groups = sample.labels.max() + 1
        self._speaker_of_row = members.speakers[members.of_row]
        self._sizes = np.bincount(members.of_row)
        self._members_of_speaker = _marks(members.speakers)

        self._description = _Description(sample, seed)
        z = self._description.own  # each speaker's rows are changed in place
        self._sums = _marks(members.of_row) @ z  # (members, landmarks)
        for rows in _in_batches(self._speaker_of_row):
            z[rows] = _held_out(z[rows])
        self._held_out = z

        # What a speaker's own labels add to their scores, which must be taken off again.
        own = self._members_of_speaker[self._speaker_of_row].tocoo()  # (rows, members)
        weights = np.empty(own.nnz)
        for start in range(0, own.nnz, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            weights[block] = np.vecdot(z[own.row[block]], self._sums[own.col[block]])
        self._own = csr_array((weights, own.coords), own.shape)
        self._total_weight = self._from_others(np.ones((len(self._sizes), 1)))

    def _from_others(self, targets: np.ndarray) -> np.ndarray:
        """Each row's weighted sum of the other speakers' `targets`, of shape (members, columns)."""
        return np.linalg.multi_dot([self._held_out, self._sums.T, targets]) - self._own @ targets

    def _scores(self, in_group: np.ndarray, from_others: np.ndarray) -> np.ndarray:
        """How much likelier a group is for each row than its share of the training rows makes it.

        So a large group has no advantage. `in_group` has shape (members, labellings), and
        `from_others` is its weighted sum.
        """
        rows_in_group = in_group * self._sizes[:, np.newaxis]
        training_rows = self._sizes.sum() - self._members_of_speaker @ self._sizes
        of_others = rows_in_group.sum(axis=0) - self._members_of_speaker @ rows_in_group
        share = (of_others / training_rows[:, np.newaxis])[self._speaker_of_row]
        return from_others / share - self._total_weight

    def scores(self, groups: np.ndarray) -> np.ndarray:
        """Of the held-out rows, shape (rows, groups), where the members have these `groups`."""
        in_group = np.eye(self._groups)[groups]
        return self._scores(in_group, self._from_others(in_group))

    def new_scores(self, groups: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The same for `new` rows, from all of the sample."""
        in_group = np.eye(self._groups)[groups]
        shares = self._sizes @ in_group / self._sizes.sum()
        return self._description.of(new) @ (self._sums.T @ (in_group / shares - 1))

    def predicted(self, labellings: np.ndarray) -> np.ndarray:
        """Groups of shape (rows, labellings), from `labellings` of shape (labellings, members)."""
        shape = (len(self._speaker_of_row), len(labellings))
        best, best_scores = np.zeros(shape, dtype=int), np.full(shape, -np.inf)
        remaining = self._total_weight
        for group in range(self._groups):
            in_group = np.where(labellings == group, 1.0, 0.0).T
            is_last = group == self._groups - 1  # its sum is what the other groups leave
            from_others = remaining if is_last else self._from_others(in_group)
            remaining = remaining - from_others
            scores = self._scores(in_group, from_others)
            best[scores > best_scores + _TIE] = group
            np.maximum(best_scores, scores, out=best_scores)
        return best


def _marks(numbers: np.ndarray) -> csr_array:
    """A row for each number from 0, with 1 in the places where `numbers` has it."""
    return csr_array((np.ones(len(numbers)), (numbers, np.arange(len(numbers)))))
