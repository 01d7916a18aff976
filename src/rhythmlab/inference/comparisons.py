"""Setting feature sets, windows and versions of a sound side by side."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rhythmlab.inference.classification import score_all_groups, score_pairs
from rhythmlab.inference.design import checked, strata, stratum_columns, unpooled
from rhythmlab.inference.mixed.result_tables import Effects
from rhythmlab.inference.multiplicity import holm
from rhythmlab.inference.predictions import RIDGE, classifier_named
from rhythmlab.settings import DEFAULTS, MOST_GROUPS_IN_PAIRS, PAIR_CHANCE, Changes

MAJORITY = "Majority class"
ALL_GROUPS = "all groups"
STAR = "*"
_DETAILS = ["smallest_p", "first", "second", "speakers", "folds"]  # left out of these tables
_WINDOW_SHARE = 0.5  # a window is compared if it fits this share of every group's utterances
_FEWEST_FOR_R = 3  # utterances behind a correlation


def starred_contrasts(effects: Effects, *, settings: Changes = None) -> pd.DataFrame:
    """The mixed models' contrasts, with a star on those that survive both corrections.

    Parameters
    ----------
    effects : Effects
        From `mixed_models`. Each window or region is corrected separately.
    settings : dict, optional
        Changes to the defaults. This step uses `alpha`.

    Returns
    -------
    pandas.DataFrame
        The contrasts. `p` is corrected for the number of pairs, and `p_holm` is that `p` corrected
        again, across the features of its own pair. `significant` is ``*`` where it is below alpha.
        `by` is omitted if it is empty in every row, and `window_s` or `region` if it has only one value.

    References
    ----------
    Gogoi et al., Tables 2 and 3.

    Examples
    --------
    >>> effects = rl.inference.mixed_models(rl.datasets.simulated_table((5, 7, 7), effect=4), "y1")
    >>> rl.inference.starred_contrasts(effects)["significant"].tolist()
    ['*', '*', '']
    """
    alpha = DEFAULTS.changed(settings).alpha
    table = effects.contrasts.drop(columns="note")
    constant = [name for name in stratum_columns(table) if table[name].nunique(dropna=False) < 2]
    table = table.drop(columns=constant)
    families = table.groupby([*stratum_columns(table), "contrast", "by"], dropna=False)
    table["p_holm"] = families["p"].transform(lambda p: holm(p.to_numpy(float)))
    if (table["by"] == "").all():
        table = table.drop(columns="by")
    significant = table["p_holm"] < alpha
    return table.assign(significant=significant.map({True: STAR, False: ""}))


def _all_at_once(table: pd.DataFrame, features: str | list[str], settings: Changes) -> pd.DataFrame:
    found = []
    for stratum, rows in strata(checked(table, features)[0]):
        scores = score_all_groups(rows, features, settings=settings)
        del scores["confusion"]
        scores["rows"] = scores.pop("tokens")
        scores["note"] = scores.pop("note")
        found.append({"classifier": RIDGE} | stratum | {"contrast": ALL_GROUPS} | scores)
    return pd.DataFrame(found)


def compare_groups(
    table: pd.DataFrame,
    features: str | list[str],
    *,
    classifiers: Sequence[str] = (RIDGE,),
    settings: Changes = None,
) -> pd.DataFrame:
    """Classify each pair of groups or, where there are over twelve, all of them at once.

    Parameters
    ----------
    table, features, settings : as for `score_pairs`
        Each window or region is scored apart.
    classifiers : list of str, optional
        For the pairs. Only the ridge is quick enough to be tested, or to take all groups at once.

    Returns
    -------
    pandas.DataFrame
        The scores of each `contrast` and `classifier`. All groups at once have their `chance` too.

    Examples
    --------
    >>> table = rl.datasets.simulated_table([3] * 20)
    >>> rl.inference.compare_groups(table, "^y")[["contrast", "chance"]].values.tolist()
    [['all groups', 0.05]]
    """
    if table["group"].nunique() > MOST_GROUPS_IN_PAIRS:
        return _all_at_once(table, features, settings)
    parts = []
    for classifier in classifiers:
        test = classifier_named(classifier) == RIDGE
        parts.append(score_pairs(table, features, classifier, test=test, settings=settings))
    scores = pd.concat(parts).sort_index(kind="stable").drop(columns=_DETAILS)
    scores.insert(0, "classifier", scores.pop("classifier"))
    return scores


def compare_sets(
    table: pd.DataFrame,
    sets: Mapping[str, str],
    *,
    classifiers: Sequence[str] = (RIDGE,),
    majority: bool = False,
    settings: Changes = None,
) -> pd.DataFrame:
    """Classify each pair of groups from several sets of features, on the same rows.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, at one window.
    sets : dict of str
        For each set's name, a regular expression that finds its columns.
    classifiers : list of str, optional
        Any of ``ridge``, ``SVM`` and ``XGBoost``. Only the ridge's rows get p and an interval.
    majority : bool, optional
        Whether to add rows for always answering the larger group.
    settings : dict, optional
        Changes to the defaults.

    Returns
    -------
    pandas.DataFrame
        The scores of `score_pairs`. `features` has each set's name and its number of columns.

    References
    ----------
    Gogoi et al., Table 6.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((3, 3))
    >>> rl.inference.compare_sets(table, {"One": "y1", "All": "^y"})["features"].tolist()
    ['One (1)', 'All (4)']
    """
    parts = []
    for name, pattern in sets.items():
        rows, columns = unpooled(table, pattern)
        scores = compare_groups(rows, columns, classifiers=classifiers, settings=settings)
        scores = scores.drop(columns="window_s", errors="ignore")
        scores.insert(0, "features", f"{name} ({len(columns)})")
        parts.append(scores)
    if majority:
        tested = pd.concat(parts).dropna(subset="majority").drop_duplicates("contrast")
        chance = tested.get("chance", PAIR_CHANCE)
        baseline = tested.filter(["contrast", "majority", "chance", "rows"]).assign(
            features=MAJORITY, accuracy=tested["majority"], balanced_accuracy=chance, note=""
        )
        parts.append(baseline)
    return pd.concat(parts, ignore_index=True)


def compare_windows(
    table: pd.DataFrame,
    features: str,
    name: str,
    *,
    classifiers: Sequence[str] = (RIDGE,),
    settings: Changes = None,
) -> pd.DataFrame:
    """Classify each pair of groups at each window, on the utterances that fit them all.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance and window. An utterance's rows share one index, as they do in
        ``study.rhythm.table``.
    features : str
        A regular expression that finds the columns to use.
    name : str
        What to call those features.
    classifiers : list of str, optional
        As for `compare_sets`.
    settings : dict, optional
        Changes to the defaults. `windows` lists those to compare.

    Returns
    -------
    pandas.DataFrame
        The scores of `score_pairs`. A window that fits less than half of some group's utterances
        has only a `note`.

    References
    ----------
    Gogoi et al., Tables 4 and 5.

    Examples
    --------
    >>> rows = rl.datasets.simulated_table((3, 3))
    >>> table = pd.concat([rows.assign(window_s=3), rows.assign(window_s=4)])
    >>> rl.inference.compare_windows(table, "^y", "All")["note"].iloc[-1]
    'left out: only 0% of the utterances of G1 fit 5 s'
    """
    chosen = DEFAULTS.changed(settings)
    main = table[table["window_s"] == chosen.main_window_s]
    compared, common, left_out = [chosen.main_window_s], main.index, []
    for window_s in chosen.windows[1:]:
        fits = main.index.isin(table.index[table["window_s"] == window_s])
        shares = pd.Series(fits).groupby(main["group"].to_numpy()).mean()
        if shares.min() >= _WINDOW_SHARE:
            compared.append(window_s)
            common = main.index[fits]  # these fit the shorter windows too
        else:
            why = (
                f"only {shares.min():.0%} of the utterances of {shares.idxmin()} fit {window_s:g} s"
            )
            left_out.append({"window_s": window_s, "note": f"left out: {why}"})
    rows = table[table.index.isin(common) & table["window_s"].isin(compared)]
    scores = compare_groups(rows, features, classifiers=classifiers, settings=chosen)
    scores = pd.concat([scores, pd.DataFrame(left_out)], ignore_index=True)
    scores.insert(0, "features", [f"{name}, {window_s:g} s" for window_s in scores["window_s"]])
    return scores


def sensitivity(table: pd.DataFrame) -> pd.DataFrame:
    """How far each alteration of some utterances moves their features.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance and `version` of it, and a column for each feature. The first
        row's version is the original, and every version has the utterances in the same order.

    Returns
    -------
    pandas.DataFrame
        For each `change` and `feature`: its correlation with the original values, its
        `mean_shift`, and for scale the originals' SD. Shifts and SDs are in the feature's unit.

    Examples
    --------
    >>> table = pd.DataFrame({"version": ["plain"] * 3 + ["louder"] * 3, "y": [1, 2, 3, 3, 4, 5]})
    >>> rl.inference.sensitivity(table).round(3).values.tolist()
    [['louder', 'y', 1.0, 2.0, 1.0]]
    """
    versions = {}
    for name, rows in table.groupby("version", sort=False):
        versions[name] = rows.drop(columns="version").reset_index(drop=True)
    original = versions.pop(table["version"].iloc[0])
    found = []
    for name, changed in versions.items():
        for feature in original.columns:
            before, after = original[feature], changed[feature]
            with np.errstate(all="ignore"):  # a constant has no correlation, and gives NaN
                correlation = after.corr(before, min_periods=_FEWEST_FOR_R)
            found.append(
                {
                    "change": name,
                    "feature": feature,
                    "r_with_original": correlation,
                    "mean_shift": (after - before).mean(),
                    "sd_between_utterances": before.std(),
                }
            )
    return pd.DataFrame(found)
