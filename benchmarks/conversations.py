"""Interviews and monologues, put together from recordings of one speaker each.

The voices are real. Their turns, the room and the noise are simulated.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve

from rhythmlab.acoustics.frames import block_power
from rhythmlab.settings import RATE

INFORMANT, OTHER = 1, 2
"""Who speaks at a sample. Where both do, the two are added."""
GAP = np.zeros(5000)


class Conversation(NamedTuple):
    sound: np.ndarray
    who: np.ndarray


def echo(x: np.ndarray, rng: np.random.Generator, decay_s: float, direct_db: float) -> np.ndarray:
    """A room: sound dies by 60 dB in `decay_s`, and the direct sound is `direct_db` above the rest."""
    t = np.arange(int(decay_s * RATE)) / RATE
    response = rng.normal(size=len(t)) * 10 ** (-3 * t / decay_s) * (t > 0.005)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(x, response)[: len(x)]


def noise(x: np.ndarray, rng: np.random.Generator, snr_db: float) -> np.ndarray:
    """With steady pink noise."""
    hz = np.maximum(np.fft.rfftfreq(len(x), 1 / RATE), 100)
    added = np.fft.irfft(np.fft.rfft(rng.normal(size=len(x))) / np.sqrt(hz), len(x))
    return x + added * x.std() / added.std() * 10 ** (-snr_db / 20)


def heard(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As one microphone has it, in a room with some noise."""
    mixed = noise(echo(sound, rng, 0.35, 8), rng, 28)
    return 0.8 * mixed / np.abs(mixed).max()


def take_turns(
    informant: np.ndarray,
    others: Sequence[np.ndarray],
    rng: np.random.Generator,
    question_s: tuple[float, float] = (1.5, 5),
    answer_s: tuple[float, float] = (6, 20),
    overlap_s: float = 0,
) -> np.ndarray:
    """The informant's track, that of the `others`, who ask in rotation, and `who` speaks."""
    left = [informant / informant.std(), *(0.7 * other / other.std() for other in others)]
    turns, at, number = [], 0, 0
    while len(left[0]) > 4 * RATE:
        asker = 1 + number % len(others)
        number += 1
        for person, lengths_s in ((asker, question_s), (0, answer_s)):
            turn, left[person] = np.split(left[person], [int(rng.uniform(*lengths_s) * RATE)])
            if overlap_s and turns and len(turn) and len(turns[-1][2]):
                at -= len(GAP) + min(int(overlap_s * RATE), len(turns[-1][2]) // 2, len(turn) // 2)
            turns.append((min(person, 1), at, turn))
            at += len(turn) + len(GAP)
    tracks = np.zeros((3, at))
    for track, start, turn in turns:
        tracks[track, start : start + len(turn)] += turn
        tracks[2, start : start + len(turn)] += (INFORMANT, OTHER)[track]
    return tracks


def with_back_channels(
    tracks: np.ndarray, voice: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """With 0.3 to 0.6 s of the `voice` about every 8 s, where the informant is quietest."""
    tracks = tracks.copy()
    step = RATE // 10
    own_power, voice_power = block_power(tracks[0], step), block_power(voice, step)
    loud = np.flatnonzero(voice_power[2:-5] > np.percentile(voice_power, 75))
    for first in range(30, len(own_power) - 50, 80):
        quietest = first + np.argmin(
            np.convolve(own_power[first : first + 40], np.ones(4), "valid")
        )
        length = int(rng.uniform(0.3, 0.6) * RATE)
        place = slice(quietest * step, quietest * step + length)
        if (tracks[2, place] == INFORMANT).all():
            start = (rng.choice(loud) + 1) * step
            fade = np.minimum(np.hanning(length) * 4, 1)
            tracks[1, place] = 0.7 * voice[start : start + length] / voice.std() * fade
            tracks[2, place] += OTHER
    return tracks


def on_one_microphone(tracks: np.ndarray, rng: np.random.Generator) -> Conversation:
    return Conversation(heard(tracks[0] + tracks[1], rng), tracks[2].astype(np.int8))


def on_two_microphones(
    tracks: np.ndarray, rng: np.random.Generator, bleed_db: float
) -> Conversation:
    """The informant is on the left. Each is heard on the other side too, later and with more echo."""
    sides = []
    for own, other in ((0, 1), (1, 0)):
        bleed = echo(np.roll(tracks[other], 60), rng, 0.35, 2)
        bleed *= tracks[other].std() / bleed.std() * 10 ** (-bleed_db / 20)
        sides.append(echo(tracks[own], rng, 0.35, 14) + bleed)
    sound = np.column_stack([noise(side, rng, 30) for side in sides])
    return Conversation(0.8 * sound / np.abs(sound).max(), tracks[2].astype(np.int8))
