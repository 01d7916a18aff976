"""F0 by RAPT (Talkin 1995), from pysptk."""

import warnings

import numpy as np

from rhythmlab.settings import DEFAULTS, HOP, RATE, Settings

with warnings.catch_warnings(action="ignore"):  # about its use of pkg_resources
    import pysptk

_SCALED_SD = 3000  # RAPT expects 16-bit amplitudes, and finds no voicing in samples within ±1
_FEWEST_FRAMES = 10  # it returns junk on less


def f0_track(samples: np.ndarray, *, settings: Settings = DEFAULTS) -> np.ndarray:
    """F0 in Hz for each whole 10 ms of 16 kHz `samples`, and 0 where there is no voicing."""
    count = len(samples) // HOP
    # RAPT keeps a noise generator between calls. An odd length would change later results.
    samples = samples[: count * HOP].astype(np.float32, copy=False)
    unvoiced = np.zeros(count, np.float32)
    if count < _FEWEST_FRAMES:
        return unvoiced
    spread = samples.std()
    if not spread > 0:
        return unvoiced
    scaled = samples * np.float32(_SCALED_SD / spread)
    return pysptk.rapt(scaled, RATE, HOP, min=settings.f0_min_hz, max=settings.f0_max_hz)
