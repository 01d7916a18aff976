"""The random part of a model: its groupings, and the sums of products that a fit needs of them.

Z has a column for each effect of each level of each grouping. It is never written out. The
grouping with most columns is the *main* one, whose levels a fit takes one at a time. Any others
are *crossed* with it, and are taken all together.
"""

from typing import NamedTuple

import numpy as np

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.mixed.fixed_effects import RANK_TOLERANCE, lengths_of
from rhythmlab.inference.mixed.formula import RandomTerm, Term, term_name
from rhythmlab.inference.mixed.variables import (
    Data,
    as_grouping,
    cells_of,
    choose_codings,
    column_count,
    columns_of,
)
from rhythmlab.limits import CROSSED_EFFECTS, CROSSED_PAIRS, FIXED_EFFECTS, RANDOM_VARIANCES

_UNUSED_EFFECT = 1e-10  # relative: an effect this small in a level's rows is absent from them


class Grouping(NamedTuple):
    """All that varies at random over one factor's levels, such as over speakers."""

    name: str
    level_of_row: np.ndarray
    levels: int
    effects: np.ndarray
    """Shape (rows, width). An intercept is a column of ones."""
    term_of_effect: np.ndarray
    """Only the effects of one term may be correlated."""

    @property
    def width(self) -> int:
        return self.effects.shape[1]

    @property
    def size(self) -> int:
        """How many columns of Z it has."""
        return self.levels * self.width

    def sums(self, columns: np.ndarray) -> np.ndarray:
        """Zᵀ times the columns, with shape (levels, width, columns)."""
        sums = np.empty((self.levels, self.width, columns.shape[1]))
        for a, effect in enumerate(self.effects.T):
            for b, column in enumerate(columns.T):
                sums[:, a, b] = np.bincount(self.level_of_row, effect * column, self.levels)
        return sums

    def products(self, other: Grouping) -> np.ndarray:
        """Zᵀ times the other grouping's Z, with shape (size, other's size)."""
        level_of_row = self.level_of_row * other.levels + other.level_of_row
        pairs = self._replace(level_of_row=level_of_row, levels=self.levels * other.levels)
        sums = pairs.sums(other.effects).reshape(self.levels, other.levels, self.width, other.width)
        return sums.transpose(0, 2, 1, 3).reshape(self.size, other.size)


class Parameter(NamedTuple):
    """One variance or covariance: a `row` and `column` in the covariance matrix of a `grouping`."""

    grouping: int
    row: int
    column: int


def _too_many_variances() -> RhythmlabError:
    return RhythmlabError(
        f"The random terms have more variances and covariances than the limit of "
        f"{RANDOM_VARIANCES}. A factor before a bar must have few levels."
    )


def _effects(term: RandomTerm, data: Data) -> np.ndarray:
    """Uncorrelated columns with a mean square of 1, which span the term's effects."""
    if sum(column_count(effect, data) for effect in term.effects) > FIXED_EFFECTS:
        raise _too_many_variances()
    codings = {effect: choose_codings(effect, term.effects, data) for effect in term.effects}
    columns = np.hstack([columns_of(effect, data, codings[effect]) for effect in term.effects])
    left, sizes, _ = np.linalg.svd(columns / lengths_of(columns), full_matrices=False)
    return left[:, sizes > RANK_TOLERANCE] * np.sqrt(len(columns))


def _grouping(factors: Term, terms: list[RandomTerm], data: Data) -> Grouping:
    level_of_row = cells_of(tuple(as_grouping(factor) for factor in factors), data)
    effects = [_effects(term, data) for term in terms]
    term_of_effect = np.repeat(np.arange(len(terms)), [own.shape[1] for own in effects])
    levels = int(level_of_row.max()) + 1
    return Grouping(term_name(factors), level_of_row, levels, np.hstack(effects), term_of_effect)


class RandomEffects:
    """The design of some random `terms`.

    Attributes
    ----------
    groupings : list of Grouping
        The main one first.
    spans : list of slice
        Each grouping's columns of Z.
    parameters : list of Parameter
    main_products, main_inverses : numpy.ndarray, shape (levels, width, width)
        ZᵀZ for each level of the main grouping, and its pseudo-inverse.
    crossed_products : numpy.ndarray, shape (all columns of Z, crossed columns)
    """

    def __init__(self, terms: tuple[RandomTerm, ...], data: Data) -> None:
        groupings = []
        for factors in dict.fromkeys(term.grouping for term in terms):
            own_terms = [term for term in terms if term.grouping == factors]
            groupings.append(_grouping(factors, own_terms, data))
        self.groupings = sorted(groupings, key=lambda grouping: -grouping.size)
        main, *crossed = self.groupings
        ends = np.cumsum([grouping.size for grouping in self.groupings]).tolist()
        self.spans = [slice(start, end) for start, end in zip([0, *ends], ends)]
        self.parameters = []
        for number, grouping in enumerate(self.groupings):
            same_term = grouping.term_of_effect[:, None] == grouping.term_of_effect
            for row, column in np.argwhere(np.tril(same_term)).tolist():
                self.parameters.append(Parameter(number, row, column))
        self._require_within_limits()
        self.main_products = main.sums(main.effects)
        self.main_inverses = np.linalg.pinv(self.main_products, _UNUSED_EFFECT, hermitian=True)
        self.crossed_products = np.empty((ends[-1], 0))
        if crossed:
            blocks = [[one.products(other) for other in crossed] for one in self.groupings]
            self.crossed_products = np.block(blocks)

    def _require_within_limits(self) -> None:
        if len(self.parameters) > RANDOM_VARIANCES:
            raise _too_many_variances()
        main, *crossed = self.groupings
        size = sum(grouping.size for grouping in crossed)
        if size > CROSSED_EFFECTS or size * main.size > CROSSED_PAIRS:
            raise RhythmlabError(
                f"The {main.size:,} random effects of {main.name} are crossed with {size:,} others. "
                f"The limit is {CROSSED_EFFECTS:,} others, and {CROSSED_PAIRS:,} for the product "
                "of the two. Leave out a random term."
            )

    def sums(self, columns: np.ndarray) -> np.ndarray:
        """Zᵀ times the columns, with a row for each column of Z."""
        count = columns.shape[1]
        return np.vstack([grouping.sums(columns).reshape(-1, count) for grouping in self.groupings])
