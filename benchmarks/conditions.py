"""Recording conditions of random kinds and strengths, to which the room's share is fitted."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import soundfile
from network import rooms
from scipy import signal
from scipy.fft import irfft, rfft, rfftfreq

from rhythmlab.acoustics.speech import Source, prepare
from rhythmlab.rhythm.experiments import stretched, with_other_vowels
from rhythmlab.settings import RATE

Change = Callable[[np.ndarray, np.random.Generator], np.ndarray]


class Condition(NamedTuple):
    """One room, noise or microphone."""

    kind: str
    change: Change


def shaped(sound: np.ndarray, gain_at: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return irfft(rfft(sound) * gain_at(rfftfreq(len(sound), 1 / RATE)), len(sound))


def mixed(sound: np.ndarray, added: np.ndarray, snr_db: float) -> np.ndarray:
    return sound + rooms.with_rms(added, sound.std() * 10 ** (-snr_db / 20))


def room(rng: np.random.Generator) -> Condition:
    """A tail of noise whose treble may die sooner than its bass."""
    decay_s, direct_db = rng.uniform(0.2, 0.9), rng.uniform(-2, 12)
    treble_decay_s = decay_s * rng.choice([1, 1, 0.7, 0.5])
    times = np.arange(int(decay_s * RATE)) / RATE

    def response(rng: np.random.Generator) -> np.ndarray:
        white = rng.normal(size=len(times))
        bass = shaped(white, lambda hz: 1 / (1 + (hz / 1500) ** 2))
        tail = bass * 1000 ** (-times / decay_s)
        tail += (white - bass) * 1000 ** (-times / treble_decay_s)
        tail[: RATE // 300] = 0
        tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
        tail[0] = 1
        return tail

    def change(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return signal.fftconvolve(sound, response(rng))[: len(sound)]

    return Condition("room", change)


def steady_noise(rng: np.random.Generator) -> Condition:
    snr_db, slope = rng.uniform(14, 28), rng.uniform(-0.1, 1.1)

    def change(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        noise = shaped(rng.normal(size=len(sound)), lambda hz: np.maximum(hz, 80) ** -slope)
        return mixed(sound, noise, snr_db)

    return Condition("noise", change)


def hum(rng: np.random.Generator) -> Condition:
    snr_db = rng.uniform(15, 30)
    return Condition("hum", lambda sound, rng: mixed(sound, rooms.hum(rng, len(sound)), snr_db))


def babble(rng: np.random.Generator, others: Sequence[np.ndarray]) -> Condition:
    """Several `others` who all talk at once."""
    snr_db, talkers = rng.uniform(12, 24), rng.integers(3, 10)

    def change(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        crowd = np.zeros(len(sound))
        for index in rng.choice(len(others), talkers, replace=False):
            voice = np.roll(others[index], rng.integers(len(others[index])))
            crowd += np.resize(voice / voice.std(), len(sound))
        return mixed(sound, crowd, snr_db)

    return Condition("babble", change)


def microphone(rng: np.random.Generator) -> Condition:
    """A smooth colouring, a tilt, and a band that may be as narrow as a telephone's."""
    seed, tilt = rng.integers(2**31), rng.choice([-0.7, 0, 0, 0.5, 0.9])
    band_hz = [rng.choice([40, 100, 200, 300]), rng.choice([3400, 4200, 6000, 7900])]
    band = signal.butter(rng.choice([2, 4, 6]), band_hz, "band", fs=RATE, output="sos")

    def change(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
        sound = shaped(sound, lambda hz: rooms.colour(np.random.default_rng(seed), hz) ** 0.5)
        return signal.sosfilt(band, signal.lfilter([1, -tilt], [1], sound))

    return Condition("microphone", change)


def compressed(rng: np.random.Generator) -> Condition:
    level = rng.uniform(0.75, 0.95)

    def change(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
        file = io.BytesIO()
        quiet = 0.5 * sound / np.abs(sound).max()
        options = {"compression_level": level, "bitrate_mode": "CONSTANT"}
        soundfile.write(file, quiet, RATE, format="MP3", **options)
        return soundfile.read(io.BytesIO(file.getvalue()))[0]

    return Condition("mp3", change)


def other_vowels(rng: np.random.Generator) -> Condition:
    shift, contrast = rng.uniform(0.8, 1.28), rng.uniform(0.5, 1.15)

    def change(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
        speech = prepare(Source(sound, 0, len(sound) / RATE))
        return with_other_vowels(speech, shift=shift, contrast=contrast).source.samples

    return Condition("vowels", change)


def drawn_conditions(others: Sequence[np.ndarray]) -> list[Condition]:
    """The same 72 conditions on every call."""
    rng = np.random.default_rng(0)
    found = [babble(rng, others) for _ in range(10)]
    counts = {room: 16, steady_noise: 14, microphone: 14, other_vowels: 12, hum: 4, compressed: 2}
    for draw, count in counts.items():
        found += [draw(rng) for _ in range(count)]
    return found


def at_tempo(factor: float) -> Change:
    return lambda sound, _: stretched(sound, int(len(sound) / factor))


def tempo_changes() -> list[Condition]:
    """Slower and faster, at the same pitch."""
    return [Condition("tempo", at_tempo(factor)) for factor in (0.75, 0.85, 1.15, 1.3)]
