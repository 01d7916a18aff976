"""Detected vowels, consonants and pauses against people's labels, and under noise.

python benchmarks/interval_scores.py DATA      a folder with voxangeles, timit and librispeech
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from held_out import HELD_OUT, timit_part, voxangeles_part
from score_labels import frames_right, labelled

import rhythmlab as rl

SNR_DB = 15
NOISE_SLOPES = {"white": 0, "pink": 1, "brown": 2}
FLAT_BELOW_HZ = 100


def frames_score(path: Path) -> float:
    speech = rl.load(path)
    found = rl.intervals(speech).itertuples(index=False)
    return frames_right(found, labelled(path), speech.source.end_s)


def report_frames(name: str, paths: list[Path], parts: list[str]) -> None:
    scores = pd.DataFrame({"part": parts, "score": [frames_score(path) for path in paths]})
    by_speaker = scores.groupby([path.parent.name for path in paths])["score"].mean()
    print(f"{name}: frames right, all {scores['score'].mean():.3f} in {len(paths)} files")
    print(scores.groupby("part")["score"].agg(["mean", "size"]).round(3).to_string(header=False))
    print(f"speakers from {by_speaker.min():.2f} to {by_speaker.max():.2f}\n")


def with_noise(samples: np.ndarray, slope: int, rng: np.random.Generator) -> np.ndarray:
    hz = np.maximum(np.fft.rfftfreq(len(samples), 1 / 16_000), FLAT_BELOW_HZ)
    white = np.fft.rfft(rng.normal(size=len(samples)))
    noise = np.fft.irfft(white / hz ** (slope / 2), len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-SNR_DB / 20)


def mean_measures(sounds: list[np.ndarray]) -> pd.Series:
    rows = [rl.measure(rl.load(sound, rate=16_000), "established").iloc[0] for sound in sounds]
    return pd.DataFrame(rows)[["est_delta_c_ms", "est_percent_v", "est_pause_share"]].mean()


def report_noise(name: str, paths: list[Path]) -> None:
    rng = np.random.default_rng(0)
    clean = [rl.load(path).source.samples for path in paths]
    means = {"clean": mean_measures(clean)}
    for colour, slope in NOISE_SLOPES.items():
        means[colour] = mean_measures([with_noise(sound, slope, rng) for sound in clean])
    table = pd.DataFrame(means).T
    table["ΔC change (%)"] = 100 * (table["est_delta_c_ms"] / means["clean"]["est_delta_c_ms"] - 1)
    print(f"{name}, with noise {SNR_DB} dB down\n{table.round(2).to_string()}\n")


def report_measures(timit: Path) -> None:
    """The established measures from detected intervals, against those from the phone labels."""
    with tempfile.TemporaryDirectory() as folder:
        for path in timit.glob("*/*/*.wav"):
            link = Path(folder) / path.relative_to(timit)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path.resolve())
        tables = [rl.extract_features(corpus, sets="established") for corpus in (timit, folder)]
    tables = [table[table["window_s"] == 3].set_index("speaker") for table in tables]
    known, found = (table.filter(regex="^est_(?!envelope|pause)") for table in tables)
    summary = {
        "r, sentences": known.reset_index(drop=True).corrwith(found.reset_index(drop=True)),
        "r, speakers": known.groupby("speaker").mean().corrwith(found.groupby("speaker").mean()),
        "labelled": known.mean(),
        "detected": found.mean(),
    }
    print(f"TIMIT, {len(known)} sentences\n{pd.DataFrame(summary).round(2).to_string()}")


def main(data: Path) -> None:
    logging.disable()
    words = sorted(data.glob("voxangeles/*/*.flac"))
    sentences = sorted(data.glob("timit/*/*/*.wav"))
    report_frames("VoxAngeles", words, [voxangeles_part(path) for path in words])
    report_frames("TIMIT", sentences, [timit_part(path) for path in sentences])
    report_noise(f"TIMIT, {HELD_OUT}", [path for path in sentences if timit_part(path) == HELD_OUT])
    report_noise("LibriSpeech", sorted(data.glob("librispeech/*/*.flac")))
    report_measures(data / "timit")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
