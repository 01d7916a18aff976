"""The permutation test: how often a classifier does as well when speakers are given new groups."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.arrangements import Arrangements
from rhythmlab.inference.design import FEWEST_SPEAKERS, require_two_groups, unpooled
from rhythmlab.inference.folds import balanced_accuracies
from rhythmlab.inference.predictions import RIDGE, Predictor, predictor
from rhythmlab.inference.sample import Sample, sample_of, usable_columns
from rhythmlab.settings import DEFAULTS, Changes, Settings

_BATCH = 100  # arrangements that are scored together
_ROWS_AT_ONCE = 40_000  # with more rows, a batch is taken in parts, to limit the memory needed
_EARLY_STOP_ALPHA_MULTIPLE = 4  # sampling may stop early once p is this many times alpha,
_EARLY_STOP_EXCEEDANCES = 20  # and this many permuted scores have reached the observed one
_MONTE_CARLO_TAIL = 0.0005  # on each side of the 99.9% interval of a sampled p
_MAX_PERMUTATIONS = 100_000  # for a p that stays within Monte Carlo error of alpha
_MAX_RETRAINED_MULTIPLE = 10  # of the setting `permutations`, for a classifier that is retrained
_MIN_EXPECTED_EXCEEDANCES = 20  # either maximum is raised to this number divided by alpha
_FEW_ARRANGEMENTS = 20  # the scores of fewer than this may agree by accident
_SCORE_TOLERANCE = 1e-9  # scores this close are equal
_LEAST_VARIANCE = 1e-9  # added to the scores' variance, which may be 0
_OUTSIDE_95 = 0.05
_Z_95 = 1.959964  # 95% of a normal distribution lies within this many SDs of its mean


class PermutationResult(NamedTuple):
    """A classifier's score, and how it compares with the scores of permuted groups.

    Attributes
    ----------
    score : float
        Balanced accuracy with the true groups, from 0 to 1.
    p : float
        The share of arrangements, the true one included, that score at least as well.
    smallest_p : float
        One over the number of possible arrangements. No result could give a smaller p.
    size : float
        The number of independent trials whose accuracy would vary as much as the permuted scores.
    p_low, p_high : float
        The 99.9% Monte Carlo interval of `p`. Both equal `p` if the test is exact.
    permutation_count : int
        The number of permutations that were scored, including the observed one.
    """

    score: float
    p: float
    smallest_p: float
    size: float
    p_low: float = math.nan
    p_high: float = math.nan
    permutation_count: int = 0

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval round the `score` in `size` trials."""
        k = _Z_95**2 / self.size
        centre = self.score + k / 2
        half_width = math.sqrt(k * self.score * (1 - self.score) + k * k / 4)
        low = (centre - half_width) / (1 + k)
        high = (centre + half_width) / (1 + k)
        return max(low, 0.0), min(high, 1.0)

    def columns(self) -> dict[str, float]:
        """The score with its interval and p, as tables name them."""
        low, high = self.interval()
        return {"balanced_accuracy": self.score, "ci_low": low, "ci_high": high, "p": self.p}


def true_score(sample: Sample, settings: Settings) -> float:
    """The score that `permute_sample` would test, without the test."""
    predicted = predictor(sample, RIDGE, settings)(sample.members().groups[np.newaxis])
    return float(balanced_accuracies(sample.labels, predicted[:, 0]))


def get_max_permutations(settings: Settings, alpha: float, *, is_retrained: bool = False) -> int:
    """Return the number of permutations at which a test at level `alpha` stops in any case."""
    usual = _MAX_RETRAINED_MULTIPLE * settings.permutations if is_retrained else _MAX_PERMUTATIONS
    return max(usual, math.ceil(_MIN_EXPECTED_EXCEEDANCES / alpha))


