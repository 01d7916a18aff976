"""How much a sound echoes. A room lets sounds begin as sharply as ever, but not end so."""

import numpy as np

from rhythmlab.acoustics.fitted import weighted_sums
from rhythmlab.acoustics.frames import decibels, percentiles
from rhythmlab.acoustics.spectra import band_powers, power_spectra
from rhythmlab.acoustics.speech import Speech

_EDGES_HZ = (200, 400, 650, 950, 1300, 1750, 2300, 3000, 3800)
_LOUD_PERCENTILE = 95
_FLOOR_DB = -45
_LAGS_FRAMES = (1, 2, 5)
_LAYERS_DB = ((-10, np.inf), (-20, -10), (-30, -20))  # from each band's loud frames
_CHANGE_PERCENTILES = (3, 25, 75, 97)


def echo_cues(speech: Speech) -> np.ndarray:
    """The steepest and the usual falls and rises of the bands, in dB, at three depths and lags."""
    levels_db = decibels(band_powers(power_spectra(speech), _EDGES_HZ))
    levels_db = np.maximum(levels_db - percentiles(levels_db, [_LOUD_PERCENTILE]), _FLOOR_DB)
    cues = []
    for lag in _LAGS_FRAMES:
        changes_db = levels_db[lag:] - levels_db[:-lag]
        higher_db = np.maximum(levels_db[lag:], levels_db[:-lag])
        for bottom_db, top_db in _LAYERS_DB:
            in_layer = (higher_db > bottom_db) & (higher_db <= top_db)
            cues.append(percentiles(changes_db[in_layer], _CHANGE_PERCENTILES))
    return np.concatenate(cues)


def echo_score(speech: Speech) -> float:
    """0 for a usual home recording, and 1 more with a bare room's echo of half a second."""
    return float(weighted_sums("echo", echo_cues(speech)))
