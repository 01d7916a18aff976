"""What is not speech in an utterance: its pauses' noise, its echo, its bandwidth and its level."""

import numpy as np

from rhythmlab.acoustics.echo import echo_score
from rhythmlab.acoustics.frames import decibels, frames
from rhythmlab.acoustics.kinds import PAUSE
from rhythmlab.acoustics.reference_level import find_transient_frames
from rhythmlab.acoustics.spectra import FRAME_HOP, FRAME_SAMPLES, band_powers, power_spectra
from rhythmlab.acoustics.speech import Speech
from rhythmlab.settings import HOP, RATE

_EDGES_HZ = (60, 200, 400, 800, 1600, 3200, 4500, 6000, 7600)
_HIGH_BANDS = slice(4, 6)  # from 1600 to 4500 Hz
_PAUSE_SHARE = 0.06  # of all frames. Louder parts of a pause are breaths and echo.
_FEWEST_PAUSE_FRAMES = 3
_SPOKEN_RANGE_DB = 25  # speech within this of its loudest frame gives the level
_BANDWIDTH_RANGE_DB = 50


def _separate_frames(speech: Speech) -> tuple[np.ndarray, np.ndarray]:
    """The power spectra of frames that do not overlap, and which of them are speech."""
    power = power_spectra(speech)[:: FRAME_SAMPLES // FRAME_HOP]
    middles = np.arange(len(power)) * FRAME_SAMPLES + FRAME_SAMPLES // 2
    spoken = speech.source_kinds[middles // HOP] != PAUSE
    pieces = frames(speech.source.samples, FRAME_SAMPLES, FRAME_SAMPLES)
    heard = np.ptp(pieces, axis=1) > 0  # digital silence is not the room's noise
    is_clean = heard & ~find_transient_frames(speech.source.samples)[middles // HOP]
    heard = is_clean if is_clean.any() else heard
    return power[heard], spoken[heard]


def _pause_spectrum_db(powers: np.ndarray, level_db: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """Each band's median level in the quietest frames of the pauses.

    With too few of those, the quietest frames of speech, which are closures, make up the number.
    """
    count = max(int(_PAUSE_SHARE * len(level_db)), _FEWEST_PAUSE_FRAMES)
    pauses_first = np.lexsort([level_db, spoken])  # the last key counts most
    quietest = pauses_first[:count]
    return np.median(decibels(powers[quietest]), axis=0)


def _bandwidth_hz(power: np.ndarray) -> float:
    """The highest frequency at which the mean spectrum is within 50 dB of its peak."""
    spectrum_db = decibels(power.mean(axis=0))
    strong_bins = np.flatnonzero(spectrum_db > spectrum_db.max() - _BANDWIDTH_RANGE_DB)
    return strong_bins[-1] * RATE / FRAME_SAMPLES


def recording_features(speech: Speech) -> dict[str, float]:
    """From the untrimmed sound. Levels are in dB."""
    power, spoken = _separate_frames(speech)
    powers = band_powers(power, _EDGES_HZ)
    level_db = decibels(powers.sum(axis=1))
    speech_db = level_db[spoken] if spoken.any() else level_db
    spoken_db = speech_db[speech_db > speech_db.max() - _SPOKEN_RANGE_DB].mean()
    pause_spectrum_db = _pause_spectrum_db(powers, level_db, spoken)
    noise_db = decibels((10 ** (pause_spectrum_db / 10)).sum())

    features = {
        "rec_noise": noise_db - spoken_db,
        "rec_noise_high": pause_spectrum_db[_HIGH_BANDS].mean() - spoken_db,
    }
    for top_hz, band_db in zip(_EDGES_HZ[1:], pause_spectrum_db):
        features[f"rec_spectrum_{top_hz}hz"] = band_db - noise_db
    features["rec_spectrum_bandwidth_hz"] = _bandwidth_hz(power)
    features["rec_level"] = spoken_db
    features["rec_echo"] = echo_score(speech)
    return features
