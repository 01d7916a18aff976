from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import rhythmlab
from rhythmlab import inference
from rhythmlab.datasets.simulated_tables import simulated_table
from rhythmlab.inference import predictions, ridge, svm
from rhythmlab.inference.folds import deal
from rhythmlab.inference.sample import sample_of
from rhythmlab.settings import DEFAULTS


def test_speaker_differences_alone_average_chance():
    tables = (simulated_table(speaker_sd=2, utterances=6, seed=seed) for seed in range(40))
    scores = [rhythmlab.classify(table, "y")["balanced_accuracy"][0] for table in tables]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.06)


def test_a_planted_effect_is_found():
    scores = rhythmlab.classify(simulated_table((5, 7, 7), effect=4), "y").set_index("contrast")
    assert scores.loc[["G1 - G2", "G1 - G3"], "balanced_accuracy"].min() > 0.9
    assert scores.loc["G2 - G3", "balanced_accuracy"] < 0.75
    assert scores.loc["G1 - G2", "majority"] == pytest.approx(7 / 12)


def test_two_speakers_run_and_one_costs_only_its_own_pairs():
    scores = rhythmlab.classify(simulated_table((2, 3, 1), effect=6), "y")
    assert scores["balanced_accuracy"][0] > 0.8
    assert scores["folds"][0] == 2
    by_svm = inference.score_pairs(simulated_table((2, 3), effect=6), "y", "SVM", test=False)
    assert "no grid search" in by_svm["note"][0]
    assert scores["accuracy"][1:].isna().all()


def test_the_order_of_rows_does_not_matter():
    table = simulated_table(effect=1)
    table.loc[::7, "y2"] = np.nan
    shuffled = table.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(rhythmlab.classify(table, "y"), rhythmlab.classify(shuffled, "y"))


@given(st.integers(0, 4), st.integers(0, 4), st.integers(0, 4), st.integers(0, 99))
def test_every_fold_has_both_groups_and_no_speaker_is_split(first, second, both, seed):
    first, second = max(first, 2 - both), max(second, 2 - both)
    shared = np.arange(both) + 100
    speakers = np.repeat(
        np.concatenate([np.arange(first), shared, np.arange(second) + 50, shared]), 2
    )
    labels = np.repeat([0, 1], [2 * (first + both), 2 * (second + both)])
    rows = pd.DataFrame({"fold": deal(labels, speakers, 3, seed), "label": labels, "who": speakers})
    assert rows["fold"].nunique() == min(3, first + both, second + both)
    assert (rows.groupby("fold")["label"].nunique() == 2).all()
    assert (rows.groupby("who")["fold"].nunique() == 1).all()


@pytest.mark.parametrize("classes", [2, 4])
def test_the_machine_is_scikit_learns(classes):
    rng = np.random.default_rng(0)
    labels = np.minimum(rng.integers(0, classes + 2, 120), classes - 1)
    x, new = rng.normal(size=(120, 3)) + labels[:, None], rng.normal(1, 2, (300, 3))
    reference = OneVsRestClassifier(SVC(C=10, gamma=1 / 3, class_weight="balanced")).fit(x, labels)
    machine = svm.fit(svm.rbf_kernel(x, x, 1), labels, 10)
    predicted = svm.decide(svm.rbf_kernel(new, x, 1), machine)
    assert np.mean(predicted == reference.predict(new)) > 0.99


def test_fitting_leaves_the_global_random_numbers_alone():
    np.random.seed(0)
    expected = np.random.random()
    np.random.seed(0)
    inference.held_out_accuracy(simulated_table(), "^y")
    assert np.random.random() == expected


@pytest.mark.parametrize("paired", [False, True])
def test_speaker_folds_are_those_that_the_classifier_gets(paired, monkeypatch):
    table = simulated_table((4, 1, 5, 3), utterances=2).sample(frac=1, random_state=0)
    table["speaker"] = table["speaker"].replace({"s6": "s1", "s11": "s2"})
    settings = {"paired_speakers": paired, "permutations": 19, "seed": 3}
    tested = []

    def record(train, test, settings):
        tested.append(set(test[:, 0]))
        return np.zeros(len(test), dtype=int)

    monkeypatch.setitem(predictions.LEARNERS, "SVM", record)
    scores = inference.score_all_groups(table, "^y", "SVM", test=False, settings=settings)
    folds = inference.speaker_folds(table, settings=settings)
    assert tested == [set(table["y1"][folds == fold]) for fold in range(3)]
    assert set(table["group"][folds == -1]) == {"G2"}
    assert scores["note"] == "left out, with one speaker: G2"


