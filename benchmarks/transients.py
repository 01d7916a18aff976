"""Trimming of real speech with and without a simulated knock.

    python benchmarks/transients.py DATA

The thresholds were selected on Common Voice, LibriSpeech, TIMIT, VoxAngeles, AutoVOT and the fable
readings (the development set). The test set is the telephone conversations, cut into excerpts of
10 s, and `dubs`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy.signal import fftconvolve

from rhythmlab.acoustics.reference_level import find_trim_bounds, measure_levels, remove_offset
from rhythmlab.book.study_file import corpus_path, define
from rhythmlab.corpus.audio import read_clip
from rhythmlab.corpus.finding import is_sound
from rhythmlab.settings import RATE

DEVELOPMENT = (
    "commonvoice",
    "commonvoice-atlas",
    "librispeech",
    "readers",
    "timit",
    "voxangeles",
    "autovot",
    "readings",
)
EXCERPT_SAMPLES = 10 * RATE
MIN_DURATION_S = 3.5
TOLERANCE_S = 0.25
EXCESSES_DB = (15, 30, 45)


def read_clips(directory: Path) -> Iterator[np.ndarray]:
    for path in filter(is_sound, sorted(directory.rglob("*"))):
        yield read_clip(path).resampled()


def read_excerpts(directory: Path) -> Iterator[np.ndarray]:
    for path in filter(is_sound, sorted(directory.rglob("*"))):
        channels, rate = soundfile.read(path, always_2d=True)
        samples = soxr.resample(channels.sum(axis=1), rate, RATE)
        excerpt_count = len(samples) // EXCERPT_SAMPLES
        yield from samples[: excerpt_count * EXCERPT_SAMPLES].reshape(-1, EXCERPT_SAMPLES)


def simulate_knock(rng: np.random.Generator, rooms: list[np.ndarray]) -> np.ndarray:
    """Simulate five damped resonances, in a measured room half of the time."""
    times_s = np.arange(RATE // 2) / RATE
    frequencies_hz, decays_s = rng.uniform(80, 2000, (5, 1)), rng.uniform(0.005, 0.04, (5, 1))
    knock = (np.sin(2 * np.pi * frequencies_hz * times_s) * np.exp(-times_s / decays_s)).sum(axis=0)
    if rng.random() < 0.5:
        return knock
    return fftconvolve(knock, rooms[rng.integers(len(rooms))])[:RATE]


def find_bounds_s(samples: np.ndarray) -> np.ndarray:
    return np.array(find_trim_bounds(remove_offset(samples), 30)) / RATE


def score_clips(clips: list[np.ndarray], rooms: list[np.ndarray]) -> dict[str, float]:
    """Count clean clips with a transient, and the proportion of knocked ones that keep their speech."""
    rng = np.random.default_rng(0)
    flagged_count = sum(len(measure_levels(remove_offset(clip)).transients) > 0 for clip in clips)
    utterances = [clip for clip in clips if np.ptp(find_bounds_s(clip)) >= MIN_DURATION_S]
    scores = {"clips": len(clips), "with a transient": flagged_count, "utterances": len(utterances)}
    for excess_db in EXCESSES_DB:
        is_kept = []
        for clip in utterances:
            knock, expected_s = simulate_knock(rng, rooms), find_bounds_s(clip)
            gain_db = measure_levels(clip).reference_db + excess_db
            gain_db -= measure_levels(np.pad(knock, RATE // 10)).level_db.max()
            knocked = clip.astype(float)
            knocked[rng.integers(len(clip) - len(knock)) :][: len(knock)] += knock * 10 ** (
                gain_db / 20
            )
            start_shift_s, end_shift_s = find_bounds_s(knocked) - expected_s
            is_kept.append(max(start_shift_s, -end_shift_s) <= TOLERANCE_S)
        scores[f"kept at +{excess_db} dB"] = np.mean(is_kept)
    return scores


if __name__ == "__main__":
    data = Path(sys.argv[1])
    rooms = list(read_clips(data / "rooms"))
    corpora = {
        "development": [clip for name in DEVELOPMENT for clip in read_clips(data / name)],
        "test: conversations": list(read_excerpts(data / "conversations")),
        "test: dubs": list(read_clips(corpus_path(define("dubs")).parent)),
    }
    table = pd.DataFrame({name: score_clips(clips, rooms) for name, clips in corpora.items()})
    print(table.T.round(3).to_string())
