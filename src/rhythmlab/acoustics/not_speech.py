"""Two sounds that rise and fall as speech does, but have no speech rhythm to measure.

Whisper has no pitch that holds from one moment to the next. Music has notes that lie whole
semitones apart. A test tone or a monotone voice has one note only, and passes.
"""

import numpy as np
from scipy.fft import rfft

from rhythmlab.acoustics.frames import frames, percentiles, sums_of_squares
from rhythmlab.acoustics.kinds import without_short_runs
from rhythmlab.settings import FRAME_RATE, RATE

_SHORTEST_WHISPER_S = 2  # a shorter sound can seem to be one by chance
_LOUD_PERCENTILE = 95
_LOUD_RATIO = 10  # a frame with less than a tenth of that power is not loud
_FEWEST_LOUD_FRAMES = 30
_MOST_F0_STEP = 0.04  # of F0, from one frame to the next
_SHORTEST_STEADY_FRAMES = 5
_LEAST_STEADY_SHARE = 0.06  # of the loud frames. Speech has about 0.6.

_SHORTEST_MUSIC_S = 3
_NOTE_SAMPLES = 1536
_NOTE_HOP = 512
_MOST_FRAMES = 32
_FEWEST_FRAMES = 12
_SOUNDING_RATIO = 100
_FFT_POINTS = 2048
_LOWEST_BIN, _HIGHEST_BIN = 12, 330  # about 100 and 2,600 Hz
_SEMITONES = 12
_LEAST_IN_TUNE = 0.5  # from 0 to 1. Speech has about 0.1.
_ONE_NOTE_SHARE = 0.8
_LOWEST_NOTE = 35  # about 60 Hz
_HARMONICS = np.unique(np.round(_SEMITONES * np.log2(np.arange(1, 25))).astype(int))  # semitones up
_LEAST_HEIGHT = 1e-12


def steady_share(power: np.ndarray, f0: np.ndarray) -> float:
    """The share of the loud frames in which F0 runs smoothly. NaN if too few are loud."""
    loud = power > percentiles(power, [_LOUD_PERCENTILE])[0] / _LOUD_RATIO
    if np.count_nonzero(loud) < _FEWEST_LOUD_FRAMES:
        return np.nan
    steady = np.abs(np.diff(f0, prepend=0)) < _MOST_F0_STEP * f0
    return float(without_short_runs(steady, _SHORTEST_STEADY_FRAMES)[loud].mean())


def is_whisper(power: np.ndarray, f0: np.ndarray) -> bool:
    """Whether frames of this `power` and `f0` have next to no steady pitch. Nor has noise."""
    if len(power) < _SHORTEST_WHISPER_S * FRAME_RATE:
        return False
    return steady_share(power, f0) < _LEAST_STEADY_SHARE


def _partials(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each peak in the spectra: its pitch in semitones, and its share of its frame's power."""
    spectra = rfft(rows * np.hanning(_NOTE_SAMPLES).astype(np.float32), _FFT_POINTS)
    heights = np.log(np.abs(spectra[:, _LOWEST_BIN:_HIGHEST_BIN]) + _LEAST_HEIGHT)
    before, peak, after = heights[:, :-2], heights[:, 1:-1], heights[:, 2:]
    is_peak = (peak > before) & (peak >= after)
    frame, place = np.nonzero(is_peak)
    rise, fall = (peak - before)[is_peak], (peak - after)[is_peak]
    bins = _LOWEST_BIN + 1 + place + (rise - fall) / (rise + fall) / 2  # the top of a parabola
    power = np.exp(2 * peak[is_peak].astype(float))
    return _SEMITONES * np.log2(bins), power / np.bincount(frame, power)[frame]


def is_music(samples: np.ndarray) -> bool:
    """Whether 16 kHz `samples` have changing notes on a scale of semitones, at any tuning."""
    if len(samples) < _SHORTEST_MUSIC_S * RATE:
        return False
    rows = frames(samples, _NOTE_SAMPLES, _NOTE_HOP)
    rows = rows[:: len(rows) // _MOST_FRAMES + 1]
    energies = sums_of_squares(rows)
    rows = rows[energies > energies.max() / _SOUNDING_RATIO]
    if len(rows) < _FEWEST_FRAMES:
        return False
    semitones, shares = _partials(rows)
    # Each semitone is one turn of a circle. Partials that are in tune all point the same way.
    tuning = np.sum(shares * np.exp(2j * np.pi * semitones)) / len(rows)
    if abs(tuning) < _LEAST_IN_TUNE:
        return False
    notes = np.round(semitones - np.angle(tuning) / (2 * np.pi)).astype(int)
    return _share_of_one_note(notes, shares) < _ONE_NOTE_SHARE


def _share_of_one_note(notes: np.ndarray, shares: np.ndarray) -> float:
    """The largest share of the power that the harmonics of any one note account for."""
    on_note = np.bincount(notes, shares, minlength=notes.max() + _HARMONICS[-1] + 1)
    fundamentals = np.arange(_LOWEST_NOTE, notes.max() + 1)
    return float(on_note[fundamentals[:, np.newaxis] + _HARMONICS].sum(axis=1).max() / shares.sum())
