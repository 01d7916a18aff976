"""How well each feature set tells languages apart, and how deaf it is to the recording.

python benchmarks/feature_scores.py COMMONVOICE [LANGUAGE...]

Scores are mean balanced accuracies of an untuned SVM with speakers held out, at the 3 s window.
For deafness, half the speakers of each language are altered and must be told from the rest, so
that 0.5 is right.
"""

import logging
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from conditions import Change
from held_out import COMMON_VOICE
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from trials import at_safe_level, harmless_changes, shuffled

import rhythmlab
from rhythmlab.corpus.audio import read_clip
from rhythmlab.corpus.layouts import list_recordings
from rhythmlab.settings import RATE

LANGUAGES = ["et", "zh-CN", "it", "es", "en", "de", "mn", "rw"]
SETS = {
    "Prosody": "^pro_",
    "Extended": "^ext_",
    "The paper's": "^(am|fm)_",
    "Established": "^est_",
    "MFCC": "^mfcc_",
    "Duration alone": "^duration_s$",
}


def score(rows: pd.DataFrame, target: str, pattern: str) -> float:
    model = make_pipeline(
        SimpleImputer(keep_empty_features=True), StandardScaler(), SVC(class_weight="balanced")
    )
    x, y, speakers = (
        rows.filter(regex=pattern).to_numpy(),
        rows[target].to_numpy(str),
        rows["speaker"].to_numpy(str),
    )
    folds = (StratifiedGroupKFold(3, shuffle=True, random_state=seed) for seed in range(3))
    return np.mean(
        [
            balanced_accuracy_score(y, cross_val_predict(model, x, y, groups=speakers, cv=cv))
            for cv in folds
        ]
    )


def features(rows: pd.DataFrame, folder: Path, sets: str) -> pd.DataFrame:
    rows[["file", "group", "speaker"]].to_csv(folder / "m.csv", index=False)
    settings = {"windows": 3}
    return rhythmlab.extract_features(folder / "m.csv", sets=sets, settings=settings, cache=False)


def changed(rows: pd.DataFrame, change: Change, folder: Path, sets: str) -> pd.DataFrame:
    """The features of the same clips after a change."""
    files = [folder / f"{index}.wav" for index in rows.index]
    for index, source, file in zip(rows.index, rows["file"], files):
        sound = at_safe_level(read_clip(Path(source)).resampled())
        soundfile.write(file, at_safe_level(change(sound, np.random.default_rng(index))), RATE)
    return features(rows.assign(file=files), folder, sets)


def mean_scores(parts: dict[tuple[str, ...], pd.DataFrame], target: str) -> dict[str, float]:
    """Each set's mean over the `parts`, which are keyed by their languages.

    For prosody, also the mean over those with a language that is held out.
    """
    found = {}
    for name, pattern in SETS.items():
        if next(iter(parts.values())).filter(regex=pattern).columns.empty:
            continue
        each = {key: score(rows, target, pattern) for key, rows in parts.items()}
        found[name] = np.mean(list(each.values()))
        if name == "Prosody":
            held_out = [value for key, value in each.items() if set(key) & set(COMMON_VOICE)]
            found["Prosody, held out"] = np.mean(held_out)
    return found


def language_scores(table: pd.DataFrame) -> dict[str, float]:
    pairs = combinations(sorted(set(table["group"])), 2)
    return mean_scores({pair: table[table["group"].isin(pair)] for pair in pairs}, "group")


def main(root: Path, languages: list[str], folder: Path) -> None:
    listed = [(u.path.resolve(), u.group, u.speaker) for u in list_recordings(root).utterances]
    clips = pd.DataFrame(listed, columns=["file", "group", "speaker"])
    chosen = clips["group"].isin(languages)
    sets = "paper,mfcc,extended,established,prosody"
    table = features(clips[chosen], folder, sets)
    scores = {
        "languages": language_scores(table),
        "from 1 s": language_scores(features(clips[chosen], folder, "prosody")),
        "shuffled": language_scores(changed(table, shuffled, folder, "mfcc,extended,prosody")),
    }
    place = table.groupby("group")["speaker"].transform(lambda names: pd.factorize(names)[0])
    altered = place % 2 == 1
    others = [read_clip(file).resampled() for file in clips.loc[~chosen, "file"][::5]]
    for name, change in harmless_changes(others).items():
        after = changed(table[altered], change, folder, sets)
        both = pd.concat([table[~altered].assign(altered=False), after.assign(altered=True)])
        scores[name] = mean_scores(dict(list(both.groupby(["group"]))), "altered")
    print(f"{len(table)} clips\n{pd.DataFrame(scores).round(3).to_string()}")


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:] or LANGUAGES, Path(scratch))
