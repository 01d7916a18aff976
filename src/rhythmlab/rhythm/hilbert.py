"""A fast way to the smoothed magnitude of the analytic signal.

The definition is ``median_filter(np.abs(hilbert(samples)), size)``, averaged over each 10 ms.
Only 100 values a second are wanted, so most of that work can be left out. Tests hold the result
to the definition.
"""

from functools import lru_cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from rhythmlab.acoustics.frames import running_median
from rhythmlab.settings import HOP, RATE

_SIZE_BITS = 4  # an FFT's size is rounded up to about this many significant bits


@lru_cache(16)
def _hilbert_response(size: int) -> np.ndarray:
    """A quarter cycle's delay at each frequency, and the shift from odd samples to even ones."""
    angles = np.linspace(0, np.pi * (size // 2) / size, size // 2 + 1, dtype=np.float32)
    response = -np.sin(angles) - 1j * np.cos(angles)
    response[0] = 0
    return response


def _fft_size(count: int) -> int:
    """A size above `count`. Few different sizes are used, since SciPy plans each one anew."""
    unit = 2 ** max(count.bit_length() - _SIZE_BITS, 0)
    return next_fast_len(count // unit + 1, real=True) * unit


def analytic_power(samples: np.ndarray) -> np.ndarray:
    """The squared magnitude of the analytic signal at every second sample.

    The Hilbert transform at the even samples depends only on the odd ones, so an FFT of half the
    length gives it.
    """
    even, odd = samples[::2], samples[1::2]
    size = _fft_size(len(odd))
    spectrum = rfft(odd, size)
    spectrum *= _hilbert_response(size)
    transform = irfft(spectrum, size, overwrite_x=True)[: len(even)]
    power = np.square(transform)
    power += np.square(even)
    return power


def smoothed_magnitude(samples: np.ndarray, smoothing_s: float) -> np.ndarray:
    """The running median of |Hilbert| of 16 kHz `samples`, averaged over each 10 ms.

    The median is taken at four evenly spaced moments of each 10 ms, which is enough to keep
    aliasing out of the band below 10 Hz.
    """
    power = analytic_power(samples[: len(samples) // HOP * HOP])
    # The medians take turns at the even and the odd values of `power`, which halves the sorting.
    # Each of those two series has one value for every four samples.
    size = round(smoothing_s * RATE / 4)
    per_frame = HOP // 4
    early = running_median(power[0::2].copy(), size, hop=per_frame // 2, first=per_frame // 8)
    late = running_median(power[1::2].copy(), size, hop=per_frame // 2, first=3 * per_frame // 8)
    magnitudes = np.sqrt([early, late]).reshape(2, -1, 2)  # series, frame, half of the frame
    return magnitudes.mean(axis=(0, 2))
