"""How often the warning of one person under two names is right.

python benchmarks/voice_scores.py LIBRISPEECH TIMIT COMMONVOICE

In each trial, a random half of the speakers who have several clips are given two names, with their
clips dealt between those. Each language of Common Voice is a corpus of its own.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from held_out import COMMON_VOICE

import rhythmlab as rl

TRIALS = 20


def trial(table: pd.DataFrame, seed: int) -> dict[str, int]:
    rng = np.random.default_rng(seed)
    table = table.sample(frac=1, random_state=seed)
    clips = table["person"].value_counts().sort_index()
    several = clips.index[clips > 1]
    doubled = rng.permutation(several)[: (len(several) + 1) // 2]
    second = table["person"].isin(doubled) & (table.groupby("person").cumcount() % 2 == 1)
    named = table.assign(group="all", speaker=table["person"] + np.where(second, " b", " a"))
    alike = rl.inference.same_voices(named)
    right = alike["first_speaker"].str[:-2] == alike["second_speaker"].str[:-2]
    return {"true pairs": len(doubled), "warnings": len(alike), "right": right.sum()}


def scores(corpora: list[pd.DataFrame]) -> dict[str, float]:
    total = pd.DataFrame([trial(table, seed) for table in corpora for seed in range(TRIALS)]).sum()
    untouched = [table.assign(group="all", speaker=table["person"]) for table in corpora]
    return {
        "speakers": sum(table["person"].nunique() for table in corpora),
        "pairs found": total["right"] / total["true pairs"],
        "warnings right": total["right"] / total["warnings"],
        "warnings, untouched": sum(len(rl.inference.same_voices(table)) for table in untouched),
    }


def voices(corpus: Path) -> pd.DataFrame:
    table = rl.extract_features(corpus, sets="voice")
    return table.assign(person=table["speaker"])


def readers(root: Path) -> pd.DataFrame:
    rows = [(path.resolve(), "all", path.parent.name) for path in sorted(root.glob("*/*.flac"))]
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder) / "m.csv"
        pd.DataFrame(rows, columns=["file", "group", "speaker"]).to_csv(manifest, index=False)
        return voices(manifest)


def main(librispeech: Path, timit: Path, commonvoice: Path) -> None:
    languages = dict(list(voices(commonvoice).groupby("group")))
    held_out = [languages.pop(name) for name in COMMON_VOICE]
    found = {
        "LibriSpeech": scores([readers(librispeech)]),
        "TIMIT": scores([voices(timit)]),
        "Common Voice, fitted to": scores(list(languages.values())),
        "Common Voice, not fitted to": scores(held_out),
    }
    print(pd.DataFrame(found).T.round(2).to_string())


if __name__ == "__main__":
    logging.disable()
    main(*map(Path, sys.argv[1:]))
