"""Mixed models keep their false positive rate, and do not depend on how a table is coded."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rhythmlab as rl
from rhythmlab.datasets import simulated_design, simulated_table

DATA = Path(__file__).parent / "data"
PAIRED = {"paired_speakers": True}


def simulate_null_table(groups_by_speaker, feature_count, row_count=20):
    """Simulate speakers who each differ between their groups, in no consistent direction."""
    rng, cells = np.random.default_rng(0), []
    for speaker, groups in enumerate(groups_by_speaker):
        intercepts = rng.normal(size=feature_count)
        for group in groups:
            values = intercepts + rng.normal(0, 0.5, feature_count)
            rows = pd.DataFrame(values + rng.normal(size=(row_count, feature_count)))
            cells.append(rows.add_prefix("y").assign(group=group, speaker=f"s{speaker}"))
    return pd.concat(cells, ignore_index=True)


@pytest.mark.parametrize("path", sorted(DATA.glob("paired/*.csv")), ids=lambda path: path.stem)
def test_paired_default_equals_the_slope_model_of_r(path):
    expected = pd.DataFrame(json.loads(path.with_suffix(".json").read_text())["anova"])
    actual = rl.stats(path, "^y$", settings=PAIRED).anova[expected.columns]
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-4, atol=0, check_dtype=False)


@pytest.mark.parametrize(
    "groups_by_speaker",
    [["AB"] * 8, ["AB"] * 5 + ["A", "B"] * 3, ["ABC"] * 8, ["AB", "AC"] * 5, ["ABCDEFGHIJKL"] * 4],
)
def test_paired_default_keeps_the_false_positive_rate(groups_by_speaker):
    anova = rl.stats(simulate_null_table(groups_by_speaker, 200), "^y", settings=PAIRED).anova
    assert anova["p_f"].notna().all()
    for alpha in (0.01, 0.05, 0.2):
        assert (anova["p_f"] < alpha).mean() <= alpha + 3 * np.sqrt(alpha * (1 - alpha) / 200)


@pytest.mark.parametrize("repeat_count", [1, 5])
def test_one_value_for_each_paired_cell_is_a_paired_t_test(repeat_count):
    table = simulate_null_table(["AB"] * 8, 1, row_count=1)
    differences = np.diff(table["y0"].to_numpy().reshape(8, 2)).ravel()
    actual = rl.stats(pd.concat([table] * repeat_count), "^y", settings=PAIRED).anova.iloc[0]
    expected_f = 8 * differences.mean() ** 2 / differences.var(ddof=1)
    assert (actual["f"], actual["df_den"]) == pytest.approx((expected_f, 7), rel=1e-4)


@pytest.mark.parametrize(
    "formula",
    [
        "group + (1 | item)",
        "age + (1 | item)",
        "group + (1 | item/speaker)",
        "group + (1 | speaker:item)",
        "group + (0 + rate | speaker)",
        "group + speaker + (1 | item)",
        "group * style + (1 | speaker:style)",
    ],
)
def test_a_missing_speaker_intercept_is_refused_with_a_working_formula(formula):
    table = simulated_design()
    table["age"] = 20 + 3 * pd.factorize(table["speaker"])[0] + 0.1 * (table["style"] == "read")
    with pytest.raises(rl.RhythmlabError, match=r"Use this formula: .*\(1 \| speaker\)") as error:
        rl.stats(table, "^y", formula=formula)
    anova = rl.stats(table, "^y", formula=str(error.value).rpartition("formula: ")[2]).anova
    assert anova["df_den"][0] < table["speaker"].nunique()


@pytest.mark.parametrize(
    "formula",
    ["style + (1 | item)", "group + (0 + style | speaker)", "group + (1 | group:speaker)"],
)
def test_valid_alternatives_to_a_speaker_intercept_are_accepted(formula):
    assert rl.stats(simulated_design(), "^y", formula=formula).anova["p_f"].notna().all()


@pytest.mark.parametrize("offset, scale", [(20_240_301, 1), (1.7e12, 1), (0, 1e-30), (-1e30, 1e22)])
@pytest.mark.parametrize(
    "formula",
    [
        "group + day + (1 | speaker)",
        "group * day * rate + (1 + day | speaker)",
        "group / day + (1 | speaker)",
        "group:style + group:day + (1 | speaker)",
    ],
)
def test_results_do_not_depend_on_a_covariates_offset_or_scale(formula, offset, scale):
    table = simulated_design()
    days = np.random.default_rng(0).integers(0, 3, len(table)) + 2 * (table["group"] == "G1")
    table = table.assign(day=days, y=table["y"] + days)
    expected = rl.stats(table, "^y", formula=formula)
    actual = rl.stats(table.assign(day=offset + scale * days), "^y", formula=formula)
    for name, column in (("anova", "f"), ("contrasts", "t"), ("means", "mean"), ("slopes", "t")):
        values = getattr(expected, name)[column]
        assert values.notna().all()
        np.testing.assert_allclose(getattr(actual, name)[column], values, rtol=2e-3)


@pytest.mark.parametrize("formula", ["group / village", "group + village"])
def test_nested_means_weight_the_villages_of_each_group_equally(formula):
    table = simulated_table((6, 9), features=1)
    table["village"] = [
        "v" + str(v) for v in np.repeat([0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4], 10)
    ]
    expected = table.groupby(["group", "village"])["y1"].mean().groupby("group").mean()
    effects = rl.stats(table, "y1", formula=f"{formula} + (1 | speaker)")
    assert effects.means.query("by == ''")["mean"].tolist() == pytest.approx(expected.tolist())
    assert effects.contrasts["estimate"].tolist() == pytest.approx(
        [expected["G1"] - expected["G2"]]
    )


def test_starred_contrasts_corrects_each_window_separately():
    table = simulated_table((5, 5), effect=2)
    single = rl.inference.starred_contrasts(rl.stats(table, "^y"))
    windows = pd.concat([table.assign(window_s=window_s) for window_s in (3, 4, 5)])
    starred = rl.inference.starred_contrasts(rl.stats(windows, "^y"))
    assert starred["window_s"].tolist() == [3] * 4 + [4] * 4 + [5] * 4
    assert starred["p_holm"].tolist() == pytest.approx(single["p_holm"].tolist() * 3)


def test_a_formula_may_name_the_original_headings():
    path = DATA / "conventions/formula-own-header/table.csv"
    for source in (path, rl.read_table(path)):
        anova = rl.stats(source, "VOT", formula="Language + Vowel + (1|Speaker)").anova
        assert anova["chisq"].tolist() == pytest.approx([37.5, 4.25], rel=1e-3)
