"""A few numbers that stay much the same while one person speaks into one microphone."""

import numpy as np
from scipy.fft import irfft

from rhythmlab.acoustics.fitted import weighted_sums
from rhythmlab.acoustics.frames import decibels, percentiles
from rhythmlab.acoustics.spectra import band_powers, power_spectra
from rhythmlab.acoustics.speech import Speech

_EDGES_HZ = np.geomspace(563, 8300, 63) - 500  # nearly even below 500 Hz, and ever wider above
_SPEECH_EDGES_HZ = (100, 4000)
_FLOOR = 1e-8  # of the mean power
_TOP_PERCENTILE = 95
_LOUD_DB = -10
_FAINT_DB = -25
_BAND_PERCENTILES = (5, 90)
_PITCH_BINS = 65  # up to 2 kHz
_LAG_POINTS = 256  # for lags in steps of 1/8 ms
_PERIOD_LAGS = slice(20, 115)  # 2.5 to 14 ms
_PERIOD_PERCENTILES = (30, 50, 70)


def _coarser(bands: np.ndarray) -> np.ndarray:
    """The mean of each two neighbours."""
    return bands.reshape(-1, 2).mean(axis=1)


def voice_cues(speech: Speech) -> np.ndarray:
    """The spectra of the loud, the fainter and the quietest frames, and the usual period."""
    power = power_spectra(speech)
    level_db = decibels(band_powers(power, _SPEECH_EDGES_HZ)[:, 0])
    (top_db,) = percentiles(level_db, [_TOP_PERCENTILE])
    loud = level_db > top_db + _LOUD_DB
    fainter = (level_db > top_db + _FAINT_DB) & ~loud
    if not fainter.any():
        fainter = loud
    bands_db = decibels(band_powers(power, _EDGES_HZ) + _FLOOR * power.mean()) - top_db
    autocorrelation = irfft(np.sqrt(power[loud, :_PITCH_BINS]), _LAG_POINTS)
    periods = autocorrelation[:, _PERIOD_LAGS].argmax(axis=1) + _PERIOD_LAGS.start
    cues = [
        bands_db[loud].mean(axis=0),
        _coarser(bands_db[loud].std(axis=0)),
        _coarser(bands_db[fainter].mean(axis=0)),
        _coarser(percentiles(bands_db, _BAND_PERCENTILES)),
        np.log(percentiles(periods, _PERIOD_PERCENTILES)),
    ]
    return np.concatenate(cues)


def voice_features(speech: Speech) -> dict[str, float]:
    """The directions in which speakers differ most, in SDs between one speaker's utterances."""
    values = weighted_sums("voice", voice_cues(speech))
    return {f"voice_{number}": value for number, value in enumerate(values.tolist(), start=1)}
