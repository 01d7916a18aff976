"""The movement of F0 in semitones, and how it lines up with loudness."""

import numpy as np

from rhythmlab.acoustics.frames import percentiles, running_median, shifted
from rhythmlab.rhythm.bands import Bands, smoothed
from rhythmlab.rhythm.summaries import correlation, mean, modulation_spectra
from rhythmlab.settings import FRAME_RATE

_OCTAVE_ERROR_SEMITONES = 10  # F0 this far from its median is taken for a tracking error
_MEDIAN_FRAMES = 5
_RANGE_PERCENTILES = (5, 50, 95)
_START_FRAMES = 30
_END_FRAMES = 20
_MOVE_LAGS_FRAMES = (2, 20)
_RATES_HZ = (0.3, 1, 2, 4, 8, 16)
_TREND_BLUR_FRAMES = 30
_PEAK_LAGS_FRAMES = {"before": -8, "at": 0, "after": 8}
_GLIDE_FRAMES = 4  # on each side of a syllable's peak
# These are added, so that a monotone gives no logarithm of 0 and no division by 0.
_LEAST_RANGE_SEMITONES = 0.1
_LEAST_MOVE_SEMITONES = 0.01
_LEAST_GLIDE_SEMITONES = 0.05


def semitones(f0: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """F0 from its median, bridged across the gaps, and the frames in which it was measured."""
    voiced = np.flatnonzero(f0)
    if len(voiced) == 0:
        return np.zeros(len(f0)), voiced
    median_hz = np.sort(f0[voiced])[len(voiced) // 2]
    from_median = 12 * np.log2(f0[voiced] / median_hz)
    plausible = np.abs(from_median) < _OCTAVE_ERROR_SEMITONES
    measured = voiced[plausible]
    bridged = np.interp(np.arange(len(f0)), measured, from_median[plausible])
    return running_median(bridged, _MEDIAN_FRAMES), measured


def _outline(pitch: np.ndarray, measured: np.ndarray) -> dict[str, float]:
    """The range of the pitch, and its course over the whole utterance."""
    heard = pitch[measured]
    low, middle, high = percentiles(heard, _RANGE_PERCENTILES)
    width = high - low + _LEAST_RANGE_SEMITONES
    return {
        "range": np.log(width),
        "skew": (high + low - 2 * middle) / width,
        "declination": correlation(measured, heard),
        "start": mean(heard[:_START_FRAMES]),
        "end": mean(heard[-_END_FRAMES:]),
    }


def _movement(pitch: np.ndarray, measured: np.ndarray) -> dict[str, float]:
    """How far the pitch moves in a short time and in a longer one, and how often upwards."""
    is_measured = np.zeros(len(pitch), bool)
    is_measured[measured] = True
    features = {}
    for lag in _MOVE_LAGS_FRAMES:
        both_measured = is_measured[lag:] & is_measured[:-lag]
        moves = (pitch[lag:] - pitch[:-lag])[both_measured]
        lag_ms = lag * 1000 // FRAME_RATE
        features[f"speed_{lag_ms}ms"] = np.log(mean(np.abs(moves)) + _LEAST_MOVE_SEMITONES)
        features[f"rising_{lag_ms}ms"] = mean(np.sign(moves))
    return features


def _rates(pitch: np.ndarray) -> dict[str, float]:
    """The relative log power of the pitch's changes at 0.3–1, 2–4 and 8–16 Hz."""
    spectrum = modulation_spectra(pitch[np.newaxis], _RATES_HZ)[0]
    return {"power_phrase": spectrum[0], "power_foot": spectrum[2], "power_phone": spectrum[4]}


def _with_loudness(
    pitch: np.ndarray, measured: np.ndarray, sonority: np.ndarray
) -> dict[str, float]:
    """Whether the pitch peaks before the loudness does, with it or after it."""
    accent = pitch - smoothed(pitch, _TREND_BLUR_FRAMES)
    stress = sonority - smoothed(sonority, _TREND_BLUR_FRAMES)
    features = {}
    for when, lag in _PEAK_LAGS_FRAMES.items():
        lagged = shifted(accent, lag)
        features[f"peak_{when}_loudness"] = correlation(lagged[measured], stress[measured])
    pitch_slopes = np.gradient(pitch)[measured]
    sonority_slopes = np.gradient(sonority)[measured]
    features["moves_with_loudness"] = correlation(pitch_slopes, sonority_slopes)
    return features


def _in_syllables(pitch: np.ndarray, nuclei: np.ndarray, sonority: np.ndarray) -> dict[str, float]:
    """How the pitch glides through each syllable, and how far the next keeps its height."""
    heights = pitch[nuclei]
    glides = (shifted(pitch, _GLIDE_FRAMES) - shifted(pitch, -_GLIDE_FRAMES))[nuclei]
    return {
        "glide": np.log(mean(np.abs(glides)) + _LEAST_GLIDE_SEMITONES),
        "glide_if_loud": correlation(glides, sonority[nuclei]),
        "glide_if_high": correlation(glides, heights),
        "persistence": correlation(heights[1:], heights[:-1]),
    }


def melody(bands: Bands) -> dict[str, float]:
    """The extended set's family of features of pitch."""
    pitch, measured = semitones(bands.f0)
    sonority = bands.sonority()
    return {
        **_outline(pitch, measured),
        **_movement(pitch, measured),
        **_rates(pitch),
        **_with_loudness(pitch, measured, sonority),
        **_in_syllables(pitch, bands.nuclei(), sonority),
    }
