"""From what is known of a token to its landmarks. Times without a unit are in ms."""

from typing import NamedTuple

import numpy as np

from rhythmlab.errors import Cause, Unusable
from rhythmlab.settings import RATE
from rhythmlab.stops.hum import without_hum
from rhythmlab.stops.landmarks import release_of_token, release_within
from rhythmlab.stops.landscape import MS, Landscape, landscape
from rhythmlab.stops.voicing import LONGEST_LEAD_MS, voice_onset, voicing_lead

CONTEXT_S = LONGEST_LEAD_MS / 1000
"""Sound before a token, in which its closure and any prevoicing lie."""
_DC_CONTEXT_S = 0.2  # a token's offset is judged from it and this much of the sound before
_SHORTEST_BURST_MS = 10
_SHORTEST_VOWEL_MS = 20
_SHORTEST_TOKEN_MS = _SHORTEST_BURST_MS + _SHORTEST_VOWEL_MS
_USUAL_BURST_MS = 20  # assumed where neither the sound nor a label shows the vowel's start
_SHORTEST_LAG_MS = 1
_SOUNDING_RANGE_DB = 30  # a file's end is silent where it lies this far below the peak
_SHORTEST_SILENCE_MS = 30
_TIME_DECIMALS = 6


class Marks(NamedTuple):
    """What a label says, in seconds. `at_release` means that `start_s` is the release itself.

    `vowel_s` is the boundary of the two phones, where there is one. A `whole_file` may end in
    silence. `closure_s` is the end of the phone before, if no pause comes between. `onset_s` and
    `prevoicing_s` are where someone has marked the start of the vowel's voicing and the closure's.
    """

    start_s: float
    vowel_s: float | None = None
    at_release: bool = False
    whole_file: bool = False
    closure_s: float | None = None
    onset_s: float | None = None
    prevoicing_s: float | None = None

    def counted_from(self, zero_s: float) -> Marks:
        """The same marks, in a sound that begins at `zero_s`."""
        moved = {}
        for name, value in self._asdict().items():
            if name.endswith("_s") and value is not None:
                moved[name] = value - zero_s
        return self._replace(**moved)


class Token(NamedTuple):
    """One stop–vowel syllable, from the release to the vowel's end. `find_token` makes it.

    Attributes
    ----------
    samples : numpy.ndarray, shape (samples,)
        The sound at 16 kHz, with a peak of 1.
    offset_s : float
        How far the release lies into the sound that was searched, in seconds.
    vowel : int
        The sample at which the vowel begins. What comes before is the burst region.
    lead_s, lag_s : float
        Seconds from the start of voicing in the closure to the release, or 0 if there is none;
        and from the release to the vowel's voicing. Both are NaN where they cannot be measured.
    vot_s : float
        The voice onset time: minus the lead of a prevoiced stop, and the lag of any other.

    Examples
    --------
    >>> token = rl.stops.find_token(rl.load(rl.datasets.syllable(0.06), rate=16_000))
    >>> burst = token.samples[token.regions()["burst"]]
    >>> round(token.vot_s, 2), round(len(burst) / 16_000, 2)
    (0.06, 0.06)
    """

    samples: np.ndarray
    offset_s: float
    vowel: int
    lead_s: float
    lag_s: float

    @property
    def vot_s(self) -> float:
        return -self.lead_s if self.lead_s > 0 else self.lag_s

    def regions(self) -> dict[str, slice]:
        """The samples of the whole syllable (``cv``), of its ``burst`` and of its ``vowel``."""
        size = len(self.samples)
        return {
            "cv": slice(0, size),
            "burst": slice(0, self.vowel),
            "vowel": slice(self.vowel, size),
        }


def normalised(samples: np.ndarray) -> np.ndarray:
    """Without DC, and with a peak of 1 unless they are silent."""
    centred = samples - samples.mean()
    peak = np.abs(centred).max()
    if peak == 0:
        return centred
    return centred / peak


