"""Simulated speech with the design of the rhythm paper's Table 1, and one planted difference.

Alpha alternates long, loud, high syllables with short, weak ones. Beta and Gamma keep theirs
even, and are made by the very same process. Length, voice, level and noise vary alike.

A `_SPREAD` is the SD of the logarithm of a random factor, so 0.08 means about 8% either way.
All draws come from one generator: a change in their order changes every later sample.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from rhythmlab.datasets.recordings import Recording
from rhythmlab.datasets.signals import VOWELS, resonated, voice_source, vowel
from rhythmlab.errors import RhythmlabError
from rhythmlab.settings import RATE


class Group(NamedTuple):
    """`genders` has a letter for each speaker. `stress` is how much strong syllables stand out."""

    genders: str
    utterances: int
    stress: float


DESIGN = {
    "Alpha": Group("MFFFF", 108, 0.45),
    "Beta": Group("MMFFFFF", 142, 0.1),
    "Gamma": Group("MMFFFFF", 158, 0.1),
}
DURATION_S = (12.94, 2.06)
"""The mean and the SD of the utterances' lengths."""
_MOST_DURATION_SDS = 2.5
_EXAMPLE_STRESS = 0.3
_SHORTEST_EXAMPLE_S = 1

# Voices
_WOMAN_F0_HZ = 205
_WOMAN_TRACT = 1.1
_MAN_F0_HZ = 120
_MAN_TRACT = 0.97
_F0_SPREAD = 0.08
_TRACT_SPREAD = 0.025
_SYLLABLE_S = 0.21
_SPEAKER_TEMPO_SPREAD = 0.06
_STRESS_SD = 0.04
_NOISE_RANGE_DB = (-62, -50)

# Timing
_SILENCE_BEFORE_S = 0.1
_SILENCE_AFTER_S = 0.05
_FEWEST_SYLLABLES = 7  # in a phrase
_MOST_SYLLABLES = 14
_PHRASE_TEMPO_SPREAD = 0.07
_STRENGTH_SD = 0.12
_LENGTH_SPREAD = 0.12
_PAUSE_RANGE_S = (0.15, 0.45)
_CONSONANT_RANGE_S = (0.03, 0.08)

# Pitch
_ACCENT_SEMITONES = 4  # for a strength of 1
_DECLINATION_SEMITONES = 3  # over a phrase
_PITCH_SD_SEMITONES = 0.7

# Sound
_HISS_RESONANCE_HZ = (4500, 2500)  # frequency and bandwidth
_CONSONANT_AMPLITUDES = (0.002, 0.015)  # a near silence, or a fricative
_VOWEL_AMPLITUDE = 0.07
_SPEECH_RMS = 0.05
_HEADROOM = 1.05


class Voice(NamedTuple):
    """What stays the same in all that one speaker says."""

    f0_hz: float
    tract: float
    """The factor on every formant. A shorter vocal tract has a higher one."""
    syllable_s: float
    stress: float
    noise: float
    """The RMS of the recording's noise."""


class _Syllable(NamedTuple):
    start: int
    """In samples, as is the length."""
    length: int
    strength: float
    """From about −1 for a weak syllable to 1 for a strong one."""
    progress: float
    """How far its phrase has come, from 0 to 1."""


def draw_voice(rng: np.random.Generator, gender: str, stress: float = 0.0) -> Voice:
    """A random speaker, who is a woman if `gender` is ``F``."""
    woman = gender == "F"
    usual_f0_hz = _WOMAN_F0_HZ if woman else _MAN_F0_HZ
    usual_tract = _WOMAN_TRACT if woman else _MAN_TRACT
    return Voice(
        f0_hz=usual_f0_hz * rng.lognormal(0, _F0_SPREAD),
        tract=usual_tract * rng.lognormal(0, _TRACT_SPREAD),
        syllable_s=_SYLLABLE_S * rng.lognormal(0, _SPEAKER_TEMPO_SPREAD),
        stress=stress + rng.normal(0, _STRESS_SD),
        noise=10 ** (rng.uniform(*_NOISE_RANGE_DB) / 20),
    )


def _draw_syllables(rng: np.random.Generator, voice: Voice, duration_s: float) -> list[_Syllable]:
    """Phrases of strong and weak syllables in turn, with pauses between, until time runs out."""
    syllables: list[_Syllable] = []
    now_s = _SILENCE_BEFORE_S
    while True:
        count = rng.integers(_FEWEST_SYLLABLES, _MOST_SYLLABLES + 1)
        usual_s = voice.syllable_s * rng.lognormal(0, _PHRASE_TEMPO_SPREAD)
        for index in range(count):
            stress = voice.stress if index % 2 == 0 else -voice.stress
            strength = stress + rng.normal(0, _STRENGTH_SD)
            length_s = usual_s * np.exp(strength + rng.normal(0, _LENGTH_SPREAD))
            if now_s + length_s > duration_s - _SILENCE_AFTER_S:
                return syllables
            start = round(now_s * RATE)
            syllables.append(_Syllable(start, round(length_s * RATE), strength, index / count))
            now_s += length_s
        now_s += rng.uniform(*_PAUSE_RANGE_S)


