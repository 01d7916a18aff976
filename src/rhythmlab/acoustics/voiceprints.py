"""A small neural network that tells voices apart.

Its outputs, summed over a second or more of speech, are a *voiceprint*. The prints of one person
point in nearly the same direction. ``benchmarks/network/fit_voices.py`` fits the weights, and must
be run again if `voice_inputs` changes.
"""

import numpy as np

from rhythmlab.acoustics.frames import decibels, running_max
from rhythmlab.acoustics.layers import powers_in_bands, stored_weights, through_layers
from rhythmlab.acoustics.mel import mel_filters
from rhythmlab.bundle import VOICE_WEIGHTS
from rhythmlab.settings import HOP

DILATIONS = (1, 2, 3, 1)
PRINT_HOP = 2 * HOP
"""The network takes a frame every 20 ms."""

_FRAME_SAMPLES = 4 * HOP  # long enough to show the harmonics of a man's voice
_MEL_BANDS = 80
_LOUD_FRAMES = 75  # levels are taken from the loudest of this many frames around them,
_RANGE_DB = 60  # and raised to at most this far below it
_UNIT_DB = 15  # this much is 1 to the network


def voice_inputs(samples: np.ndarray) -> np.ndarray:
    """The levels of each whole 20 ms in mel bands. How loud the voice is plays no part."""
    samples = samples[: len(samples) // PRINT_HOP * PRINT_HOP].astype(np.float32, copy=False)
    bands = mel_filters(_MEL_BANDS, _FRAME_SAMPLES)
    levels_db = decibels(powers_in_bands(samples, _FRAME_SAMPLES, PRINT_HOP, bands))
    levels_db -= running_max(levels_db.max(axis=1), _LOUD_FRAMES)[:, np.newaxis]
    return (np.maximum(levels_db, -_RANGE_DB) + _RANGE_DB / 2) / _UNIT_DB


def frame_prints(samples: np.ndarray) -> np.ndarray:
    """What each whole 20 ms of 16 kHz `samples` adds to a voiceprint, shape (frames, values)."""
    inputs = voice_inputs(samples - samples.mean())
    return through_layers(inputs, stored_weights(VOICE_WEIGHTS), DILATIONS)
