"""From an alignment to the manner of articulation of each millisecond."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import runs, shifted
from rhythmlab.acoustics.network import (
    AFFRICATE,
    BURST,
    CLOSURE,
    FRICATIVE,
    GLIDE,
    LIQUID,
    NASAL,
    PAUSE,
    VOWEL,
)
from rhythmlab.corpus.audio import read_clip
from rhythmlab.stops.landmarks import quietness, release_within
from rhythmlab.stops.landscape import MS, Landscape, landscape
from rhythmlab.stops.tokens import normalised
from rhythmlab.stops.voicing import voice_onset

Word = list[tuple[str, int, int]]
"""Each phone's ARPAbet label, and its start and end in frames of 10 ms."""

MANNER_LABELS = {
    VOWEL: "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    GLIDE: "W Y",
    LIQUID: "L R DX",
    NASAL: "M N NG",
    FRICATIVE: "F TH S SH HH V DH Z ZH",
    CLOSURE: "P T K B D G",
    AFFRICATE: "CH JH",
}
MANNER = {label: manner for manner, labels in MANNER_LABELS.items() for label in labels.split()}
SILENCE = "SIL"
LABELS = [SILENCE, *MANNER]
UNLABELLED = -100  # PyTorch's mark for a frame that does not count
VOICED_STOPS = ("B", "D", "G")
SONORANTS = (VOWEL, GLIDE, LIQUID, NASAL)
FRAME_MS = 10
ALIGNER_DELAY_MS = 8  # its frames are 26 ms long, and are numbered by their starts

FLAP_MS = 40  # an English /t/ or /d/ between vowels is a flap if it is no longer than this,
SHALLOW_FLAP_MS = 70  # or than this if the low band hardly dips
SHALLOW_DB = 14
LENITED_DB = 10  # a stop whose mid band dips less than this has no closure
CLEAR_RISE_DB = 8
CLEAR_QUIETNESS_DB = 3
SHORTEST_BURST_MS = 10
SHORTEST_CLOSURE_MS = 20
MOST_ONSET_SHIFT_MS = 60  # a voice onset further than this from the aligner's is not believed
INITIAL_CLOSURE_MS = 30  # nothing shows when a silent closure begins after a pause
OVER_NOISE_DB = 6
AUDIBLE_DB = 40  # below the loud vowels
REACH_MS = 20  # a boundary may move this far
SLOPE_MS = 10  # on each side of it
FADED_DB = 30  # a phrase has ended where it lies this far below the loud vowels


class Phone(NamedTuple):
    """Times are in ms."""

    start: int
    end: int
    label: str

    @property
    def manner(self) -> int:
        return MANNER.get(self.label, PAUSE)


class Labelled(NamedTuple):
    """A sound at 16 kHz, each ms's manner and its place in `LABELS`, and the phones."""

    samples: np.ndarray
    manners: np.ndarray
    labels: np.ndarray
    phones: list[Phone]


def is_english(path: Path) -> bool:
    return path.suffix == ".flac" or path.parents[1].name == "en"


def has_no_closure(land: Landscape, before: Phone, stop: Phone, after: Phone, flaps: bool) -> bool:
    """Whether a stop between sonorants is a flap or an approximant."""
    if before.manner not in SONORANTS or after.manner not in SONORANTS:
        return False
    around = slice(stop.start - FRAME_MS, stop.end + 2 * FRAME_MS)
    if np.ptp(land.mid[around]) < LENITED_DB:
        return True
    if not flaps or stop.label not in ("T", "D") or after.manner != VOWEL:
        return False
    length = stop.end - stop.start
    return length <= FLAP_MS or (
        length <= SHALLOW_FLAP_MS and np.ptp(land.low[around]) < SHALLOW_DB
    )


def clear_release(land: Landscape, stop: Phone) -> int | None:
    time = release_within(land, stop.start + FRAME_MS, stop.end + FRAME_MS)
    if time is None:
        return None
    if land.rise[time] < CLEAR_RISE_DB or quietness(land, time) < CLEAR_QUIETNESS_DB:
        return None
    return time