def _estimate_p(
    exceedance_count: int, draw_count: int, smallest_p: float
) -> tuple[float, float, float]:
    """Return a sampled p and its Clopper-Pearson bounds, none of them below `smallest_p`."""
    other_count = draw_count - exceedance_count
    low, high = 0.0, 1.0
    if exceedance_count:
        low = float(betaincinv(exceedance_count, other_count + 1, _MONTE_CARLO_TAIL))
    if other_count:
        high = float(betaincinv(exceedance_count + 1, other_count, 1 - _MONTE_CARLO_TAIL))
    p = (exceedance_count + 1) / (draw_count + 1)
    return max(p, smallest_p), max(low, smallest_p), max(high, smallest_p)


def _count_exceedances(scores: list[float], observed: float) -> int:
    return int(np.count_nonzero(np.array(scores) >= observed - _SCORE_TOLERANCE))


def permute_sample(
    sample: Sample,
    settings: Settings,
    predict: Predictor | None = None,
    *,
    alpha: float | None = None,
    min_permutations: int = 0,
    is_retrained: bool = False,
) -> PermutationResult:
    """Run the permutation test of two or more groups, each of which needs two speakers.

    Every permutation is scored on all rows by one classifier: the ridge, unless `predict` is given.
    Sampling continues beyond the setting `permutations` while the Monte Carlo interval of p contains
    `alpha` (by default the setting), and never stops before `min_permutations`. Two groups are
    tested exactly once that needs no more permutations than have been drawn or planned.
    """
    alpha = alpha or settings.alpha
    members = sample.members()
    arrangements = Arrangements(members, settings.seed + 1)
    answers = predict or predictor(sample, RIDGE, settings)

    def score_batch(batch: np.ndarray) -> list[float]:
        batch_scores = []
        for part in np.array_split(batch, min(len(batch), len(sample.x) // _ROWS_AT_ONCE + 1)):
            batch_scores += balanced_accuracies(part.T[members.of_row], answers(part)).tolist()
        return batch_scores

    (observed,) = score_batch(arrangements.true[np.newaxis])
    possible = arrangements.count()
    planned_count = max(settings.permutations, min_permutations)
    max_count = max(get_max_permutations(settings, alpha, is_retrained=is_retrained), planned_count)
    scores, draw_count, exceedance_count = [observed], 0, 0
    while True:
        if arrangements.group_count == 2 and possible <= max(planned_count, draw_count) + 1:
            batches = np.array_split(arrangements.every(), math.ceil(possible / _BATCH))
            scores = [score for batch in batches for score in score_batch(batch)]
            p = p_low = p_high = _count_exceedances(scores, observed) / possible
            break
        target_count = planned_count if draw_count < planned_count else max_count
        batch_scores = score_batch(arrangements.random(min(_BATCH, target_count - draw_count)))
        scores += batch_scores
        draw_count += len(batch_scores)
        exceedance_count += _count_exceedances(batch_scores, observed)
        p, p_low, p_high = _estimate_p(exceedance_count, draw_count, 1 / possible)
        is_large = (
            p >= _EARLY_STOP_ALPHA_MULTIPLE * alpha and exceedance_count >= _EARLY_STOP_EXCEEDANCES
        )
        is_precise = draw_count >= (min_permutations if is_large else planned_count)
        is_decided = p_high < alpha or p_low >= alpha
        if (is_precise and is_decided) or draw_count >= max_count:
            break

    chance = 1 / arrangements.group_count
    size = _equivalent_trials(_without_observed(scores, observed), chance)
    size = min(size, arrangements.speaker_count if possible < _FEW_ARRANGEMENTS else len(sample.x))
    if p >= _OUTSIDE_95 and observed > chance:
        # The permuted scores may be too few or too skewed for a normal curve. The interval must
        # not then rule out chance, which the exact test does not.
        reaching_chance = _Z_95**2 * chance * (1 - chance) / (observed - chance) ** 2
        size = min(size, reaching_chance * (1 - _SCORE_TOLERANCE))
    return PermutationResult(observed, p, 1 / possible, size, p_low, p_high, len(scores))


def _without_observed(scores: list[float], observed: float) -> np.ndarray:
    """Leave the observed score out of the null. A mirror image's may stand in for it."""
    nearest = np.argmin(np.abs(np.array(scores) - observed))
    return np.delete(scores, nearest)


def _equivalent_trials(null_scores: np.ndarray, chance: float) -> float:
    """The n for which a binomial share's variance, chance × (1 − chance) / n, is the scores'."""
    if len(null_scores) == 0:
        return 1
    variance = np.mean((null_scores - chance) ** 2) + _LEAST_VARIANCE
    return float(chance * (1 - chance) / variance)


def _two_groups(table: pd.DataFrame, features: str | Sequence[str], settings: Settings) -> Sample:
    """The table as a sample, provided that it has two groups of at least two speakers."""
    table, columns = unpooled(table, features)
    require_two_groups(table)
    speakers_by_group = table.groupby("group")["speaker"].nunique()
    if len(speakers_by_group) != 2:
        raise RhythmlabError(
            f"The table has {len(speakers_by_group)} groups. Choose the rows of two of them."
        )
    for group, speakers in speakers_by_group.items():
        if speakers < FEWEST_SPEAKERS:
            raise RhythmlabError(f"Group '{group}' has one speaker, so none can be held out.")
    columns = usable_columns(table, columns)
    if not columns:
        raise RhythmlabError("Every feature is blank, or far more often blank in one group.")
    return sample_of(table, columns, settings)


def held_out_accuracy(
    table: pd.DataFrame, features: str | Sequence[str], *, settings: Changes = None
) -> float:
    """How well kernel ridge tells two groups apart: the score that `permutation_test` tests.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`, and exactly two groups.
    features : str or list of str
        A regular expression that finds the columns to use, or their names.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers` and `seed`.

    Returns
    -------
    float
        Balanced accuracy with each speaker held out in turn, from 0 to 1. Chance is 0.5.

    Raises
    ------
    RhythmlabError
        Unless the table has two groups, with at least two speakers each.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((4, 4), effect=9)
    >>> rl.inference.held_out_accuracy(table, "^y")
    1.0
    """
    chosen = DEFAULTS.changed(settings)
    return true_score(_two_groups(table, features, chosen), chosen)


def permutation_test(
    table: pd.DataFrame, features: str | Sequence[str], *, settings: Changes = None
) -> PermutationResult:
    """Test whether two groups can be told apart better than any two sets of their speakers.

    The groups are permuted among the speakers, or within them where they are paired, and kernel
    ridge is scored each time. The test is exact where there are few arrangements. Otherwise they are
    drawn at random. Sampling stops early if p is far above `alpha`, and continues beyond the setting
    `permutations` while p is within Monte Carlo error of `alpha`. The result does not depend on the
    names of groups or speakers, or on the row order.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`, and exactly two groups.
    features : str or list of str
        A regular expression that finds the columns to use, or their names.
    settings : dict, optional
        Changes to the defaults. This step uses `permutations`, `alpha`, `paired_speakers` and `seed`.

    Returns
    -------
    PermutationResult
        `score` is the balanced accuracy from 0 to 1, `p` its p-value, and `smallest_p` the least
        that so many speakers allow. ``columns()`` gives the score, its 95% interval and p.

    Raises
    ------
    RhythmlabError
        Unless the table has two groups, with at least two speakers each.

    Examples
    --------
    Six speakers can be split into three and three in ten ways, so p cannot be below 0.1.

    >>> table = rl.datasets.simulated_table((3, 3), effect=9)
    >>> result = rl.inference.permutation_test(table, "^y")
    >>> result.score, result.p, result.smallest_p
    (1.0, 0.1, 0.1)
    """
    chosen = DEFAULTS.changed(settings)
    return permute_sample(_two_groups(table, features, chosen), chosen)
