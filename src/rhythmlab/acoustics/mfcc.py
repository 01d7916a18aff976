"""Mel-frequency cepstral coefficients. A test holds them to ``librosa.feature.mfcc``.

librosa itself is not used, because each process would take longer to import it than to measure
a small corpus.
"""

import math
from functools import cache

import numpy as np
from scipy.fft import dct
from scipy.ndimage import correlate1d

from rhythmlab.acoustics.frames import frames, magnitudes, sums_of_squares
from rhythmlab.acoustics.mel import FRAME, mel_filters
from rhythmlab.acoustics.reference_level import find_transient_frames
from rhythmlab.acoustics.speech import Speech
from rhythmlab.settings import HOP, Changes

COEFFICIENTS = 13
_RANGE_DB = 80  # levels are raised to at most this far below the sound's highest
_LEAST_POWER = 1e-10
_DELTA_FRAMES = 9
_STATISTICS = [
    f"mfcc_{order}{index}_{statistic}"
    for statistic in ("mean", "sd")
    for order in ("", "d", "dd")
    for index in range(1, COEFFICIENTS + 1)
]


def cepstra(
    power: np.ndarray, bands: int, reference_frames: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """MFCCs of the power spectra of one sound, shape (frames, 13).

    The floor under the levels is relative to the maximum of the `reference_frames`.
    """
    level_db = 10 * np.log10(np.maximum(power @ mel_filters(bands), _LEAST_POWER))
    level_db = np.maximum(level_db, level_db[reference_frames].max() - _RANGE_DB)
    return dct(level_db, norm="ortho")[:, :COEFFICIENTS]


def mfccs(speech: Speech, *, settings: Changes = None) -> np.ndarray:
    """The 13 mel-frequency cepstral coefficients of each frame.

    Parameters
    ----------
    speech : Speech
        The sound. It is cut into Hamming-windowed frames of 20 ms, one every 10 ms.
    settings : dict, optional
        Changes to the sound's own settings. This step uses `mel_bands`.

    Returns
    -------
    numpy.ndarray, shape (frames, 13)
        In dB. The first coefficient follows the frame's level.

    Examples
    --------
    >>> tone = rl.load(rl.datasets.modulated_tone(duration_s=1), rate=16_000)
    >>> rl.acoustics.mfccs(tone).shape
    (99, 13)
    """
    speech = speech.under(settings)
    return _compute_mfccs(speech)[0]


def _compute_mfccs(speech: Speech) -> tuple[np.ndarray, np.ndarray]:
    """Compute the MFCCs relative to the peak of the speech, and mark the frames without a transient."""
    is_transient = find_transient_frames(speech.samples)
    is_clean = ~(is_transient[:-1] | is_transient[1:])  # each frame spans two of these
    peak = np.abs(speech.samples.reshape(-1, HOP)[~is_transient]).max() if is_transient.any() else 1
    power = magnitudes(speech.samples / peak, FRAME, HOP) ** 2
    return cepstra(power, speech.settings.mel_bands, is_clean), is_clean


@cache
def _delta_weights(order: int) -> np.ndarray:
    """That derivative of a polynomial of that order, as a weighted sum of the values it is fitted to."""
    offsets = np.arange(_DELTA_FRAMES) - _DELTA_FRAMES // 2
    return math.factorial(order) * np.polyfit(offsets, np.eye(_DELTA_FRAMES), order)[0]


def delta(values: np.ndarray, order: int) -> np.ndarray:
    """The first or second derivative over frames, from a polynomial fitted to nine of them."""
    return correlate1d(values.astype(float), _delta_weights(order), axis=0, mode="nearest")


def mfcc_statistics(speech: Speech) -> dict[str, float]:
    """Mean and SD of 13 MFCCs, their Δ and their ΔΔ over the loud frames of speech: 78 values."""
    static, is_clean = _compute_mfccs(speech)
    values = np.hstack([static, delta(static, 1), delta(static, 2)])
    energy = sums_of_squares(frames(speech.samples, FRAME, HOP))
    spoken = ~(speech.paused[:-1] & speech.paused[1:])  # each frame spans two of these
    spoken = spoken & is_clean if (spoken & is_clean).any() else spoken
    least_energy = energy[spoken].max() * 10 ** (-speech.settings.vad_db / 10)
    loud = values[spoken & (energy >= least_energy)]
    return dict(zip(_STATISTICS, [*loud.mean(axis=0), *loud.std(axis=0)]))
