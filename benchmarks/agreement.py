"""How closely the library's features follow the plain recipe's, on real speech.

python benchmarks/agreement.py [FOLDER]     any audio below FOLDER; by default the dubs corpus
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import literal_recipe
import pandas as pd

import rhythmlab
from rhythmlab.book.study_file import corpus_path, define


def write_manifest(paths: Sequence[Path], folder: Path) -> Path:
    rows = pd.DataFrame({"file": [str(path.resolve()) for path in paths]})
    rows.assign(group="all", speaker="all").to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def agreement(paths: Sequence[Path]) -> pd.DataFrame:
    """For each feature: the lowest correlation over the windows, and the ratios of SD and mean."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = write_manifest(paths, Path(folder))
        ours = rhythmlab.extract_features(manifest, settings={"trim_silence": False}, cache=False)
    ours = ours.set_index(["file", "window_s"]).filter(regex="^(am|fm)_")
    plain = pd.DataFrame(
        {"file": file} | row
        for file in ours.index.unique("file")
        for row in literal_recipe.features(literal_recipe.load(file))
    )
    plain = plain.astype({"window_s": float}).set_index(["file", "window_s"]).loc[ours.index]
    by_window = [rows.corrwith(plain) for _, rows in ours.groupby("window_s")]
    return pd.DataFrame(
        {
            "r": pd.concat(by_window, axis=1).min(axis=1),
            "sd_ratio": ours.std() / plain.std(),
            "shift_in_sd": (ours.mean() - plain.mean()) / plain.std(),
        }
    )


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else corpus_path(define("dubs")).parent
    audio = sorted(p for p in root.rglob("*") if p.suffix in (".wav", ".flac", ".mp3"))
    print(f"{len(audio)} files\n{agreement(audio).round(4).to_string()}")
