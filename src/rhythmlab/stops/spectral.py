"""The shape of each frame's spectrum. Each takes magnitudes of shape (frames, frequency)."""

import numpy as np

from rhythmlab.settings import DEFAULTS, RATE

_LEAST_SHARE = 1e-30  # keeps the logarithm away from 0


def _shares(values: np.ndarray) -> np.ndarray:
    """Each row over its sum. A silent frame is NaN."""
    total = values.sum(axis=1, keepdims=True)
    return values / np.where(total > 0, total, np.nan)


def _frequencies_hz(magnitude: np.ndarray) -> np.ndarray:
    return np.linspace(0, RATE / 2, magnitude.shape[1])


def flux(magnitude: np.ndarray) -> np.ndarray:
    """The summed squared change of the normalised spectrum. The first frame has none."""
    changes = np.diff(_shares(magnitude), axis=0)
    fluxes = np.full(len(magnitude), np.nan, changes.dtype)
    fluxes[1:] = (changes**2).sum(axis=1)
    return fluxes


def centroid(magnitude: np.ndarray) -> np.ndarray:
    """The spectrum's centre of gravity, in Hz."""
    return _shares(magnitude) @ _frequencies_hz(magnitude)


def rolloff(magnitude: np.ndarray, share: float = DEFAULTS.rolloff_share) -> np.ndarray:
    """The frequency in Hz below which `share` of the magnitude lies."""
    shares_below = _shares(magnitude).cumsum(axis=1)
    first_enough = (shares_below >= share).argmax(axis=1)
    silent = np.isnan(shares_below[:, -1])
    return np.where(silent, np.nan, _frequencies_hz(magnitude)[first_enough])


def entropy(magnitude: np.ndarray, bands: int = DEFAULTS.entropy_bands) -> np.ndarray:
    """In bits, of the energy's spread over equal sub-bands: 0 for a tone, log₂ `bands` for noise."""
    bins_per_band = magnitude.shape[1] // bands
    power = magnitude[:, : bins_per_band * bands] ** 2
    band_energy = power.reshape(-1, bands, bins_per_band).sum(axis=2)
    shares = _shares(band_energy)
    return -(shares * np.log2(np.maximum(shares, _LEAST_SHARE))).sum(axis=1)
