"""The reference level of speech, which a knock or a click must not set, and trimming by it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from rhythmlab.acoustics.frames import block_power, runs
from rhythmlab.acoustics.kinds import bridged
from rhythmlab.settings import HOP, RATE

_STEP_SAMPLES = RATE * 5 // 1000  # the level is measured every 5 ms,
_WINDOW_STEPS = 5  # over 25 ms
_STEP_S = _STEP_SAMPLES / RATE
_PEAK_RADIUS_STEPS = 20  # a peak is the highest level within 0.1 s on either side
_MIN_SEPARATION_STEPS = 30  # a transient that is nearer than this to the speech is not trimmed
_MEDIAN_STEP_SAMPLES = 31
_NOISE_PERCENTILE = 5
_MIN_GAP_DB = 4.5
# An impulse is a peak that is narrower than nearly every vowel.
_WIDTH_DROP_DB = 6
_MAX_IMPULSE_WIDTH_S = 0.065
_MAX_IMPULSE_WIDTH_IN_WORDS_S = 0.05  # a single word may have only one short vowel
_MIN_IMPULSE_EXCESS_DB = 9
# A longer sound is a transient only if it is far above running speech.
_MIN_EVENT_EXCESS_DB = 15
_MAX_EVENT_COUNT = 3
_MAX_EVENT_DURATION_S = 0.8  # in total
_SYLLABLES_PER_ALLOWANCE = 15  # both maxima grow in proportion with more syllables than this
# The rest is running speech if it has enough syllable peaks: fewer, if it is clear of the noise.
_MIN_CLEAR_OVER_NOISE_DB = 25
_SYLLABLE_RANGE_DB = 12
_MIN_SYLLABLE_OVER_NOISE_DB = 8
_MIN_SYLLABLES, _MIN_CLEAR_SYLLABLES = 10, 5


class Levels(NamedTuple):
    """The level of each 25 ms window in dB, the speech's `reference_db`, and the `transients`.

    `reference_db` is the highest level outside the transients, which are indices of their peaks.
    """

    level_db: np.ndarray
    reference_db: float
    transients: np.ndarray


def _find_peaks(level_db: np.ndarray) -> np.ndarray:
    """Return the indices of the local maxima of `level_db`, from the highest down."""
    is_highest = level_db == maximum_filter1d(level_db, 2 * _PEAK_RADIUS_STEPS + 1)
    peaks = runs(is_highest)[:, 0]
    return peaks[np.argsort(-level_db[peaks], kind="stable")]


def _measure_widths_s(level_db: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    padded_db = np.pad(level_db, _PEAK_RADIUS_STEPS, constant_values=-np.inf)
    nearby_db = padded_db[peaks[:, np.newaxis] + np.arange(2 * _PEAK_RADIUS_STEPS + 1)]
    return (nearby_db > level_db[peaks, np.newaxis] - _WIDTH_DROP_DB).sum(axis=1) * _STEP_S


def _count_transients(level_db: np.ndarray, peaks: np.ndarray) -> int:
    """Count the highest `peaks` that are transients, by testing each lower peak as the speech level."""
    peaks_db = level_db[peaks]
    widths_s = _measure_widths_s(level_db, peaks)
    is_event = widths_s > _MAX_IMPULSE_WIDTH_S
    # The speech level is that of the highest wide peak, or of a peak below a gap between sources.
    is_candidate = -np.diff(peaks_db, prepend=peaks_db[0]) >= _MIN_GAP_DB
    is_candidate[is_event.argmax()] = True
    is_candidate &= peaks_db <= peaks_db[0] - _MIN_IMPULSE_EXCESS_DB
    if not is_candidate.any():
        return 0
    noise_db = np.sort(level_db)[_NOISE_PERCENTILE * len(level_db) // 100]
    for count in np.flatnonzero(is_candidate)[::-1].tolist():
        speech_db = peaks_db[count]
        min_syllable_db = max(
            speech_db - _SYLLABLE_RANGE_DB, noise_db + _MIN_SYLLABLE_OVER_NOISE_DB
        )
        syllable_count = np.count_nonzero(peaks_db[count:] >= min_syllable_db)
        is_clear = speech_db >= noise_db + _MIN_CLEAR_OVER_NOISE_DB
        if is_clear and widths_s[:count].max() <= _MAX_IMPULSE_WIDTH_IN_WORDS_S < widths_s[count]:
            return count
        if syllable_count < (_MIN_CLEAR_SYLLABLES if is_clear else _MIN_SYLLABLES):
            continue
        events_db = peaks_db[:count][is_event[:count]]
        if not len(events_db):
            return count
        events = runs(level_db >= speech_db + _MIN_EVENT_EXCESS_DB)
        allowance = max(syllable_count / _SYLLABLES_PER_ALLOWANCE, 1)
        is_rare = len(events) <= allowance * _MAX_EVENT_COUNT
        is_brief = np.diff(events).sum() * _STEP_S <= allowance * _MAX_EVENT_DURATION_S
        if is_rare and is_brief and events_db.min() >= speech_db + _MIN_EVENT_EXCESS_DB:
            return count
    return 0


def measure_levels(samples: np.ndarray) -> Levels:
    """Measure the `Levels` of 16 kHz `samples`. Without a transient, the reference is the maximum."""
    power = np.convolve(block_power(samples, _STEP_SAMPLES), np.ones(_WINDOW_STEPS), "valid")
    level_db = 10 * np.log10(np.maximum(power / _WINDOW_STEPS, np.finfo(float).tiny))
    peaks = _find_peaks(level_db)
    count = _count_transients(level_db, peaks)
    return Levels(level_db, float(level_db[peaks[count]]), peaks[:count])


def remove_offset(samples: np.ndarray) -> np.ndarray:
    """Subtract the DC offset: the mean or, where a transient would bias that, the median."""
    centred = samples - np.median(samples[::_MEDIAN_STEP_SAMPLES])
    return centred if len(measure_levels(centred).transients) else samples - samples.mean()


def find_transient_frames(samples: np.ndarray) -> np.ndarray:
    """Mark each whole 10 ms frame that a transient raises above the reference level."""
    level_db, reference_db, _ = measure_levels(remove_offset(samples))
    is_transient = np.zeros(len(samples) // HOP, bool)
    for start, end in runs(level_db > reference_db).tolist():
        is_transient[
            start * _STEP_SAMPLES // HOP : (end + _WINDOW_STEPS) * _STEP_SAMPLES // HOP + 1
        ] = True
    return is_transient


def limit_transients(samples: np.ndarray) -> np.ndarray:
    """Attenuate the frames of transients to the RMS of the other frames, for pitch tracking."""
    if not len(measure_levels(samples).transients):
        return samples
    is_transient = find_transient_frames(samples)
    frames = samples[: len(is_transient) * HOP].reshape(-1, HOP).copy()
    if not is_transient.all():
        speech_rms = frames[~is_transient].std()
        frames[is_transient] *= speech_rms / frames[is_transient].std(axis=1, keepdims=True).clip(
            speech_rms or 1
        )
    return frames.ravel()


def find_trim_bounds(samples: np.ndarray, below_db: float) -> tuple[int, int]:
    """Find the first and last sample of the windows within `below_db` of the reference level.

    A transient that is separated from the speech by quieter windows is trimmed with them.
    """
    level_db, reference_db, transients = measure_levels(samples)
    loud_runs = runs(bridged(level_db >= reference_db - below_db, _MIN_SEPARATION_STEPS))
    if len(transients):
        speech_peaks = np.setdiff1d(_find_peaks(level_db), transients)
        # A run holds a peak if fewer peaks lie before its start than before its end.
        has_speech, has_transient = (
            np.ptp(np.searchsorted(np.sort(peaks), loud_runs), axis=1) > 0
            for peaks in (speech_peaks, transients)
        )
        loud_runs = loud_runs[has_speech | ~has_transient]
    start, end = loud_runs[0, 0], loud_runs[-1, 1] - 1 + _WINDOW_STEPS
    return int(start) * _STEP_SAMPLES, int(end) * _STEP_SAMPLES
