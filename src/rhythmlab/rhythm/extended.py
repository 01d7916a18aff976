"""The extended set: five families of features of timing and melody."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.fft import dct

from rhythmlab.acoustics.frames import runs, shifted
from rhythmlab.acoustics.speech import Speech
from rhythmlab.rhythm.bands import BANDS, SYLLABLE_BLUR_FRAMES, Bands, smoothed, spoken_bands
from rhythmlab.rhythm.melody import melody
from rhythmlab.rhythm.summaries import (
    mean,
    mean_step,
    median,
    modulation_spectra,
    named,
    sd,
    z_scores,
)

RATES_HZ = (0.5, 2, 4, 6, 9, 15, 32)
"""The edges of the ranges of rate in a tempo spectrum."""
KINDS = ("gap", "hiss", "vowel", "murmur", "other")
"""What a frame can be. It is the first of these that fits."""

# Tempo
_DCT_CONTOURS = ("loudness", "tilt", "hollow", "ripple3", "ripple4")
_ROOT_AMPLITUDE_DB = 40  # 10 ** (level / 40) is the square root of the amplitude

# Shape and coupling
_SIDE_FRAMES = 3  # a syllable's peak, and voicing, are compared with this far before and after
_QUICK_CHANGE_FRAMES = 1
_SLOW_CHANGE_FRAMES = 6
_TREND_BLUR_FRAMES = 12
_LEAD_FRAMES = 5

# Timing
_GAP_DB = -20
_HISS_BLUR_FRAMES = 1
_HISS_OVER_LOW_DB = 5
_FAINTEST_HISS_DB = -15
_FAINTEST_MURMUR_DB = -10
_MURMUR_OVER_FORMANTS_DB = 10
_SEQUENCE_FRAMES = 4
_KIND_PAIRS = (
    ("gap", "hiss"),
    ("hiss", "vowel"),
    ("hiss", "other"),
    ("gap", "vowel"),
    ("vowel", "murmur"),
)


def contour_spectra(bands: Bands) -> dict[str, np.ndarray]:
    """For each contour, its relative log power in each range of `RATES_HZ`.

    Five contours are the cosine transform across the narrow bands: their sum, their slope, their
    middle against their ends, and two finer ripples. Two more follow the bands of F1 and F2.
    """
    across_bands = dct(bands.narrow, axis=0)[: len(_DCT_CONTOURS)]
    formant_bands = 10 ** (bands.broad[1:3] / _ROOT_AMPLITUDE_DB)
    spectra = modulation_spectra(np.vstack([across_bands, formant_bands]), RATES_HZ)
    return dict(zip([*_DCT_CONTOURS, "f1", "f2"], spectra))


def tempo(bands: Bands) -> dict[str, float]:
    """How much of each contour's change happens at each rate, from phrases to single sounds."""
    rate_names = [f"{top_hz}hz" for top_hz in RATES_HZ[1:]]
    features = {}
    for name, spectrum in contour_spectra(bands).items():
        if name.startswith("ripple"):  # the finer contours get only their spectrum's slope
            features[f"{name}_speed"] = spectrum @ np.linspace(-1, 1, len(spectrum))
        else:
            features |= named(name, rate_names, spectrum)
    return features


def around_nuclei(bands: Bands, offsets: np.ndarray) -> np.ndarray:
    """Each band's mean level at `offsets` frames from a syllable's peak, in dB from that peak.

    The shape is (bands, offsets). With no syllables, all is NaN.
    """
    nuclei = bands.nuclei()
    broad = bands.broad
    if len(nuclei) == 0:
        return np.full((len(broad), len(offsets)), np.nan, broad.dtype)
    positions = nuclei[:, np.newaxis] + offsets
    nearby_db = broad.take(positions, axis=1, mode="clip")  # shape (bands, nuclei, offsets)
    peaks_db = broad[:, nuclei, np.newaxis]
    return (nearby_db - peaks_db).sum(axis=1) / len(nuclei)


def _changes(levels: np.ndarray, lag: int) -> np.ndarray:
    """Each band's changes over `lag` frames, as z-scores."""
    return z_scores(levels[:, lag:] - levels[:, :-lag])


def shape(bands: Bands) -> dict[str, float]:
    """The shape of rises and falls in each band."""
    before, after = around_nuclei(bands, np.array([-_SIDE_FRAMES, _SIDE_FRAMES])).T
    broad = bands.broad
    quick = _changes(broad, _QUICK_CHANGE_FRAMES)
    slow = _changes(broad, _SLOW_CHANGE_FRAMES)
    attack = (quick * np.abs(quick)).mean(axis=1)  # positive if rises are steeper than falls
    evenness = np.abs(slow).mean(axis=1)  # low if the change comes in a few jumps
    return {
        **named("before", BANDS, before),
        **named("after", BANDS, after),
        **named("attack", BANDS, attack),
        **named("evenness", BANDS, evenness),
    }


