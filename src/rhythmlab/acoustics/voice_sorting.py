"""Sorting the speech of a long recording by voice. Times are in frames of 10 ms.

The speech is divided into *bits* of about a second, each with a voiceprint. The bits are first
sorted into more voices than there are people. Then the two most alike are joined, again and again,
until those that are left differ as people do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.voiceprints import PRINT_HOP
from rhythmlab.settings import FRAME_RATE, HOP

NOBODY, UNSURE = -1, -2
"""In place of a voice's number."""

_BIT_FRAMES = 100
_SHORTEST_BIT_FRAMES = 10
_FIRST_VOICES = 6
_MOST_FIRST_BITS = 2000  # these give the first voices. All bits are then sorted among them.
_ROUNDS = 3
_LOCAL_VOICES = 3

# Likeness is the cosine of the angle between two prints. Over a second of speech, one person's
# have about 0.7 with that person's whole print, and another's have about 0.2.
_ONE_PERSON_LIKENESS = 0.71  # two whole voices that are as alike as this are one
_CHANCE_S = 0.9  # in a print of this much speech, chance weighs as much as the voice
_HEARD_APART_WEIGHT = 0.1  # less likeness, for voices that the pretrained model tells apart
_HEARD_AS_ONE_WEIGHT = 0.1  # and more for those that it does not, if it has heard much of both
_LITTLE_S, _MUCH_S = 15, 60
_STRANGER_LIKENESS = 0.4  # a bit that is less like every voice is somebody else's
_CHANGE_COST_AT_PAUSE = 0.07  # a change of voice must gain this much likeness times seconds
_CHANGE_COST_WITHOUT_PAUSE = 0.45
_CLEARLY_NEARER = 0.15  # a bit that is this much more like another voice is in doubt


class LocalVoices(NamedTuple):
    """What the pretrained model hears in one window, for each frame from `start` on.

    It numbers the `voices` anew in each window, and has -1 unless exactly one speaks. `overlap` and
    `speech` are the probabilities of two voices, and of any.
    """

    start: int
    voices: np.ndarray
    overlap: np.ndarray
    speech: np.ndarray


class _Bits(NamedTuple):
    bounds: np.ndarray
    prints: np.ndarray
    lengths_s: np.ndarray
    change_costs: np.ndarray


def _directions(prints: np.ndarray) -> np.ndarray:
    return prints / np.maximum(np.linalg.norm(prints, axis=-1, keepdims=True), 1e-9)


