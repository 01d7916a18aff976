"""Knowing a sound again in another file: its length, and its loudness at evenly spaced moments.

Converting or resampling a recording keeps both. Another take, or a cut, does not.
"""

from pathlib import Path

import numpy as np

from rhythmlab.acoustics.frames import block_power
from rhythmlab.corpus.audio import whole_recording
from rhythmlab.settings import FRAME_RATE, HOP

PREFIX = "contour:"
"""How a contour begins. Then come the length in seconds, a colon, and a byte for each moment."""
SAME_LENGTH_S = 0.06
"""Codecs add up to this much to a sound."""

_MOMENTS = 64
_LONGEST_MOMENT_FRAMES = 20
_FEWEST_MOMENTS_APART = 16  # in a short sound, moments are so brief that this many fit in
_LEAST_CORRELATION = 0.95
_ONE_WORD_S = 3  # so short a sound has one peak or two, and others are much like it
_LEAST_WORD_CORRELATION = 0.995
_LOUDEST = 255

NO_CONTOUR = f"{PREFIX}0:{bytes(_MOMENTS).hex()}"
"""This one is like no other."""


def contour_of(path: Path, _items: tuple[()] = ()) -> str:
    """A recording's contour, as text."""
    powers = [np.zeros(1)]
    end_s = 0.0
    for clip in whole_recording(path):
        samples = clip.resampled()
        powers.append(block_power(samples - samples.mean(), HOP))
        end_s = clip.end_s
    power = np.concatenate(powers)
    width = min(int(end_s * FRAME_RATE) // _FEWEST_MOMENTS_APART + 1, _LONGEST_MOMENT_FRAMES)
    starts = np.linspace(0, len(power) - width, _MOMENTS).round().astype(int)
    loudness = np.sqrt([power[start : start + width].mean() for start in starts])
    scaled = np.round(_LOUDEST * loudness / (loudness.max() or 1)).astype(np.uint8)
    return f"{PREFIX}{end_s:.3f}:{scaled.tobytes().hex()}"


def length_s(contour: str) -> float:
    """How long its sound is."""
    return float(contour.split(":")[1])


def are_one_sound(first: str, second: str) -> bool:
    """Whether two contours are so alike that times in the one sound hold in the other."""
    if abs(length_s(first) - length_s(second)) > SAME_LENGTH_S:
        return False
    levels = np.array([list(bytes.fromhex(contour.split(":")[2])) for contour in (first, second)])
    if np.ptp(levels, axis=1).min() == 0:  # a steady sound has nothing to know it by
        return False
    least = _LEAST_WORD_CORRELATION if length_s(first) < _ONE_WORD_S else _LEAST_CORRELATION
    return bool(np.corrcoef(levels)[0, 1] >= least)