def _leads(broad: np.ndarray) -> dict[str, float]:
    """For each pair of bands, how much better the first predicts the second than the reverse."""
    quick = z_scores(broad - smoothed(broad, _TREND_BLUR_FRAMES))
    # [a, b] is the correlation of band a with band b 50 ms later.
    with_later = quick[:, :-_LEAD_FRAMES] @ quick[:, _LEAD_FRAMES:].T / broad.shape[1]
    names = list(BANDS)
    leads = {}
    for a, b in combinations(range(len(names)), 2):
        leads[f"lead_{names[a]}_{names[b]}"] = with_later[a, b] - with_later[b, a]
    return leads


def coupling(bands: Bands) -> dict[str, float]:
    """Which band leads which, and how each goes with voicing."""
    broad = bands.broad
    levels = z_scores(broad)
    voicing = z_scores(bands.voiced.astype(np.float32))
    voicing_change = shifted(voicing, _SIDE_FRAMES) - shifted(voicing, -_SIDE_FRAMES)
    return {
        **_leads(broad),
        **named("voiced", BANDS, levels @ voicing / len(voicing)),
        **named("lead_voicing", BANDS, levels @ voicing_change / len(voicing)),
    }


def kinds(bands: Bands) -> np.ndarray:
    """Each frame's place in `KINDS`, by which bands are loud for this speaker."""
    low, f1, f2, high = bands.broad
    gap = bands.level < _GAP_DB
    high_over_low = smoothed(high - low, _HISS_BLUR_FRAMES)
    hiss = (high_over_low > _HISS_OVER_LOW_DB) & (high > _FAINTEST_HISS_DB)
    weak_formants = (f1 + f2) / 2 < low - _MURMUR_OVER_FORMANTS_DB
    murmur = (low > _FAINTEST_MURMUR_DB) & weak_formants
    places = [KINDS.index(kind) for kind in ("gap", "hiss", "vowel", "murmur")]
    return np.select([gap, hiss, bands.vocalic(), murmur], places, default=KINDS.index("other"))


def _voiced_runs(voiced: np.ndarray) -> dict[str, float]:
    """How much is voiced, and how. Rates and lengths are logarithms, with time in frames."""
    starts, ends = runs(voiced).T
    log_lengths = np.log(ends - starts)
    log_rate = np.log(len(starts) / len(voiced)) if len(starts) > 0 else np.nan
    return {
        "voiced_share": mean(voiced),
        "voiced_rate": log_rate,
        "voiced_length": mean(log_lengths),
        "voiced_contrast": mean_step(log_lengths),
    }


def _syllable_beats(bands: Bands) -> dict[str, float]:
    """The log distances in frames between syllables' peaks, and the steps in their sonority."""
    nuclei = bands.nuclei()
    log_lengths = np.log(np.diff(nuclei))
    return {
        "syllable_length": median(log_lengths),
        "syllable_spread": sd(log_lengths),
        "syllable_contrast": mean_step(log_lengths),
        "syllable_stress": mean_step(bands.sonority(SYLLABLE_BLUR_FRAMES)[nuclei]),
    }


def _sequences(frame_kinds: np.ndarray) -> dict[str, float]:
    """The square root of the share of frames of one kind that have another kind 40 ms later."""
    now = frame_kinds[:-_SEQUENCE_FRAMES]
    later = frame_kinds[_SEQUENCE_FRAMES:]
    features = {}
    for one, other in _KIND_PAIRS:
        for first, second in ((one, other), (other, one)):
            follows = (now == KINDS.index(first)) & (later == KINDS.index(second))
            features[f"{first}_then_{second}"] = np.sqrt(mean(follows))
    return features


def timing(bands: Bands) -> dict[str, float]:
    """The lengths of voiced runs and syllables, and what follows what 40 ms later."""
    return _voiced_runs(bands.voiced) | _syllable_beats(bands) | _sequences(kinds(bands))


FAMILIES: list[Callable[[Bands], dict[str, float]]] = [tempo, shape, coupling, timing, melody]
"""Each function's name is part of its columns' names."""


def extended_features(speech: Speech) -> dict[str, float]:
    """One hundred values, named ``ext_<family>_…``."""
    spoken = spoken_bands(speech)
    features = {}
    for family in FAMILIES:
        for name, value in family(spoken).items():
            features[f"ext_{family.__name__}_{name}"] = value
    return features
