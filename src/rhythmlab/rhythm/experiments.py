"""Versions of a sound that keep its rhythm and change the rest, and one that does the reverse."""

import numpy as np
from scipy.fft import dct, idct, irfft, next_fast_len, rfft, rfftfreq
from scipy.ndimage import gaussian_filter1d

from rhythmlab.acoustics.frames import block_power, frames, runs, sums_of_squares
from rhythmlab.acoustics.kinds import PAUSE, VOWEL
from rhythmlab.acoustics.speech import Speech, prepare
from rhythmlab.errors import require_type
from rhythmlab.settings import HOP, RATE

_FIRST_REFLECTION_S = 0.004
_DECAY_DB = 60  # by which an echo has died after its decay time
_FLAT_BELOW_HZ = 80  # pink noise would otherwise be mostly rumble

_FRAME_SAMPLES = 512
_FRAME_HOP = 128
_FORMANT_COEFFICIENTS = 20  # of a spectrum's cosine transform: they hold formants, not harmonics
_LEAST_MAGNITUDE = 1e-6

_SYLLABLE_SAMPLES = 20 * HOP
_PIECE_SAMPLES = 3 * HOP  # a sound is stretched by overlapping pieces of this length,
_SEARCH_SAMPLES = HOP  # each moved by up to this much, so that its periods line up
_BUZZ_HARMONICS = 12
_LOUDNESS_BLUR_FRAMES = 0.7


def _version(speech: Speech, samples: np.ndarray) -> Speech:
    """The `samples` in place of the sound's untrimmed ones, trimmed and scaled as it was."""
    source = speech.source
    end_s = source.start_s + len(samples) / RATE
    return prepare(source._replace(samples=samples, end_s=end_s, path=""), speech.settings)


def with_echo(
    speech: Speech, *, decay_s: float = 0.5, direct_db: float = 5, seed: int = 0
) -> Speech:
    """The sound as it would be in a bare room.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    decay_s : float, optional
        The reverberation time, in which the echo dies by 60 dB.
    direct_db : float, optional
        How far the direct sound lies above the echo. It falls as the microphone moves away.
    seed : int, optional
        Each seed is another room.

    Returns
    -------
    Speech

    Examples
    --------
    >>> rl.rhythm.with_echo(rl.load("story.wav"), decay_s=0.8).rate
    16000
    """
    require_type(speech, Speech, "load")
    samples = speech.source.samples
    times = np.arange(_FIRST_REFLECTION_S, _FIRST_REFLECTION_S + decay_s, 1 / RATE)
    tail = np.random.default_rng(seed).normal(size=len(times))
    tail *= 10 ** (-_DECAY_DB / 20 * times / decay_s)
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    response = np.concatenate([[1], np.zeros(round(_FIRST_REFLECTION_S * RATE)), tail])
    size = next_fast_len(len(samples) + len(response), real=True)
    heard = irfft(rfft(samples, size) * rfft(response.astype(np.float32), size), size)
    return _version(speech, heard[: len(samples)])


def with_noise(speech: Speech, *, snr_db: float = 20, seed: int = 0) -> Speech:
    """The sound over steady pink noise, such as a fan or distant traffic makes.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    snr_db : float, optional
        How far the sound lies above the noise.
    seed : int, optional
        Each seed is another stretch of noise.

    Returns
    -------
    Speech

    Examples
    --------
    >>> rl.rhythm.with_noise(rl.load("story.wav"), snr_db=10).rate
    16000
    """
    require_type(speech, Speech, "load")
    samples = speech.source.samples
    size = next_fast_len(len(samples), real=True)
    white = np.random.default_rng(seed).standard_normal(size, np.float32)
    gain = np.maximum(rfftfreq(size, 1 / RATE), _FLAT_BELOW_HZ).astype(np.float32) ** -0.5
    pink = irfft(rfft(white) * gain, size)[: len(samples)]
    return _version(speech, samples + pink * samples.std() / pink.std() * 10 ** (-snr_db / 20))


def _overlap_added(pieces: np.ndarray, hop: int) -> np.ndarray:
    """One sound from `pieces` that start `hop` samples apart. Their length is a multiple of that."""
    parts = pieces.reshape(len(pieces), -1, hop)
    total = np.zeros((len(pieces) + parts.shape[1] - 1, hop), pieces.dtype)
    for place in range(parts.shape[1]):
        total[place : place + len(pieces)] += parts[:, place]
    return total.ravel()


