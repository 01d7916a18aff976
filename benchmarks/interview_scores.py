"""How well the right person is measured, in simulated interviews and in monologues.

python benchmarks/interview_scores.py DATA [--held-out]

Everything goes through `extract_features`, and only the utterances that it measures count.
"""

import logging
import sys
import tempfile
from collections.abc import Iterable
from multiprocessing import Pool
from pathlib import Path

import interview_cases as cases
import numpy as np
import pandas as pd
import soundfile
from conversations import INFORMANT, OTHER
from held_out import CHOSEN_ON, HELD_OUT

import rhythmlab as rl
from rhythmlab.acoustics.frames import runs
from rhythmlab.settings import RATE

UNCUT = {"one_speaker": True, "speech_only": False}
"""Cutting at pauses alone."""
MEASURES = ["est_speech_rate", "est_npvi_v"]


def measured(corpus: Path, settings: dict) -> pd.DataFrame | None:
    """None if the run stops to ask who is meant."""
    try:
        table = rl.extract_features(
            corpus, sets="paper,established", settings=settings, jobs=1, cache=False
        )
    except rl.RhythmlabError as error:
        if "about equally" in str(error):
            return None
        raise
    return table[table["window_s"] == 3]


def within(table: pd.DataFrame, size: int) -> np.ndarray:
    marked = np.zeros(size, bool)
    for start_s, end_s in zip(table["start_s"], table["end_s"]):
        marked[round(start_s * RATE) : round(end_s * RATE)] = True
    return marked


def own_turns(case: cases.Case, sound: Path) -> Path:
    """A manifest of the informant's true turns."""
    turns = pd.DataFrame(runs(case.who == INFORMANT) / RATE, columns=["start_s", "end_s"])
    manifest = sound.with_name("turns.csv")
    turns.assign(file=sound.name, group="all", speaker=case.informant).to_csv(manifest, index=False)
    return manifest


def score(case: cases.Case) -> dict:
    logging.disable(logging.WARNING)
    row = {"kind": case.kind, "informant": case.informant}
    with tempfile.TemporaryDirectory() as folder:
        sound = Path(folder) / "talk.wav"
        soundfile.write(sound, case.sound, RATE)
        table = measured(sound, {})
        if table is None:
            return row | {"stopped": 1}
        uncut = measured(sound, UNCUT)
        if case.kind in ("same gender", "other gender"):
            tables = {"": table, "uncut ": uncut, "true ": measured(own_turns(case, sound), {})}
            for name, rows in tables.items():
                row |= rows[MEASURES].mean().add_prefix(name).to_dict()
    ours, before = within(table, len(case.who)), within(uncut, len(case.who))
    is_other, is_informant = case.who >= OTHER, case.who == INFORMANT
    row |= {"stopped": 0, "kept": ours[is_informant].mean(), "of_uncut": ours.sum() / before.sum()}
    return row | {"others": is_other[ours].mean(), "others_uncut": is_other[before].mean()}


def scores(some: Iterable[cases.Case]) -> pd.DataFrame:
    with Pool() as pool:
        return pd.DataFrame(pool.imap(score, some))


def show(rows: pd.DataFrame, **columns: tuple[str, str]) -> None:
    by_kind = rows.groupby("kind", sort=False)
    table = 100 * by_kind.agg(**columns)
    table.insert(0, "cases", by_kind.size())
    print(table.assign(stopped=by_kind["stopped"].sum()).round(1).to_string(), end="\n\n")


def correlations(rows: pd.DataFrame) -> None:
    rows = rows.dropna(subset=MEASURES)
    for unit, table in {
        "interviews": rows,
        "speakers": rows.groupby("informant").mean(numeric_only=True),
    }.items():
        for name in MEASURES:
            ours, uncut = (
                table[start + name].corr(table[f"true {name}"]) for start in ("", "uncut ")
            )
            print(f"{name}, over {len(table)} {unit}: r = {ours:.3f} (at pauses alone {uncut:.2f})")


def main(data: Path, part: str) -> None:
    print(f"Simulated interviews, {part}. All figures are percentages.")
    rows = scores(cases.interviews(data, part))
    of_interviews = {
        "others_uncut": ("others_uncut", "mean"),
        "others": ("others", "mean"),
        "most": ("others", "max"),
        "kept": ("kept", "mean"),
        "least": ("kept", "min"),
    }
    show(pd.concat([rows, scores(cases.on_two_channels(data, part))]), **of_interviews)
    if part == HELD_OUT:
        print("The same interviewers, with the informants that were chosen on:")
        more = scores(cases.interviews(data, part, CHOSEN_ON))
        show(more, **of_interviews)
        rows = pd.concat([rows, more])
    correlations(rows)
    print("\nMonologues, against cutting at pauses alone:")
    show(scores(cases.monologues(data, part)), kept=("of_uncut", "mean"), least=("of_uncut", "min"))
    dialogues = scores(cases.dialogues(data, part))
    print(f"Of {len(dialogues)} dialogues with equal shares, {dialogues['stopped'].sum()} stopped.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), HELD_OUT if "--held-out" in sys.argv else CHOSEN_ON)