def _draw_f0_hz(
    rng: np.random.Generator, voice: Voice, syllables: list[_Syllable], size: int
) -> np.ndarray:
    """F0 at each of `size` samples. It is high in strong syllables, and falls through a phrase."""
    centres = []
    heights = []
    for syllable in syllables:
        centres.append(syllable.start + syllable.length / 2)
        accent = _ACCENT_SEMITONES * syllable.strength
        fall = _DECLINATION_SEMITONES * syllable.progress
        height = accent - fall + _DECLINATION_SEMITONES / 2
        heights.append(height + rng.normal(0, _PITCH_SD_SEMITONES))
    semitones = np.interp(np.arange(size), centres, heights)
    return voice.f0_hz * 2 ** (semitones / 12)


def _articulated(
    rng: np.random.Generator, syllables: list[_Syllable], hiss: np.ndarray, vowels: list[np.ndarray]
) -> np.ndarray:
    """For each syllable, a piece of the `hiss` and then a piece of one of the `vowels`."""
    sound = np.zeros(len(hiss))
    for start, length, strength, _ in syllables:
        onset = min(round(rng.uniform(*_CONSONANT_RANGE_S) * RATE), length // 2)
        consonant = slice(start, start + onset)
        sound[consonant] += rng.choice(_CONSONANT_AMPLITUDES) * np.hanning(onset) * hiss[consonant]
        nucleus = slice(start + onset, start + length)
        swell = _VOWEL_AMPLITUDE * np.exp(strength) * np.sqrt(np.hanning(length - onset))
        chosen_vowel = vowels[rng.integers(len(vowels))]
        sound[nucleus] += swell * chosen_vowel[nucleus]
    return sound


def utterance(rng: np.random.Generator, voice: Voice, duration_s: float) -> np.ndarray:
    """Phrases of consonant–vowel syllables, at 16 kHz."""
    size = round(duration_s * RATE)
    syllables = _draw_syllables(rng, voice, duration_s)
    source = voice_source(_draw_f0_hz(rng, voice, syllables, size))
    vowels = [vowel(source, voice.tract * np.array(formants)) for formants in VOWELS.values()]
    hiss = resonated(rng.normal(size=size), [_HISS_RESONANCE_HZ])
    noise = rng.normal(0, voice.noise, size)
    sound = _articulated(rng, syllables, hiss, vowels)
    sound = _SPEECH_RMS * sound / sound.std() + noise
    return sound / max(1, _HEADROOM * np.abs(sound).max())


def simulated_speech(duration_s: float = 4, *, seed: int = 0) -> np.ndarray:
    """A synthetic woman's voice, in phrases of strong and weak consonant–vowel syllables.

    Parameters
    ----------
    duration_s : float, optional
        The length in seconds, from 1.
    seed : int, optional
        The same seed gives the same voice and the same syllables.

    Returns
    -------
    numpy.ndarray, shape (samples,)
        At 16 kHz, with about five syllables a second and an F0 near 205 Hz.

    Examples
    --------
    >>> samples = rl.datasets.simulated_speech(3)
    >>> samples.shape
    (48000,)
    >>> round(rl.fm_envelope(rl.load(samples, rate=16_000)).baseline, -2)
    200.0
    """
    if duration_s < _SHORTEST_EXAMPLE_S:
        raise RhythmlabError(
            f"duration_s is {duration_s}, but must be {_SHORTEST_EXAMPLE_S} or more."
        )
    rng = np.random.default_rng(seed)
    return utterance(rng, draw_voice(rng, "F", _EXAMPLE_STRESS), duration_s)


def recordings(
    design: Mapping[str, Group] = DESIGN,
    duration_s: tuple[float, float] = DURATION_S,
    seed: int = 0,
) -> Iterator[Recording]:
    """Each group's utterances, shared among its speakers. `duration_s` is a mean and an SD."""
    rng = np.random.default_rng(seed)
    mean_s, sd_s = duration_s
    for name, group in design.items():
        for index, gender in enumerate(group.genders):
            speaker = f"{name[0]}{index + 1}"
            voice = draw_voice(rng, gender, group.stress)
            labels = {"group": name, "speaker": speaker, "gender": gender}
            for take in range(index, group.utterances, len(group.genders)):
                deviation = np.clip(rng.normal(), -_MOST_DURATION_SDS, _MOST_DURATION_SDS)
                sound = utterance(rng, voice, mean_s + sd_s * deviation)
                yield Recording(f"{name}/{speaker}/simulated{take:03}.wav", sound, RATE, [labels])
