"""Simulated stop–vowel syllables with the design of the stops paper, and a planted difference.

The five groups differ in how long their voiceless stops are aspirated, and in the strength of their
bursts. Their vowels are made alike. Each speaker has one recording of all their tokens.

A `_SPREAD` is the SD of the logarithm of a random factor, so 0.15 means about 15% either way.
All draws come from one generator: a change in their order changes every later sample.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from rhythmlab.datasets.recordings import Recording
from rhythmlab.datasets.signals import VOWELS, resonated, voice_source, vowel
from rhythmlab.datasets.simulated import Voice, draw_voice
from rhythmlab.errors import RhythmlabError
from rhythmlab.settings import RATE


class Accent(NamedTuple):
    """The voice onset time of voiceless stops, and the amplitude of every burst."""

    lag_s: float
    strength: float


DESIGN = {
    "Alpha": Accent(0.02, 0.025),
    "Beta": Accent(0.07, 0.025),
    "Gamma": Accent(0.045, 0.06),
    "Delta": Accent(0.02, 0.14),
    "Epsilon": Accent(0.07, 0.14),
}
GENDERS = "F" * 9 + "M" * 7
"""A letter for each speaker of a group."""
BURSTS_HZ = {"p": 1100, "b": 1100, "t̪": 4600, "d̪": 4600, "ʈ": 3100, "ɖ": 3100, "k": 2000, "g": 2000}
CLOSURE_S = 0.1
PLAIN_VOICE = Voice(f0_hz=120, tract=1.0, syllable_s=0.2, stress=0.0, noise=3e-4)

# The stop
_VOICED_STOPS = ("b", "d̪", "ɖ", "g")
_VOICED_LAG_S = 0.012  # from a voiced stop's release to its vowel
_MURMUR_RESONANCES_HZ = ((200, 120), (250, 200))  # each a frequency and a bandwidth
_MURMUR_AMPLITUDE = 0.012
_MURMUR_STEEPNESS = 20  # a Hann window times this, and cut off at 1, is flat but for its ends
_BURST_SAMPLES = RATE // 25  # 40 ms
_BURST_DECAY_S = 0.006
_BURST_BANDWIDTH_SHARE = 0.25  # of its frequency
_BREATH_F2_BANDWIDTH_HZ = 500
_BREATH_F3_BANDWIDTH_HZ = 700
_BREATH_AMPLITUDE = 0.005

# The vowel
_VOWEL_S = 0.13
_VOWEL_LENGTH_SPREAD = 0.15
_FORMANT_SPREAD = 0.03
_F0_SPREAD = 0.05
_F0_FIRST_FACTOR = 1.04
_F0_LAST_FACTOR = 0.96
_ATTACK_SAMPLES = 60
_FADE_SAMPLES = 400
_VOWEL_AMPLITUDE = 0.1

# The corpus
_SPEAKER_SPREAD = 0.12  # of the lag and of the burst's strength
_TOKEN_SPREAD = 0.15  # of the same two
_BURST_HZ_SPREAD = 0.04
_LEAD_RANGE_S = (0.05, 0.09)
_GAP_SAMPLES = RATE // 10  # after each token


def _bright_noise(rng: np.random.Generator, size: int) -> np.ndarray:
    """Noise that rises 6 dB an octave."""
    return np.diff(rng.normal(size=size + 1))


def _murmur(source: np.ndarray, start: int, end: int) -> np.ndarray:
    """The voice from sample `start` to `end`, as it sounds through a closure."""
    muffled = resonated(source, _MURMUR_RESONANCES_HZ)[start:end]
    fade = np.minimum(np.hanning(end - start) * _MURMUR_STEEPNESS, 1)
    return _MURMUR_AMPLITUDE * muffled * fade


def _burst(rng: np.random.Generator, burst_hz: float, strength: float) -> np.ndarray:
    """Noise around `burst_hz` that dies away quickly."""
    decay = np.exp(-np.arange(_BURST_SAMPLES) / (_BURST_DECAY_S * RATE))
    resonance = (burst_hz, _BURST_BANDWIDTH_SHARE * burst_hz)
    return strength * decay * resonated(_bright_noise(rng, _BURST_SAMPLES), [resonance])


def _aspiration(rng: np.random.Generator, formants_hz: np.ndarray, size: int) -> np.ndarray:
    """Breath through the F2 and F3 of the coming vowel."""
    _, f2_hz, f3_hz = formants_hz
    resonances = [(f2_hz, _BREATH_F2_BANDWIDTH_HZ), (f3_hz, _BREATH_F3_BANDWIDTH_HZ)]
    return _BREATH_AMPLITUDE * resonated(_bright_noise(rng, size), resonances)


def _final_vowel(source: np.ndarray, formants_hz: np.ndarray, size: int) -> np.ndarray:
    """The last `size` samples of the voice, as a vowel that starts quickly and fades slowly."""
    from_start = np.arange(size)
    to_end = np.flip(from_start)
    swell = np.minimum(from_start / _ATTACK_SAMPLES, to_end / _FADE_SAMPLES)
    return _VOWEL_AMPLITUDE * np.minimum(swell, 1) * vowel(source, formants_hz)[-size:]


def syllable(
    vot_s: float,
    burst_hz: float = 2000,
    strength: float = 0.06,
    quality: str = "a",
    voice: Voice = PLAIN_VOICE,
    rng: np.random.Generator | None = None,
) -> np.ndarray:
    """A synthetic stop and vowel: a closure of 0.1 s, a burst, aspiration, and about 0.13 s of vowel.

    Parameters
    ----------
    vot_s : float
        The voice onset time in seconds. A negative one voices that much of the closure, up to all
        of it. With that or with 0, the vowel begins 12 ms after the release.
    burst_hz : float, optional
        The frequency at which the burst is strongest.
    strength : float, optional
        The burst's amplitude at the release. The vowel's is 0.1.
    quality : str, optional
        The vowel: ``a``, ``i``, ``o`` or ``u``.
    voice : Voice, optional
        The speaker. By default, a man with an F0 of 120 Hz in a quiet room.
    rng : numpy.random.Generator, optional
        Draws the noise, and varies the vowel's length, pitch and formants a little. Without one,
        every call gives the same sound.

    Returns
    -------
    numpy.ndarray, shape (samples,)
        At 16 kHz.

    Examples
    --------
    >>> samples = rl.datasets.syllable(0.07, quality="i")
    >>> round(rl.stops.find_token(rl.load(samples, rate=16_000)).vot_s, 2)
    0.07
    """
    if quality not in VOWELS:
        raise RhythmlabError(f"quality is '{quality}', but must be one of {', '.join(VOWELS)}.")
    if rng is None:
        rng = np.random.default_rng(0)
    # These are in samples.
    release = round(CLOSURE_S * RATE)
    if vot_s > 0:
        lead = 0
        lag = round(vot_s * RATE)
    else:
        lead = min(round(-vot_s * RATE), release)
        lag = round(_VOICED_LAG_S * RATE)
    vowel_length = round(_VOWEL_S * rng.lognormal(0, _VOWEL_LENGTH_SPREAD) * RATE)
    size = release + lag + vowel_length

    formants_hz = voice.tract * np.array(VOWELS[quality]) * rng.lognormal(0, _FORMANT_SPREAD, 3)
    f0_hz = voice.f0_hz * rng.lognormal(0, _F0_SPREAD)
    source = voice_source(f0_hz * np.linspace(_F0_FIRST_FACTOR, _F0_LAST_FACTOR, size))

    sound = rng.normal(0, voice.noise, size)
    if lead > 0:
        sound[release - lead : release] += _murmur(source, release - lead, release)
    sound[release : release + _BURST_SAMPLES] += _burst(rng, burst_hz, strength)
    sound[release : release + lag] += _aspiration(rng, formants_hz, lag)
    sound[release + lag :] += _final_vowel(source, formants_hz, vowel_length)
    return sound


def _draw_token(
    rng: np.random.Generator, voice: Voice, accent: Accent, consonant: str, quality: str
) -> np.ndarray:
    """One syllable of a speaker who has this voice, and this accent of their own."""
    vot_s = accent.lag_s * rng.lognormal(0, _TOKEN_SPREAD)
    if consonant in _VOICED_STOPS:
        vot_s = -rng.uniform(*_LEAD_RANGE_S)
    burst_hz = BURSTS_HZ[consonant] * voice.tract * rng.lognormal(0, _BURST_HZ_SPREAD)
    strength = accent.strength * rng.lognormal(0, _TOKEN_SPREAD)
    return syllable(vot_s, burst_hz, strength, quality, voice, rng)


def _draw_speaker(
    rng: np.random.Generator, accent: Accent, gender: str, tokens: int
) -> tuple[np.ndarray, list[dict[str, object]]]:
    """One speaker's recording, and the times and phones of each token in it."""
    voice = draw_voice(rng, gender)
    own_accent = Accent(
        lag_s=accent.lag_s * rng.lognormal(0, _SPEAKER_SPREAD),
        strength=accent.strength * rng.lognormal(0, _SPEAKER_SPREAD),
    )
    pairs = list(product(BURSTS_HZ, VOWELS))
    sounds = []
    rows: list[dict[str, object]] = []
    start = 0
    for index in rng.permutation(len(pairs))[:tokens]:
        consonant, quality = pairs[index]
        sound = _draw_token(rng, voice, own_accent, consonant, quality)
        gap = rng.normal(0, voice.noise, _GAP_SAMPLES)
        sounds += [sound, gap]
        end = start + len(sound)
        rows.append(
            {"start_s": start / RATE, "end_s": end / RATE, "consonant": consonant, "vowel": quality}
        )
        start = end + len(gap)
    return np.concatenate(sounds), rows


def recordings(
    design: Mapping[str, Accent] = DESIGN, genders: str = GENDERS, tokens: int = 30, seed: int = 0
) -> Iterator[Recording]:
    """Each speaker says `tokens` of the 8 × 4 syllables. The intervals include the closure."""
    rng = np.random.default_rng(seed)
    for name, accent in design.items():
        for number, gender in enumerate(genders, start=1):
            sound, token_rows = _draw_speaker(rng, accent, gender, tokens)
            labels = {"group": name, "speaker": f"{name[0]}{number}", "gender": gender}
            rows = [{**labels, **row} for row in token_rows]
            yield Recording(f"{name}/simulated{number}.wav", sound, RATE, rows)
