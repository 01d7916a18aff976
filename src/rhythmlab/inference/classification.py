"""How well a classifier tells groups apart, on speakers that it has never heard."""

import logging
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rhythmlab.formats.names import feature_name
from rhythmlab.formats.words import listed, ordered
from rhythmlab.inference import boosting
from rhythmlab.inference.design import (
    FEWEST_SPEAKERS,
    checked,
    contrast_name,
    list_numeric_features,
    pairs,
    people,
    prepared,
    rank_rows_by_value,
    strata,
    stratum_columns,
    unpooled,
    with_enough_speakers,
)
from rhythmlab.inference.folds import balanced_accuracies, deal
from rhythmlab.inference.permutation import permute_sample
from rhythmlab.inference.predictions import (
    RIDGE,
    SVM,
    XGBOOST,
    accuracy_scores,
    classifier_named,
    confusions,
    f1_scores,
    predictor,
)
from rhythmlab.inference.sample import (
    Sample,
    number_by_value,
    sample_of,
    unevenly_blank,
    usable_columns,
)
from rhythmlab.settings import DEFAULTS, Changes, Settings

SCORES = ["accuracy", "balanced_accuracy", "majority", "ci_low", "ci_high", "p", "accuracy_sd"]
"""The scores that a pair of groups and a choice among all groups both get."""
NO_FOLD = -1
"""The fold of a row that no classifier uses."""

_PAIR_COLUMNS = [
    "contrast",
    *SCORES,
    "f1_first",
    "f1_first_sd",
    "f1_second",
    "f1_second_sd",
    "smallest_p",
    "first",
    "second",
    "speakers",
    "rows",
    "folds",
    "note",
    "classifier",
]
_NO_VALUES = "no test: the features have no values that can be compared"


def _blank_notes(rows: pd.DataFrame, columns: list[str]) -> list[str]:
    uneven = unevenly_blank(rows, columns)
    if not uneven:
        return []
    return [
        f"not used, being far more often blank in one group: {listed(map(feature_name, uneven))}"
    ]


@cache
def _why_untrainable(classifier: str) -> str:
    """The note for a classifier that this computer lacks. The user is warned the first time."""
    if classifier == XGBOOST and boosting.why_unavailable():
        logging.getLogger("rhythmlab").warning(f"{boosting.why_unavailable()}.")
        return f"no test: {boosting.why_unavailable()}"
    return ""


def _scores(
    sample: Sample, classifier: str, test: bool, settings: Settings
) -> tuple[dict[str, float], np.ndarray, list[str]]:
    """The scores, the confusion counts that they come from, and a note if p cannot be small."""
    predict = predictor(sample, classifier, settings)
    predicted = predict(sample.members().groups[np.newaxis])[:, 0]
    alphabetical = sample.get_alphabetical_labels()
    counts = confusions(sample, predicted, settings)[:, alphabetical][:, :, alphabetical]
    scores = accuracy_scores(counts)
    scores["balanced_accuracy"] = float(balanced_accuracies(sample.labels, predicted))
    notes = []
    if test:
        result = permute_sample(sample, settings, predict, is_retrained=classifier != RIDGE)
        scores |= result.columns() | {"smallest_p": result.smallest_p}
        if result.smallest_p >= settings.alpha:
            notes.append(f"too few speakers for any p below {settings.alpha:g}")
    return scores, counts, notes


