import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import rhythmlab
from rhythmlab.datasets.simulated_tables import simulated_table
from rhythmlab.inference.multiplicity import holm

TABLES = sorted((Path(__file__).parent / "data/lme").glob("*.csv"))


@pytest.mark.parametrize("table", TABLES, ids=lambda path: path.stem)
def test_stats_gives_the_answers_of_r(table, command, tmp_path):
    paired = f"paired_speakers={table.stem == 'bilinguals'}"
    # R's answers for the bilinguals are those of the paper's model, without the default slope.
    formula = "group + gender + (1 | speaker)" if table.stem == "bilinguals" else ""
    options = ["--features", "^y$", "-o", tmp_path, "--set", paired, "--formula", formula]
    assert command("stats", table, *options)[0] == 0
    answers = json.loads(table.with_suffix(".json").read_text())
    for name in ("anova", "contrasts", "means"):
        expected = pd.DataFrame(answers[name])
        found = pd.read_csv(tmp_path / f"{name}.csv")[expected.columns]
        pd.testing.assert_frame_equal(found, expected, rtol=1e-4, atol=0, check_dtype=False)


@pytest.mark.parametrize("speakers", [(2, 2), (2, 2, 1), (2, 2, 2), (3, 2, 2), (5, 7, 7)])
@pytest.mark.parametrize("utterances", [1, 6])
def test_a_balanced_design_is_an_anova_of_speaker_means(speakers, utterances):
    table = simulated_table(speakers, speaker_sd=5, utterances=utterances, features=1)
    means = table.groupby(["group", "speaker"])["y1"].mean()
    expected = f_oneway(*(values for _, values in means.groupby("group")))
    found = rhythmlab.stats(table, "y").anova.iloc[0]
    assert (found.f, found.p_f) == pytest.approx(tuple(expected), rel=1e-4)


def test_one_name_in_two_groups_is_two_people():
    table = simulated_table((4, 4))
    reused = table.assign(speaker=np.tile(np.repeat(list("abcd"), 10), 2))
    expected, found = (rhythmlab.stats(t, "y").anova for t in (table, reused))
    assert "paired_speakers=true" in found.pop("note")[0]
    pd.testing.assert_frame_equal(found, expected.drop(columns="note"), rtol=1e-5)


def test_gender_that_equals_group_is_left_out_and_said():
    table = simulated_table((3, 3), features=1)
    anova = rhythmlab.stats(table.assign(gender=table["group"]), "y").anova
    assert list(anova["term"]) == ["group"]
    assert "may be one of gender" in anova["note"][0]


def test_blank_gender_is_a_level():
    table = simulated_table((4, 4), features=1).assign(
        gender=np.tile(np.repeat(["M", "F", "", "F"], 10), 2)
    )
    assert list(rhythmlab.stats(table, "y").anova["df"]) == [1, 2]


def test_windows_are_not_pooled_and_untestable_features_keep_a_row():
    table = simulated_table(features=1).assign(y_flat=1.0, y_blank=np.nan)
    both = pd.concat([table.assign(window_s=3), table.assign(window_s=4, y1=table["y1"] * 2)])
    effects = rhythmlab.stats(both, "^y")
    assert effects.anova.columns[0] == effects.contrasts.columns[0] == "window_s"
    assert effects.contrasts["estimate"][1] == pytest.approx(2 * effects.contrasts["estimate"][0])
    assert effects.anova["note"].str.startswith("no test").sum() == 4


def test_holm():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06]
    )
