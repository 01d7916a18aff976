"""False findings and interval coverage on simulated studies in which only speakers differ.

python benchmarks/null_studies.py [STUDIES]
"""

import sys

import numpy as np
import pandas as pd

from rhythmlab.datasets.simulated_tables import simulated_table
from rhythmlab.inference.classification import score_pairs
from rhythmlab.inference.mixed.effects import mixed_models


def studies(speakers: tuple[int, int], count: int, effect: float = 0) -> dict[str, float]:
    """Speakers differ by twice as much as a speaker's utterances do."""
    tables = [simulated_table(speakers, effect=effect, speaker_sd=2, seed=s) for s in range(count)]
    scores = pd.concat([score_pairs(table, "^y") for table in tables])
    anova = pd.concat([mixed_models(table, "^y1").anova for table in tables])
    return {
        "p < 0.05": (scores["p"] < 0.05).mean(),
        "p_f < 0.05": (anova["p_f"] < 0.05).mean(),
        "covers 0.5": ((scores["ci_low"] <= 0.5) & (scores["ci_high"] >= 0.5)).mean(),
        "median width": (scores["ci_high"] - scores["ci_low"]).median(),
        "mean accuracy": scores["balanced_accuracy"].mean(),
    }


def weak_effects_found(count: int) -> float:
    """The share of studies that find 0.13 SD in 60 columns, from 7 + 7 speakers with 40 rows each."""
    found = 0
    for seed in range(count):
        table = simulated_table(
            (7, 7), effect=0.13, speaker_sd=0, utterances=40, features=60, seed=seed
        )
        found += score_pairs(table, "^y")["p"][0] < 0.05
    return found / count


def simulate_paired_studies(groups_by_speaker: list[str], count: int) -> float:
    """Return the false positive rate where each speaker differs between groups with an SD of 0.5."""
    rng, cells = np.random.default_rng(1), []
    for speaker, groups in enumerate(groups_by_speaker):
        intercepts = rng.normal(size=count)
        for group in groups:
            values = intercepts + rng.normal(0, 0.5, count) + rng.normal(size=(20, count))
            cells.append(pd.DataFrame(values).add_prefix("y").assign(group=group, speaker=speaker))
    anova = mixed_models(pd.concat(cells), "^y", settings={"paired_speakers": True}).anova
    return (anova["p_f"] < 0.05).mean()


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    found = {f"{a} + {b}": studies((a, b), count) for a, b in ((2, 2), (3, 3), (5, 7), (15, 15))}
    found["5 + 7, planted"] = studies((5, 7), count // 4, effect=5)
    print(pd.DataFrame(found).T.round(3).to_string())
    print(f"The weak effect is found in {weak_effects_found(count // 4):.0%}.")
    for design in (["AB"] * 8, ["AB"] * 4 + ["A", "B"] * 3, ["ABC"] * 8):
        print(f"Paired, {' '.join(design)}: {simulate_paired_studies(design, 5 * count):.1%}")
