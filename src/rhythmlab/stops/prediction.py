"""Linear prediction, for all frames at once."""

import numpy as np

# A trace of white noise keeps band-limited and silent frames solvable.
_NOISE_SHARE = 1e-6
_NOISE_POWER = 1e-20


def polynomials(autocorrelation: np.ndarray) -> np.ndarray:
    """Prediction polynomials 1, a₁ … aₚ from lags 0 … p, each of shape (frames, p + 1)."""
    lags = autocorrelation.astype(float)
    order = lags.shape[1] - 1
    lags[:, 0] = lags[:, 0] * (1 + _NOISE_SHARE) + _NOISE_POWER
    # The normal equations: row i and column j of each frame's matrix hold its lag |i − j|.
    places = np.arange(order)
    matrices = lags[:, np.abs(places[:, np.newaxis] - places)]
    right_sides = -lags[:, 1:, np.newaxis]
    weights = np.linalg.solve(matrices, right_sides)[:, :, 0]
    return np.column_stack([np.ones(len(lags)), weights])
