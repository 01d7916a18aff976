"""F1–F3 by the tracker of McCandless (1974): peaks of the LPC spectrum, assigned by continuity.

Each frame has three slots, one for each formant. A slot that no peak fits is NaN.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.fft import irfft, rfft

from rhythmlab.acoustics.frames import frames
from rhythmlab.acoustics.mel import FRAME
from rhythmlab.settings import HOP, RATE
from rhythmlab.stops.prediction import polynomials

FORMANTS = 3
_EMPHASIS = 0.9  # this much of each sample is taken from the next, to lift the treble
_CEILING_HZ = 5000
_ORDER = 12
_BLUR_HZ = 50
_SPECTRUM_POINTS = 512
_TINY = 1e-12
# The spectrum is read on circles of these radii. The smaller, the more merged peaks come apart.
_RADII = (1.0, 0.98, 0.96, 0.94)
_ANCHOR_RADII = 3  # how many of them are tried in the first frame
_RANGES_HZ = ((180, 1200), (550, 3100), (1500, 4000))
_NEUTRAL_HZ = (500.0, 1500.0, 2600.0)
_LARGEST_STEP = 0.3  # of a formant between frames, as the logarithm of a ratio


def _power_spectra(samples: np.ndarray) -> np.ndarray:
    """Each frame's power spectrum up to 5 kHz, shape (frames, frequency)."""
    emphasised = np.zeros_like(samples)
    emphasised[1:] = samples[1:] - _EMPHASIS * samples[:-1]
    points = 2 * FRAME
    power = np.abs(rfft(frames(emphasised, FRAME, HOP) * np.hamming(FRAME), points)) ** 2
    return power[:, : points * _CEILING_HZ // RATE + 1]


def _models(power: np.ndarray) -> np.ndarray:
    """Each frame's all-pole model, as a prediction polynomial."""
    # A slight blur keeps the poles from settling on single harmonics of a high voice.
    blur = np.exp(-0.5 * (np.pi * _BLUR_HZ * np.arange(_ORDER + 1) / _CEILING_HZ) ** 2)
    autocorrelation = irfft(power)[:, : _ORDER + 1]
    return polynomials(autocorrelation * blur)


def _peaks(models: np.ndarray, radius: float) -> list[list[float]]:
    """Each frame's peaks in Hz, from low to high, in its spectrum on a circle of this `radius`."""
    scaled = models * radius ** -np.arange(_ORDER + 1)
    level = -np.log(np.abs(rfft(scaled, _SPECTRUM_POINTS)) + _TINY)
    inner = level[:, 1:-1]
    rows, inner_bins = np.nonzero((inner > level[:, :-2]) & (inner >= level[:, 2:]))
    bins = inner_bins + 1
    # The top of a parabola through a peak and its two neighbours places it between the bins.
    left, centre, right = level[rows, bins - 1], level[rows, bins], level[rows, bins + 1]
    offsets = (left - right) / (2 * (left - 2 * centre + right))
    peaks_hz = (bins + offsets) * 2 * _CEILING_HZ / _SPECTRUM_POINTS

    lowest_hz = _RANGES_HZ[0][0]
    highest_hz = _RANGES_HZ[-1][1]
    found: list[list[float]] = [[] for _ in models]
    for row, hz in zip(rows.tolist(), peaks_hz.tolist()):
        if lowest_hz < hz < highest_hz:
            found[row].append(hz)
    return found


def _cost(
    slots: Sequence[int], peaks_hz: Sequence[float], expected_hz: Sequence[float], reach: float
) -> float:
    """The summed steps from `expected_hz` if these peaks fill these slots. Infinite if they can't."""
    cost = 0.0
    for slot, hz in zip(slots, peaks_hz):
        low_hz, high_hz = _RANGES_HZ[slot]
        step = abs(math.log(hz / expected_hz[slot]))
        if step >= reach or not low_hz < hz < high_hz:
            return math.inf
        cost += step
    return cost


def _assigned(peaks_hz: list[float], expected_hz: Sequence[float], reach: float) -> list[float]:
    """The peaks in as many slots as they can fill, in order, nearest to `expected_hz`."""
    for count in range(FORMANTS, 0, -1):
        best: dict[int, float] = {}
        least_cost = math.inf
        for slots in combinations(range(FORMANTS), count):
            for chosen_hz in combinations(peaks_hz, count):
                cost = _cost(slots, chosen_hz, expected_hz, reach)
                if cost < least_cost:
                    best = dict(zip(slots, chosen_hz))
                    least_cost = cost
        if best:
            return [best.get(slot, math.nan) for slot in range(FORMANTS)]
    return [math.nan] * FORMANTS


def _frame_formants(peak_sets: Sequence[list[float]], expected_hz: Sequence[float]) -> list[float]:
    """One frame's formants, from its peaks at the first radius that fills the most slots."""
    best = [math.nan] * FORMANTS
    most_filled = 0
    for peaks_hz in peak_sets:
        formants_hz = _assigned(peaks_hz, expected_hz, _LARGEST_STEP)
        filled = len([hz for hz in formants_hz if not math.isnan(hz)])
        if filled == FORMANTS:
            return formants_hz
        if filled > most_filled:
            best = formants_hz
            most_filled = filled
    return best


def _filled_in(formants_hz: Sequence[float], fallback_hz: Sequence[float]) -> list[float]:
    """The formants, with the fallback's value in each empty slot."""
    return [other if math.isnan(hz) else hz for hz, other in zip(formants_hz, fallback_hz)]


def _anchor_formants(peak_sets: Sequence[list[float]]) -> list[float]:
    """With no neighbour to go by, the formants are the lowest three peaks, once none are merged."""
    most_peaks_hz = max(peak_sets[:_ANCHOR_RADII], key=len)
    formants_hz = _assigned(most_peaks_hz[:FORMANTS], _NEUTRAL_HZ, math.inf)
    return _filled_in(formants_hz, _NEUTRAL_HZ)


def _loudest_frame(power: np.ndarray, first: int) -> int:
    """The frame from `first` on that has most energy below 2.5 kHz."""
    energy = power[:, : power.shape[1] // 2].sum(axis=1)
    first = min(first, len(energy) - 1)
    return first + int(np.argmax(energy[first:]))


def track(samples: np.ndarray, vowel: int = 0) -> np.ndarray:
    """F1–F3 in Hz for each frame, shape (frames, 3), and NaN where a formant is not found.

    Tracking starts at the vowel's energy peak, where formants are clearest, and works outwards.
    The vowel begins at sample `vowel`.
    """
    power = _power_spectra(samples)
    tracks = np.full((len(power), FORMANTS), np.nan)
    if len(power) == 0:
        return tracks
    models = _models(power)
    peaks_by_radius = [_peaks(models, radius) for radius in _RADII]
    peaks_by_frame = list(zip(*peaks_by_radius))
    anchor = _loudest_frame(power, vowel // HOP)
    anchor_hz = _anchor_formants(peaks_by_frame[anchor])

    forwards = range(anchor, len(tracks))
    backwards = range(anchor - 1, -1, -1)
    for direction in (forwards, backwards):
        expected_hz = anchor_hz
        for frame in direction:
            formants_hz = _frame_formants(peaks_by_frame[frame], expected_hz)
            tracks[frame] = formants_hz
            expected_hz = _filled_in(formants_hz, expected_hz)
    return tracks
