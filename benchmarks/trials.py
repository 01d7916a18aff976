"""The alterations on which deafness is tested. Each takes 16 kHz samples and a generator.

No weight was fitted to `shoebox` or `fan`, or to anything of their kinds. The others are of kinds
that `conditions.py` draws too, though not these very ones.
"""

import io
from collections.abc import Sequence

import numpy as np
import soundfile
from conditions import Change, mixed, shaped
from scipy import signal

import rhythmlab as rl
from rhythmlab.settings import RATE

SOUND_M_S = 343


def filtered(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """A tilt of about 5 dB an octave, and a band of 200–4000 Hz."""
    band = signal.butter(4, [200, 4000], "band", fs=RATE, output="sos")
    return signal.sosfilt(band, signal.lfilter([1, -0.8], [1], sound))


def mp3(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """At about 32 kbit/s."""
    file = io.BytesIO()
    soundfile.write(
        file, sound, RATE, format="MP3", compression_level=0.84, bitrate_mode="CONSTANT"
    )
    return soundfile.read(io.BytesIO(file.getvalue()))[0]


def echo(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A reverberation time of 0.5 s, with the direct sound 3 dB above the rest."""
    speech = rl.load(sound, rate=RATE)
    return rl.rhythm.with_echo(speech, direct_db=3, seed=rng.integers(2**31)).source.samples


def shoebox(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A hard room of 5 × 4 × 2.7 m by the image method, with the microphone about 50 cm away."""
    size_m, reflected, orders = np.array([5, 4, 2.7]), 0.86, np.arange(-30, 31)
    mouth = size_m * rng.uniform(0.3, 0.6, 3)
    microphone = mouth + rng.uniform(0.2, 0.4, 3)
    offsets = []
    for length, source, heard_at in zip(size_m, mouth, microphone):
        images = orders * length + np.where(orders % 2, length - source, source)
        offsets.append(images - heard_at)
    metres = np.sqrt(sum(axis**2 for axis in np.ix_(*offsets))).ravel()
    bounces = sum(np.ix_(*[np.abs(orders)] * 3)).ravel()
    delays = np.round((metres - metres.min()) / SOUND_M_S * RATE).astype(int)
    response = np.bincount(delays, reflected**bounces / metres)
    # Images all add with one sign, which leaves a rumble that real rooms do not have.
    response = signal.sosfilt(signal.butter(2, 80, "high", fs=RATE, output="sos"), response)
    return signal.fftconvolve(sound, response)[: len(sound)]


def white(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return mixed(sound, rng.normal(size=len(sound)), 20)


def fan(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise with two resonances, which throbs a little at 11 Hz, and a whine. It is 20 dB down."""

    def gain_at(hz: np.ndarray) -> np.ndarray:
        return 1 / np.hypot(1, (hz - 450) / 200) + 0.5 / np.hypot(1, (hz - 1900) / 400)

    times = np.arange(len(sound)) / RATE
    noise = shaped(rng.normal(size=len(sound)), gain_at) * (1 + 0.2 * np.sin(22 * np.pi * times))
    return mixed(sound, noise + 0.4 * noise.std() * np.sin(2 * np.pi * 730 * times), 20)


def babble(others: Sequence[np.ndarray]) -> Change:
    """Six `others` at once, 15 dB down."""

    def change(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        voices = [others[index] for index in rng.choice(len(others), 6, replace=False)]
        rolled = [np.roll(voice / voice.std(), rng.integers(len(voice))) for voice in voices]
        return mixed(sound, sum(np.resize(voice, len(sound)) for voice in rolled), 15)

    return change


def other_vowels(sound: np.ndarray, _: np.random.Generator) -> np.ndarray:
    speech = rl.load(sound, rate=RATE)
    return rl.rhythm.with_other_vowels(speech, shift=1.2, contrast=0.6).source.samples


def shuffled(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    speech = rl.load(sound, rate=RATE)
    return rl.rhythm.without_rhythm(speech, seed=rng.integers(2**31)).source.samples


def harmless_changes(others: Sequence[np.ndarray]) -> dict[str, Change]:
    """Those that leave the rhythm alone."""
    return {
        "filter": filtered,
        "MP3": mp3,
        "echo": echo,
        "shoebox": shoebox,
        "white noise": white,
        "fan": fan,
        "babble": babble(others),
        "other vowels": other_vowels,
    }


def at_safe_level(sound: np.ndarray) -> np.ndarray:
    return 0.4 * sound / np.abs(sound).max()
