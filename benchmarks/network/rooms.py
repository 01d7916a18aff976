"""What a room, a tape and a microphone do to speech. Every strength is drawn at random."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from rhythmlab.settings import RATE

ECHO_SHARE = 0.55
DECAY_S = (0.1, 0.8)  # to die by 60 dB
DIRECT_DB = (0, 22)  # over the echo
PRINT_THROUGH_SHARE = 0.2  # a faint copy, earlier or later, as on a tape that has lain for years
PRINT_THROUGH_DB = (-42, -24)
NOISE_SHARE = 0.85
SNR_DB = (6, 45)
HUM_SHARE = 0.3
HUM_DB = (-45, -12)
ROOM_SOUND_SHARE = 0.5
ROOM_SOUND_DB = (-45, -20)
KNOCK_SHARE = 0.2
KNOCK_DB = (-30, -3)
COLOUR_SD_DB = 5
COLOUR_POINTS_HZ = np.geomspace(60, 8000, 9)
LOW_PASS_SHARE = 0.3
HIGH_PASS_SHARE = 0.3


def drawn_gain(rng: np.random.Generator, range_db: tuple[float, float]) -> float:
    return 10 ** (rng.uniform(*range_db) / 20)


def with_rms(sound: np.ndarray, rms: float) -> np.ndarray:
    return sound * (rms / (sound.std() + 1e-12))


def colour(rng: np.random.Generator, hz: np.ndarray) -> np.ndarray:
    """A smooth gain at each frequency."""
    gains_db = rng.normal(0, COLOUR_SD_DB, len(COLOUR_POINTS_HZ))
    gains_db += rng.normal(0, COLOUR_SD_DB) * np.linspace(-1, 1, len(COLOUR_POINTS_HZ))
    return np.interp(hz, COLOUR_POINTS_HZ, 10 ** (gains_db / 20))


def microphone(rng: np.random.Generator, hz: np.ndarray) -> np.ndarray:
    gain = colour(rng, hz)
    if rng.random() < LOW_PASS_SHARE:
        gain /= np.sqrt(1 + (hz / rng.uniform(2500, 7000)) ** rng.choice([4, 8, 40]))
    if rng.random() < HIGH_PASS_SHARE:
        gain /= np.sqrt(1 + (rng.uniform(60, 350) / (hz + 1)) ** 4)
    return gain


def echo(rng: np.random.Generator) -> np.ndarray:
    """A room's response to a click."""
    decay_s = rng.uniform(*DECAY_S)
    times = np.arange(int(decay_s * RATE)) / RATE
    response = rng.normal(size=len(times)) * 10 ** (-3 * times / decay_s) * (times > 0.004)
    response /= np.linalg.norm(response) * drawn_gain(rng, DIRECT_DB)
    response[0] = 1
    return response


def noise(rng: np.random.Generator, size: int) -> np.ndarray:
    """Steady noise between white and brown."""
    points = next_fast_len(size, real=True)
    hz = rfftfreq(points, 1 / RATE)
    gain = colour(rng, hz) / np.maximum(hz, 80) ** rng.uniform(0, 1.1)
    spectrum = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    return irfft(spectrum * gain.astype(np.float32), points)[:size]


def hum(rng: np.random.Generator, size: int) -> np.ndarray:
    """The mains, with its harmonics."""
    period = rng.choice([RATE // 50, RATE // 60])
    harmonics = np.arange(1, 30)
    amplitudes = rng.lognormal(0, 1, len(harmonics)) / harmonics ** rng.uniform(0.7, 2.5)
    phases = np.exp(2j * np.pi * rng.random(len(harmonics)))
    return np.resize(irfft(np.append(0, amplitudes * phases), period), size)


def knock(rng: np.random.Generator, size: int) -> np.ndarray:
    """A click or a thump at any time, with a peak of 1."""
    times = np.arange(RATE // 10) / RATE
    sound = noise(rng, len(times)) * np.exp(-times / rng.choice([0.001, 0.003, 0.01, 0.02]))
    placed = np.zeros(size + len(times))
    start = rng.integers(size)
    placed[start : start + len(times)] = sound / np.abs(sound).max()
    return placed[:size]


def background(
    rng: np.random.Generator, size: int, speech_rms: float, room_sound: np.ndarray
) -> np.ndarray:
    """All that is not speech. `room_sound` is what real recordings have in their pauses."""
    added = np.zeros(size, np.float32)
    if rng.random() < NOISE_SHARE:
        added += with_rms(noise(rng, size), speech_rms / drawn_gain(rng, SNR_DB))
    if rng.random() < HUM_SHARE:
        added += with_rms(hum(rng, size), speech_rms * drawn_gain(rng, HUM_DB))
    if rng.random() < ROOM_SOUND_SHARE:
        both_ways = np.concatenate([room_sound, room_sound[::-1]])
        added += with_rms(np.resize(both_ways, size), speech_rms * drawn_gain(rng, ROOM_SOUND_DB))
    if rng.random() < KNOCK_SHARE:
        added += knock(rng, size) * speech_rms * drawn_gain(rng, KNOCK_DB)
    return added


def recorded(
    rng: np.random.Generator, speech: np.ndarray, speech_rms: float, room_sound: np.ndarray
) -> np.ndarray:
    """The `speech` as some field recording might have it."""
    size = len(speech)
    points = next_fast_len(size + RATE // 2, real=True)
    hz = rfftfreq(points, 1 / RATE)
    spectrum = rfft(speech.astype(np.float32), points)
    if rng.random() < ECHO_SHARE:
        spectrum *= rfft(echo(rng).astype(np.float32), points)
    heard = irfft(spectrum * microphone(rng, hz).astype(np.float32), points)[:size]
    heard = with_rms(heard, speech.std())
    if rng.random() < PRINT_THROUGH_SHARE:
        heard += np.roll(heard, rng.integers(size)) * drawn_gain(rng, PRINT_THROUGH_DB)
    return heard + background(rng, size, speech_rms, room_sound)
