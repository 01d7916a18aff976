"""A classifier's answers for held-out speakers, and the scores that follow from them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.words import listed
from rhythmlab.inference import boosting, svm
from rhythmlab.inference.folds import deal
from rhythmlab.inference.ridge import HeldOutRidge
from rhythmlab.inference.sample import Sample
from rhythmlab.settings import Settings

RIDGE, SVM, XGBOOST = "ridge", "SVM", "XGBoost"
Learner = Callable[[Sample, np.ndarray, Settings], np.ndarray]
"""A function that learns from a sample, and returns the labels of new rows of features."""
LEARNERS: dict[str, Learner] = {SVM: svm.predict, XGBOOST: boosting.predict}
"""The classifiers that must be trained anew for each fold and each arrangement."""
Predictor = Callable[[np.ndarray], np.ndarray]
"""Takes arrangements, a row for each. Gives predicted groups of shape (rows, arrangements)."""


def classifier_named(name: str) -> str:
    """One of the classifiers, whatever the letter case of its `name`."""
    known = [RIDGE, *LEARNERS]
    for classifier in known:
        if classifier.lower() == str(name).lower():
            return classifier
    raise RhythmlabError(f"There is no classifier '{name}'. They are {listed(known)}.")


def _fold_by_fold(
    sample: Sample, learner: Learner, settings: Settings, arrangements: np.ndarray
) -> np.ndarray:
    member_of_row = sample.members().of_row
    predicted = np.empty((len(member_of_row), len(arrangements)), dtype=int)
    for column, arrangement in enumerate(arrangements):
        arranged = sample._replace(labels=arrangement[member_of_row])
        folds = deal(arranged.labels, arranged.speakers, settings.folds, settings.seed)
        for fold in range(folds.max() + 1):
            test = folds == fold
            train = arranged.rows(~test).at_most(settings.training_rows, settings.seed)
            predicted[test, column] = learner(train, sample.x[test], settings)
    return predicted


def predictor(sample: Sample, classifier: str, settings: Settings) -> Predictor:
    """What gives a classifier's answers. No row's speaker is among those that it learnt from."""
    if classifier == RIDGE:
        return HeldOutRidge(sample, settings.seed).predicted
    return partial(_fold_by_fold, sample, LEARNERS[classifier], settings)


def confusions(sample: Sample, predicted: np.ndarray, settings: Settings) -> np.ndarray:
    """Counts of rows, with shape (fold, true group, predicted group)."""
    folds = deal(sample.labels, sample.speakers, settings.folds, settings.seed)
    groups = sample.labels.max() + 1
    counts = np.zeros((folds.max() + 1, groups, groups), dtype=int)
    np.add.at(counts, (folds, sample.labels, predicted), 1)  # adds 1 for each row
    return counts


def accuracy_scores(counts: np.ndarray) -> dict[str, float]:
    """The accuracy over the folds, as the paper has it, and the largest group's share of the rows."""
    right = counts.diagonal(axis1=1, axis2=2)  # (fold, group)
    tested = counts.sum(axis=2)  # (fold, group)
    accuracy = right.sum(axis=1) / tested.sum(axis=1)
    return {
        "accuracy": accuracy.mean(),
        "accuracy_sd": accuracy.std(),
        "majority": tested.sum(axis=0).max() / tested.sum(),
    }


def f1_scores(counts: np.ndarray) -> dict[str, float]:
    """The F1 of each of two groups: its mean and SD over the folds."""
    right = counts.diagonal(axis1=1, axis2=2)  # (fold, group), as are the next three
    tested = counts.sum(axis=2)
    predicted = counts.sum(axis=1)
    f1 = 2 * right / np.maximum(tested + predicted, 1)
    mean = f1.mean(axis=0)
    sd = f1.std(axis=0)
    return {"f1_first": mean[0], "f1_first_sd": sd[0], "f1_second": mean[1], "f1_second_sd": sd[1]}
