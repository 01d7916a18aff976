"""The set `prosody`: timing, voicing, loudness and pitch, without what a room adds to them.

`prosody_glossary` says what each feature means. The weights of the room's share must be fitted
again if a feature changes.
"""

from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.fitted import weighted_sums
from rhythmlab.acoustics.frames import percentiles, runs
from rhythmlab.acoustics.kinds import CONSONANT, PAUSE, VOWEL
from rhythmlab.acoustics.speech import Speech
from rhythmlab.rhythm.bands import Bands, spoken_bands
from rhythmlab.rhythm.glossary import PROSODY
from rhythmlab.rhythm.melody import melody, semitones
from rhythmlab.rhythm.summaries import correlation, mean, mean_step, modulation_spectra, named, sd
from rhythmlab.settings import FRAME_RATE

_FRAME_MS = 1000 / FRAME_RATE
_FEWEST_VOWELS = 3
_SHORT_AND_LONG = (15, 85)  # percentiles
_RATES_HZ = (0.5, 2, 4, 6, 9, 15, 32)
_RATE_NAMES = ("phrase", "foot", "syllable", "fast_syllable", "phone")  # all but the last range
_VOICED_THROUGHOUT = 0.9
_NEAR_FRAMES, _FAR_FRAMES = 2, 5  # from a vowel's edge
_FLOOR_DB = -28
_RANGE_PERCENTILES = (5, 95)
_FULL_ARCH_SEMITONES = 0.5  # a larger arch counts for little more


class _Vowels(NamedTuple):
    """An utterance's vowels, in order. Times and lengths are in frames."""

    starts: np.ndarray
    ends: np.ndarray
    log_lengths: np.ndarray
    heights: np.ndarray
    """Mean pitch, in semitones."""