def _bounds_of_bits(speech: np.ndarray, windows: Sequence[LocalVoices]) -> np.ndarray:
    """No bit has a pause in it, or a change of voice that the pretrained model hears."""
    unbroken = speech.copy()
    for window in windows:
        alone = np.flatnonzero(window.voices >= 0)
        changes = np.flatnonzero(np.diff(window.voices[alone]))
        unbroken[window.start + (alone[changes] + alone[changes + 1]) // 2] = False
    bounds: list[tuple[int, int]] = []
    for start, end in runs(unbroken).tolist():
        if end - start >= _SHORTEST_BIT_FRAMES:
            count = max(round((end - start) / _BIT_FRAMES), 1)
            edges = np.linspace(start, end, count + 1).astype(int)
            bounds += zip(edges[:-1], edges[1:])
    return np.array(bounds, dtype=np.int64).reshape(-1, 2)


def _bits(bounds: np.ndarray, frame_prints: np.ndarray) -> _Bits:
    rows = bounds * HOP // PRINT_HOP
    prints = np.array([frame_prints[start:end].sum(axis=0, dtype=float) for start, end in rows])
    follows_a_break = np.append(True, bounds[1:, 0] > bounds[:-1, 1])
    costs = np.where(follows_a_break, _CHANGE_COST_AT_PAUSE, _CHANGE_COST_WITHOUT_PAUSE)
    return _Bits(bounds, prints, np.diff(bounds)[:, 0] / FRAME_RATE, costs)


def _best_sequence(likeness: np.ndarray, bits: _Bits) -> np.ndarray:
    """A voice for each bit, with most likeness in all after the costs of the changes (Viterbi)."""
    gains = likeness * bits.lengths_s[:, np.newaxis]
    totals = np.zeros(gains.shape[1])
    own_numbers = np.arange(gains.shape[1])
    came_from = np.zeros(gains.shape, int)
    for bit, cost in enumerate(bits.change_costs):
        best = totals.argmax()
        came_from[bit] = np.where(totals >= totals[best] - cost, own_numbers, best)
        totals = np.maximum(totals, totals[best] - cost) + gains[bit]
    voices = [totals.argmax()]
    for choices in came_from[:0:-1]:
        voices.append(choices[voices[-1]])
    return np.array(voices[::-1])


def _whole_prints(prints: np.ndarray, voices: np.ndarray) -> np.ndarray:
    return np.array([prints[voices == voice].sum(axis=0) for voice in np.unique(voices)])


def _likeness(bits: _Bits, voices: np.ndarray) -> np.ndarray:
    """Of each bit to each voice. A bit's own print is left out of its voice's."""
    whole, directions = _whole_prints(bits.prints, voices), _directions(bits.prints)
    likeness = directions @ _directions(whole).T
    of_the_rest = _directions(whole[voices] - bits.prints)
    likeness[np.arange(len(voices)), voices] = (directions * of_the_rest).sum(axis=1)
    return likeness


def _renumbered(voices: np.ndarray) -> np.ndarray:
    """From 0, without gaps."""
    return np.unique(voices, return_inverse=True)[1]


def _sorted_again(bits: _Bits, voices: np.ndarray) -> np.ndarray:
    for _ in range(_ROUNDS):
        voices = _best_sequence(_likeness(bits, _renumbered(voices)), bits)
    return _renumbered(voices)


def _first_voices(bits: _Bits) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage

    some = bits.prints[:: len(bits.prints) // _MOST_FIRST_BITS + 1]
    clusters = fcluster(linkage(_directions(some), "ward"), _FIRST_VOICES, "maxclust")
    nearest = (bits.prints @ _directions(_whole_prints(some, clusters)).T).argmax(axis=1)
    return _sorted_again(bits, nearest)


def _by_frame(bounds: np.ndarray, voices: np.ndarray, frame_count: int) -> np.ndarray:
    found = np.full(frame_count, NOBODY, np.int8)
    for (start, end), voice in zip(bounds.tolist(), voices.tolist()):
        found[start:end] = voice
    return found


def _heard_apart(by_frame: np.ndarray, windows: Sequence[LocalVoices]) -> np.ndarray:
    """For each two voices, how often the pretrained model tells them apart where both speak."""
    count = by_frame.max() + 1
    apart, together = np.zeros((2, count, count))
    for window in windows:
        ours = by_frame[window.start : window.start + len(window.voices)]
        known = (ours >= 0) & (window.voices >= 0)
        places = ours[known] * _LOCAL_VOICES + window.voices[known]
        frames = np.bincount(places, minlength=count * _LOCAL_VOICES).reshape(count, -1)
        totals = frames.sum(axis=1)
        shares = frames / np.maximum(totals, 1)[:, np.newaxis]
        weights = np.minimum.outer(totals, totals)
        apart += weights * (1 - shares @ shares.T)
        together += weights
    return apart / np.maximum(together, 1)


def _signal_share(lengths_s: np.ndarray) -> np.ndarray:
    """The likeness that a print of so much speech can be expected to have with its own voice."""
    return np.sqrt(lengths_s / (lengths_s + _CHANCE_S))


def _people(bits: _Bits, windows: Sequence[LocalVoices], frame_count: int) -> np.ndarray:
    """Each bit's voice, once no two voices are alike enough to be one person's."""
    voices = _first_voices(bits)
    while voices.max() > 0:
        directions = _directions(_whole_prints(bits.prints, voices))
        lengths_s = np.bincount(voices, bits.lengths_s)
        expected = _signal_share(lengths_s)
        likeness = directions @ directions.T / np.outer(expected, expected)
        apart = _heard_apart(_by_frame(bits.bounds, voices, frame_count), windows)
        well_heard = np.interp(np.minimum.outer(lengths_s, lengths_s), [_LITTLE_S, _MUCH_S], [0, 1])
        likeness += _HEARD_AS_ONE_WEIGHT * (1 - apart) * well_heard - _HEARD_APART_WEIGHT * apart
        np.fill_diagonal(likeness, -1)
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness[first, second] < _ONE_PERSON_LIKENESS:
            break
        voices = _sorted_again(bits, np.where(voices == second, first, voices))
    return voices


def _in_doubt(bits: _Bits, voices: np.ndarray) -> np.ndarray:
    """The bits that are unlike their own voice, or clearly more like another."""
    likeness = _likeness(bits, voices)
    own = likeness[np.arange(len(voices)), voices]
    of_a_stranger = _STRANGER_LIKENESS * _signal_share(bits.lengths_s)
    is_a_strangers = _best_sequence(np.column_stack([own, of_a_stranger]), bits) == 1
    return is_a_strangers | (likeness.max(axis=1) > own + _CLEARLY_NEARER)


def whose_voice(
    speech: np.ndarray, frame_prints: np.ndarray, windows: Sequence[LocalVoices]
) -> np.ndarray:
    """For each frame, the number of its voice, `UNSURE` or `NOBODY`. Voice 0 speaks most.

    `speech` marks the frames to be sorted, in which one person speaks at a time.
    """
    bounds = _bounds_of_bits(speech, windows)
    if len(bounds) <= _FIRST_VOICES:  # too little to compare
        return np.where(speech, 0, NOBODY).astype(np.int8)
    bits = _bits(bounds, frame_prints)
    voices = _people(bits, windows, len(speech))
    in_doubt = _in_doubt(bits, voices)
    most_first = np.argsort(-np.bincount(voices, bits.lengths_s * ~in_doubt), kind="stable")
    ranks = np.argsort(most_first)[voices]
    return _by_frame(bounds, np.where(in_doubt, UNSURE, ranks), len(speech))
