"""How reliable each feature is, and how many speakers a next study would need."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import nctdtr, stdtrit

from rhythmlab.formats.words import counted
from rhythmlab.inference.design import (
    FEWEST_SPEAKERS,
    contrast_name,
    pairs,
    unpooled,
)
from rhythmlab.inference.mixed.feature_model import Fitter, NoTest
from rhythmlab.inference.mixed.formula import BY_SPEAKER, GROUP, Formula
from rhythmlab.inference.mixed.variables import variables_of
from rhythmlab.settings import DEFAULTS, Changes, Settings

WANTED_POWER = 0.8
_FEWEST_PLANNED = 4  # speakers in a group: with fewer, permuting them cannot give a small p
_MOST_PLANNED = 500
_CURVE_MOST_SPEAKERS = 60
_CURVE_UTTERANCES = (1, 5, 20)  # of each speaker
_CURVE_EFFECT = 0.5  # in SDs of one utterance


def reliability(
    table: pd.DataFrame, features: str | Sequence[str], *, settings: Changes = None
) -> pd.DataFrame:
    """How much each feature varies between speakers and within one, by the mixed model.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`.
    features : str or list of str
        A regular expression that finds the columns to describe, or their names.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers`.

    Returns
    -------
    pandas.DataFrame
        A row for each `feature` that has a model. `speaker_sd` is the SD between speakers of a
        group, `utterance_sd` that within a speaker, and `speaker_mean_sd` that of speakers' observed
        means, all in the feature's own unit. `icc` is the correlation of two utterances by one
        speaker, and `reliability` that of two means, each of as many utterances as a speaker here
        has. Both are blank where no speaker has two.

    Examples
    --------
    Speakers and utterances both have an SD of 1. So `icc` is 1 / 2, and the reliability of a mean
    of ten utterances is 1 / (1 + 1 / 10).

    >>> table = rl.datasets.simulated_table((200, 200), utterances=10)
    >>> rl.inference.reliability(table, ["y1"])[["feature", "icc", "reliability"]].round(1)
      feature  icc  reliability
    0      y1  0.5          0.9
    """
    chosen = DEFAULTS.changed(settings)
    table, columns = unpooled(table, features)
    spread = _standard_deviations(table, columns, chosen)
    between = spread["speaker_sd"] ** 2
    within = spread["utterance_sd"] ** 2
    utterances = table.groupby(["group", "speaker"]).size()
    error_of_mean = within * (1 / utterances).mean()
    if utterances.max() > 1:
        spread["icc"] = between / (between + within)
        spread["reliability"] = between / (between + error_of_mean)
    else:
        spread["icc"] = np.nan
        spread["reliability"] = np.nan
    spread["speaker_mean_sd"] = np.sqrt(between + error_of_mean)
    return spread


def _standard_deviations(
    table: pd.DataFrame, columns: list[str], settings: Settings
) -> pd.DataFrame:
    """Each feature's two SDs in ``y ~ group + (1 | speaker)``."""
    formula = Formula(((GROUP,),), (BY_SPEAKER,))
    fitter = Fitter(formula, variables_of(table, formula, settings))
    rows = []
    for column in columns:
        y = table[column].to_numpy(float, na_value=np.nan)
        try:
            model, _ = fitter.fit(y, fitter.usable_rows(y))
        except NoTest:
            continue
        of_speakers, of_utterances = model.random_covariances[0].item(), model.residual_variance
        if not model.has_separable_variances():  # each speaker has one row
            of_speakers, of_utterances = 0.0, of_speakers + of_utterances
        rows.append((column, np.sqrt(of_speakers), np.sqrt(of_utterances)))
    return pd.DataFrame(rows, columns=["feature", "speaker_sd", "utterance_sd"])


def power(effect: float, speakers: np.ndarray, alpha: float) -> np.ndarray:
    """The power of a t test between two groups of `speakers`, whose means are `effect` SDs apart."""
    df = 2.0 * speakers - 2
    critical_t = stdtrit(df, 1 - alpha / 2)
    noncentrality = abs(effect) * np.sqrt(speakers / 2)
    miss = nctdtr(df, noncentrality, critical_t)  # the chance that t stays below the critical value
    return 1 - np.nan_to_num(miss)  # SciPy may give NaN for a chance that is all but 0


def speakers_needed(effect: float, alpha: float) -> float:
    """Speakers in each group for 80% power, where means are `effect` SDs apart. NaN if over 500."""
    if np.isnan(effect) or effect <= 0:
        return np.nan
    speakers = np.arange(_FEWEST_PLANNED, _MOST_PLANNED + 1)
    enough = speakers[power(effect, speakers, alpha) >= WANTED_POWER]
    if len(enough) == 0:
        return np.nan
    return float(enough[0])


