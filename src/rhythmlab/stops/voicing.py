"""The voiced parts of a stop–vowel syllable: its prevoicing and its vowel.

These give the voice onset time (VOT). `land` is a `Landscape`, which has one value for each ms, so
a time in ms is also a position in its arrays. `land.low` is the level in dB below 400 Hz, where
voicing shows, `land.mid` that of 400–2500 Hz, where vowels are loud, and `land.high` that above,
where aspiration is. `land.periodic` runs from 0 for noise to 1 for a sound that repeats exactly.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rhythmlab.acoustics.frames import running_mean
from rhythmlab.stops.landscape import Landscape

PERIODIC = 0.7
"""Sound whose periodicity is above this is voiced."""
LONGEST_LAG_MS = 160
"""From a release to the vowel's voicing."""
LONGEST_LEAD_MS = 300
"""From the start of prevoicing to the release."""

# The voice onset
_SEARCH_MS = LONGEST_LAG_MS + 40
_ONSET_PERIODICITY = 0.6  # the first periods are less regular
_VOICED_RANGE_DB = 8  # voicing has begun when the low band is this near its peak
_LASTING_MS = 16
_BREATHY_MS = 45  # for up to this long, voicing may still lie under the aspiration:
_BREATHY_DB = 10  # the low band then stands this much less above the high band than it will.
_FAINT_NOISE_DB = 10  # Noise this far below the voicing's peak hides nothing.

# Prevoicing
_VOWEL_PEAK_MS = 50  # a vowel's level is the highest in this long from its onset
_SHORTEST_LEAD_MS = 25  # less is what is left of the vowel before
_BURST_BLUR_MS = 6  # the burst shows in the levels this long before the release,
_PERIODICITY_BLUR_MS = 14  # and in the periodicity this much longer
_MURMUR_RANGE_DB = 28  # voicing in a closure counts if its low band is this near the vowel's
_CLOSED_DB = 6  # a closure's mid band lies at least this far below the vowel's
_CLEARLY_PERIODIC = 0.8
_PERIODICITY_SMOOTHING_MS = 15
_LEAST_VOICED_MS = 10
_LONGEST_BREAK_MS = 60  # as pressure builds, voicing may cease this long before the release
_MURMUR_START_DB = 10  # it has begun when it is this near its usual level
_BEFORE_MURMUR_MS = 10
_OUT_OF_SILENCE_DB = 6
_DIED_AWAY_DB = 20  # below the vowel


def _staying(loud: np.ndarray) -> np.ndarray:
    """Which moments are loud, and stay so for the next 16 ms or to the end."""
    extended = np.concatenate([loud, np.full(_LASTING_MS, True)])
    what_follows = sliding_window_view(extended, _LASTING_MS + 1)  # a row for each moment
    return np.asarray(what_follows.all(axis=1))


def voice_onset(land: Landscape, release: int, end: int) -> int | None:
    """When the vowel's voicing begins. None if nothing before `end` is voiced."""
    span = slice(release, min(end, release + _SEARCH_MS))
    low = land.low[span]
    periodic = land.periodic[span] > _ONSET_PERIODICITY
    if not periodic.any():
        return None
    loud = low > low[periodic].max() - _VOICED_RANGE_DB
    # Voicing is periodic and stays loud. The thump of a burst does neither.
    steady = np.flatnonzero(_staying(loud) & periodic)
    if len(steady) == 0:
        return None
    first = int(steady[0])
    noise_db = np.maximum(land.high[span], low[periodic].max() - _FAINT_NOISE_DB)
    over_noise_db = (low - noise_db)[first : first + _BREATHY_MS]
    breathy_ms = int(np.argmax(over_noise_db > over_noise_db.max() - _BREATHY_DB))
    return release + first + breathy_ms


def _murmur_start(low_db: np.ndarray, possible: np.ndarray, voiced: np.ndarray) -> int:
    """Going back from the last `voiced` moment, where voicing is no longer `possible`, or faint."""
    moments = np.flatnonzero(voiced)
    usual_db = np.median(low_db[moments[-_LONGEST_BREAK_MS:]])
    goes_on = possible & (low_db > usual_db - _MURMUR_START_DB)
    start = int(moments[-1])
    while start > 0 and goes_on[start - 1]:
        start -= 1
    return start


def voicing_lead(land: Landscape, release: int, onset: int, earliest: int = 0) -> int:
    """For how long before the release the closure is voiced: 0 unless it is prevoiced.

    The closure begins no sooner than `earliest`.
    """
    earliest = max(earliest, release - LONGEST_LEAD_MS, 0)
    if release - earliest < _SHORTEST_LEAD_MS:
        return 0
    vowel = slice(onset, onset + _VOWEL_PEAK_MS)
    closure = slice(earliest, release - _BURST_BLUR_MS)
    low_db = land.low[closure] - land.low[vowel].max()
    closed = land.mid[closure] < land.mid[vowel].max() - _CLOSED_DB
    periodicity = running_mean(land.periodic[closure], _PERIODICITY_SMOOTHING_MS)
    voiced = closed & (low_db > -_MURMUR_RANGE_DB) & (periodicity > _CLEARLY_PERIODIC)
    voiced[-_PERIODICITY_BLUR_MS:] = False
    if not voiced[-_LONGEST_BREAK_MS - _PERIODICITY_BLUR_MS :].any():
        return 0

    start = _murmur_start(low_db, closed & (periodicity > _ONSET_PERIODICITY), voiced)
    lead = release - earliest - start
    if np.count_nonzero(voiced[start:]) < _LEAST_VOICED_MS or lead < _SHORTEST_LEAD_MS:
        return 0
    if lead == LONGEST_LEAD_MS:  # what has no beginning is a drone in the room
        return 0
    # The vowel before a voiceless stop rings on into its closure, but dies away.
    before_db = low_db[max(start - _BEFORE_MURMUR_MS, 0)]
    out_of_silence = before_db < np.median(low_db[start:][voiced[start:]]) - _OUT_OF_SILENCE_DB
    if not out_of_silence and low_db[-_BURST_BLUR_MS] < -_DIED_AWAY_DB:
        return 0
    return lead
