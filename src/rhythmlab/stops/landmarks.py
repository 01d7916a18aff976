"""The release of a stop, where the sound rises abruptly. Times are in ms."""

from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import running_max
from rhythmlab.stops.landscape import Landscape
from rhythmlab.stops.voicing import LONGEST_LAG_MS, PERIODIC, voice_onset, voicing_lead

# Rises
_EDGE_WEIGHT = 0.4
_RISE_SPAN_MS = 21  # a rise is the most abrupt of this many moments around it
_JUST_AFTER_MS = 4
_MID_ALLOWANCE_DB = 5  # the mid band must lie this much further below the vowel than the low band

# The release inside a labelled stop
_LABEL_SLACK_MS = 5
_LATEST_AFTER_LABEL_MS = 25  # an aligner may end a stop before its release
_LEAST_LABELLED_RISE_DB = 5
_ENOUGH_QUIETNESS_DB = 12
_QUIETNESS_WEIGHT = 1.5
_EXPECTED_WITHIN_MS = 40  # of the stop's end
_EARLY_COST_DB_PER_MS = 0.15
_LATE_COST_DB_PER_MS = 0.5
_CLOSURE_SETTLES_MS = 10
_ONSET_BLUR_MS = 5
_SHORTEST_STEP_MS = 10
_LEAST_STEP_DB = 3

# The release of a token that someone has cut out
_VOICED_BONUS_DB = 30  # makes the vowel's peak win over a loud burst
_LEAST_CONTEXT_MS = 20
_START_SLACK_MS = 8  # a rise this near the token's start is at its start
_CLEAR_RISE_DB = 9
_LEAST_QUIETNESS_DB = 6
_BURST_MS = 10
_CLOSURE_DEPTH_DB = 28  # only a closure lies this far below what follows it
_SHORTEST_CLOSURE_MS = 30


class _Demands(NamedTuple):
    """What a rise inside a token needs, to be taken for its release."""

    rise_db: int
    louder_db: int
    """By how much it must exceed the noise before it,"""
    gap_ms: int
    """which is measured up to this long before."""


_CLEAR_BURST = _Demands(rise_db=_CLEAR_RISE_DB, louder_db=6, gap_ms=5)
_FAINT_BURST = _Demands(rise_db=5, louder_db=4, gap_ms=9)


def rises(land: Landscape, start: int, end: int, least_db: float) -> np.ndarray:
    """The moments at which the sound rises abruptly, by `least_db` or more."""
    abruptness = land.rise + _EDGE_WEIGHT * land.edge
    is_peak = abruptness == running_max(abruptness, _RISE_SPAN_MS)
    times = np.flatnonzero(is_peak & (land.rise >= least_db))
    return times[(times >= start) & (times < end)]


