"""Examples to learn from: read sentences, made to sound like field recordings and word lists."""

from typing import NamedTuple

import numpy as np
import rooms
import soxr
from labelled import FRAME_MS, INITIAL_CLOSURE_MS, UNLABELLED, VOICED_STOPS, Labelled, Phone

from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.network import (
    AFFRICATE,
    BURST,
    CLOSURE,
    FRICATIVE,
    GLIDE,
    PAUSE,
    VOWEL,
    levels,
    network_inputs,
)
from rhythmlab.datasets.signals import VOWELS, resonated, voice_source, vowel
from rhythmlab.settings import HOP, RATE
from rhythmlab.stops.landscape import MS

SHARES = {
    "sentence": 0.5,
    "word": 0.42,
    "list": 0.035,
    "synthetic": 0.02,
    "swelling": 0.01,
    "nothing": 0.015,
}
UNTOUCHED_SHARE = 0.33
SPEEDS = (0.85, 1.18)  # played faster or slower, a voice is another's
SENTENCE_STRETCH = (0.8, 1.15)
WORD_STRETCH = (0.95, 1.8)
PHRASE_EDGE_SHARE = 0.35  # of words that start, and of words that end, where a real phrase does
VOICED_STOP_FIRST_SHARE = 0.5  # of the others
PREVOICED_SHARE = 0.7
LEAD_MS = (40, 170)
MURMUR_DB = (-26, -5)
MOST_WORD_PHONES = 7
OWN_VOICING_SHARE = 0.3  # of voiced stops that start a word, and keep their real closure
INSET_MS = 10  # a word is cut this far into its first phone
BEFORE_BURST_MS = 5
PAUSE_BEFORE_MS = 200  # of a real pause, kept with a word
PAUSE_AFTER_MS = 300
SHORTEST_REST_MS = 30  # after a word's first phone
SHORTEST_WORD_MS = 50
TRIMMED_SHARE = 0.15
TROUGH_SHARE = 0.45  # of the greatest amplitude


class Piece(NamedTuple):
    """Sound at 16 kHz, and each ms's manner and phone."""

    samples: np.ndarray
    manners: np.ndarray
    labels: np.ndarray


def made(samples: np.ndarray, manner: int) -> Piece:
    """A synthetic sound of one manner, which is no particular phone."""
    length_ms = len(samples) // MS
    manners, labels = (np.full(length_ms, value, np.int8) for value in (manner, UNLABELLED))
    return Piece(samples, manners, labels)


def silence(length_ms: int, manner: int = PAUSE) -> Piece:
    return made(np.zeros(length_ms * MS, np.float32), manner)


def joined(pieces: list[Piece]) -> Piece:
    return Piece(*(np.concatenate(parts) for parts in zip(*pieces)))


def excerpt(clip: Labelled, start: int, end: int, fade_in: int = 2, fade_out: int = 2) -> Piece:
    """From `start` to `end`, with fades. All are in ms."""
    start, end = max(start, 0), min(end, len(clip.manners))
    times = np.arange((end - start) * MS) / MS
    fades = np.minimum(times / fade_in, 1) * np.minimum(times[::-1] / fade_out, 1) ** 2
    samples = clip.samples[start * MS : end * MS] * fades
    return Piece(samples, clip.manners[start:end], clip.labels[start:end])


def murmur(rng: np.random.Generator, rms: float) -> Piece:
    """Synthetic voicing in a closure. It swells, as in an implosive, or it fades."""
    length_ms = rng.integers(*LEAD_MS)
    size = length_ms * MS
    f0_hz = rng.uniform(80, 230) * np.linspace(1, rng.uniform(0.85, 1.15), size)
    resonances = [(rng.uniform(120, 280), rng.uniform(80, 250)) for _ in range(rng.integers(2, 4))]
    sound = resonated(voice_source(f0_hz), resonances)
    swell = np.minimum(np.arange(size) / (rng.uniform(8, 50) * MS), 1)
    swell *= np.geomspace(1, rng.lognormal(-0.3, 0.7), size)
    sound = rooms.with_rms((sound - sound.mean()) * swell, rms * rooms.drawn_gain(rng, MURMUR_DB))
    return made(sound, CLOSURE)


def word_from(
    rng: np.random.Generator, clip: Labelled, first: Phone, end: int, fade_out: int
) -> Piece:
    """From the phone `first` to `end`, made to start out of silence."""
    own = clip.manners[first.start : first.end]
    released = np.flatnonzero((own == BURST) | (own == AFFRICATE))
    if first.manner not in (CLOSURE, AFFRICATE) or len(released) == 0:
        fade_in = rng.choice([1, 3, 10, 20, 40]) if first.manner == VOWEL else rng.integers(8, 50)
        return excerpt(clip, first.start + INSET_MS, end, fade_in, fade_out)
    if first.label in VOICED_STOPS and rng.random() < OWN_VOICING_SHARE:
        return excerpt(clip, first.start + INSET_MS, end, 20, fade_out)
    rest = excerpt(clip, first.start + released[0] - BEFORE_BURST_MS, end, 3, fade_out)
    if first.label in (*VOICED_STOPS, "JH") and rng.random() < PREVOICED_SHARE:
        return joined([murmur(rng, rest.samples.std()), rest])
    return joined([silence(INITIAL_CLOSURE_MS - BEFORE_BURST_MS, CLOSURE), rest])


