"""Permutation tests do not depend on names or row order, and decide correctly at every alpha."""

import numpy as np
import pandas as pd
import pytest

import rhythmlab as rl
from rhythmlab.datasets import simulated_table
from rhythmlab.inference.multiplicity import benjamini_hochberg


def rename_and_shuffle(table, seed):
    rng = np.random.default_rng(seed)
    speakers = table["speaker"].unique()
    return table.assign(
        group=table["group"].map({"G1": "z", "G2": "b", "G3": "m"}),
        speaker=table["speaker"].map(dict(zip(speakers, rng.permutation(speakers)))),
    ).sample(frac=1, random_state=seed)


def simulate_prosody(speakers, effect, **options):
    table = simulated_table(speakers, effect=effect, features=2, utterances=3, **options)
    return table.rename(columns={"y1": "pro_a", "y2": "pro_b"}).assign(gender="", duration_s=9.0)


def decide(table, recording=None, **settings):
    if recording is None:
        contrasts = rl.inference.score_pairs(table, "^pro_", test=False)["contrast"]
        recording = pd.DataFrame({"contrast": contrasts, "differs_in": ""})
    return rl.inference.decide(table, table, recording, settings=settings)


@pytest.mark.parametrize("variant", ["continuous", "tied", "missing", "paired", "many rows"])
def test_sampled_p_is_independent_of_names_and_order(variant):
    table = simulated_table((9, 12), effect=0.8, utterances=30 if variant == "many rows" else 4)
    if variant == "tied":
        table = table.drop(columns=["y2", "y3", "y4"]).round()
    if variant == "missing":
        table.loc[::7, "y1"] = np.nan
    if variant == "paired":
        table["speaker"] = table["speaker"].replace({f"s{n + 10}": f"s{n}" for n in range(1, 6)})
    settings = {"paired_speakers": variant == "paired"}
    columns = ["balanced_accuracy", "accuracy", "ci_low", "p"]
    expected = rl.classify(table, "^y", settings=settings)
    assert expected["smallest_p"][0] < 1e-3 < expected["p"][0]
    for seed in range(3):
        actual = rl.classify(rename_and_shuffle(table, seed), "^y", settings=settings)
        assert actual[columns].values.tolist() == expected[columns].values.tolist()
        assert actual["f1_second"][0] == expected["f1_first"][0]  # G1 now sorts last


def test_svm_and_multiclass_scores_are_independent_of_names_and_order():
    table = simulated_table((4, 5, 4), effect=1, utterances=3)
    for options in ({"classifier": "svm", "test": False}, {}):
        expected, actual = (
            rl.inference.score_all_groups(rows, "^y", **options)
            for rows in (table, rename_and_shuffle(table, 0))
        )
        np.testing.assert_equal(*([s["p"], s["balanced_accuracy"]] for s in (actual, expected)))
        reordered = actual["confusion"].loc[["z", "b", "m"], ["z", "b", "m"]]
        assert reordered.values.tolist() == expected["confusion"].values.tolist()


def test_matched_lengths_of_equal_durations_are_independent_of_order():
    table = simulated_table((2, 2)).assign(duration_s=[9.0] * 20 + list(np.linspace(4, 8, 20)))
    expected = rl.inference.matched_lengths(table)
    assert expected[:20].nunique() == 20
    assert rl.inference.matched_lengths(rename_and_shuffle(table, 0)).sort_index().equals(expected)


@pytest.mark.parametrize("factor", [0.85, 1.15])
def test_a_borderline_decision_agrees_with_the_exact_test(factor):
    table = simulated_table((8, 9), effect=1.2, utterances=2, seed=2)
    exact = rl.inference.permutation_test(table, "^y", settings={"permutations": 30_000})
    assert exact.p_low == exact.p_high and 0.005 < exact.p < 0.3
    for seed in range(5):
        settings = {"alpha": factor * exact.p, "permutations": 99, "seed": seed}
        result = rl.inference.permutation_test(table, "^y", settings=settings)
        assert (result.p < settings["alpha"]) == (factor > 1) and result.permutation_count > 100


