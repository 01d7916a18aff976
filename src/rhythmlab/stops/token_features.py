"""The features of a token: the mean and SD over frames, in each of its regions."""

import math

import numpy as np

from rhythmlab.acoustics.frames import frames, magnitudes, mean_and_variance
from rhythmlab.acoustics.mel import FRAME
from rhythmlab.acoustics.mfcc import COEFFICIENTS, cepstra
from rhythmlab.settings import DEFAULTS, HOP, Settings
from rhythmlab.stops import spectral
from rhythmlab.stops.excitation import MEASURES, excitation
from rhythmlab.stops.formants import FORMANTS, track
from rhythmlab.stops.tokens import Token

TRACKS = (
    "f1",
    "f2",
    "f3",
    *[f"mfcc_{index}" for index in range(1, COEFFICIENTS + 1)],
    "flux",
    "centroid",
    "rolloff",
    "entropy",
    *[f"exc_{name}" for name in MEASURES],
)
"""What is measured in each frame."""
NAMES = [f"{name}_{statistic}" for name in TRACKS for statistic in ("mean", "sd")]
"""The features of each region."""

_BURST_FRAME_SAMPLES = FRAME // 4  # 5 ms
_BURST_HOP_SAMPLES = HOP // 4
_SILENT_SHARE = 1e-5  # of the sound's peak: a frame with a lower SD is digital silence


def frame_tracks(
    samples: np.ndarray,
    *,
    vowel: int | None = 0,
    settings: Settings = DEFAULTS,
) -> np.ndarray:
    """The `TRACKS` of 20 ms frames, shape (frames, tracks). The vowel begins at sample `vowel`.

    With none, the sound is a burst. That gets 5 ms frames, which are too short for formants.
    """
    if vowel is None:
        size, hop = _BURST_FRAME_SAMPLES, _BURST_HOP_SAMPLES
    else:
        size, hop = FRAME, HOP
    pieces = frames(samples, size, hop)
    formants_hz = np.full((len(pieces), FORMANTS), np.nan)
    if vowel is not None:
        formants_hz = track(samples, vowel)
    magnitude = magnitudes(samples, size, hop, points=FRAME)
    silent = pieces.std(axis=1) < _SILENT_SHARE * np.abs(samples).max()
    magnitude[silent] = 0
    tracks = np.column_stack(
        [
            formants_hz,
            cepstra(magnitude**2, settings.mel_bands),
            spectral.flux(magnitude),
            spectral.centroid(magnitude),
            spectral.rolloff(magnitude, settings.rolloff_share),
            spectral.entropy(magnitude, settings.entropy_bands),
            excitation(pieces),
        ]
    )
    tracks[silent] = np.nan
    return tracks


def first_vowel_frame(token: Token) -> int:
    """The number of the first 20 ms frame that holds nothing of the burst."""
    return math.ceil(token.vowel / HOP)


def pooled(tracks: np.ndarray) -> np.ndarray:
    """Mean and SD of each track, in the order of `NAMES`. One frame has no SD."""
    mean, variance = mean_and_variance(tracks)
    counts = np.count_nonzero(~np.isnan(tracks), axis=0)
    sd = np.where(counts > 1, np.sqrt(variance), np.nan)
    return np.column_stack([mean, sd]).ravel()


def token_features(token: Token, *, settings: Settings = DEFAULTS) -> np.ndarray:
    """Shape (`REGIONS`, `NAMES`). The vowel has those of the syllable's frames that lie in it."""
    whole = frame_tracks(token.samples, vowel=token.vowel, settings=settings)
    burst = frame_tracks(token.samples[: token.vowel], vowel=None, settings=settings)
    first = min(first_vowel_frame(token), len(whole) - 1)  # a very short vowel gets the last frame
    vowel = whole[first:].copy()
    vowel[0, TRACKS.index("flux")] = np.nan  # that change began in the burst
    return np.array([pooled(whole), pooled(burst), pooled(vowel)])