def _score_pair(
    rows: pd.DataFrame, columns: list[str], classifier: str, test: bool, settings: Settings
) -> dict[str, Any]:
    """One row of `score_pairs`, without the groups' names."""
    if rows["group"].nunique() < 2:
        return {"note": "no test: a group has no rows here"}
    size = {"speakers": len(np.unique(people(rows, settings))), "rows": len(rows)}
    fewest = rows.groupby("group")["speaker"].nunique().min()
    if fewest < FEWEST_SPEAKERS:
        return size | {"note": "no test: a group has one speaker, so none can be held out"}
    if _why_untrainable(classifier):
        return size | {"note": _why_untrainable(classifier)}
    blank_notes = _blank_notes(rows, columns)
    usable = usable_columns(rows, columns)
    if not usable:
        return size | {"note": "; ".join([_NO_VALUES, *blank_notes])}

    scores, counts, notes = _scores(sample_of(rows, usable, settings), classifier, test, settings)
    folds = len(counts)
    most_held_out = math.ceil(fewest / folds)
    if classifier == SVM and fewest - most_held_out < FEWEST_SPEAKERS:
        notes.append("no grid search: a group has one training speaker")
    note = "; ".join(notes + blank_notes)
    return scores | f1_scores(counts) | size | {"folds": folds, "note": note}


def score_pairs(
    table: pd.DataFrame,
    features: str | Sequence[str],
    classifier: str = RIDGE,
    *,
    test: bool = True,
    settings: Changes = None,
) -> pd.DataFrame:
    """Score a classifier on every pair of groups, with speakers held out.

    Parameters
    ----------
    table : pandas.DataFrame
        Any table with `group` and `speaker`. Each window or region is scored on its own.
    features : str or list of str
        A regular expression that finds the columns to use together, or their names.
    classifier : str, optional
        ``"ridge"`` is kernel ridge, with each speaker held out in turn. ``"SVM"``, which is tuned as
        in the papers, and ``"XGBoost"`` hold out one of the `folds` at a time.
    test : bool, optional
        Whether to work out p and the interval. The SVM and XGBoost must then be trained again for
        each permutation, which takes minutes.
    settings : dict, optional
        Changes to the defaults, such as `permutations`, and for the SVM `c_grid` and `gamma_grid`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair, in each window or region. `balanced_accuracy` runs from 0 to 1, and
        chance is 0.5. `ci_low`, `ci_high` (95%) and `p` belong to it: they come from the same
        classifier and the same rows. `accuracy`, `f1_first` and `f1_second` are means over the
        speakers of each fold, and columns that end in `_sd` are SDs over the folds. `majority` is
        the larger group's share of the rows. A pair that cannot be scored keeps a row, whose
        `note` says why.

    References
    ----------
    Gogoi et al., Tables 4 to 6.

    Examples
    --------
    G1 lies far from G2, and G3 has too few speakers.

    >>> table = rl.datasets.simulated_table((4, 4, 1), effect=9)
    >>> rl.inference.score_pairs(table, "^y")[["contrast", "balanced_accuracy"]]
      contrast  balanced_accuracy
    0  G1 - G2                1.0
    1  G1 - G3                NaN
    2  G2 - G3                NaN
    """
    chosen = DEFAULTS.changed(settings)
    classifier = classifier_named(classifier)
    table, columns = prepared(table, features)
    found = []
    for stratum, rows in strata(table):
        for first, second in pairs(table):
            names = {"contrast": contrast_name(first, second), "first": first, "second": second}
            both = rows[rows["group"].isin([first, second])]
            scores = _score_pair(both, columns, classifier, test, chosen)
            found.append(stratum | names | scores | {"classifier": classifier})
    return pd.DataFrame(found, columns=stratum_columns(table) + _PAIR_COLUMNS)


