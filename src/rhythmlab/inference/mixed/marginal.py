"""Which means, contrasts and slopes a design has, each as weights on the model's coefficients."""

from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from rhythmlab.inference.design import contrast_name
from rhythmlab.inference.mixed.feature_model import Design
from rhythmlab.inference.mixed.fixed_effects import typical
from rhythmlab.inference.mixed.formula import GROUP, Variable


class Quantities(NamedTuple):
    """Rows of `weights`, with the `labels` that say what each row estimates."""

    labels: list[dict[str, Any]]
    weights: np.ndarray


class Comparison(NamedTuple):
    """A factor's `means`, and its `contrasts`, each between a `first` and a `second` of those."""

    means: Quantities
    contrasts: Quantities
    first: np.ndarray
    second: np.ndarray


def _conditions(design: Design, variable: Variable) -> dict[str, dict[Variable, float]]:
    """No condition, then each level of every factor that the variable interacts with, by name."""
    conditions: dict[str, dict[Variable, float]] = {"": {}}
    for term in design.formula.fixed:
        if variable not in term:
            continue
        factors = [other for other in term if other != variable and design.data[other].levels]
        levels = [enumerate(design.data[factor].levels or []) for factor in factors]
        for cell in product(*levels):
            names = [f"{factor.name} = {name}" for factor, (_, name) in zip(factors, cell)]
            condition: dict[Variable, float] = {f: i for f, (i, _) in zip(factors, cell)}
            if design.fixed.nested_cells.contains(condition):
                conditions[", ".join(names)] = condition
    return conditions


def later_partners(design: Design, factor: Variable) -> set[str]:
    """The conditions from this factor's interactions with one later factor other than group."""
    partners = {term[1:] for term in design.formula.fixed if len(term) == 2 and term[0] == factor}
    conditions = _conditions(design, factor).items()
    return {by for by, at in conditions if tuple(at) in partners and GROUP not in at}


def comparison(design: Design, factor: Variable) -> Comparison:
    """The factor's marginal means and their pairs: overall, then within each condition."""
    levels = design.data[factor].levels or []
    predictions: list[np.ndarray] = []
    mean_labels, pair_labels, first, second = [], [], [], []
    for by, condition in _conditions(design, factor).items():
        cells = {level: condition | {factor: index} for index, level in enumerate(levels)}
        present = [level for level in levels if design.fixed.nested_cells.contains(cells[level])]
        row_indices = {level: len(predictions) + index for index, level in enumerate(present)}
        for level in present:
            mean_labels.append({"level": level, "by": by})
            predictions.append(design.fixed.prediction(cells[level]))
        for first_level, second_level in combinations(present, 2):
            pair_labels.append({"contrast": contrast_name(first_level, second_level), "by": by})
            first.append(row_indices[first_level])
            second.append(row_indices[second_level])
    means = np.array(predictions)
    # A difference may be estimable although neither of its means is.
    differences = design.fixed.on_coefficients(means[first] - means[second])
    return Comparison(
        Quantities(mean_labels, design.fixed.on_coefficients(means)),
        Quantities(pair_labels, differences),
        np.array(first, int),
        np.array(second, int),
    )


def slopes(design: Design, covariate: Variable) -> tuple[Quantities, np.ndarray]:
    """The covariate's slope, overall and within each condition, and the mean on each line."""
    numbers = design.data[covariate].numbers
    at = typical(covariate, numbers)
    low, high = (numbers.min(), numbers.max()) if np.ptp(numbers) else (0.0, 1.0)
    labels, rises, means = [], [], []
    for by, condition in _conditions(design, covariate).items():
        labels.append({"covariate": covariate.name, "by": by, "at": at})
        at_high = design.fixed.prediction(condition | {covariate: high})
        at_low = design.fixed.prediction(condition | {covariate: low})
        rises.append(at_high - at_low)
        means.append(design.fixed.prediction(condition))
    weights = design.fixed.on_coefficients(np.array(rises)) / (high - low)
    return Quantities(labels, weights), design.fixed.on_coefficients(np.array(means))