def _end_of_sound(land: Landscape, start: int, end: int) -> int:
    """Where the silence at a file's `end` begins, or that end itself if there is none."""
    sounding = np.flatnonzero(land.mid > land.mid.max() - _SOUNDING_RANGE_DB)
    last = int(sounding[-1])
    if start + _SHORTEST_TOKEN_MS < last < end - _SHORTEST_SILENCE_MS:
        return last
    return end


def _release(land: Landscape, marks: Marks, start: int, end: int) -> int | None:
    """The release. None if a labelled stop shows none."""
    if marks.at_release:
        return start
    if marks.vowel_s is None:
        return release_of_token(land, start, end)
    release = release_within(land, start, _ms(marks.vowel_s))
    if release is None:
        return _without_burst(land, marks, end)
    return release


def _ms(time_s: float | None) -> int:
    """A mark in ms. One that is absent, or before the sound, is at its start."""
    return 0 if time_s is None else max(round(time_s * 1000), 0)


def _lead_and_lag_s(
    land: Landscape, marks: Marks, release: int, onset: int | None
) -> tuple[float, float]:
    """As they are marked, or else as the sound shows them."""
    if onset is None:
        return np.nan, np.nan
    lag_s = max(onset - release, _SHORTEST_LAG_MS) / 1000
    if marks.onset_s is not None:
        lag_s = marks.onset_s - marks.start_s
    if marks.prevoicing_s is not None:
        lead_s = marks.start_s - marks.prevoicing_s
    elif marks.onset_s is not None:  # where one end is marked, the other would be too
        lead_s = 0.0
    else:
        lead_s = voicing_lead(land, release, onset, _ms(marks.closure_s)) / 1000
    return round(lead_s, _TIME_DECIMALS), round(lag_s, _TIME_DECIMALS)


def _without_burst(land: Landscape, marks: Marks, end: int) -> int | None:
    """A voiced stop that shows no burst is released where its vowel starts. None for any other."""
    boundary = min(_ms(marks.vowel_s), end - 1)
    if voicing_lead(land, boundary, boundary, _ms(marks.closure_s)) > 0:
        return boundary
    return None


def _vowel_start(marks: Marks, release: int, onset: int | None) -> int:
    """The voice onset, unless there is none or the labels mark both the release and the vowel."""
    boundary = _ms(marks.vowel_s)
    if boundary != 0 and (marks.at_release or onset is None):
        return boundary
    if onset is None:
        return release + _USUAL_BURST_MS
    return onset


def locate(samples: np.ndarray, marks: Marks) -> Token:
    """The token in 16 kHz `samples` that end where it does. `marks` count from their start."""
    start = _ms(marks.start_s)
    end = len(samples) // MS
    if end - start < _SHORTEST_TOKEN_MS:
        raise Unusable(f"too short: a token needs {_SHORTEST_TOKEN_MS} ms", Cause.TOO_SHORT)
    samples = normalised(samples)
    land = landscape(without_hum(samples))
    if marks.whole_file:
        end = _end_of_sound(land, start, end)

    release = _release(land, marks, start, end)
    if release is None:
        release = start
        onset = None
    elif marks.onset_s is not None:
        onset = min(_ms(marks.onset_s), end - 1)
    else:
        onset = voice_onset(land, release, end)
    burst_ms = max(_vowel_start(marks, release, onset) - release, _SHORTEST_BURST_MS)
    if end - release - burst_ms < _SHORTEST_VOWEL_MS:
        raise Unusable(f"too short: less than {_SHORTEST_VOWEL_MS} ms of vowel", Cause.TOO_SHORT)

    # An end that has not moved keeps its exact sample, and is not rounded to a millisecond.
    first = round(marks.start_s * RATE) if release == start else release * MS
    last = len(samples) if end == len(samples) // MS else end * MS
    with_closure = samples[max(round((marks.start_s - _DC_CONTEXT_S) * RATE), 0) :]
    kept = samples[first:last] - with_closure.mean()
    if np.ptp(kept) == 0:
        raise Unusable("silent", Cause.SILENT)
    lead_s, lag_s = _lead_and_lag_s(land, marks, release, onset)
    return Token(kept / np.abs(kept).max(), first / RATE, burst_ms * MS, lead_s, lag_s)