def score_all_groups(
    table: pd.DataFrame,
    features: str | Sequence[str],
    classifier: str = RIDGE,
    *,
    test: bool = True,
    settings: Changes = None,
) -> dict[str, Any]:
    """Score a classifier that chooses among all groups at once, with speakers held out.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`. Groups of one speaker are left
        out.
    features : str or list of str
        A regular expression that finds the columns to use together, or their names.
    classifier, test : optional
        As for `score_pairs`.
    settings : dict, optional
        Changes to the defaults, such as `folds`, `training_rows` and `boosting_rounds`.

    Returns
    -------
    dict
        `accuracy`, `balanced_accuracy`, `majority`, `ci_low`, `ci_high`, `p` and `accuracy_sd` are
        as in `score_pairs`. `chance` is one over the number of groups, and `tokens` the number of
        rows used. `confusion` is a table of counts, with a row for each true group and a column for
        each predicted one. Without a test, the scores are NaN, `confusion` is None, and `note` says
        why.

    Raises
    ------
    RhythmlabError
        If there is no classifier of that name.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10, Table 2.

    Examples
    --------
    All 30 rows of G1 are recognised. G2 and G3 do not differ.

    >>> table = rl.datasets.simulated_table((3, 3, 3), effect=9)
    >>> scores = rl.inference.score_all_groups(table, "^y", settings={"permutations": 19})
    >>> print(scores["confusion"].loc["G1", "G1"], round(scores["chance"], 2))
    30 0.33
    """
    chosen = DEFAULTS.changed(settings)
    classifier = classifier_named(classifier)
    table, columns = unpooled(table, features)
    rows = with_enough_speakers(table)
    groups = ordered(rows["group"].unique())

    found: dict[str, Any] = dict.fromkeys([*SCORES, "chance"], np.nan)
    found["tokens"] = len(rows)
    found["confusion"] = None
    if len(groups) < 2:
        found["note"] = "no test: fewer than two groups have two speakers"
        return found
    if _why_untrainable(classifier):
        found["note"] = _why_untrainable(classifier)
        return found

    blank_notes = _blank_notes(rows, columns)
    usable = usable_columns(rows, columns)
    if not usable:
        found["note"] = "; ".join([_NO_VALUES, *blank_notes])
        return found

    scores, counts, notes = _scores(sample_of(rows, usable, chosen), classifier, test, chosen)
    notes += blank_notes
    left_out = ordered(set(table["group"].unique()) - set(groups))
    if left_out:
        notes.append(f"left out, with one speaker: {', '.join(left_out)}")
    for name in SCORES:
        found[name] = scores.get(name, np.nan)
    found["chance"] = 1 / len(groups)
    found["confusion"] = pd.DataFrame(counts.sum(axis=0), index=groups, columns=groups)
    found["note"] = "; ".join(notes)
    return found


def speaker_folds(
    table: pd.DataFrame, features: str | Sequence[str] | None = None, *, settings: Changes = None
) -> np.ndarray:
    """The cross-validation fold in which each row is tested. All rows of a speaker share one.

    These are the SVM's folds in `score_all_groups`, and in `score_pairs` for a table of two groups.
    `score_pairs` deals each pair anew, so to see a pair's folds, give only that pair's rows.

    Parameters
    ----------
    table : pandas.DataFrame
        Any table with `group` and `speaker`. Each window or region is dealt on its own.
    features : str or list of str, optional
        The features that the classifier is given. Speakers are ordered by these values before they
        are assigned to folds, so that names have no effect. By default, all numeric columns.
    settings : dict, optional
        Changes to the defaults. This step uses `folds`, `paired_speakers` and `seed`.

    Returns
    -------
    numpy.ndarray of int, shape (rows,)
        Numbered from 0, in the table's order. There are `folds` folds, or as many as the smallest
        group has speakers. Rows that are never tested have -1: those of a group with one speaker,
        and all rows unless two groups have more.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((3, 6), utterances=1)
    >>> pd.crosstab(table["group"], rl.inference.speaker_folds(table), colnames=["fold"])
    fold   0  1  2
    group
    G1     1  1  1
    G2     2  2  2
    """
    chosen = DEFAULTS.changed(settings)
    table, columns = checked(table, list_numeric_features(table) if features is None else features)
    folds = np.full(len(table), NO_FOLD)
    for _, rows in strata(table):
        used = with_enough_speakers(rows)
        if used["group"].nunique() >= 2:
            row_ranks = rank_rows_by_value(used, usable_columns(used, columns))
            labels, speakers = number_by_value(used, row_ranks, chosen)
            folds[used.index] = deal(labels, speakers, chosen.folds, chosen.seed)
    return folds