def mark_stop(
    manners: np.ndarray, land: Landscape, before: Phone, stop: Phone, after: Phone
) -> None:
    """Divide a stop or an affricate at its release, and let its vowel begin with the voicing."""
    release = clear_release(land, stop)
    end = stop.end
    if release is None and stop.manner == AFFRICATE:
        release = (stop.start + end) // 2
    elif release is None:
        return
    if after.manner == VOWEL:
        onset = voice_onset(land, release, after.end)
        if onset is not None and abs(onset - end) <= MOST_ONSET_SHIFT_MS:
            end = onset
    end = max(end, release + SHORTEST_BURST_MS)
    start = min(stop.start, release - SHORTEST_CLOSURE_MS)
    if before.manner == PAUSE and stop.label not in VOICED_STOPS:
        start = release - INITIAL_CLOSURE_MS
        manners[stop.start : release] = PAUSE
    manners[max(start, 0) : release] = CLOSURE
    manners[release:end] = AFFRICATE if stop.manner == AFFRICATE else BURST
    manners[end : stop.end] = after.manner


def mark_fading(manners: np.ndarray, land: Landscape, phone: Phone) -> None:
    """The aligner lets a phrase's last vowel run on into the silence. End it where it fades."""
    heard = np.flatnonzero(land.mid[phone.start : phone.end] > land.loud_db() - FADED_DB)
    if len(heard) > 0:
        manners[phone.start + heard[-1] : phone.end] = PAUSE


def mark_phrase_start(manners: np.ndarray, land: Landscape, pause: Phone, phone: Phone) -> None:
    """The aligner starts a phrase early. Start it where some band rises out of the pause."""
    bands_db = np.array([land.low, land.mid, land.high])
    noise_db = np.median(bands_db[:, pause.start : pause.end], axis=1, keepdims=True)
    own_db = bands_db[:, phone.start : phone.end]
    audible_db = np.maximum(noise_db + OVER_NOISE_DB, land.loud_db() - AUDIBLE_DB)
    heard = np.flatnonzero((own_db > audible_db).any(axis=0))
    if len(heard) > 0:
        manners[phone.start : phone.start + heard[0]] = PAUSE


def sharpen(manners: np.ndarray, land: Landscape) -> None:
    """Move each edge of a vowel to where the level changes fastest, unless it is a gradual one."""
    level_db = (land.low + land.mid) / 2
    rise_db = shifted(level_db, SLOPE_MS) - shifted(level_db, -SLOPE_MS)
    for start, end in runs(manners == VOWEL).tolist():
        if start <= REACH_MS or end >= len(manners) - REACH_MS:
            continue
        reach = min(REACH_MS, (end - start) // 3)
        before, after = manners[start - 1], manners[end]
        if before in (NASAL, FRICATIVE, CLOSURE):
            earliest = start - REACH_MS
            new = earliest + int(np.argmax(rise_db[earliest : start + reach + 1]))
            manners[new:start] = VOWEL
            manners[start:new] = before
        if after in (NASAL, FRICATIVE, CLOSURE):
            earliest = end - reach
            new = earliest + int(np.argmin(rise_db[earliest : end + REACH_MS]))
            manners[new:end] = after
            manners[end:new] = VOWEL


def labelled(path: Path, words: list[Word]) -> Labelled:
    samples = normalised(read_clip(path).resampled())
    length = len(samples) // MS
    phones = []
    for word in words:
        for label, start, end in word:
            start, end = (min(FRAME_MS * time + ALIGNER_DELAY_MS, length) for time in (start, end))
            if start < end:
                phones.append(Phone(start, end, label))
    manners = np.full(length, PAUSE, np.int8)
    labels = np.full(length, UNLABELLED, np.int8)
    for phone in phones:
        if phone.manner != PAUSE:
            manners[phone.start : phone.end] = phone.manner
            labels[phone.start : phone.end] = LABELS.index(phone.label)
    land = landscape(samples)
    for before, phone, after in zip(phones, phones[1:], phones[2:]):
        if phone.manner == CLOSURE and has_no_closure(land, before, phone, after, is_english(path)):
            manners[phone.start : phone.end] = LIQUID
        elif phone.manner in (CLOSURE, AFFRICATE):
            mark_stop(manners, land, before, phone, after)
        elif phone.manner == VOWEL and after.manner == PAUSE:
            mark_fading(manners, land, phone)
        if before.manner == PAUSE and phone.manner not in (PAUSE, CLOSURE, AFFRICATE):
            mark_phrase_start(manners, land, before, phone)
    sharpen(manners, land)
    return Labelled(samples[: length * MS], manners, labels, phones)
