"""Bands that are spaced as the ear hears pitch."""

from functools import cache

import numpy as np
from scipy.fft import rfftfreq

from rhythmlab.settings import DEFAULTS, HOP, RATE

FRAME = 2 * HOP
"""Samples in a frame of 20 ms."""
# Slaney's mel scale is linear up to 1 kHz, which is 15 mel, and logarithmic from there on.
_BEND_HZ, _BEND_MEL = 1000, 15
_LOG_STEP = np.log(6.4) / 27  # the logarithm of the ratio of two frequencies 1 mel apart


@cache
def mel_filters(bands: int = DEFAULTS.mel_bands, frame_samples: int = FRAME) -> np.ndarray:
    """Triangular filters of equal area, evenly spaced on Slaney's mel scale from 0 to 8 kHz.

    Parameters
    ----------
    bands : int, optional
        How many filters.
    frame_samples : int, optional
        The length of the frames that they are for: 320 samples, or 20 ms.

    Returns
    -------
    numpy.ndarray, shape (frequencies, bands)
        Each filter's weight on each frequency of a frame's spectrum. For 20 ms they are 50 Hz apart.

    Examples
    --------
    >>> rl.acoustics.mel_filters(26).shape
    (161, 26)
    """
    top_mel = _BEND_MEL + np.log(RATE / 2 / _BEND_HZ) / _LOG_STEP
    mels = np.linspace(0, top_mel, bands + 2)
    linear_hz = mels * _BEND_HZ / _BEND_MEL
    logarithmic_hz = _BEND_HZ * np.exp(_LOG_STEP * (mels - _BEND_MEL))
    corners_hz = np.where(mels < _BEND_MEL, linear_hz, logarithmic_hz)
    frequencies_hz = rfftfreq(frame_samples, 1 / RATE)
    filters = np.zeros((len(frequencies_hz), bands), np.float32)
    for band in range(bands):
        low, centre, high = corners_hz[band : band + 3]
        filters[:, band] = np.interp(frequencies_hz, [low, centre, high], [0, 1, 0])
        filters[:, band] *= 2 / (high - low)
    filters.flags.writeable = False  # every caller gets this same array
    return filters
