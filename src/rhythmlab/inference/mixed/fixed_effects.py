"""The fixed part of a model: its design, the hypothesis behind each term, and its marginal means.

Every level of a factor has a column, so the columns are redundant. The model is fitted to an
orthonormal basis of them, and no result depends on which level comes first.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.mixed.formula import INTERCEPT, LOG, Term, Variable, term_name
from rhythmlab.inference.mixed.nesting import NestedCells
from rhythmlab.inference.mixed.variables import Data, choose_codings, column_count, columns_of
from rhythmlab.limits import FIXED_EFFECTS

RANK_TOLERANCE = 1e-7  # among columns of length 1, a smaller singular value is rounding error


def lengths_of(columns: np.ndarray) -> np.ndarray:
    """Each column's length, or 1 for a column of zeros, so that one can divide by it."""
    lengths = np.linalg.norm(columns, axis=0)
    return np.where(lengths > 0, lengths, 1.0)


def _split(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal rows that span the columns, and rows that span everything else."""
    directions, sizes, _ = np.linalg.svd(columns)
    rank = int((sizes > RANK_TOLERANCE).sum())
    return directions.T[:rank], directions.T[rank:]


def typical(variable: Variable, numbers: np.ndarray) -> float:
    """Where marginal means hold a number. As in emmeans, two values count equally."""
    if variable.function == LOG:
        return float(np.log(typical(Variable(variable.column), np.exp(numbers))))
    ends = numbers.min(), numbers.max()
    if np.isin(numbers, ends).all():
        return float(np.mean(ends))
    return float(numbers.mean())


class FixedEffects:
    """The design of some fixed `terms` and the intercept.

    Attributes
    ----------
    basis : numpy.ndarray, shape (rows, k)
        Orthonormal columns. A model has a coefficient for each.
    """

    def __init__(self, terms: tuple[Term, ...], data: Data) -> None:
        self.terms = terms
        self._data = data
        self._all_terms = [INTERCEPT, *terms]
        counts = [column_count(term, data) for term in self._all_terms]
        if sum(counts) > FIXED_EFFECTS:
            largest = term_name(self._all_terms[np.argmax(counts)])
            raise RhythmlabError(
                f"The model has more fixed effects than the limit of {FIXED_EFFECTS}: {largest} "
                f"alone has {max(counts)}. A factor with many levels belongs after a bar, as in "
                "(1 | item)."
            )
        self._term_of_column = np.repeat(np.arange(len(counts)), counts)
        self._codings = {t: choose_codings(t, self._all_terms, data) for t in self._all_terms}
        columns = np.hstack([columns_of(t, data, self._codings[t]) for t in self._all_terms])
        self._lengths = lengths_of(columns)
        left, sizes, right = np.linalg.svd(columns / self._lengths, full_matrices=False)
        kept = sizes > RANK_TOLERANCE
        self.basis, self._sizes, self._right = left[:, kept], sizes[kept], right[kept]
        self._hypotheses = {term: self._own_and_higher(term) for term in terms}
        self._averages = {variable: self._average(variable) for term in terms for variable in term}

    @cached_property
    def nested_cells(self) -> NestedCells:
        """The combinations of nested factors' levels over which marginal means average."""
        return NestedCells(self.terms, self._data)

    def _own_and_higher(self, term: Term) -> tuple[np.ndarray, np.ndarray]:
        """Rows of weights on the coefficients: what the term adds, and what its interactions add."""
        coordinates = self._sizes[:, None] * self._right  # of each column, in the basis
        is_other = np.array([not set(term) <= set(other) for other in self._all_terms])
        _, beyond_others = _split(coordinates[:, is_other[self._term_of_column]])
        own_columns = coordinates[:, self._term_of_column == self._all_terms.index(term)]
        own, higher = _split(beyond_others @ own_columns)
        return own @ beyond_others, higher @ beyond_others

    def df(self, term: Term) -> int:
        """How many effects the term adds to all terms that do not contain it."""
        return len(self._hypotheses[term][0])

    def hypotheses(self, term: Term, covariance: np.ndarray) -> np.ndarray:
        """Rows of weights for the term's type II test: after the others, but not its interactions.

        The rows are made independent of the interactions under the coefficients' `covariance`.
        """
        own, higher = self._hypotheses[term]
        if len(higher) == 0:
            return own
        overlap = np.linalg.solve(higher @ covariance @ higher.T, higher @ covariance @ own.T)
        return own - overlap.T @ higher

    def _average(self, variable: Variable) -> np.ndarray:
        numbers, levels = self._data[variable]
        if levels is None:
            return np.array([typical(variable, numbers)])
        return np.full(len(levels), 1 / len(levels))

    def prediction(self, at: Mapping[Variable, float]) -> np.ndarray:
        """Weights on the columns for the mean `at` some levels and numbers.

        Other factors have their levels weighted equally (a nested factor within each level of its
        parents), and other numbers are `typical`.
        """
        values = dict(self._averages)
        for variable, value in at.items():
            if self._data[variable].levels is None:
                values[variable] = np.array([value])
            else:
                values[variable] = np.arange(len(values[variable])) == value
        parts = []
        for term in self._all_terms:
            weights = self.nested_cells.compute_weights(term, at)
            for axis, variable in enumerate(term):
                if variable not in self.nested_cells.levels:
                    coding = self._codings[term].get(variable)
                    vector = coding.apply(values[variable]) if coding else values[variable]
                    weights = weights * vector.reshape([-1] + [1] * (len(term) - axis - 1))
            parts.append(weights.ravel())
        return np.concatenate(parts)

    def on_coefficients(self, weights: np.ndarray) -> np.ndarray:
        """Rows of weights on the columns, as weights on the coefficients.

        A row is NaN if the data cannot estimate it, as with the mean of a cell that has no rows.
        """
        scaled = weights / self._lengths
        projected = scaled @ self._right.T
        missed = np.linalg.norm(scaled - projected @ self._right, axis=1)
        is_estimable = missed <= RANK_TOLERANCE * np.linalg.norm(scaled, axis=1)
        return np.where(is_estimable[:, None], projected / self._sizes, np.nan)
