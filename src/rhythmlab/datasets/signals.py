"""Synthetic signals whose answers can be predicted, and the parts of synthetic speech."""

from collections.abc import Iterable, Sequence

import numpy as np

from rhythmlab.errors import RhythmlabError
from rhythmlab.settings import RATE

VOWELS = {
    "a": (730, 1200, 2500),
    "i": (300, 2250, 3000),
    "o": (480, 880, 2450),
    "u": (340, 900, 2300),
}
"""F1–F3 in Hz of the synthetic vowels."""
_UPPER_FORMANTS_HZ = (3700, 4600)
_BANDWIDTHS_HZ = (70, 90, 130, 180, 250)  # of F1 to F5
_VOWEL_RMS = 0.1
_SHORTEST_VOWEL_S = 0.01

_TONE_F0_HZ = 150
_TONE_SWING_HZ = 20
_TONE_HARMONICS = 5
_TONE_AMPLITUDE = 0.3
_BEAT_DEPTH = 0.7
_NOISE_RMS = 0.1

_TOP_HARMONIC_HZ = 0.47 * RATE  # a little below half the rate
_START_PHASE = 1e-4  # keeps a sine that we divide by away from 0
_SOURCE_LEAK = 0.97  # each sample keeps this much of the last, which gives −6 dB an octave


def modulated_tone(
    beat_hz: float | tuple[float, float] = 4.0,
    *,
    vibrato_hz: float = 2.0,
    duration_s: float = 10.0,
    rate: int = RATE,
) -> np.ndarray:
    """A buzz that swells `beat_hz` times a second, while its pitch swings 150 ± 20 Hz.

    Parameters
    ----------
    beat_hz : float or (float, float), optional
        How often the amplitude swings 70% either side of its mean. Two values make the beat glide
        from the first to the second.
    vibrato_hz : float, optional
        How often the pitch swings. With 0, it is steady.
    duration_s : float, optional
        The length in seconds.
    rate : int, optional
        Samples a second. By default, 16,000.

    Returns
    -------
    numpy.ndarray, shape (samples,)
        For `load`.

    Examples
    --------
    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=5), rate=16_000)
    >>> gram = rl.lf_spectrogram(rl.am_envelope(tone))
    >>> print(gram.frequencies[gram.magnitude[0].argmax()])
    5.0
    """
    if isinstance(beat_hz, tuple):
        first_hz, last_hz = beat_hz
    else:
        first_hz = last_hz = beat_hz
    times = np.arange(round(duration_s * rate)) / rate
    # A phase is the integral of a frequency over time.
    beats = first_hz * times + (last_hz - first_hz) * times**2 / (2 * duration_s)
    phase = 2 * np.pi * _TONE_F0_HZ * times
    if vibrato_hz:
        phase -= _TONE_SWING_HZ / vibrato_hz * np.cos(2 * np.pi * vibrato_hz * times)
    buzz = np.zeros(len(times))
    for harmonic in range(1, _TONE_HARMONICS + 1):
        buzz += np.sin(harmonic * phase) / harmonic**2
    amplitude = _TONE_AMPLITUDE * (1 + _BEAT_DEPTH * np.sin(2 * np.pi * beats))
    return (amplitude * buzz).astype(np.float32)


def white_noise(duration_s: float = 10.0, *, seed: int = 0) -> np.ndarray:
    """Gaussian noise, which has no rhythm and no pitch.

    Parameters
    ----------
    duration_s : float, optional
        The length in seconds.
    seed : int, optional
        The same seed gives the same noise.

    Returns
    -------
    numpy.ndarray, shape (samples,)
        At 16 kHz, with an RMS of 0.1.

    Examples
    --------
    >>> noise = rl.datasets.white_noise(2)
    >>> print(len(noise), noise.std().round(2))
    32000 0.1
    """
    rng = np.random.default_rng(seed)
    return rng.normal(0, _NOISE_RMS, round(duration_s * RATE)).astype(np.float32)


def voice_source(f0_hz: np.ndarray) -> np.ndarray:
    """Band-limited glottal pulses that fall 6 dB an octave, for an F0 at each sample."""
    from scipy.signal import lfilter  # slow to import

    half_phase = np.pi * np.cumsum(f0_hz) / RATE + _START_PHASE
    harmonics = int(_TOP_HARMONIC_HZ / f0_hz.max())
    # This is twice the sum of that many cosines of equal amplitude (Dirichlet's kernel, less 1).
    pulses = np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1
    return lfilter([1], [1, -_SOURCE_LEAK], pulses / (2 * harmonics))


def resonated(source: np.ndarray, resonances: Iterable[tuple[float, float]]) -> np.ndarray:
    """`source` through resonators, each a frequency and a bandwidth in Hz, at an RMS of 1."""
    from scipy.signal import sosfilt  # slow to import

    sections = []
    for frequency_hz, bandwidth_hz in resonances:
        pole = np.exp((2j * frequency_hz - bandwidth_hz) * np.pi / RATE)
        numerator = [1, 0, 0]
        denominator = [1, -2 * pole.real, abs(pole) ** 2]
        sections.append(numerator + denominator)
    sound = sosfilt(sections, source)
    return sound / sound.std()


def vowel(source: np.ndarray, formants_hz: Iterable[float]) -> np.ndarray:
    """`source` through a vocal tract with these three lowest formants."""
    return resonated(source, zip([*formants_hz, *_UPPER_FORMANTS_HZ], _BANDWIDTHS_HZ))


def synthetic_vowel(
    formants_hz: Sequence[float], *, f0_hz: float = 120, duration_s: float = 0.2
) -> np.ndarray:
    """A steady vowel: glottal pulses through five resonators.

    Parameters
    ----------
    formants_hz : sequence of three floats
        F1, F2 and F3. F4 and F5 are always at 3,700 and 4,600 Hz.
    f0_hz : float, optional
        The pitch.
    duration_s : float, optional
        The length in seconds, from 0.01.

    Returns
    -------
    numpy.ndarray, shape (samples,)
        At 16 kHz, with an RMS of 0.1.

    Examples
    --------
    >>> samples = rl.datasets.synthetic_vowel((700, 1200, 2500), f0_hz=100)
    >>> measures = rl.stops.frame_measures(rl.load(samples, rate=16_000))
    >>> measures[["f1", "f2", "f3"]].median().round(-2).tolist()
    [700.0, 1200.0, 2500.0]
    """
    if np.shape(formants_hz) != (3,):
        raise RhythmlabError(f"formants_hz is {formants_hz}, but must be F1, F2 and F3.")
    if not all(0 < hz < _TOP_HARMONIC_HZ for hz in [f0_hz, *formants_hz]):
        raise RhythmlabError(f"F0 and the formants must lie between 0 and {_TOP_HARMONIC_HZ:g} Hz.")
    if duration_s < _SHORTEST_VOWEL_S:
        raise RhythmlabError(
            f"duration_s is {duration_s}, but must be {_SHORTEST_VOWEL_S} or more."
        )
    source = voice_source(np.full(round(duration_s * RATE), f0_hz))
    return (_VOWEL_RMS * vowel(source, formants_hz)).astype(np.float32)