def quietness(land: Landscape, time: int) -> float:
    """How many dB the sound just after `time` lies below the next vowel. A burst lies well below.

    The low band shows this, unless a puff of air has hit the microphone. So where the sound is not
    periodic, the mid band counts too.
    """
    low = land.low[time : time + LONGEST_LAG_MS]
    just_after = min(_JUST_AFTER_MS, len(low) - 1)
    in_low_db = low.max() - low[just_after]
    if land.periodic[time] > PERIODIC:
        return float(in_low_db)
    mid = land.mid[time : time + LONGEST_LAG_MS // 2]
    in_mid_db = mid.max() - mid[just_after] - _MID_ALLOWANCE_DB
    return float(max(in_low_db, in_mid_db))


def release_score(land: Landscape, time: int, stop_end: int) -> float:
    """High for a rise that is abrupt, much quieter than the vowel, and near the stop's end."""
    abruptness = (land.rise[time] + land.edge[time]) / 2
    # The vowel's onset is a rise too, and often the greater one, but it is not quiet.
    quiet_db = min(quietness(land, time), _ENOUGH_QUIETNESS_DB)
    too_early_ms = max(stop_end - _EXPECTED_WITHIN_MS - time, 0)
    too_late_ms = max(time - (stop_end - _LABEL_SLACK_MS), 0)
    return (
        abruptness
        + _QUIETNESS_WEIGHT * quiet_db
        - _EARLY_COST_DB_PER_MS * too_early_ms
        - _LATE_COST_DB_PER_MS * too_late_ms
    )


def _faint_release(land: Landscape, start: int, onset: int) -> int | None:
    """Where the noise steps up between a closure's `start` and the voice `onset`, if it does.

    Averages over all that comes before and after show a step that is too small to be a rise.
    """
    first = max(start + _CLOSURE_SETTLES_MS, onset - LONGEST_LAG_MS, 0)
    span = slice(first, max(onset - _ONSET_BLUR_MS, 0))
    noise_db = land.high[span]
    if len(noise_db) <= 2 * _SHORTEST_STEP_MS:
        return None
    before_ms = np.arange(_SHORTEST_STEP_MS, len(noise_db) - _SHORTEST_STEP_MS + 1)
    after_ms = len(noise_db) - before_ms
    sums_before = np.cumsum(noise_db)[before_ms - 1]
    steps_db = (noise_db.sum() - sums_before) / after_ms - sums_before / before_ms
    best = int(np.argmax(steps_db * np.sqrt(before_ms * after_ms)))  # a long step is the surer
    if steps_db[best] < _LEAST_STEP_DB:
        return None
    return first + int(before_ms[best])


def release_within(land: Landscape, start: int, end: int) -> int | None:
    """The release inside a phone that is known to be a stop, closure and all. None if none shows."""
    latest = end + _LATEST_AFTER_LABEL_MS
    times = rises(land, start - _LABEL_SLACK_MS, latest, _LEAST_LABELLED_RISE_DB)
    if len(times) == 0:
        return _faint_release(land, start, end)
    scores = [release_score(land, time, end) for time in times]
    best = int(times[np.argmax(scores)])
    onset = voice_onset(land, best, len(land.low))
    if onset is not None and onset - best <= _ONSET_BLUR_MS:  # that rise may be the vowel's own
        return _faint_release(land, start, best) or best
    return best


def _vowel_peak(land: Landscape, start: int, end: int) -> int:
    """The loudest moment, with a strong preference for a voiced one."""
    bonus_db = np.where(land.periodic[start:end] > PERIODIC, _VOICED_BONUS_DB, 0)
    return start + int(np.argmax(land.mid[start:end] + bonus_db))


def _starts_without_burst(land: Landscape, start: int) -> bool:
    """Whether there is sound before a token, which shows that nothing rises at its start."""
    if start <= _LEAST_CONTEXT_MS:
        return False
    return land.rise[start - _START_SLACK_MS : start + _START_SLACK_MS].max() < _CLEAR_RISE_DB


def _is_first_burst(
    land: Landscape, noise_db: np.ndarray, start: int, time: int, demands: _Demands
) -> bool:
    """Whether a rise is a burst, with nothing but closure between the token's `start` and it."""
    if quietness(land, time) < _LEAST_QUIETNESS_DB:
        return False
    if land.rise[time] > _CLOSURE_DEPTH_DB and time - start > _SHORTEST_CLOSURE_MS:
        return True
    # Had the token begun with its burst, that would be about as loud as this rise.
    closure = slice(start, max(time - demands.gap_ms, start + 1))
    voiceless = land.periodic[closure] < PERIODIC
    before_db = noise_db[closure][voiceless].max(initial=-np.inf)
    return noise_db[time : time + _BURST_MS].max() > before_db + demands.louder_db


def release_of_token(land: Landscape, start: int, end: int) -> int:
    """The release of a token that someone has cut out: its own start, unless one comes later."""
    if _starts_without_burst(land, start):
        demands = _FAINT_BURST
        noise_db = np.maximum(land.mid, land.high)
    else:
        demands = _CLEAR_BURST
        noise_db = land.high
    later = rises(land, start + _START_SLACK_MS, _vowel_peak(land, start, end), demands.rise_db)
    greatest_first = sorted(later.tolist(), key=lambda time: -land.rise[time])
    for time in greatest_first:
        if _is_first_burst(land, noise_db, start, time, demands):
            return time
    if demands == _CLEAR_BURST:
        return start
    # The token starts in its closure, so it is searched as a labelled stop is.
    onset = voice_onset(land, start, end)
    if onset is None:
        return start
    release = release_within(land, start + _START_SLACK_MS, onset)
    if release is not None:
        return release
    return onset if voicing_lead(land, onset, onset, start) > 0 else start