def test_one_group_gets_a_note_and_no_folds():
    table = simulated_table((4,))
    assert inference.score_all_groups(table, "^y")["note"].startswith("no test")
    assert (inference.speaker_folds(table) == -1).all()


def test_an_unknown_classifier_is_refused():
    with pytest.raises(rhythmlab.RhythmlabError, match="ridge, SVM and XGBoost"):
        inference.score_all_groups(simulated_table(), "^y", "forest")


def test_the_permutation_test_tests_the_held_out_accuracy():
    table = simulated_table((4, 4), effect=1)
    result = inference.permutation_test(table, "^y")
    assert result.score == inference.held_out_accuracy(table, ["y1", "y2", "y3", "y4"])
    assert result.smallest_p == 1 / 35


@pytest.mark.parametrize("name", ["permutation_test", "held_out_accuracy"])
@pytest.mark.parametrize(
    ("speakers", "message"),
    [((4,), "only one group"), ((3, 3, 3), "3 groups"), ((4, 1), "'G2' has one speaker")],
)
def test_a_permutation_test_needs_two_groups_of_two_speakers(name, speakers, message):
    with pytest.raises(rhythmlab.RhythmlabError, match=message):
        getattr(inference, name)(simulated_table(speakers), "^y")


@pytest.mark.parametrize("paired", [False, True])
def test_the_ridge_answers_as_if_it_were_trained_anew_without_each_speaker(paired):
    table = simulated_table((3, 5, 4), effect=1).sample(frac=0.7, random_state=0)
    table["speaker"] = table["speaker"].replace({"s4": "s1", "s9": "s2"})
    sample = sample_of(table, ["y1", "y2", "y3"], DEFAULTS.changed({"paired_speakers": paired}))
    kernel = rbf_kernel((sample.x - sample.x.mean(0)) / sample.x.std(0), gamma=ridge.GAMMA / 3)
    expected = np.zeros(len(kernel), int)
    for speaker in np.unique(sample.speakers):
        test = sample.speakers == speaker
        targets = np.eye(3)[sample.labels[~test]]
        inverse = np.linalg.inv(kernel[~test][:, ~test] + ridge.PENALTY * np.eye(len(targets)))
        scores = kernel[test][:, ~test] @ inverse @ (targets / targets.mean(axis=0) - 1)
        expected[test] = scores.argmax(axis=1)
    found = ridge.HeldOutRidge(sample, 0).predicted(sample.members().groups[np.newaxis])
    assert np.array_equal(found[:, 0], expected)


@pytest.mark.parametrize("classifier", ["ridge", "svm"])
def test_a_score_and_its_p_come_from_one_classifier(classifier):
    table = simulated_table((2, 3), effect=1.5, utterances=4)
    settings = {"c_grid": 1, "gamma_grid": 1}
    scores = []
    for first in combinations(table["speaker"].unique(), 2):
        arranged = table.assign(group=np.where(table["speaker"].isin(first), "G1", "G2"))
        found = inference.score_pairs(arranged, "^y", classifier, test=False, settings=settings)
        scores.append(found["balanced_accuracy"][0])
    row = rhythmlab.classify(table, "^y", classifier=classifier, settings=settings).iloc[0]
    assert row["balanced_accuracy"] == scores[0]
    assert row["p"] == np.mean(np.array(scores) >= scores[0] - 1e-9)


def test_a_row_that_is_too_dear_to_test_has_no_p():
    table = simulated_table(effect=2)
    scores = inference.compare_sets(table, {"All": "^y"}, classifiers=["SVM", "ridge"])
    assert scores[["ci_low", "ci_high", "p"]].count(axis=1).tolist() == [0, 3]
    assert scores["balanced_accuracy"].notna().all()


@pytest.mark.parametrize("blank_share", [1, 0.6, 0.2])
def test_blanks_are_no_evidence(blank_share):
    rows = []
    for seed in range(20):
        table = simulated_table((6, 6), speaker_sd=0, utterances=20, seed=seed)
        blank = (table["group"] == "G1") & (table.index % 10 < 10 * blank_share)
        table.loc[blank, ["y1", "y2", "y3"]] = np.nan
        rows.append(rhythmlab.classify(table, "^y"))
    found = pd.concat(rows)
    assert found["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.03)
    assert (found["p"] < 0.05).sum() <= 3
    assert found["note"].str.contains("blank in one group: y1, y2 and y3").all() == (
        blank_share > 0.25
    )
