"""Taking mains hum out of a token. In a closure it is periodic and low, and would pass for voicing."""

import numpy as np

from rhythmlab.settings import RATE

_MAINS_HZ = (50, 60)
_TOP_HZ = 500  # harmonics up to here are removed
_THINNING = 8  # the hum is fitted at 2 kHz
_POWER_SAMPLES = 40  # 20 ms at that rate
_QUIET_RATIO = 2  # quiet sound has at most this many times the least power
_LEAST_QUIET_S = 0.05
_LONG_QUIET_S = 0.15  # longer than a closure
_HUM_SHARE = 0.7  # of the power of a long quiet,
_SHORT_HUM_SHARE = 0.9  # and of a short one. A voice is not so steady.


def _waves(mains_hz: int, times_s: np.ndarray) -> np.ndarray:
    """A sine and a cosine for each harmonic, shape (times, waves)."""
    angles = 2 * np.pi * np.outer(times_s, np.arange(mains_hz, _TOP_HZ + 1, mains_hz))
    return np.hstack([np.sin(angles), np.cos(angles)])


def without_hum(samples: np.ndarray) -> np.ndarray:
    """The 16 kHz `samples`, less the harmonics of 50 or 60 Hz if their quietest part is little else."""
    smoother = np.hanning(2 * _THINNING + 1)
    thin = np.convolve(samples, smoother / smoother.sum(), "same")[::_THINNING]
    power = np.convolve(thin**2, np.ones(_POWER_SAMPLES), "same")
    inner = power[_POWER_SAMPLES // 2 : -_POWER_SAMPLES // 2]
    if len(inner) == 0:
        return samples
    quiet = _POWER_SAMPLES // 2 + np.flatnonzero(inner <= _QUIET_RATIO * inner.min())
    quiet_s = len(quiet) * _THINNING / RATE
    if quiet_s < _LEAST_QUIET_S:
        return samples
    least_share = _HUM_SHARE if quiet_s >= _LONG_QUIET_S else _SHORT_HUM_SHARE
    heard = thin[quiet] - thin[quiet].mean()
    for mains_hz in _MAINS_HZ:
        waves = _waves(mains_hz, quiet * _THINNING / RATE)
        amplitudes = np.linalg.lstsq(waves, heard)[0]
        if np.var(heard - waves @ amplitudes) < (1 - least_share) * heard.var():
            cycles = _waves(mains_hz, np.arange(RATE // 10) / RATE) @ amplitudes  # 0.1 s repeats
            return samples - np.resize(cycles, len(samples)).astype(samples.dtype)
    return samples
