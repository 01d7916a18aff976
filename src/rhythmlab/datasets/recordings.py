"""Writing a bundled corpus as WAV files and a manifest."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile


class Recording(NamedTuple):
    """Sound, and its rows of the manifest."""

    file: str
    samples: np.ndarray
    rate: int
    rows: Sequence[Mapping[str, object]]


def write_corpus(recordings: Iterable[Recording], folder: Path) -> Path:
    """Write the sound files and their manifest into `folder`, and return the manifest's path."""
    rows = []
    for recording in recordings:
        path = folder / recording.file
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, recording.samples, recording.rate, "PCM_16")
        for row in recording.rows:
            rows.append({"file": recording.file, **row})
    manifest = folder / "manifest.csv"
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return manifest
