"""The excitation source: what is left of each frame once linear prediction removes the tract."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft

from rhythmlab.acoustics.frames import decibels
from rhythmlab.stops.prediction import polynomials

MEASURES = ("gain", "kurtosis", "skew", "crest")
_HIGHEST_ORDER = 16
_SAMPLES_PER_WEIGHT = 8  # a short frame gets a lower order
_SILENT_POWER = 1e-18


def residuals(pieces: np.ndarray) -> np.ndarray:
    """The prediction error within each frame, shape (frames, samples − order)."""
    size = pieces.shape[1]
    order = min(_HIGHEST_ORDER, size // _SAMPLES_PER_WEIGHT)
    power = np.abs(rfft(pieces * np.hamming(size), 2 * size)) ** 2
    autocorrelation = irfft(power)[:, : order + 1]
    oldest_first = polynomials(autocorrelation)[:, ::-1]
    # The error at a sample is the weighted sum of that sample and the `order` before it.
    histories = sliding_window_view(pieces.astype(float), order + 1, axis=1)
    return np.einsum("fti,fi->ft", histories, oldest_first)


def excitation(pieces: np.ndarray) -> np.ndarray:
    """Of frames of shape (frames, samples), the four `MEASURES`, shape (frames, 4).

    The prediction gain, in dB, is low for noise. The others are high for sharp pulses: the
    logarithm of the residual's kurtosis, the size of its skewness, and its peak over its RMS.
    """
    error = residuals(pieces)
    error -= error.mean(axis=1, keepdims=True)
    power = (error * error).mean(axis=1)
    power = np.where(power > _SILENT_POWER, power, np.nan)
    z_scores = error / np.sqrt(power)[:, np.newaxis]
    squares = z_scores * z_scores

    gain_db = decibels(pieces.var(axis=1) / power)
    log_kurtosis = np.log((squares * squares).mean(axis=1))
    skew = np.abs((squares * z_scores).mean(axis=1))
    crest = np.sqrt(squares.max(axis=1))
    return np.column_stack([gain_db, log_kurtosis, skew, crest])
