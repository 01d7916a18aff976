"""Levels and voicing at every millisecond, from which a stop's landmarks are read."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from rhythmlab.acoustics.frames import (
    decibels,
    frames,
    running_max,
    running_mean,
    shifted,
    sums_of_squares,
)
from rhythmlab.settings import RATE

MS = RATE // 1000
"""Samples in a millisecond."""

# Levels
_EMPHASIS = np.float32(0.9)  # this much of each sample is taken from the next, to lift the treble
_FRAME_SAMPLES = 6 * MS
_EDGES_HZ = (0, 400, 900, 1600, 2500, 3700, 5200, 7800)
_LOW_BAND = 0
_MID_BANDS = slice(1, 4)
_HIGH_BANDS = slice(4, None)
_UPPER_BANDS = slice(1, None)  # mid and high
_FLOOR_POWER = 1e-9
_LOW_SMOOTHING_MS = 11
_MID_SMOOTHING_MS = 15
_HIGH_SMOOTHING_MS = 5
_LOUD_PERCENTILE = 95

# Rises. Spans are in ms from the moment that is judged, and include both ends.
_AFTER_SMOOTHING_MS = 3
_AFTER_SPAN_MS = (0, 6)
_BEFORE_SMOOTHING_MS = 5
_BEFORE_SPAN_MS = (-15, -5)
_RISING_BANDS = 3
_EDGE_SPAN_MS = (-3, 2)

# Periodicity, which is judged at 4 kHz. Samples are counted at that rate.
_THINNING = 4
_DRIFT_SAMPLES = 65  # the running mean over 16 ms is removed
_COMPARED_SAMPLES = 60  # 15 ms
_SHORTEST_PERIOD_SAMPLES = 10  # 2.5 ms
_LONGEST_PERIOD_SAMPLES = 64  # 16 ms
_PERIODICITY_STEP_MS = 4
_TINY_ENERGY = 1e-12


class Landscape(NamedTuple):
    """Each has one value a millisecond. Levels are in dB."""

    rise: np.ndarray
    """How far the next 6 ms exceed the last 15, in the three bands above 400 Hz that rise most."""
    edge: np.ndarray
    """The steepness of that rise, which places it."""
    low: np.ndarray
    """Below 400 Hz, where voicing shows."""
    mid: np.ndarray
    """From 400 to 2500 Hz, where vowels are loud."""
    high: np.ndarray
    """Above 2500 Hz, where bursts and hiss are."""
    periodic: np.ndarray
    """From 0 to 1: how well the next 15 ms repeat one pitch period later."""

    def loud_db(self) -> float:
        """The level of the loud vowels."""
        return np.percentile(self.mid, _LOUD_PERCENTILE)


def _peak_within(values: np.ndarray, span_ms: tuple[int, int]) -> np.ndarray:
    """For each moment, the largest value from the first to the second time after it."""
    first, last = span_ms
    return shifted(running_max(values, last - first + 1), (first + last) // 2)


@cache
def _bins_of_bands() -> np.ndarray:
    """1 where an FFT bin belongs to a band, shape (bands, bins)."""
    bins_hz = np.fft.rfftfreq(_FRAME_SAMPLES, 1 / RATE)
    members = np.zeros((len(_EDGES_HZ) - 1, len(bins_hz)), np.float32)
    for band in range(len(members)):
        inside = (bins_hz >= _EDGES_HZ[band]) & (bins_hz < _EDGES_HZ[band + 1])
        members[band, inside] = 1
    return members


def _band_powers(samples: np.ndarray) -> np.ndarray:
    """Each band's power in the 6 ms around each millisecond, shape (bands, ms)."""
    emphasised = samples[1:] - _EMPHASIS * samples[:-1]
    padded = np.pad(emphasised, _FRAME_SAMPLES // 2, mode="reflect")
    window = np.hanning(_FRAME_SAMPLES).astype(np.float32)
    spectra = rfft(frames(padded, _FRAME_SAMPLES, MS) * window)
    power = spectra.real**2 + spectra.imag**2
    return _bins_of_bands() @ power.T + _FLOOR_POWER


def _level_db(power: np.ndarray, smoothing_ms: int) -> np.ndarray:
    return decibels(running_mean(power, smoothing_ms))


def _rise_and_edge(powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A `Landscape`'s first two, from the powers of the bands above 400 Hz."""
    level_db = _level_db(powers, _AFTER_SMOOTHING_MS)
    after_db = _peak_within(level_db, _AFTER_SPAN_MS)
    before_db = _peak_within(_level_db(powers, _BEFORE_SMOOTHING_MS), _BEFORE_SPAN_MS)
    rises_db = np.maximum(after_db - before_db, 0)
    greatest_db = np.sort(rises_db, axis=0)[-_RISING_BANDS:]
    first, last = _EDGE_SPAN_MS
    edges_db = shifted(level_db, last) - shifted(level_db, first)
    return greatest_db.mean(axis=0), edges_db.mean(axis=0)


def _thinned(samples: np.ndarray) -> np.ndarray:
    """The sound at 4 kHz, without its treble and its slow drift."""
    dulled = np.convolve(samples, np.hanning(4 * _THINNING + 1), "same")
    thin = dulled[::_THINNING].astype(np.float32)
    return thin - running_mean(thin, _DRIFT_SAMPLES)


def _periodicity(samples: np.ndarray, duration_ms: int) -> np.ndarray:
    """At each ms, the best correlation of the next 15 ms with those one period later."""
    thin = _thinned(samples)
    padded = np.pad(thin, (0, _COMPARED_SAMPLES + _LONGEST_PERIOD_SAMPLES))
    pieces = frames(padded, _COMPARED_SAMPLES, 1)  # one from every sample
    energy = sums_of_squares(pieces) + _TINY_ENERGY
    step = _PERIODICITY_STEP_MS * MS // _THINNING
    starts = np.arange(0, len(thin), step)
    periods = np.arange(_SHORTEST_PERIOD_SAMPLES, _LONGEST_PERIOD_SAMPLES)

    # [n, :, k] is the piece that begins periods[k] after starts[n]. Slices make no copies.
    following = sliding_window_view(pieces, _LONGEST_PERIOD_SAMPLES, axis=0)
    later = following[: len(thin) : step, :, _SHORTEST_PERIOD_SAMPLES:]
    products = np.einsum("ij,ijk->ik", pieces[starts], later)  # summed over each piece's samples
    later_energy = energy[starts[:, np.newaxis] + periods]
    correlations = products / np.sqrt(energy[starts, np.newaxis] * later_energy)

    starts_ms = _PERIODICITY_STEP_MS * np.arange(len(starts))
    return np.interp(np.arange(duration_ms), starts_ms, correlations.max(axis=1))


def landscape(samples: np.ndarray) -> Landscape:
    """Of 16 kHz `samples` that have no DC and a peak of about 1."""
    powers = _band_powers(samples)
    rise, edge = _rise_and_edge(powers[_UPPER_BANDS])
    return Landscape(
        rise=rise,
        edge=edge,
        low=_level_db(powers[_LOW_BAND], _LOW_SMOOTHING_MS),
        mid=_level_db(powers[_MID_BANDS].sum(axis=0), _MID_SMOOTHING_MS),
        high=_level_db(powers[_HIGH_BANDS].sum(axis=0), _HIGH_SMOOTHING_MS),
        periodic=_periodicity(samples, powers.shape[1]),
    )
