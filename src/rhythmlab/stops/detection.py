"""Finding stop–vowel syllables in unlabelled speech.

The network tells, to 10 ms, where a closure and a burst come before a vowel. The release and the
voicing are then placed to the millisecond. Times are in ms unless they are said to be frames.
"""

from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.network import (
    AFFRICATE,
    BURST,
    CLOSURE,
    PAUSE,
    VOWEL,
    manner_probabilities,
)
from rhythmlab.settings import DEFAULTS, FRAME_RATE
from rhythmlab.stops.hum import without_hum
from rhythmlab.stops.landmarks import release_score, rises
from rhythmlab.stops.landscape import MS, Landscape, landscape
from rhythmlab.stops.tokens import normalised
from rhythmlab.stops.voicing import LONGEST_LAG_MS, LONGEST_LEAD_MS, voice_onset, voicing_lead

_FRAME_MS = 1000 // FRAME_RATE

# What the network finds
_LEAST_STOP_PROBABILITY = 0.3  # in each frame of a candidate
_LAST_FRAMES = 12  # a candidate must be a stop this near its end
_MOST_AFFRICATE_SHARE = 0.7  # of its release
_VOWEL_WITHIN_FRAMES = 5
_LEAST_VOWEL_PROBABILITY = 0.25
_SHORTEST_VOWEL_FRAMES = 4  # the network gives the briefest vowels too few
_LONGEST_VOWEL_FRAMES = 40
_SHORTEST_VOWEL_MS = 25
_SHORTEST_TOKEN_MS = 35
_AFTER_PAUSE_FRAMES = 5

# The release
_REACH_MS = 50  # from where the network would put it
_LEAST_RISE_DB = 3
_DOUBT = 0.02  # no frame is surer than this allows
_DB_PER_LOG_ODDS = 2
_MOST_DISAGREEMENT_MS = 25  # between the voice onset and the network's start of the vowel

# A stop's probability is a weighted geometric mean of the network's and of its clearness.
_CLEARNESS_WEIGHT = 0.3
_CLEAR_RISE_SHARE = 0.5  # of the range of levels around it, which noise narrows
_CLEAR_LEAD_MS = 50  # a stop with this much prevoicing needs no burst


class Syllable(NamedTuple):
    """A stop and its vowel. Without prevoicing, `lead` is 0."""

    release: int
    lead: int
    onset: int
    end: int


class _Candidate(NamedTuple):
    """A run of frames that may be a stop, and the frame at which the vowel after it ends."""

    start: int
    end: int
    vowel_end: int
    stop_probability: float

    def probability(self, clearness: float) -> float:
        return float(
            self.stop_probability ** (1 - _CLEARNESS_WEIGHT) * clearness**_CLEARNESS_WEIGHT
        )


def _vowel_end(vowel: np.ndarray, stop_end: int) -> int | None:
    """Where the `vowel` probability has fallen by half again. None if no vowel follows the stop."""
    following = vowel[stop_end : stop_end + _LONGEST_VOWEL_FRAMES]
    if following[:_VOWEL_WITHIN_FRAMES].max(initial=0) < _LEAST_VOWEL_PROBABILITY:
        return None
    highest = np.maximum.accumulate(following)
    over = np.flatnonzero((highest >= _LEAST_VOWEL_PROBABILITY) & (following < highest / 2))
    if len(over) == 0:
        return stop_end + len(following)
    return stop_end + min(max(int(over[0]), _SHORTEST_VOWEL_FRAMES), len(following))


def _candidates(probabilities: np.ndarray) -> list[_Candidate]:
    burst, affricate = probabilities[:, BURST], probabilities[:, AFFRICATE]
    stop = probabilities[:, CLOSURE] + burst
    found = []
    for start, end in runs(stop + affricate > _LEAST_STOP_PROBABILITY).tolist():
        vowel_end = _vowel_end(probabilities[:, VOWEL], end)
        affricated = affricate[start:end].sum()
        released = affricated + burst[start:end].sum()
        if vowel_end is not None and affricated <= _MOST_AFFRICATE_SHARE * released:
            stop_probability = stop[max(start, end - _LAST_FRAMES) : end].max()
            found.append(_Candidate(start, end, vowel_end, stop_probability))
    return found


