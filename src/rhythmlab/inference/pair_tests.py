"""The permutation test of one pair of groups, on which verdicts and their checks rest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rhythmlab.inference.design import FEWEST_SPEAKERS, unpooled
from rhythmlab.inference.multiplicity import benjamini_hochberg
from rhythmlab.inference.permutation import PermutationResult, get_max_permutations, permute_sample
from rhythmlab.inference.sample import Sample, sample_of, usable_columns
from rhythmlab.settings import Settings

PROSODY = "^pro_"
"""The features that verdicts, distances and power rest on."""
NO_TEST = PermutationResult(score=np.nan, p=np.nan, smallest_p=1, size=np.nan)
_REFINEMENT_FACTOR = 4  # an undecided test is repeated with this many times the permutations

Pair = tuple[str, str]


def _within_speakers(sample: Sample) -> Sample:
    """With each speaker who is in both groups moved to the common mean.

    Such a speaker is compared with themselves, so their own habits are only noise.
    """
    in_both = np.bincount(sample.members().speakers)[sample.speakers] > 1
    if not in_both.any():
        return sample
    own_means = pd.DataFrame(sample.x).groupby(sample.speakers).transform("mean").to_numpy()
    moved = sample.x - own_means + sample.x.mean(axis=0)
    return sample._replace(x=np.where(in_both[:, np.newaxis], moved, sample.x))


def pair_sample(
    table: pd.DataFrame, pair: Pair, features: str, settings: Settings
) -> Sample | None:
    """The pair's rows as arrays, or None unless both groups have two speakers, and values."""
    rows, columns = unpooled(table[table["group"].astype(str).isin(map(str, pair))], features)
    columns = usable_columns(rows, columns)
    if rows["group"].nunique() < 2 or not columns:
        return None
    sample = sample_of(rows, columns, settings)
    if sample.fewest_speakers() < FEWEST_SPEAKERS:
        return None
    return _within_speakers(sample)


def permute_pair(
    table: pd.DataFrame,
    pair: Pair,
    features: str,
    settings: Settings,
    *,
    alpha: float | None = None,
    min_permutations: int = 0,
) -> PermutationResult:
    """The test of the pair on the columns that the pattern `features` finds, or `NO_TEST`."""
    sample = pair_sample(table, pair, features, settings)
    if sample is None:
        return NO_TEST
    return permute_sample(sample, settings, alpha=alpha, min_permutations=min_permutations)


def permute_pair_family(
    table: pd.DataFrame, pairs: Sequence[Pair], features: str, settings: Settings
) -> tuple[list[PermutationResult], np.ndarray]:
    """Test each of `pairs`, and return the results with their Benjamini-Hochberg adjusted p.

    A test is repeated with more permutations while the adjusted lower and upper Monte Carlo bounds
    lead to different decisions. A pair with too few speakers to reach `alpha` is not in the family.
    """
    results = [permute_pair(table, pair, features, settings) for pair in pairs]
    is_testable = np.array([result.smallest_p < settings.alpha for result in results])
    max_count = get_max_permutations(settings, settings.alpha / max(is_testable.sum(), 1))
    while True:
        estimates = np.array([(r.p, r.p_low, r.p_high) for r in results]).reshape(-1, 3).T
        adjusted, low, high = map(benjamini_hochberg, np.where(is_testable, estimates, np.nan))
        undecided = [
            index
            for index in np.flatnonzero((low < settings.alpha) & (high >= settings.alpha)).tolist()
            if results[index].p_low < results[index].p_high
            and results[index].permutation_count <= max_count
        ]
        if not undecided:
            return results, adjusted
        for index in undecided:
            count = min(_REFINEMENT_FACTOR * results[index].permutation_count, max_count)
            results[index] = permute_pair(
                table, pairs[index], features, settings, min_permutations=count
            )