def _shrunk_effects(observed: pd.Series, sizes: tuple[int, int]) -> tuple[str, float, float]:
    """The strongest feature, its effect and a typical effect, without sampling error's share.

    `observed` is each feature's difference in SDs, between two groups of `sizes` speakers.
    """
    mean_square = (observed**2).mean()
    # Sampling error adds 1 / n to a squared difference, for each group of n speakers.
    true_mean_square = mean_square - 1 / sizes[0] - 1 / sizes[1]
    if true_mean_square <= 0:
        return "none stands out", 0.0, 0.0
    typical = np.sqrt(true_mean_square)
    strongest = max(observed.max() * true_mean_square / mean_square, typical)
    return str(observed.idxmax()), strongest, typical


def next_study(
    table: pd.DataFrame, spread: pd.DataFrame, *, settings: Changes = None
) -> pd.DataFrame:
    """How many speakers it would take to find each pair's strongest feature again, or a typical one.

    Observed differences are too large, the largest most of all. So each is shrunk by the share of
    all the features' differences that sampling error would give.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`.
    spread : pandas.DataFrame
        What `reliability` gives for that table. Its features are the ones compared.
    settings : dict, optional
        Changes to the defaults. This step uses `alpha`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair whose groups both have two speakers: `contrast`, `strongest_feature`,
        `its_effect`, `speakers_for_it`, `typical_effect` and `speakers_for_typical`. Effects are in
        SDs of speakers' means. Speakers are for each group, give a t test 80% power, and are blank
        if over 500.

    Examples
    --------
    The groups are about one SD apart in every feature, which takes about 17 speakers each to find.

    >>> table = rl.datasets.simulated_table((40, 40), effect=1.05, features=20)
    >>> needs = rl.inference.next_study(table, rl.inference.reliability(table, "^y"))
    >>> print(needs["typical_effect"][0].round(), 14 <= needs["speakers_for_typical"][0] <= 20)
    1.0 True
    """
    alpha = DEFAULTS.changed(settings).alpha
    table, columns = unpooled(table, list(spread["feature"]))
    speaker_means = table.groupby(["group", "speaker"])[columns].mean()
    by_group = speaker_means.groupby("group")
    centres = by_group.mean() / spread["speaker_mean_sd"].to_numpy()
    speakers = by_group.size()
    rows = []
    for first, second in pairs(table):
        sizes = (speakers[first], speakers[second])
        if min(sizes) < FEWEST_SPEAKERS:
            continue
        observed = (centres.loc[first] - centres.loc[second]).abs().fillna(0)
        feature, strongest, typical = _shrunk_effects(observed, sizes)
        rows.append(
            {
                "contrast": contrast_name(first, second),
                "strongest_feature": feature,
                "its_effect": strongest,
                "speakers_for_it": speakers_needed(strongest, alpha),
                "typical_effect": typical,
                "speakers_for_typical": speakers_needed(typical, alpha),
            }
        )
    return pd.DataFrame(rows)


def power_curves(
    spread: pd.DataFrame, *, settings: Changes = None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The power of a t test on speakers' means, as speakers and utterances are added.

    The feature has the median `icc`, and the groups differ by half the SD of single utterances.

    Parameters
    ----------
    spread : pandas.DataFrame
        From `reliability`. A blank `icc` counts as 1, so that more utterances add nothing.
    settings : dict, optional
        Changes to the defaults. This step uses `alpha`.

    Returns
    -------
    speakers : numpy.ndarray, shape (57,)
        From 4 to 60 in each group.
    curves : dict of numpy.ndarray, each of shape (57,)
        Power from 0 to 1, with 1, 5 and 20 utterances of each speaker. `plots.power_curves` draws
        both results.

    Examples
    --------
    >>> speakers, curves = rl.inference.power_curves(pd.DataFrame({"icc": [0.5]}))
    >>> for name, curve in curves.items():
    ...     print(name, curve[speakers == 30].round(1))
    1 utterance each [0.5]
    5 utterances each [0.7]
    20 utterances each [0.7]
    """
    alpha = DEFAULTS.changed(settings).alpha
    icc = spread["icc"].fillna(1).median()
    speakers = np.arange(_FEWEST_PLANNED, _CURVE_MOST_SPEAKERS + 1)
    curves = {}
    for utterances in _CURVE_UTTERANCES:
        sd_of_means = np.sqrt(icc + (1 - icc) / utterances)
        name = f"{counted(utterances, 'utterance')} each"
        curves[name] = power(_CURVE_EFFECT / sd_of_means, speakers, alpha)
    return speakers, curves
