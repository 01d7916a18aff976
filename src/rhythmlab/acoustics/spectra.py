"""The power spectra of an untrimmed sound, from which its room and its voice are judged."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.fft import rfft

from rhythmlab.acoustics.frames import frames
from rhythmlab.acoustics.reference_level import remove_offset
from rhythmlab.acoustics.speech import Speech
from rhythmlab.settings import RATE

FRAME_SAMPLES = 512
FRAME_HOP = FRAME_SAMPLES // 2


@lru_cache(1)  # the noise, the echo and the voice all ask for them
def power_spectra(speech: Speech) -> np.ndarray:
    """Of 32 ms, every 16 ms: shape (frames, frequency)."""
    samples = speech.source.samples
    window = (np.hanning(FRAME_SAMPLES) / FRAME_SAMPLES).astype(np.float32)
    return np.abs(rfft(frames(remove_offset(samples), FRAME_SAMPLES, FRAME_HOP) * window)) ** 2


def band_powers(power: np.ndarray, edges_hz: Sequence[float] | np.ndarray) -> np.ndarray:
    """The power between each edge and the next, shape (frames, bands)."""
    edge_bins = (np.array(edges_hz) * FRAME_SAMPLES / RATE).astype(int)
    sums = np.add.reduceat(power, edge_bins, axis=1)
    return sums[:, :-1]  # the last is of what lies above the top edge
