"""Small statistics of contours and intervals. Too little data gives NaN."""

from collections.abc import Iterable

import numpy as np
from scipy.fft import next_fast_len, rfft

from rhythmlab.settings import FRAME_RATE

_TINY = 1e-9  # keeps a division or a logarithm away from 0
_FEWEST_PAIRS = 4  # for a correlation
_SHORTEST_FFT_FRAMES = 8 * FRAME_RATE  # so that even the slowest rates have a bin


def mean(values: np.ndarray) -> float:
    """The mean, or NaN if there are no values."""
    if len(values) == 0:
        return np.nan
    return float(values.sum() / len(values))


def median(values: np.ndarray) -> float:
    """The median, or NaN if there are no values."""
    if len(values) == 0:
        return np.nan
    return float(np.median(values))


def sd(values: np.ndarray) -> float:
    """The standard deviation, dividing by n − 1."""
    if len(values) < 2:
        return np.nan
    return float(values.std(ddof=1))


def mean_step(values: np.ndarray) -> float:
    """The mean size of the difference between neighbours."""
    return mean(np.abs(np.diff(values)))


def z_scores(values: np.ndarray) -> np.ndarray:
    """Distances from the mean in SDs, along the last axis. A constant becomes zeros."""
    count = max(values.shape[-1], 1)
    centred = values - values.sum(axis=-1, keepdims=True) / count
    spread = np.sqrt((centred * centred).sum(axis=-1, keepdims=True) / count)
    return centred / (spread + _TINY)


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's r. It is 0 if either is constant."""
    if len(first) < _FEWEST_PAIRS:
        return np.nan
    return float(z_scores(first) @ z_scores(second) / len(first))


def modulation_spectra(contours: np.ndarray, edges_hz: tuple[float, ...]) -> np.ndarray:
    """Each contour's log power between the edges, less its mean: shape (contours, rates)."""
    size = next_fast_len(max(2 * contours.shape[1], _SHORTEST_FFT_FRAMES), real=True)
    centred = contours - contours.mean(axis=1, keepdims=True)
    power = np.abs(rfft(centred, size)) ** 2
    edge_bins = np.ceil(np.array(edges_hz) * size / FRAME_RATE).astype(int)
    sums = np.add.reduceat(power, edge_bins, axis=1)
    log_power = np.log(sums[:, :-1] + _TINY)  # the last sum is of what lies above the top edge
    return log_power - log_power.mean(axis=1, keepdims=True)


def named(prefix: str, names: Iterable[object], values: Iterable[float]) -> dict[str, float]:
    """Each of the values under the key ``<prefix>_<name>``."""
    return {f"{prefix}_{name}": value for name, value in zip(names, values, strict=True)}
