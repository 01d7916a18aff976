"""The lowest 2 × 2 coefficients of a spectrogram's two-dimensional DCT: the paper's Eq. 1."""

from functools import cache

import numpy as np

from rhythmlab.errors import require_type
from rhythmlab.rhythm.spectrogram import SPECTROGRAM_SETTINGS, Spectrogram
from rhythmlab.settings import Changes


def _cosines(size: int) -> list[np.ndarray]:
    """A constant and half a period of a cosine, each with a sum of squares of 1."""
    half_period = np.cos(np.pi * (2 * np.arange(size) + 1) / (2 * size))
    return [np.full(size, np.sqrt(1 / size)), np.sqrt(2 / size) * half_period]


@cache
def _basis_images(times: int, frequencies: int) -> np.ndarray:
    """The four cosine patterns, shape (4, time, frequency), in the order of DCT1 to DCT4."""
    images = []
    for over_time in _cosines(times):
        for over_frequency in _cosines(frequencies):
            images.append(np.outer(over_time, over_frequency))
    return np.array(images)


def dct_coefficients(spectrogram: Spectrogram, *, settings: Changes = None) -> np.ndarray:
    """The broad shape of a spectrogram, as four coefficients of its logarithm's orthonormal DCT.

    Parameters
    ----------
    spectrogram : Spectrogram
        From `lf_spectrogram`.
    settings : dict, optional
        Changes to the spectrogram's own settings. This step uses `log_floor`.

    Returns
    -------
    numpy.ndarray, shape (4,)
        DCT1 to DCT4, in units of log₁₀ magnitude: the level, the slope over frequency, the slope
        over time, and their interaction. A positive slope means a fall.

    References
    ----------
    Gogoi et al., Eq. 1.

    Examples
    --------
    A slow beat puts its strength at low frequencies, so the spectrogram falls with frequency.

    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=1.5), rate=16_000)
    >>> level, over_frequency, over_time, both = rl.dct_coefficients(
    ...     rl.lf_spectrogram(rl.am_envelope(tone))
    ... )
    >>> print(over_frequency > 0)
    True
    """
    require_type(spectrogram, Spectrogram, "lf_spectrogram")
    floor = spectrogram.settings.changed(settings, used=SPECTROGRAM_SETTINGS).log_floor
    image = np.log10(np.maximum(spectrogram.magnitude, floor))
    # For each pattern k: multiply it with the image, and sum over time t and frequency f.
    return np.einsum("ktf,tf->k", _basis_images(*image.shape), image)
