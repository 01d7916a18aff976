"""Weighted sums whose weights come with rhythmlab. ``benchmarks/fit_weights.py`` fits them."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from rhythmlab.bundle import FITTED_WEIGHTS

_MOST_SDS = 4  # an input further from its usual value counts as this far


@cache
def _stored() -> dict[str, np.ndarray]:
    with np.load(FITTED_WEIGHTS) as stored:
        return dict(stored)


def standard_inputs(values: ArrayLike, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """In SDs from the usual values. One that could not be measured counts as usual."""
    return np.clip(np.nan_to_num((np.asarray(values) - mean) / sd), -_MOST_SDS, _MOST_SDS)


def weighted_sums(name: str, values: ArrayLike) -> np.ndarray:
    """What the weights of this `name` make of one utterance's `values`."""
    stored = _stored()
    return standard_inputs(values, stored[f"{name}_mean"], stored[f"{name}_sd"]) @ stored[name]