@pytest.mark.parametrize("alpha", [0.0002, 0.001, 0.01, 0.05, 0.2])
def test_a_large_effect_is_significant_at_every_alpha(alpha):
    table = simulate_prosody((15, 15), effect=6)
    verdict = decide(table, alpha=alpha, permutations=99).iloc[0]
    assert verdict["verdict"] == "difference" and verdict["p"] < alpha


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.2])
def test_the_false_positive_rate_is_alpha(alpha):
    tables = (simulated_table((9, 9), utterances=1, seed=seed) for seed in range(200))
    p = np.array(
        [
            rl.inference.permutation_test(t, "^y", settings={"alpha": alpha, "permutations": 99}).p
            for t in tables
        ]
    )
    assert abs((p < alpha).mean() - alpha) <= 3 * np.sqrt(alpha * (1 - alpha) / len(p))


@pytest.mark.parametrize("alpha", [0.001, 0.01])
def test_confound_checks_resolve_a_small_alpha(alpha):
    table = simulate_prosody((15, 15), effect=6)
    settings = {"alpha": alpha, "permutations": 99}
    noise = np.random.default_rng(0).normal(size=len(table))
    shifted = noise + 20 * (table["group"] == "G1")
    recorded = table.assign(
        rec_noise=shifted, rec_spectrum=noise, rec_echo=shifted, rec_level=shifted
    )
    recording = rl.inference.check_recordings(recorded, settings=settings)
    assert recording["differs_in"].tolist() == ["noise, echo, level"]
    assert decide(table, recording, **settings)["doubts"].tolist() == ["recording"]
    # The gender check must be able to pass, too: a third of one group are women, without effect.
    gendered = table.assign(gender=np.where(table.index < 15, "F", "M"))
    assert decide(gendered, **settings)["verdict"].tolist() == ["difference"]


def test_pairs_are_sampled_until_the_corrected_decision_is_certain():
    table = simulate_prosody((8, 8, 8), effect=2, seed=1)
    exact = decide(table, permutations=10_000)
    assert exact["p_adjusted"].tolist() == benjamini_hochberg(exact["p"].to_numpy()).tolist()
    borderline_p = exact["p_adjusted"].min()
    for factor in (0.85, 1.15):
        for seed in range(3):
            sampled = decide(table, alpha=factor * borderline_p, permutations=19, seed=seed)
            assert ("difference" in set(sampled["verdict"])) == (factor > 1)


def test_decide_joins_the_recording_check_by_contrast():
    table = simulate_prosody((6, 6, 6), effect=9)
    recording = pd.DataFrame(
        {"contrast": ["G2 - G3", "G1 - G3", "G1 - G2"], "differs_in": [np.nan, "", "noise"]}
    )
    assert decide(table, recording)["verdict"].tolist()[:2] == ["confounded", "difference"]
    with pytest.raises(rl.RhythmlabError, match="'G1 - G2'"):
        decide(table, recording[:2])


def test_integer_labels_give_the_results_of_text_labels():
    table = simulate_prosody((4, 4), effect=9)
    noise = np.random.default_rng(0).normal(size=len(table))
    table = table.assign(
        est_percent_v=table["pro_a"],
        rec_noise=noise,
        rec_spectrum=noise,
        rec_echo=noise,
        rec_level=noise,
    )
    table["group"], table["speaker"] = table["group"].map({"G1": 2, "G2": 10}), table.index // 3

    def analyse(rows):
        recording = rl.inference.check_recordings(rows)
        verdicts = rl.inference.decide(rows, rows, recording)
        robustness = rl.inference.robustness_checks(rows, {"same": rows}, verdicts)
        return recording, verdicts, robustness, rl.inference.differences(rows, rows)

    for actual, expected in zip(
        analyse(table), analyse(table.astype({"group": str, "speaker": str}))
    ):
        assert len(expected)
        pd.testing.assert_frame_equal(actual, expected)


def test_speaker_map_of_one_feature_is_a_line():
    space = rl.inference.Space(simulated_table((3, 3), features=1), "^y")
    coordinates, proportions = space.speaker_map()
    assert (coordinates["y"] == 0).all() and proportions.tolist() == [1, 0]
    assert rl.plots.speaker_map(coordinates, proportions, space.groups).axes
