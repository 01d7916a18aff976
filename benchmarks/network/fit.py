"""Fit the network of `rhythmlab.acoustics.network`, and write its weights.

python benchmarks/network/fit.py PHONES.json      from `align.py`; needs `pip install torch`

It learns from LibriSpeech (Panayotov et al. 2015, CC BY 4.0), Common Voice (Ardila et al. 2020,
CC0) and synthetic sound alone.
"""

import json
import sys
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import torch
from examples import example
from labelled import UNLABELLED, Labelled, labelled
from model import Network, train

from rhythmlab.acoustics.network import DILATIONS, EDGE_FRAMES, PAUSE
from rhythmlab.bundle import NETWORK_WEIGHTS

CHANNELS = 80
LOTS = 40
EXAMPLES_PER_LOT = 1000
STEPS = 8000
SPEECH_PER_TURN_MS = {".flac": 1300, ".mp3": 2000}  # LibriSpeech has the better labels

CLIPS: list[Labelled] = []  # the worker processes inherit these


def by_amount_of_speech(paths: list[Path], clips: list[Labelled]) -> list[Labelled]:
    """Each clip as often as its speech deserves a turn."""
    repeated = []
    for path, clip in zip(paths, clips):
        spoken_ms = np.count_nonzero(clip.manners != PAUSE)
        repeated += [clip] * round(spoken_ms / SPEECH_PER_TURN_MS[path.suffix])
    return repeated


def lot(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The inputs and the labels of many examples, end to end."""
    rng = np.random.default_rng(seed)
    inputs, labels = zip(*(example(rng, CLIPS) for _ in range(EXAMPLES_PER_LOT)))
    edges = [(EDGE_FRAMES, EDGE_FRAMES), (0, 0)]
    padded = [np.pad(own, edges, constant_values=UNLABELLED) for own in labels]
    return np.concatenate(inputs).astype(np.float16), np.concatenate(padded)


def main(listing: Path) -> None:
    alignments = json.loads(listing.read_text())
    paths = [Path(path) for path in alignments]
    with Pool() as pool:
        clips = pool.starmap(labelled, zip(paths, alignments.values()))
    CLIPS.extend(by_amount_of_speech(paths, clips))
    with Pool() as pool:
        inputs, labels = (np.concatenate(parts) for parts in zip(*pool.map(lot, range(LOTS))))
    print(f"{len(clips)} clips give {len(labels)} frames", flush=True)
    torch.manual_seed(0)
    model = Network(inputs.shape[1], CHANNELS, DILATIONS)
    train(model, inputs, labels, STEPS)
    np.savez(NETWORK_WEIGHTS, **model.arrays())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
