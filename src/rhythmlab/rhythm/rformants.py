"""Rhythm formants: the highest peaks of each LF spectrum (Gibbon, *The rhythms of rhythm*)."""

from typing import TYPE_CHECKING

import numpy as np

from rhythmlab.acoustics.frames import mean_and_variance
from rhythmlab.errors import require_type
from rhythmlab.rhythm.spectrogram import SPECTROGRAM_SETTINGS, Spectrogram
from rhythmlab.settings import Changes

if TYPE_CHECKING:
    import pandas as pd


def trajectories(magnitude: np.ndarray, frequencies: np.ndarray, ranks: int) -> np.ndarray:
    """Frequency in Hz of each window's highest peaks, shape (time, rank). A missing rank is NaN."""
    # The first and the last frequency have only one neighbour, and are never peaks.
    inner, inner_hz = magnitude[:, 1:-1], frequencies[1:-1]
    is_peak = (inner > magnitude[:, :-2]) & (inner > magnitude[:, 2:])
    peak_heights = np.where(is_peak, inner, 0)
    highest_first = np.argsort(-peak_heights, axis=1)[:, :ranks]
    columns = highest_first.shape[1]
    rank_exists = np.arange(columns) < is_peak.sum(axis=1, keepdims=True)
    tracks = np.full((len(magnitude), ranks), np.nan)
    tracks[:, :columns] = np.where(rank_exists, inner_hz[highest_first], np.nan)
    return tracks


def variances(tracks: np.ndarray) -> np.ndarray:
    """Population variance in Hz² of each trajectory, over the windows that have its rank."""
    _, variance = mean_and_variance(tracks)
    return variance


def rformants(spectrogram: Spectrogram, *, settings: Changes = None) -> "pd.DataFrame":
    """The rhythm formants of each window: its local maxima, ranked by height.

    Parameters
    ----------
    spectrogram : Spectrogram
        From `lf_spectrogram`.
    settings : dict, optional
        Changes to the spectrogram's own settings. This step uses `rformants`, their number.

    Returns
    -------
    pandas.DataFrame
        A row for each position of the window: `time_s`, its middle in the file, and `rf1_hz` to
        `rf6_hz`, the frequency of the highest peak, of the next, and so on. A window with fewer
        peaks has NaN for the rest. `plots.rformant_tracks` draws the table.

    References
    ----------
    Gibbon, *The rhythms of rhythm*. Gogoi et al., Figure 1 g and h.

    Examples
    --------
    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=4), rate=16_000)
    >>> tracks = rl.rformants(rl.lf_spectrogram(rl.am_envelope(tone)))
    >>> tracks[["time_s", "rf1_hz"]].head(2)
       time_s  rf1_hz
    0    1.50     4.0
    1    1.64     4.0
    """
    import pandas as pd  # slow to import, and the worker processes never need it

    require_type(spectrogram, Spectrogram, "lf_spectrogram")
    ranks = spectrogram.settings.changed(settings, used=SPECTROGRAM_SETTINGS).rformants
    names = [f"rf{rank}_hz" for rank in range(1, ranks + 1)]
    tracks = trajectories(spectrogram.magnitude, spectrogram.frequencies, ranks)
    table = pd.DataFrame(tracks, columns=names)
    table.insert(0, "time_s", spectrogram.times)
    return table
