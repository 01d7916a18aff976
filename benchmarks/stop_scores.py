"""Detection, releases and VOT against people's labels.

python benchmarks/stop_scores.py DATA      a folder with voxangeles, timit and autovot
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from held_out import CHOSEN_ON, HELD_OUT, autovot_part, timit_part, voxangeles_part
from score_labels import VOICED, stops_found, tier

import rhythmlab
from rhythmlab.corpus import phones
from rhythmlab.corpus.annotations import read_tiers

PARTS = {CHOSEN_ON: [CHOSEN_ON], HELD_OUT: [HELD_OUT], "all": [CHOSEN_ON, HELD_OUT]}
NEAR_S = 0.02  # a detection counts within this of a labelled release
CLOSE_S = 0.01
SAME_STOP_S = 0.12  # a token further than this from a mark is another stop


def labels(root: Path) -> pd.DataFrame:
    """Every release, affricates included. `start_s` is where its closure starts."""
    rows = []
    for path in sorted(root.glob("*/*/*.wav")):
        found = read_tiers(path.with_suffix(".phn"), path)[0].intervals
        for before, phone, after in zip(found, found[1:], found[2:]):
            if phone.label in (*"pbtdkg", "ch", "jh"):
                cv = len(phone.label) == 1 and phones.kind(after.label, "timit") == phones.VOWEL
                start_s = before.start_s if before.label.endswith("cl") else phone.start_s
                rows.append((path.relative_to(root).as_posix(), start_s, *phone, after.end_s, cv))
    return pd.DataFrame(
        rows, columns=["file", "start_s", "release_s", "vowel_s", "label", "end_s", "cv"]
    )


def distance(rows: pd.DataFrame, column: str, others: pd.DataFrame, other: str) -> np.ndarray:
    """From each row's time to the nearest of the other table's in the same file."""
    apart = np.abs(rows[column].to_numpy()[:, None] - others[other].to_numpy())
    return np.where(rows["file"].to_numpy()[:, None] == others["file"].to_numpy(), apart, 9).min(
        axis=1
    )


def merged(root: Path, folder: Path) -> Path:
    """A copy in which each closure is part of its release, as forced aligners have it."""
    for path in root.glob("*/*/*.wav"):
        target, lines = folder / path.relative_to(root), []
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(path.resolve())
        for start, end, label in map(str.split, path.with_suffix(".phn").read_text().splitlines()):
            if lines and lines[-1][2] == "closure" and label in (*"pbtdkg", "ch", "jh"):
                start = lines.pop()[0]
            lines.append((start, end, "closure" if label.endswith("cl") else label))
        text = "\n".join(" ".join(line) for line in lines).replace("closure", "pau")
        target.with_suffix(".phn").write_text(text)
    return folder


def syllables(corpus: Path, **options: bool) -> pd.DataFrame:
    return rhythmlab.extract_stops(corpus, **options).query("region == 'cv'")


def syllables_of(sounds: list[Path], **options: bool) -> dict[Path, pd.DataFrame]:
    """Each sound's tokens."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder) / "manifest.csv"
        rows = {"file": sounds, "group": "g", "speaker": "s"}
        pd.DataFrame(rows).to_csv(manifest, index=False)
        table = syllables(manifest, **options)
    return {sound: table[table["file"] == str(sound)] for sound in sounds}


def report_timit(root: Path) -> None:
    truth = labels(root)
    detected = syllables(root, detect=True)
    with tempfile.TemporaryDirectory() as folder:
        aligned = syllables(merged(root, Path(folder)))
    for name, parts in PARTS.items():
        known, found = (
            table[[timit_part(root / file) in parts for file in table["file"]]]
            for table in (truth, detected)
        )
        cv = known[known["cv"]]
        both = cv.assign(end=cv["end_s"].round(3)).merge(
            aligned.assign(end=aligned["end_s"].round(3)), on=["file", "end"]
        )
        lag_errors_s = (both["lag_s"] - both["vowel_s"] + both["release_s"]).abs()
        print(
            f"TIMIT, {name}, {len(cv)} stops before vowels\n"
            f"  recall {np.mean(distance(cv, 'release_s', found, 'start_s') <= NEAR_S):.3f}, "
            f"precision {np.mean(distance(found, 'start_s', known, 'release_s') <= NEAR_S):.3f}\n"
            "  closures merged: release within 10 ms "
            f"{np.mean(distance(cv, 'release_s', aligned, 'start_s') <= CLOSE_S):.3f}, "
            f"lag within 10 ms {(lag_errors_s <= CLOSE_S).sum() / len(cv):.3f}"
        )


def report_voxangeles(root: Path) -> None:
    sounds = sorted(root.glob("*/*.flac"))
    with tempfile.TemporaryDirectory() as folder:  # without the labels, so that none is used
        links = {sound: Path(folder) / sound.name for sound in sounds}
        for sound, link in links.items():
            link.symlink_to(sound)
        detected = syllables_of(list(links.values()), detect=True)
    labelled = syllables_of(sounds)
    for name, parts in PARTS.items():
        own = [sound for sound in sounds if voxangeles_part(sound) in parts]
        recalled, right = [], []
        for sound in own:
            stops, releases = stops_found(sound, detected[links[sound]]["start_s"])
            recalled += [(sound.parent.name, *stop) for stop in stops]
            right += releases
        stops = pd.DataFrame(recalled, columns=["language", "voiced", "found"])
        by_language = stops.groupby("language")["found"].mean()
        tokens = pd.concat(labelled[sound] for sound in own)
        voiced = tokens["consonant"].str[0].isin(list(VOICED))
        prevoiced = tokens["lead_s"] > 0
        print(
            f"VoxAngeles, {name}, {len(stops)} stops before vowels\n"
            f"  recall {stops['found'].mean():.3f} (languages from {by_language.min():.2f}), "
            f"of voiced stops {stops.query('voiced')['found'].mean():.3f}, "
            f"precision {np.mean(right):.3f}\n"
            f"  labelled tokens with a VOT {tokens['vot_s'].notna().mean():.3f}; with a lead, "
            f"voiced {prevoiced[voiced].mean():.2f} and voiceless {prevoiced[~voiced].mean():.2f}"
        )


def lag_is_close(tokens: pd.DataFrame, start_s: float, end_s: float) -> bool:
    """Whether the token nearest to a marked VOT has that lag. A token that is missing has not."""
    apart_s = (tokens["start_s"] - start_s).abs()
    if not (apart_s < SAME_STOP_S).any():
        return False
    return abs(tokens.loc[apart_s.idxmin(), "lag_s"] - (end_s - start_s)) <= CLOSE_S


def report_autovot(root: Path) -> None:
    sounds = sorted(root.glob("*/*.flac"))
    found = {"phone tier": syllables_of(sounds), "detected": syllables_of(sounds, detect=True)}
    rows = []
    for sound in sounds:
        for start_s, end_s, label in tier(sound.with_suffix(".TextGrid"), "vot"):
            if label:
                row = {"stops": sound.parent.name, "part": autovot_part(sound)}
                for source, tokens in found.items():
                    row[source] = lag_is_close(tokens[sound], start_s, end_s)
                rows.append(row)
    marks = pd.DataFrame(rows)
    parts = pd.concat([marks, marks.assign(part="all")]).groupby(["stops", "part"])
    print(f"AutoVOT, lag within 10 ms\n{parts.mean().assign(marks=parts.size()).round(3)}")


if __name__ == "__main__":
    logging.disable()
    data = Path(sys.argv[1]).resolve()
    report_voxangeles(data / "voxangeles")
    report_timit(data / "timit")
    report_autovot(data / "autovot")
