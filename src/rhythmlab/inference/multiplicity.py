"""Corrections for making many tests at once. A p of NaN is no test, and stays NaN."""

import numpy as np


def bonferroni(p: float, tests: int) -> float:
    """One p, corrected for being one of so many `tests`."""
    return min(p * tests, 1.0)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment, which limits the chance of even one false finding."""
    tests = int(np.isfinite(p).sum())
    smallest_first = np.argsort(p)[:tests]  # NaN sorts last
    tests_remaining = np.arange(tests, 0, -1)
    stepwise = np.maximum.accumulate(p[smallest_first] * tests_remaining)
    adjusted = np.full(len(p), np.nan)
    adjusted[smallest_first] = np.minimum(stepwise, 1)
    return adjusted


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """The adjustment of Benjamini and Hochberg, which limits the share of findings that are false."""
    from scipy.stats import false_discovery_control  # slow to import, and `stats` never needs it

    tested = np.isfinite(p)
    adjusted = np.full(len(p), np.nan)
    if tested.any():
        adjusted[tested] = false_discovery_control(p[tested])
    return adjusted
