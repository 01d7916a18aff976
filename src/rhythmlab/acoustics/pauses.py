"""Cutting a long recording at its pauses. Times are in frames of 10 ms."""

import numpy as np

from rhythmlab.acoustics.frames import decibels, runs
from rhythmlab.acoustics.kinds import bridged
from rhythmlab.settings import FRAME_RATE

_SPEECH_PERCENTILE = 98
_MOST_BELOW_SPEECH_DB = 35  # a fainter stretch is a voice in another room
_SHORTEST_PAUSE_FRAMES = 15
_SHORTEST_SOUND_FRAMES = 10  # a shorter sound between two pauses is a click
_BREAK_FRAMES = 200  # a pause this long is always cut
_MARGIN_FRAMES = 5  # of pause, kept at each end of a piece
_LONGEST_RATIO = 1.7  # no piece is longer than this many times the target

_COST_WITHOUT_PAUSE = 1.0  # of a cut in running speech
_COST_AT_PAUSE = 0.1  # of a cut at a very short pause. It falls as the pause gets longer,
_FREE_PAUSE_FRAMES = 60  # and is 0 from this length on


def between_pauses(spoken: np.ndarray, power: np.ndarray) -> np.ndarray:
    """Which frames lie in the stretches between pauses. Clicks and faint voices are pauses too.

    `spoken` says which frames are speech, and `power` how loud each is.
    """
    marked = np.zeros(len(spoken), bool)
    if not spoken.any():
        return marked
    level_db = decibels(power)
    faintest_db = np.percentile(level_db[spoken], _SPEECH_PERCENTILE) - _MOST_BELOW_SPEECH_DB
    for start, end in runs(bridged(spoken, _SHORTEST_PAUSE_FRAMES)).tolist():
        if end - start >= _SHORTEST_SOUND_FRAMES and level_db[start:end].max() > faintest_db:
            marked[start:end] = True
    return marked


def _divided(start: int, end: int, power: np.ndarray, target: int) -> list[tuple[int, int]]:
    """A stretch that has no pause, in parts no longer than `target`, cut at quiet moments."""
    parts = []
    while end - start > target:
        earliest = start + target // 4
        latest = start + 3 * target // 4
        cut = earliest + int(np.argmin(power[earliest:latest]))
        parts.append((start, cut))
        start = cut
    parts.append((start, end))
    return parts


def _cut_costs(gaps: np.ndarray) -> np.ndarray:
    """The cost of a cut at each gap between two parts."""
    shortness = 1 - np.minimum(gaps / _FREE_PAUSE_FRAMES, 1)
    return np.where(gaps > 0, _COST_AT_PAUSE * shortness, _COST_WITHOUT_PAUSE)


def _best_first_parts(
    starts: np.ndarray, ends: np.ndarray, gaps: np.ndarray, target: int
) -> list[int]:
    """For each part, the part with which a piece that ends there had best begin.

    A piece costs the squared logarithm of its length over the `target`, and each cut costs
    something too. `gaps[n]` is the pause before part n.
    """
    cut_costs = _cut_costs(gaps)
    least_costs = np.zeros(len(starts) + 1)  # [n] is for all that comes before part n
    first_parts = []
    earliest = 0
    for last, end in enumerate(ends):
        if gaps[last] >= _BREAK_FRAMES:
            earliest = last
        first_in_reach = int(np.searchsorted(starts, end - _LONGEST_RATIO * target))
        earliest = max(earliest, first_in_reach)
        options = slice(earliest, last + 1)
        costs = least_costs[options] + np.log((end - starts[options]) / target) ** 2
        first_parts.append(earliest + int(np.argmin(costs)))
        least_costs[last + 1] = costs.min() + cut_costs[last + 1]
    return first_parts


def cut_at_pauses(speech: np.ndarray, power: np.ndarray, target_s: float) -> np.ndarray:
    """Start and end frames of pieces near `target_s` long.

    `speech` marks what lies `between_pauses`. Of all ways to cut, this finds the one with the most
    even pieces and the longest pauses.
    """
    target = round(target_s * FRAME_RATE)
    parts = []
    for start, end in runs(speech).tolist():
        if end - start >= _SHORTEST_SOUND_FRAMES:
            parts += _divided(start, end, power, target)
    if not parts:
        return np.empty((0, 2), int)
    starts, ends = np.array(parts).T
    gaps = np.concatenate([[_BREAK_FRAMES], starts[1:] - ends[:-1], [_BREAK_FRAMES]])
    first_parts = _best_first_parts(starts, ends, gaps, target)

    margins = np.minimum(gaps // 2, _MARGIN_FRAMES)
    pieces = []
    last = len(parts) - 1
    while last >= 0:  # from the last piece back to the first
        first = first_parts[last]
        pieces.append((starts[first] - margins[first], ends[last] + margins[last + 1]))
        last = first - 1
    pieces.reverse()
    return np.clip(pieces, 0, len(power))
