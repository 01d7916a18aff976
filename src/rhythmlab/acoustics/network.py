"""A small neural network that tells the manner of articulation of each 10 ms.

Frame n lies from 10 n to 10 (n + 1) ms. ``benchmarks/network/fit.py`` fits the weights to
model-labelled speech, and must be run again if `levels` or `network_inputs` changes.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from rhythmlab.acoustics.frames import decibels
from rhythmlab.acoustics.layers import powers_in_bands, stored_weights, through_layers
from rhythmlab.acoustics.mel import FRAME, mel_filters
from rhythmlab.bundle import NETWORK_WEIGHTS
from rhythmlab.settings import FRAME_RATE, HOP, RATE

MANNERS = (
    "pause",
    "vowel",
    "glide",
    "liquid",
    "nasal",
    "fricative",
    "closure",
    "burst",
    "affricate",
)
"""What a frame can be. A `burst` includes aspiration. An `affricate` is what follows its closure."""
PAUSE, VOWEL, GLIDE, LIQUID, NASAL, FRICATIVE, CLOSURE, BURST, AFFRICATE = range(len(MANNERS))
DILATIONS = (1, 2, 4, 8, 16, 32, 1, 2)
EDGE_FRAMES = 10
"""A sound has this many frames of zeros at each end, by which the network knows that it ends."""

MEL_BANDS = 32
_BRIEF_SAMPLES = HOP // 2  # a burst shows better in frames of 5 ms,
_BRIEF_PER_FRAME = 4  # of which one starts every 2.5 ms
_BRIEF_EDGES_HZ = (200, 1000, 2200, 4000, 8000)
_LOUD_PERCENTILE = 97
_RANGE_DB = 75  # levels are raised to at most this far below the loud frames
_NOISE_PERCENTILE = 10
_MOST_OVER_NOISE_DB = 30
_UNIT_DB = 20  # this much is 1 to the network

# A long sound is judged in stretches, each against its own levels.
_STRETCH_FRAMES = 15 * FRAME_RATE
_SHORTEST_LAST_FRAMES = 10 * FRAME_RATE
_CONTEXT_FRAMES = FRAME_RATE  # the network sees less than this far


@cache
def _brief_bands() -> np.ndarray:
    """The weight of each bin of a brief frame in each of four bands, shape (bins, bands)."""
    bins_hz = np.fft.rfftfreq(_BRIEF_SAMPLES, 1 / RATE)[:, np.newaxis]
    inside = (bins_hz >= _BRIEF_EDGES_HZ[:-1]) & (bins_hz < _BRIEF_EDGES_HZ[1:])
    return (inside / np.diff(_BRIEF_EDGES_HZ)).astype(np.float32)


def levels(samples: np.ndarray) -> np.ndarray:
    """Levels in dB of each whole 10 ms: the mel bands, and then four bands of its brief frames."""
    count = len(samples) // HOP
    samples = samples[: count * HOP].astype(np.float32, copy=False)
    mel = powers_in_bands(samples, FRAME, HOP, mel_filters(MEL_BANDS))
    brief = powers_in_bands(samples, _BRIEF_SAMPLES, HOP // _BRIEF_PER_FRAME, _brief_bands())
    return decibels(np.hstack([mel, brief.reshape(count, -1)]))


def network_inputs(levels_db: np.ndarray) -> np.ndarray:
    """The `levels` from the sound's loud frames, and the mel bands' from their own noise."""
    count = len(levels_db)
    loud_db = np.sort(levels_db[:, :MEL_BANDS].max(axis=1))[_LOUD_PERCENTILE * count // 100]
    over_silence_db = np.maximum(levels_db - loud_db + _RANGE_DB, 0)
    mel_db = over_silence_db[:, :MEL_BANDS]
    noise_db = np.sort(mel_db.T, axis=1)[:, _NOISE_PERCENTILE * count // 100]
    over_noise_db = np.minimum(mel_db - noise_db, _MOST_OVER_NOISE_DB)
    inputs = np.hstack([over_silence_db - _RANGE_DB / 2, over_noise_db]) / _UNIT_DB
    return np.pad(inputs, [(EDGE_FRAMES, EDGE_FRAMES), (0, 0)])


def _probabilities(samples: np.ndarray) -> np.ndarray:
    if len(samples) < HOP:
        return np.empty((0, len(MANNERS)), np.float32)
    inputs = network_inputs(levels(samples - samples.mean()))
    scores = through_layers(inputs, stored_weights(NETWORK_WEIGHTS), DILATIONS)
    scores = scores[EDGE_FRAMES:-EDGE_FRAMES]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _stretch_by_stretch(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    held = np.empty(0, np.float32)
    done = 0  # frames at the start of `held` that are there only as context
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= (_STRETCH_FRAMES + _SHORTEST_LAST_FRAMES) * HOP:
            found = _probabilities(held[: (_STRETCH_FRAMES + _CONTEXT_FRAMES) * HOP])
            yield found[done:_STRETCH_FRAMES]
            held = held[(_STRETCH_FRAMES - _CONTEXT_FRAMES) * HOP :]
            done = _CONTEXT_FRAMES
    yield _probabilities(held)[done:]


def manner_probabilities(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """How probable each of the `MANNERS` is in each whole 10 ms, shape (frames, manners).

    The `blocks` are the successive parts of one sound at 16 kHz, of any lengths.
    """
    return np.concatenate(list(_stretch_by_stretch(blocks)))
