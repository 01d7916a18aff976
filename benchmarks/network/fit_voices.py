"""Fit the network of `rhythmlab.acoustics.voiceprints`, and write its weights.

PYTHONPATH=benchmarks python benchmarks/network/fit_voices.py DATA      needs `pip install torch`

It learns to name the speakers of LibriSpeech (Panayotov et al. 2015, CC BY 4.0) and Common Voice
(Ardila et al. 2020, CC0), each heard in many simulated rooms.
"""

import sys
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd
import rooms
import soxr
import torch
from held_out import COMMON_VOICE, FITTED_TO, readers
from model import Layers, learn
from torch import nn

from rhythmlab.acoustics.kinds import PAUSE, bridged, kinds_in
from rhythmlab.acoustics.voiceprints import DILATIONS, voice_inputs
from rhythmlab.bundle import VOICE_WEIGHTS
from rhythmlab.corpus.audio import read_clip
from rhythmlab.settings import HOP, RATE

SPEEDS = (0.82, 0.91, 1, 1.1, 1.21)  # played faster or slower, a voice is another's
ROOMS = 12  # for each voice
MOST_CLIPS = 5  # of one speaker
CLOSURE_FRAMES = 15  # a shorter pause is left in the speech
CHANNELS = 160
PRINT_VALUES = 64
BATCH = 64
CROP_FRAMES = 50
MOST_HIDDEN_BANDS = 12  # in each crop, some neighbouring bands are blanked
MARGIN = 0.15  # the right voice must be this much nearer than the others (Wang et al. 2018)
SHARPNESS = 24
STEPS = 8000


def clips_by_speaker(data: Path) -> list[list[Path]]:
    speakers = [[path] for path in readers(data, FITTED_TO)]
    for sheet in sorted(data.glob("commonvoice/*/validated.tsv")):
        if sheet.parent.name not in COMMON_VOICE:
            for _, files in pd.read_csv(sheet, sep="\t", quoting=3).groupby("client_id")["path"]:
                speakers.append([sheet.parent / "clips" / file for file in files[:MOST_CLIPS]])
    return speakers


def without_pauses(path: Path) -> np.ndarray:
    samples = read_clip(path).resampled()
    spoken = bridged(kinds_in([samples]) != PAUSE, CLOSURE_FRAMES)
    speech = samples[: len(spoken) * HOP].reshape(-1, HOP)[spoken].ravel()
    return rooms.with_rms(speech, 1) if len(speech) else speech


def voices_of(number: int, paths: list[Path]) -> list[np.ndarray]:
    """For each speed, the network's inputs in each room, shape (rooms, frames, bands)."""
    rng = np.random.default_rng(number)
    speech = np.concatenate([without_pauses(path) for path in paths])
    if len(speech) < 1.5 * RATE:
        return []
    voices = []
    for speed in SPEEDS:
        voice = soxr.resample(speech, RATE * speed, RATE)
        heard = [rooms.recorded(rng, voice, 1, rooms.noise(rng, RATE)) for _ in range(ROOMS - 1)]
        voices.append(np.array([voice_inputs(sound) for sound in [voice, *heard]], np.float16))
    return voices


def crop(rng: np.random.Generator, voice: np.ndarray) -> np.ndarray:
    start = rng.integers(voice.shape[1] - CROP_FRAMES)
    inputs = voice[rng.integers(ROOMS), start : start + CROP_FRAMES].copy()
    lowest = rng.integers(inputs.shape[1])
    inputs[:, lowest : lowest + rng.integers(MOST_HIDDEN_BANDS)] = 0
    return inputs


def fitted(voices: list[np.ndarray]) -> Layers:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    model = Layers(voices[0].shape[2], CHANNELS, DILATIONS, PRINT_VALUES)
    model.prints = nn.Parameter(0.1 * torch.randn(len(voices), PRINT_VALUES))
    chances = np.array([voice.shape[1] for voice in voices]) ** 0.5

    def loss() -> torch.Tensor:
        drawn = rng.choice(len(voices), BATCH, p=chances / chances.sum())
        inputs = torch.from_numpy(np.array([crop(rng, voices[number]) for number in drawn]))
        prints = model.last(model.hidden(inputs.float().transpose(1, 2)).mean(2, keepdim=True))
        likeness = (
            nn.functional.normalize(prints[:, :, 0]) @ nn.functional.normalize(model.prints).T
        )
        right = torch.from_numpy(drawn)
        likeness = likeness - MARGIN * nn.functional.one_hot(right, len(voices))
        return nn.functional.cross_entropy(SHARPNESS * likeness, right)

    learn(model, loss, STEPS)
    return model


def main(data: Path) -> None:
    with Pool() as pool:
        speakers = pool.starmap(voices_of, enumerate(clips_by_speaker(data)))
    voices = [voice for speaker in speakers for voice in speaker]
    print(f"{len(voices) // len(SPEEDS)} speakers", flush=True)
    np.savez(VOICE_WEIGHTS, **fitted(voices).arrays())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