def _release(land: Landscape, closed: np.ndarray, start: int, end: int) -> int:
    """The best rise near where the probability of being `closed` gives out.

    That has a value for each frame from `start`. The stop ends at `end`.
    """
    log_odds = np.log((closed + _DOUBT) / (1 - closed + _DOUBT))
    evidence = np.concatenate([[0], np.cumsum(log_odds)])  # for a release at each frame's start
    frame_starts = start + _FRAME_MS * np.arange(len(evidence))
    expected = int(frame_starts[np.argmax(evidence)])
    earliest = max(expected - _REACH_MS, start - _FRAME_MS)
    latest = min(expected + _REACH_MS, end + _FRAME_MS)
    times = rises(land, earliest, latest, _LEAST_RISE_DB)
    if len(times) == 0:
        return min(expected, len(land.rise) - 1)
    scores = np.array([release_score(land, time, end) for time in times])
    scores += _DB_PER_LOG_ODDS * np.interp(times, frame_starts, evidence)
    return int(times[np.argmax(scores)])


def _clearness(land: Landscape, release: int, lead: int) -> float:
    """From 0 to 1: how plainly the sound itself shows a stop."""
    if lead >= _CLEAR_LEAD_MS:
        return 1.0
    clear_db = _CLEAR_RISE_SHARE * np.ptp(np.maximum(land.mid, land.high))
    return float(min(land.rise[release] / clear_db, 1))


def _syllable(
    samples: np.ndarray, probabilities: np.ndarray, candidate: _Candidate, least: float
) -> Syllable | None:
    """The candidate's landmarks. None if it is too improbable, or its vowel is not voiced."""
    offset = max(_FRAME_MS * candidate.start - LONGEST_LEAD_MS, 0)
    start, end, vowel_end = (_FRAME_MS * frame - offset for frame in candidate[:3])
    excerpt = samples[offset * MS : (offset + vowel_end) * MS]
    land = landscape(without_hum(normalised(excerpt)))
    own = probabilities[candidate.start : candidate.end + 1]
    release = _release(land, own[:, CLOSURE] + own[:, PAUSE], start, end)
    onset = voice_onset(land, release, vowel_end)
    if (
        onset is None
        or onset - release > LONGEST_LAG_MS
        or abs(onset - end) > _MOST_DISAGREEMENT_MS
    ):
        return None
    if vowel_end - onset < _SHORTEST_VOWEL_MS or vowel_end - release < _SHORTEST_TOKEN_MS:
        return None
    # After a pause, the network may take the start of the prevoicing for a nasal.
    before = probabilities[max(candidate.start - _AFTER_PAUSE_FRAMES, 0) : candidate.start + 1]
    after_pause = candidate.start == 0 or (before.argmax(axis=1) == PAUSE).any()
    lead = voicing_lead(land, release, onset, 0 if after_pause else start)
    if candidate.probability(_clearness(land, release, lead)) < least:
        return None
    return Syllable(offset + release, lead, offset + max(onset, release + 1), offset + vowel_end)


def _without_overlaps(found: list[Syllable]) -> list[Syllable]:
    """Of two bursts before one vowel, the first is kept. A vowel ends by the next release."""
    kept: list[Syllable] = []
    for syllable in found:
        if kept:
            room = syllable.release - kept[-1].onset
            if room < _SHORTEST_TOKEN_MS:
                continue
            kept[-1] = kept[-1]._replace(end=min(kept[-1].end, syllable.release))
            syllable = syllable._replace(lead=min(syllable.lead, room - _SHORTEST_VOWEL_MS))
        kept.append(syllable)
    return kept


def syllables(samples: np.ndarray, least: float = DEFAULTS.detect_threshold) -> list[Syllable]:
    """The stops before vowels that have a probability of `least` or more, in 16 kHz `samples`."""
    probabilities = manner_probabilities([samples])
    found = []
    for candidate in _candidates(probabilities):
        if candidate.probability(clearness=1) >= least:  # else the clearest release cannot help
            syllable = _syllable(samples, probabilities, candidate, least)
            if syllable is not None:
                found.append(syllable)
    return _without_overlaps(found)
