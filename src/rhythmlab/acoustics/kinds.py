"""Whether each 10 ms is a vowel, a consonant or a pause.

This is the one judgement of speech against pause. Cutting uses it, and so does every feature set
but the paper's.
"""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import convolve1d

from rhythmlab.acoustics import network
from rhythmlab.acoustics.frames import runs

KINDS = ("pause", "consonant", "vowel")
PAUSE, CONSONANT, VOWEL = range(len(KINDS))

_SMOOTHER = (0.25, 0.5, 0.25)
_PAUSE_PROBABILITY = 0.4
_VOWEL_ODDS = 1.3  # over a consonant. At 1, parts of [l], [r] and glides are taken for vowels.
_SHORTEST_PAUSE_FRAMES = 8  # a shorter silence between sounds is a closure
_SHORTEST_SPEECH_FRAMES = 6  # a shorter sound between pauses is a click
_SHORTEST_INTERVAL_FRAMES = 2


def bridged(marked: np.ndarray, shortest_gap: int) -> np.ndarray:
    """A copy in which each shorter gap between two marked frames is marked too."""
    filled = marked.copy()
    for start, end in runs(~marked).tolist():
        if start > 0 and end < len(marked) and end - start < shortest_gap:
            filled[start:end] = True
    return filled


def without_short_runs(marked: np.ndarray, shortest: float) -> np.ndarray:
    """A copy in which each run of fewer marked frames is no longer marked."""
    kept = marked.copy()
    for start, end in runs(marked).tolist():
        if end - start < shortest:
            kept[start:end] = False
    return kept


def frame_kinds(probabilities: np.ndarray) -> np.ndarray:
    """Each frame's place in `KINDS`, from the network's `manner_probabilities`."""
    pause, vowel = convolve1d(probabilities[:, [network.PAUSE, network.VOWEL]], _SMOOTHER, 0).T
    consonant = 1 - pause - vowel
    spoken = bridged(pause < _PAUSE_PROBABILITY, _SHORTEST_PAUSE_FRAMES)
    spoken = without_short_runs(spoken, _SHORTEST_SPEECH_FRAMES)
    vocalic = (vowel > _VOWEL_ODDS * consonant) & (pause < _PAUSE_PROBABILITY)
    vocalic = bridged(vocalic, _SHORTEST_INTERVAL_FRAMES) & spoken
    vocalic = without_short_runs(vocalic, _SHORTEST_INTERVAL_FRAMES)
    return np.select([vocalic, spoken], [VOWEL, CONSONANT], PAUSE)


def kinds_in(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """The kind of each frame of a 16 kHz sound that comes in successive `blocks`."""
    return frame_kinds(network.manner_probabilities(blocks))


def kind_runs(kinds: np.ndarray) -> list[tuple[int, int, int]]:
    """The start, the end and the kind of each run of frames of one kind, in order."""
    starts = np.flatnonzero(np.diff(kinds, prepend=-1))
    ends = np.append(starts[1:], len(kinds))
    return list(zip(starts.tolist(), ends.tolist(), kinds[starts].tolist()))
