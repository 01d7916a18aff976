"""What the small neural networks have in common: their inputs' bands, their weights, their layers."""

from functools import cache
from os import PathLike

import numpy as np
from scipy.fft import rfft

from rhythmlab.acoustics.frames import frames

Weights = dict[str, np.ndarray]


def powers_in_bands(samples: np.ndarray, size: int, hop: int, bands: np.ndarray) -> np.ndarray:
    """Of a frame around the middle of each `hop` samples. `bands` has a row for each FFT bin."""
    padded = np.pad(samples, (size - hop) // 2, mode="reflect")
    spectra = rfft(frames(padded, size, hop) * np.hanning(size).astype(np.float32))
    # Real and imaginary parts alternate in memory, and each bin's weight applies to both squares.
    parts = spectra.view(np.float32)
    return np.square(parts, out=parts) @ np.repeat(bands, 2, axis=0)


@cache
def stored_weights(file: PathLike[str]) -> Weights:
    """The arrays of a network, by their names."""
    with np.load(file) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}


def _convolved(values: np.ndarray, weights: Weights, layer: str, dilation: int) -> np.ndarray:
    """One layer's output, with what is negative set to 0."""
    before, now, after = weights[layer]
    result = values @ now
    result += weights[f"{layer}_bias"]
    result[dilation:] += values[:-dilation] @ before
    result[:-dilation] += values[dilation:] @ after
    return np.maximum(result, 0, out=result)


def through_layers(inputs: np.ndarray, weights: Weights, dilations: tuple[int, ...]) -> np.ndarray:
    """The scores of each frame. The shapes are (frames, channels).

    Each layer sees a frame, and those that lie its dilation before and after it.
    """
    hidden = _convolved(inputs, weights, "first", 1)
    for number, dilation in enumerate(dilations):
        hidden += _convolved(hidden, weights, f"layer{number}", dilation)
    return hidden @ weights["last"] + weights["last_bias"]