def _means_within(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return (totals[ends] - totals[starts]) / (ends - starts)


def _lengths(name: str, log_lengths: np.ndarray) -> dict[str, float]:
    """How one kind of interval varies in length."""
    short_ms, long_ms = _FRAME_MS * np.exp(percentiles(log_lengths, _SHORT_AND_LONG))
    return {
        f"{name}_spread": sd(log_lengths),
        f"{name}_contrast": mean_step(log_lengths),
        f"short_{name}_ms": short_ms,
        f"long_{name}_ms": long_ms,
    }


def _timing(kinds: np.ndarray, vowels: _Vowels) -> dict[str, float]:
    spoken = np.flatnonzero(kinds != PAUSE)
    starts, ends = runs(kinds == CONSONANT).T
    log_consonants = np.log(ends - starts)
    between_vowels = np.isin(starts, vowels.ends) & np.isin(ends, vowels.starts)
    beats = modulation_spectra((kinds == VOWEL).astype(float)[np.newaxis], _RATES_HZ)[0]
    return {
        "rate": FRAME_RATE * len(vowels.starts) / len(spoken),
        "percent_v": 100 * np.count_nonzero(kinds == VOWEL) / len(spoken),
        "vowel_ms": _FRAME_MS * np.exp(mean(vowels.log_lengths)),
        **_lengths("vowel", vowels.log_lengths),
        "consonant_ms": _FRAME_MS * np.exp(mean(log_consonants[between_vowels])),
        **_lengths("consonant", log_consonants),
        **_lengths("syllable", np.log(np.diff(vowels.starts))),
        "closed_ending": np.log1p(spoken[-1] + 1 - vowels.ends[-1]),
        **named("beat", _RATE_NAMES, beats[:-1]),
    }


def _voicing(bands: Bands, vowels: _Vowels) -> dict[str, float]:
    voiced, in_consonant = bands.voiced, bands.kinds == CONSONANT
    voiced_shares = _means_within(voiced, *runs(in_consonant).T)
    gap_starts, gap_ends = runs(~voiced & ~bands.paused).T
    return {
        "consonants": mean(voiced[in_consonant]),
        "unbroken": mean(voiced_shares > _VOICED_THROUGHOUT),
        "at_onset": mean(voiced.take(vowels.starts - _NEAR_FRAMES, mode="clip")),
        "before_onset": mean(voiced.take(vowels.starts - _FAR_FRAMES, mode="clip")),
        "after_vowel": mean(voiced.take(vowels.ends - 1 + _FAR_FRAMES, mode="clip")),
        "gap_length": mean(np.log(gap_ends - gap_starts)),
    }


def _loudness(bands: Bands, vowels: _Vowels) -> dict[str, float]:
    level_db = np.maximum(bands.level, _FLOOR_DB)
    starts, ends = vowels.starts, vowels.ends
    peaks = np.array([start + level_db[start:end].argmax() for start, end in zip(starts, ends)])
    peaks_db = level_db[peaks]
    dips_db = np.array([level_db[end:start].min() for end, start in zip(ends, starts[1:])])
    depths_db = (peaks_db[:-1] + peaks_db[1:]) / 2 - dips_db
    beats = dict(zip(_RATE_NAMES, modulation_spectra(level_db[np.newaxis], _RATES_HZ)[0]))
    return {
        "step_db": mean_step(peaks_db),
        "persistence": correlation(peaks_db[1:], peaks_db[:-1]),
        "loud_is_long": correlation(peaks_db, vowels.log_lengths),
        "loud_is_high": correlation(peaks_db, vowels.heights),
        "peak_place": mean((peaks + 0.5 - starts) / (ends - starts)),
        "deep_is_long": correlation(depths_db, np.log(starts[1:] - ends[:-1])),
        "vowel_start_db": mean(level_db.take(starts + 1, mode="clip") - peaks_db),
        "vowel_end_db": mean(level_db.take(ends - 2, mode="clip") - peaks_db),
        "beat_foot": beats["foot"],
        "beat_fast_syllable": beats["fast_syllable"],
    }


def _phrase_pitch(bands: Bands, heard: np.ndarray) -> dict[str, float]:
    """`heard` is the pitch wherever it was measured in a vowel. Elsewhere the tracker often errs."""
    low, high = percentiles(heard, _RANGE_PERCENTILES)
    found = melody(bands)
    return {
        "range_st": high - low,
        "skew": found["skew"],
        "declination": found["declination"],
        "start_st": found["start"],
        "rising": found["rising_200ms"],
        "beat_foot": found["power_foot"],
        "early_peak": found["peak_before_loudness"],
        "late_peak": found["peak_after_loudness"],
    }


def _vowel_pitch(pitch: np.ndarray, vowels: _Vowels) -> dict[str, float]:
    first, last = pitch[vowels.starts], pitch[vowels.ends - 1]
    glides = last - first
    arches = pitch[(vowels.starts + vowels.ends) // 2] - (first + last) / 2
    heights, steps = vowels.heights, np.diff(vowels.heights)
    return {
        "step_st": mean(np.abs(steps)),
        "glide_st": mean(np.abs(glides)),
        "arch": mean(np.tanh(arches / _FULL_ARCH_SEMITONES)),
        "persistence": correlation(heights[1:], heights[:-1]),
        "keeps_direction": correlation(steps[1:], steps[:-1]),
        "high_is_long": correlation(heights, vowels.log_lengths),
        "rise_after_long": correlation(vowels.log_lengths[:-1], steps),
        "high_rises": correlation(glides, heights),
        "glide_follows": correlation(glides[1:], steps),
        "glide_leads": correlation(glides[:-1], steps),
    }


def as_heard(bands: Bands) -> np.ndarray:
    """The features in the order of `PROSODY`, with the room's share still in them."""
    starts, ends = runs(bands.kinds == VOWEL).T
    if len(starts) < _FEWEST_VOWELS:
        return np.full(len(PROSODY), np.nan)
    pitch, measured = semitones(bands.f0)
    vowels = _Vowels(starts, ends, np.log(ends - starts), _means_within(pitch, starts, ends))
    heard = pitch[measured[bands.kinds[measured] == VOWEL]]
    families = {
        "timing": _timing(bands.kinds, vowels),
        "voicing": _voicing(bands, vowels),
        "loudness": _loudness(bands, vowels),
        "pitch": _phrase_pitch(bands, heard) | _vowel_pitch(pitch, vowels),
    }
    found: dict[str, float] = {}
    for family, features in families.items():
        found |= named(f"pro_{family}", features, features.values())
    return np.array([found[name] for name in PROSODY])


def prosody_features(speech: Speech) -> dict[str, float]:
    """The features named ``pro_<family>_…``. All are NaN if there are under three vowels."""
    values = as_heard(spoken_bands(speech))
    return dict(zip(PROSODY, (values - weighted_sums("room_share", values)).tolist()))