def word(rng: np.random.Generator, clip: Labelled) -> Piece | None:
    """A few phones in a row, with a vowel among them. None if the draw has no such run."""
    phones = clip.phones
    spoken = np.array([phone.manner != PAUSE for phone in phones])
    phrases = runs(spoken)
    if len(phrases) == 0:
        return None
    phrase_start, phrase_end = phrases[rng.integers(len(phrases))]
    count = rng.integers(2, MOST_WORD_PHONES + 1)
    draw = rng.random()
    first = rng.integers(phrase_start, phrase_end)
    if draw < PHRASE_EDGE_SHARE:
        first = phrase_start
    elif draw < 2 * PHRASE_EDGE_SHARE:
        first = max(phrase_end - count, phrase_start)
    elif rng.random() < VOICED_STOP_FIRST_SHARE:
        stops = [n for n in range(phrase_start, phrase_end) if phones[n].label in VOICED_STOPS]
        first = rng.choice(stops or [first])
    last = min(first + count, phrase_end) - 1
    if last < phrase_end - 1 and phones[last].manner in (CLOSURE, AFFRICATE):
        last += 1
    if not any(phone.manner == VOWEL for phone in phones[first : last + 1]):
        return None
    if last == phrase_end - 1:
        pause_end = phones[min(last + 1, len(phones) - 1)].end
        tail = min(pause_end - phones[last].end, PAUSE_AFTER_MS)
        end, fade_out = phones[last].end + tail, tail // 2 + 2
    else:
        end, fade_out = phones[last].end - 5, rng.integers(20, 70)
    if first == phrase_start and phones[first].label not in VOICED_STOPS and first > 0:
        start = max(phones[first].start - PAUSE_BEFORE_MS, phones[first - 1].start)
        return excerpt(clip, start, end, (phones[first].start - start) // 2 + 2, fade_out)
    if end - phones[first].end < SHORTEST_REST_MS and first != last:
        return None
    if end - phones[first].start < SHORTEST_WORD_MS:
        return None
    return word_from(rng, clip, phones[first], end, fade_out)


def any_word(rng: np.random.Generator, clips: list[Labelled]) -> Piece:
    while True:
        piece = word(rng, clips[rng.integers(len(clips))])
        if piece is not None:
            return piece


def sentence(rng: np.random.Generator, clip: Labelled) -> Piece:
    """Up to a few seconds, with little of the silence at the clip's ends."""
    spoken = np.flatnonzero(clip.manners != PAUSE)
    start = spoken[0] - rng.integers(400)
    end = spoken[-1] + rng.integers(400)
    length = rng.integers(2000, 7000)
    if end - start > length:
        start = rng.integers(start, end - length)
        end = start + length
    return excerpt(clip, start, end)


def synthetic(rng: np.random.Generator) -> Piece:
    """Synthetic vowels, tones and hiss with pauses between, so that no steady sound is a pause."""
    pieces = []
    f0_hz = rng.uniform(90, 300)
    kind = rng.choice(["syllables", "syllables", "tones"])
    for _ in range(rng.integers(1, 12)):
        length_ms = int(np.exp(rng.uniform(np.log(70), np.log(900))))
        size = length_ms * MS
        if kind == "syllables" and rng.random() < 0.7:
            hiss_ms = rng.integers(30, 120)
            hiss = resonated(rng.normal(size=hiss_ms * MS), [(rng.uniform(2500, 6000), 2500)])
            hiss = rooms.with_rms(hiss * np.hanning(len(hiss)), rooms.drawn_gain(rng, (-35, -8)))
            pieces.append(made(hiss, FRICATIVE))
        pitch_hz = f0_hz * rng.lognormal(0, 0.1) * np.linspace(1, rng.lognormal(0, 0.1), size)
        if kind == "tones":
            sound = np.sin(2 * np.pi * np.cumsum(pitch_hz) / RATE)
        else:
            formants_hz = np.array(VOWELS[rng.choice(list(VOWELS))]) * rng.lognormal(0, 0.1, 3)
            sound = vowel(voice_source(pitch_hz), formants_hz)
        sound = rooms.with_rms(sound * np.hanning(size) ** rng.uniform(0.1, 0.6), 1)
        pieces.append(made(sound * rng.lognormal(0, 0.4), VOWEL))
        if rng.random() < 0.25:
            pieces.append(silence(rng.integers(200, 600)))
    return joined(pieces)


def swelling(rng: np.random.Generator) -> Piece:
    """A buzz that swells and fades but never stops. Its troughs are consonants, and no pauses."""
    times = np.arange(rng.integers(1000, 5000) * MS) / RATE
    vibrato = rng.uniform(0, 0.15) * np.sin(2 * np.pi * rng.uniform(0.1, 4) * times)
    f0_hz = rng.choice([rng.uniform(110, 260), rng.uniform(110, 1000)]) * (1 + vibrato)
    phase = 2 * np.pi * np.cumsum(f0_hz) / RATE
    buzz = sum(np.sin(n * phase) / n for n in range(1, rng.integers(2, 8)))
    swell = 1 + rng.uniform(0, 0.9) * np.sin(2 * np.pi * rng.uniform(0.8, 8) * times)
    piece = made(buzz * swell, VOWEL)
    piece.manners[swell[::MS] < TROUGH_SHARE * swell.max()] = GLIDE
    return piece


def between_pauses(rng: np.random.Generator, piece: Piece) -> Piece:
    if rng.random() < TRIMMED_SHARE:
        return piece
    return joined([silence(rng.integers(400)), piece, silence(rng.integers(500))])


def word_list(rng: np.random.Generator, clips: list[Labelled]) -> Piece:
    """Words of several voices, of which some are much fainter."""
    pieces = []
    for _ in range(rng.integers(2, 6)):
        piece = between_pauses(rng, any_word(rng, clips))
        gain = rooms.drawn_gain(rng, (-12, 0))
        pieces += [piece._replace(samples=piece.samples * gain), silence(250)]
    return joined(pieces)


def room_sound(rng: np.random.Generator, clips: list[Labelled]) -> np.ndarray:
    """What some clip has in a long pause, well away from its speech."""
    while True:
        clip = clips[rng.integers(len(clips))]
        pauses = runs(clip.manners == PAUSE)
        pauses = pauses[pauses[:, 1] - pauses[:, 0] > 700]
        if len(pauses) > 0:
            start, end = pauses[rng.integers(len(pauses))]
            return clip.samples[(start + 200) * MS : (end - 200) * MS]


def stretched(
    rng: np.random.Generator, samples: np.ndarray, manners: np.ndarray, stretch: float
) -> tuple[np.ndarray, np.ndarray]:
    """Frames' `levels` and middles in ms, as if all but the bursts were `stretch` times as long.

    Frames are picked from among those that start every 5 ms, so the pitch stays.
    """
    count = len(samples) // HOP - 1
    every_5_ms = np.empty((2 * count, levels(samples[: 2 * HOP]).shape[1]), np.float32)
    every_5_ms[0::2] = levels(samples)[:count]
    every_5_ms[1::2] = levels(samples[HOP // 2 :])[:count]
    middles_ms = np.minimum(5 * np.arange(2 * count) + FRAME_MS // 2, len(manners) - 1)
    manners = manners[middles_ms]
    by_manner = np.clip(stretch * rng.lognormal(0, 0.15, AFFRICATE + 1), 0.7, 2)
    by_manner[[PAUSE, BURST]] = 1
    new_times = np.cumsum(by_manner[manners]) / 2
    picked = np.searchsorted(new_times, np.arange(0.25, new_times[-1], 1))
    return every_5_ms[picked], middles_ms[picked]


def example(rng: np.random.Generator, clips: list[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """The network's inputs for one random sound, and each frame's manner and phone."""
    kind = rng.choice(list(SHARES), p=list(SHARES.values()))
    stretch = rng.uniform(*WORD_STRETCH)
    if kind == "sentence":
        samples, manners, labels = sentence(rng, clips[rng.integers(len(clips))])
        stretch = rng.uniform(*SENTENCE_STRETCH)
    elif kind == "word":
        samples, manners, labels = between_pauses(rng, any_word(rng, clips))
    elif kind == "list":
        samples, manners, labels = word_list(rng, clips)
    elif kind == "synthetic":
        samples, manners, labels = between_pauses(rng, synthetic(rng))
    elif kind == "swelling":
        samples, manners, labels = swelling(rng)
        if rng.random() < 0.5:
            samples, manners, labels = between_pauses(rng, Piece(samples, manners, labels))
    else:
        samples, manners, labels = silence(rng.integers(500, 4000))

    speed = rng.uniform(*SPEEDS)
    samples = soxr.resample(samples.astype(np.float32), RATE * speed, RATE, "LQ")
    old_ms = (np.arange(len(samples) // MS) * speed).astype(int)
    manners, labels = manners.take(old_ms, mode="clip"), labels.take(old_ms, mode="clip")
    spoken = samples[: len(manners) * MS].reshape(-1, MS)[manners != PAUSE]
    speech_rms = spoken.std() if len(spoken) > 0 else 1.0
    if rng.random() > UNTOUCHED_SHARE or kind == "nothing":
        samples = rooms.recorded(rng, samples, speech_rms, room_sound(rng, clips))
    levels_db, middles_ms = stretched(rng, samples, manners, stretch)
    return network_inputs(levels_db), np.column_stack([manners, labels])[middles_ms]
