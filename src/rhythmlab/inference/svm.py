"""An RBF support vector machine with equal class weights, tuned with speakers held out."""

from itertools import product
from typing import NamedTuple

import numpy as np

from rhythmlab.inference.folds import balanced_accuracies, deal
from rhythmlab.inference.sample import Sample
from rhythmlab.settings import Settings

UNTUNED_C = 1.0
"""C where there is no search: scikit-learn's default."""
UNTUNED_GAMMA = 1.0
"""γ times the number of features where there is no search: scikit-learn's default."""

_LEAST_RELATIVE_SD = 1e-12  # of a feature's mean: a smaller SD is rounding error
_SCORE_DECIMALS = 12  # scores that agree this far are equal
_BLOCK_ROWS = 2000  # the most rows predicted at once, which limits the memory needed
# Each fit draws a seed that has no effect on its result. Without a generator of its own, it would
# draw from NumPy's global one, and change the user's random numbers.
_SEEDS = np.random.RandomState(0)


class Machine(NamedTuple):
    """A fitted SVM. Two classes need one boundary; with more, each has one against the rest."""

    weights: np.ndarray  # (training rows, boundaries); 0 unless the row is a support vector
    biases: np.ndarray  # (boundaries,)


class _Split(NamedTuple):
    """A kernel and its labels, divided for holding one fold out."""

    train_kernel: np.ndarray  # (training rows, training rows)
    train_labels: np.ndarray
    test_kernel: np.ndarray  # (test rows, training rows)
    test_labels: np.ndarray


def standardised(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both as z-scores on the scale of `train`."""
    mean = train.mean(axis=0)
    sd = train.std(axis=0)
    is_constant = sd <= _LEAST_RELATIVE_SD * np.abs(mean)
    sd[is_constant] = np.inf  # so that a constant feature becomes 0 in every row
    return (train - mean) / sd, (test - mean) / sd


def rbf_kernel(a: np.ndarray, b: np.ndarray, gamma: float) -> np.ndarray:
    """How alike each row of `a` is to each row of `b`, from 0 to 1. Shape (len(a), len(b))."""
    return np.exp(-gamma * _mean_squared_differences(a, b))


def _mean_squared_differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between each row of `a` and each row of `b`, by (a − b)² = a² + b² − 2ab."""
    a_squared = (a**2).sum(axis=1)
    b_squared = (b**2).sum(axis=1)
    features = a.shape[1]
    return (a_squared[:, None] + b_squared - 2 * a @ b.T) / features


def fit(kernel: np.ndarray, labels: np.ndarray, c: float) -> Machine:
    """The SVM for rows with this square `kernel`, whose `labels` are numbers from 0."""
    classes = labels.max() + 1
    targets = list(range(classes)) if classes > 2 else [1]
    weights = np.zeros((len(labels), len(targets)))
    biases = np.zeros(len(targets))
    for column, target in enumerate(targets):
        support, support_weights, bias = _fit_boundary(kernel, labels == target, c)
        weights[support, column] = support_weights
        biases[column] = bias
    return Machine(weights, biases)


def _fit_boundary(
    kernel: np.ndarray, is_target: np.ndarray, c: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Support vectors' rows, their weights, and the bias. The target class scores above 0."""
    from sklearn import config_context  # slow to import
    from sklearn.svm import SVC

    sides = np.where(is_target, 0, 1)
    # This is what class_weight="balanced" means, but scikit-learn is slow to work it out.
    balance = len(sides) / 2 / np.bincount(sides)
    class_weight = {0: balance[0], 1: balance[1]}
    model = SVC(kernel="precomputed", C=c, class_weight=class_weight, random_state=_SEEDS)
    # Checks take longer than a small fit does, and the table and settings are checked already.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(kernel, sides)
    # scikit-learn scores side 1 above 0, and the target is side 0.
    return model.support_, -model.dual_coef_[0], -model.intercept_[0]


def decide(kernel: np.ndarray, machine: Machine) -> np.ndarray:
    """The label of each new row, from a `kernel` of shape (new rows, training rows)."""
    scores = kernel @ machine.weights + machine.biases
    if len(machine.biases) == 1:
        return np.where(scores[:, 0] > 0, 1, 0)
    return scores.argmax(axis=1)


def _splits(kernel: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> list[_Split]:
    """One split for each fold."""
    splits = []
    for fold in range(folds.max() + 1):
        test = folds == fold
        train = ~test
        columns = kernel.compress(train, axis=1)
        splits.append(_Split(columns[train], labels[train], columns[test], labels[test]))
    return splits


def _held_out_score(splits: list[_Split], c: float) -> float:
    """Balanced accuracy, averaged over the folds."""
    total = 0.0
    for split in splits:
        machine = fit(split.train_kernel, split.train_labels, c)
        total += float(balanced_accuracies(split.test_labels, decide(split.test_kernel, machine)))
    return float(np.round(total / len(splits), _SCORE_DECIMALS))


def _candidates(settings: Settings) -> np.ndarray:
    """Each γ and C of the grid, shape (candidates, 2). The nearest to γ = C = 1 come first."""
    grid = np.array(list(product(settings.gamma_grid, settings.c_grid)))
    distance = np.abs(np.log(grid)).sum(axis=1)
    return grid[np.argsort(distance, kind="stable")]


def search(sample: Sample, settings: Settings) -> tuple[float, float]:
    """The best C and γ of the grid. Of equals, the nearest to the untuned values wins."""
    if len(settings.c_grid) == 1 and len(settings.gamma_grid) == 1:
        return settings.c_grid[0], settings.gamma_grid[0]
    sample = sample.at_most(settings.search_rows, settings.seed)
    folds = deal(sample.labels, sample.speakers, settings.folds, settings.seed)
    if folds.max() == 0:  # a group has one speaker, who cannot be held out
        return UNTUNED_C, UNTUNED_GAMMA

    differences = _mean_squared_differences(sample.x, sample.x)
    splits = {}
    for gamma in settings.gamma_grid:
        splits[gamma] = _splits(np.exp(-gamma * differences), sample.labels, folds)

    best = (UNTUNED_C, UNTUNED_GAMMA)
    best_score = -np.inf
    for gamma, c in _candidates(settings):
        score = _held_out_score(splits[gamma], c)
        if score > best_score:
            best = (c, gamma)
            best_score = score
        if best_score == 1:  # no later candidate can do better
            break
    return best


def predict(train: Sample, test: np.ndarray, settings: Settings) -> np.ndarray:
    """Labels for the rows of `test`. Scaling and the search see only `train`."""
    x, test = standardised(train.x, test)
    c, gamma = search(Sample(x, train.labels, train.speakers), settings)
    machine = fit(rbf_kernel(x, x, gamma), train.labels, c)
    predicted = []
    for block in np.array_split(test, len(test) // _BLOCK_ROWS + 1):
        predicted.append(decide(rbf_kernel(block, x, gamma), machine))
    return np.concatenate(predicted)
