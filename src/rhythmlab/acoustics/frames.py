"""Cutting a signal into frames, and measuring them."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

_LEAST_POWER = 1e-20  # digital silence gets this, which is −200 dB


def frames(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """A view of every whole frame, shape (frames, size). There may be none."""
    if len(samples) < size:
        return np.empty((0, size), samples.dtype)
    return sliding_window_view(samples, size)[::hop]


def sums_of_squares(rows: np.ndarray) -> np.ndarray:
    """The sum of the squares in each row, without a copy of them all."""
    return np.einsum("ij,ij->i", rows, rows)


def block_power(samples: np.ndarray, size: int) -> np.ndarray:
    """Mean square of each whole block of `size` samples."""
    count = len(samples) // size
    blocks = samples[: count * size].reshape(count, size)
    return sums_of_squares(blocks) / size


def magnitudes(samples: np.ndarray, size: int, hop: int, points: int | None = None) -> np.ndarray:
    """Spectra of Hamming-windowed frames, padded to `points`, shape (frames, frequency)."""
    window = np.hamming(size + 1)[:-1].astype(samples.dtype)
    return np.abs(rfft(frames(samples, size, hop) * window, points))


def running_median(values: np.ndarray, size: int, hop: int = 1, first: int = 0) -> np.ndarray:
    """The median of `size` values (made odd) around every `hop`-th from `first`. Ends repeat."""
    half = size // 2
    padded = np.concatenate([np.full(half, values[0]), values, np.full(half, values[-1])])
    windows = frames(padded[first:], 2 * half + 1, hop)
    return np.sort(windows, axis=1)[:, half]  # sorting is faster than np.median


def shifted(values: np.ndarray, by: int) -> np.ndarray:
    """The values `by` steps later along the last axis. The ends repeat."""
    positions = np.arange(values.shape[-1]) + by
    return values.take(positions, axis=-1, mode="clip")


def running_mean(values: np.ndarray, size: int) -> np.ndarray:
    """The mean of the `size` values around each, along the last axis. The ends repeat."""
    return uniform_filter1d(values, size, mode="nearest")


def running_max(values: np.ndarray, size: int) -> np.ndarray:
    """The largest of the `size` values around each, along the last axis. The ends repeat."""
    return maximum_filter1d(values, size, mode="nearest")


def mean_and_variance(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column, over the values that are not NaN. A column with none gives NaN."""
    found = ~np.isnan(values)
    count = found.sum(axis=0)
    count = np.where(count > 0, count, np.nan)
    mean = np.where(found, values, 0).sum(axis=0) / count
    deviations = np.where(found, values - mean, 0)
    return mean, (deviations**2).sum(axis=0) / count


def percentiles(values: np.ndarray, wanted: Sequence[float]) -> np.ndarray:
    """As NumPy's along the first axis, but several times faster on few values. None give NaN."""
    if len(values) == 0:
        return np.full(len(wanted), np.nan)
    ordered = np.sort(values, axis=0)
    found = []
    for percent in wanted:
        below, beyond = divmod(percent / 100 * (len(values) - 1), 1)
        above = min(int(below) + 1, len(values) - 1)
        found.append((1 - beyond) * ordered[int(below)] + beyond * ordered[above])
    return np.array(found)


def decibels(power: np.ndarray) -> np.ndarray:
    """Power as a level in dB, where 1 is 0 dB."""
    return 10 * np.log10(np.maximum(power, _LEAST_POWER))


def runs(mask: np.ndarray) -> np.ndarray:
    """Start and end (exclusive) of each run of True, shape (runs, 2)."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return changes.reshape(-1, 2)  # starts and ends alternate