def with_other_vowels(speech: Speech, *, shift: float = 0.85, contrast: float = 0.7) -> Speech:
    """The sound with its formants moved. Every moment keeps its time, its energy and its pitch.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    shift : float, optional
        The factor on the frequencies at which one sound differs from another.
    contrast : float, optional
        Below 1, vowels and consonants become more alike, and above 1 more distinct.

    Returns
    -------
    Speech

    Examples
    --------
    >>> rl.rhythm.with_other_vowels(rl.load("story.wav"), shift=1.2).rate
    16000
    """
    require_type(speech, Speech, "load")
    samples = speech.source.samples
    window = np.hanning(_FRAME_SAMPLES + 1)[:-1].astype(np.float32)
    spectra = rfft(frames(np.pad(samples, _FRAME_SAMPLES), _FRAME_SAMPLES, _FRAME_HOP) * window)
    magnitudes = np.abs(spectra) + _LEAST_MAGNITUDE
    energy = sums_of_squares(magnitudes)

    cepstra = dct(np.log(magnitudes), norm="ortho")
    cepstra[:, 0] = 0
    cepstra[:, _FORMANT_COEFFICIENTS:] = 0
    outlines = idct(cepstra, norm="ortho")
    # The mean outline is the voice and the microphone, and stays as it is.
    outlines -= np.average(outlines, axis=0, weights=np.sqrt(energy))
    from_bins = np.round(np.arange(outlines.shape[1]) / shift).astype(int)
    gains = np.exp(contrast * outlines.take(from_bins, axis=1, mode="clip") - outlines)
    gains *= np.sqrt(energy / sums_of_squares(magnitudes * gains))[:, np.newaxis]

    joined = _overlap_added(irfft(spectra * gains) * window, _FRAME_HOP)
    joined *= _FRAME_HOP / (window @ window)
    return _version(speech, joined[_FRAME_SAMPLES : _FRAME_SAMPLES + len(samples)])


def stretched(samples: np.ndarray, length: int) -> np.ndarray:
    """At the same pitch, `length` samples long: by WSOLA (Verhelst and Roelands 1993)."""
    hop = _PIECE_SAMPLES // 2
    padded = np.pad(samples, (hop + _SEARCH_SAMPLES, 3 * _PIECE_SAMPLES))
    starts = [_SEARCH_SAMPLES]
    for place in range(hop, length + hop, hop):
        earliest = min(place * len(samples) // length, len(samples))
        natural = padded[starts[-1] + hop :][:_PIECE_SAMPLES]  # what follows the last piece
        choices = padded[earliest : earliest + _PIECE_SAMPLES + 2 * _SEARCH_SAMPLES]
        starts.append(earliest + int(np.argmax(np.correlate(choices, natural))))
    pieces = frames(padded, _PIECE_SAMPLES, 1)[starts] * np.hanning(_PIECE_SAMPLES + 1)[:-1]
    return _overlap_added(pieces, hop)[hop : hop + length]


def _syllables(speech: Speech) -> list[np.ndarray]:
    """Each vowel's samples, with the nearer half of the consonants on either side."""
    kinds = speech.source_kinds
    found = []
    for start, end in runs(kinds != PAUSE):
        vowels = start + runs(kinds[start:end] == VOWEL)
        if len(vowels) > 0:
            edges = [start, *(vowels[:-1, 1] + vowels[1:, 0]) // 2, end]
            for first, last in zip(edges, edges[1:]):
                found.append(speech.source.samples[first * HOP : last * HOP])
    return found


def without_rhythm(speech: Speech, *, seed: int = 0) -> Speech:
    """The sound's own syllables in random order, each 200 ms long and equally loud.

    Parameters
    ----------
    speech : Speech
        A sound from `load`. One in which no vowel is found counts as one syllable.
    seed : int, optional
        Each seed is another order.

    Returns
    -------
    Speech

    Examples
    --------
    >>> rl.rhythm.without_rhythm(rl.load("story.wav")).rate
    16000
    """
    require_type(speech, Speech, "load")
    syllables = _syllables(speech) or [speech.samples]
    evened = []
    for index in np.random.default_rng(seed).permutation(len(syllables)):
        syllable = stretched(syllables[index], _SYLLABLE_SAMPLES)
        evened.append(syllable / (syllable.std() + _LEAST_MAGNITUDE))
    return _version(speech, np.concatenate(evened))


def as_buzz(speech: Speech) -> Speech:
    """Only the sound's loudness, voicing and pitch: a buzz where it has a pitch, and else a hiss.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.

    Returns
    -------
    Speech

    Examples
    --------
    >>> speech = rl.load("story.wav")
    >>> buzz = rl.rhythm.as_buzz(speech)
    >>> print(round(rl.fm_envelope(buzz).baseline / rl.fm_envelope(speech).baseline, 1))
    1.0
    """
    require_type(speech, Speech, "load")
    places = np.arange(len(speech.samples)) / HOP - 0.5  # of each sample, in frames
    every_frame = np.arange(len(speech.f0))
    voiced = speech.f0 > 0
    sound = np.random.default_rng(0).normal(size=len(places))
    if voiced.any():
        f0_hz = np.interp(places, every_frame[voiced], speech.f0[voiced])
        phase = (2 * np.pi * (np.cumsum(f0_hz / RATE) % 1)).astype(np.float32)
        buzz = np.zeros(len(phase), np.float32)
        for harmonic in range(1, _BUZZ_HARMONICS + 1):
            buzz += np.sin(harmonic * phase) / harmonic
        voicing = np.interp(places, every_frame, voiced)
        sound = voicing * buzz / buzz.std() + (1 - voicing) * sound
    power = gaussian_filter1d(block_power(speech.samples, HOP), _LOUDNESS_BLUR_FRAMES)
    return _version(speech, sound * np.interp(places, every_frame, np.sqrt(power)))
