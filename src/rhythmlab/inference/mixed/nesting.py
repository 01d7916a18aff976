"""Nested fixed factors, as in ``group / village``, and their weights in marginal means."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rhythmlab.inference.mixed.formula import Term, Variable
from rhythmlab.inference.mixed.variables import Data, cells_of, column_count


def _is_nested(child: Variable, parent: Variable, terms: tuple[Term, ...], data: Data) -> bool:
    """Tell whether the formula or the data nest `child` in `parent`, as emmeans detects nesting."""
    child_terms = {term for term in terms if child in term}
    if child_terms < {term for term in terms if parent in term}:
        return True
    child_count, parent_count = column_count((child,), data), column_count((parent,), data)
    return 1 < parent_count < child_count == cells_of((child, parent), data).max() + 1


class NestedCells:
    """The observed combinations of the levels of nested factors and their parents.

    Attributes
    ----------
    levels : dict
        For each such factor, its level index in every combination. It is empty without nesting.
    """

    def __init__(self, terms: tuple[Term, ...], data: Data) -> None:
        self._data = data
        factors = list(dict.fromkeys(v for term in terms for v in term if data[v].levels))
        parents = {
            child: [p for p in factors if p != child and _is_nested(child, p, terms, data)]
            for child in factors
        }
        involved = [f for f in factors if parents[f] or any(f in p for p in parents.values())]
        observed = pd.DataFrame({factor.name: data[factor].numbers for factor in involved})
        cells, self._weights = pd.DataFrame(index=[0]), np.ones(1)
        for factor in sorted(involved, key=lambda factor: len(parents[factor])):
            keys = [parent.name for parent in parents[factor] if parent.name in cells]
            children = observed[[*keys, factor.name]].drop_duplicates()
            indexed = cells.reset_index(names="")  # no variable has an empty name
            cells = indexed.merge(children, how="inner" if keys else "cross", on=keys or None)
            parent_cell = cells.pop("").to_numpy()
            self._weights = self._weights[parent_cell] / np.bincount(parent_cell)[parent_cell]
        self.levels = {factor: cells[factor.name].to_numpy() for factor in involved}

    def _select(self, at: Mapping[Variable, float]) -> np.ndarray:
        weights = self._weights
        for factor in at.keys() & self.levels.keys():
            weights = weights * (self.levels[factor] == at[factor])
        return weights

    def contains(self, at: Mapping[Variable, float]) -> bool:
        """Tell whether the nesting allows the combination of levels `at`."""
        return bool(self._select(at).any())

    def compute_weights(self, term: Term, at: Mapping[Variable, float]) -> np.ndarray:
        """Compute the weight of each cell of `term` in the marginal mean `at` some levels.

        The result has an axis for each variable of `term`, of length 1 unless it is in `levels`.
        """
        nested = [variable for variable in term if variable in self.levels]
        shape = [column_count((v,), self._data) if v in nested else 1 for v in term]
        if not nested:
            return np.ones(shape)
        selected, weights = self._select(at), np.zeros(shape)
        np.add.at(weights, tuple(self.levels.get(variable, 0) for variable in term), selected)
        return weights / selected.sum()
