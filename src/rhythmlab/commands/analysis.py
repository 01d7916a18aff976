"""The ``stats`` and ``classify`` commands: a table in, tables out."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.publishing import publishing
from rhythmlab.formats.missing_values import MissingValues
from rhythmlab.formats.sheets import read_sheet
from rhythmlab.formats.tables import as_csv, convert_sheet, matching
from rhythmlab.formats.words import counted
from rhythmlab.inference import boosting, vot
from rhythmlab.inference.classification import score_pairs
from rhythmlab.inference.design import select_features, strata
from rhythmlab.inference.mixed.effects import mixed_models
from rhythmlab.inference.mixed.formula import Formula, read_formula, resolve_formula_headings
from rhythmlab.inference.mixed.result_tables import Effects, distinct_notes
from rhythmlab.inference.predictions import RIDGE, XGBOOST, classifier_named
from rhythmlab.settings import DEFAULTS, REGIONS, Changes, Settings

log = logging.getLogger("rhythmlab")
_SVM_SETTINGS = ("c_grid", "gamma_grid", "search_rows", "training_rows")


def _require_unambiguous_values(
    table: pd.DataFrame, used_columns: list[str], formula: Formula, missing_values: MissingValues
) -> None:
    """Raise `RhythmlabError` if a label, feature or covariate has a value that may mean "missing"."""
    factors = {"group", "speaker", "gender", *formula.factor_columns}
    numeric = table.filter(list(dict.fromkeys(n for n in used_columns if n not in factors)))
    numbers = {
        name: column.to_numpy(float, na_value=np.nan)
        for name, column in numeric.select_dtypes("number").items()
    }
    categorical = table.filter(list(dict.fromkeys(["group", "speaker", *formula.columns])))
    labels = {
        name: column.dropna().unique()
        for name, column in categorical.items()
        if name not in numbers
    }
    missing_values.require_unambiguous(numbers, labels)


def _load_table(
    source: pd.DataFrame | str | Path, features: str, settings: Settings
) -> tuple[pd.DataFrame, Settings]:
    """Load the table without its declared missing values, and resolve its headings in the formula."""
    missing_values = MissingValues(settings.missing_values)
    if isinstance(source, pd.DataFrame):
        text = resolve_formula_headings(settings.formula, source.attrs.get("headings", {}))
        feature_columns = select_features(source, features)
        formula = read_formula(text)
        used = [*feature_columns, *formula.columns]
        table = missing_values.apply_to_table(source, [name for name in used if name in source])
        if len(table) < len(source):
            excluded = counted(len(source) - len(table), "row")
            log.warning(f"Excluded because group or speaker is in missing_values: {excluded}.")
    else:
        sheet = missing_values.apply_to_sheet(read_sheet(Path(source), ("group", "speaker")))
        text = resolve_formula_headings(settings.formula, sheet.headings)
        formula = read_formula(text)
        predictors = formula.columns if text else []
        used = [*matching(sheet.columns, features), *predictors]
        if "consonant" in sheet.columns and not set(used).isdisjoint(vot.COLUMNS):
            features += "|^vot_s$"  # tokens are classified by their VOT
        table = convert_sheet(sheet, features, predictors, formula.factor_columns)
    try:
        _require_unambiguous_values(table, used, formula, missing_values)
    except RhythmlabError as error:
        name = "The table" if isinstance(source, pd.DataFrame) else source
        raise RhythmlabError(f"{name}: {error}") from None
    return table, settings.changed({"formula": text})


def _log_regions(table: pd.DataFrame) -> None:
    if "region" in table and not table["region"].isin(REGIONS).all():
        log.warning(
            "Note: the column 'region' varies within speakers, so each of its values is analysed "
            "apart, as parts of a token are. To use all rows together, rename the column."
        )


def _log_notes(scores: pd.DataFrame) -> None:
    for stratum, rows in strata(scores):
        where = "".join(f" ({name} {value})" for name, value in stratum.items())
        for note in rows["note"].dropna().unique():
            if note:
                log.warning(f"Note{where}: {note}.")


def _write(tables: Mapping[str, pd.DataFrame], out: Path, command: str) -> None:
    with publishing(out, command) as publication:
        for name, table in tables.items():
            (publication.draft / f"{name}.csv").write_bytes(as_csv(table))


def stats(
    table: pd.DataFrame | str | Path,
    features: str,
    out: str | Path | None = None,
    *,
    formula: str | None = None,
    settings: Changes = None,
) -> Effects:
    """Fit a linear mixed model to each chosen column of a table.

    Parameters
    ----------
    table : pandas.DataFrame, str or path
        Any table with `group` and `speaker`, or its file. Each window or region is fitted apart.
    features : str
        A regular expression. The columns in which it is found are tested. In a table of stops,
        `vot_s`, `lead_s` and `lag_s` are tested for each kind of stop apart.
    out : str or path, optional
        A folder to write ``anova.csv``, ``contrasts.csv`` and ``means.csv`` in. A formula may
        add ``other_contrasts.csv`` and ``slopes.csv``.
    formula : str, optional
        The right side of an lme4 formula, such as ``"group * style + (1 + style | speaker)"``.
        By default it is the paper's, ``"group + gender + (1 | speaker)"``, with a by-speaker slope
        for group where speakers are paired. It may name the file's own headings.
    settings : dict, optional
        Changes to the defaults, such as `paired_speakers` and `missing_values`.

    Returns
    -------
    Effects
        Three tables: `anova`, `contrasts` and `means`. Estimates are in each feature's own unit.
        With a formula, see also its attributes `other_contrasts` and `slopes`.

    References
    ----------
    Gogoi et al., Tables 2 and 3. Kenward and Roger (1997).

    Examples
    --------
    >>> table = rl.datasets.simulated_table(effect=4)
    >>> contrasts = rl.stats(table, "^y1").contrasts
    >>> print(contrasts["contrast"][0], contrasts["p"][0] < 0.05)
    G1 - G2 True
    """
    chosen = DEFAULTS.changed(settings)
    if formula is not None:
        chosen = chosen.changed({"formula": formula})
    loaded, chosen = _load_table(table, features, chosen)
    columns = select_features(loaded, features)
    if "consonant" in loaded and "vot_s" in loaded and not set(columns).isdisjoint(vot.COLUMNS):
        loaded, columns = vot.split_by_kind(loaded, columns, chosen)
    effects = mixed_models(loaded, columns, settings=chosen)
    _log_regions(effects.anova)
    for note in distinct_notes(effects.anova):
        log.warning(f"Note: {note}.")
    if out is not None:
        _write(effects.filled_tables(), Path(out), "stats")
    return effects


def classify(
    table: pd.DataFrame | str | Path,
    features: str,
    out: str | Path | None = None,
    *,
    classifier: str = RIDGE,
    settings: Changes = None,
) -> pd.DataFrame:
    """Tell each pair of groups apart with a classifier, on speakers held out.

    Parameters
    ----------
    table : pandas.DataFrame, str or path
        Any table with `group` and `speaker`, or its file. Each window or region is scored apart.
    features : str
        A regular expression. The columns in which it is found are used together.
    out : str or path, optional
        A folder to write ``scores.csv`` in.
    classifier : str, optional
        ``"ridge"`` is kernel ridge. ``"SVM"`` is the papers' tuned machine, and ``"XGBoost"`` their
        trees. Those two are trained again for each permutation, which takes minutes.
    settings : dict, optional
        Changes to the defaults, such as `permutations` and `missing_values`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair. Scores run from 0 to 1, and chance is a `balanced_accuracy` of 0.5.
        Its interval and `p` come from the same classifier and the same rows.

    References
    ----------
    Gogoi et al., Tables 4 to 6.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((4, 4), effect=9)
    >>> rl.classify(table, "^y")[["contrast", "balanced_accuracy"]]
      contrast  balanced_accuracy
    0  G1 - G2                1.0
    """
    chosen = DEFAULTS.changed(settings)
    for name in _SVM_SETTINGS:
        if chosen[name] != DEFAULTS[name] and classifier_named(classifier) == RIDGE:
            log.warning(f"Note: {name} has no effect on the ridge. It is for --classifier svm.")
    if classifier_named(classifier) == XGBOOST and boosting.why_unavailable():
        raise RhythmlabError(f"{boosting.why_unavailable()}.")
    loaded, _ = _load_table(table, features, chosen.changed({"formula": ""}))
    scores = score_pairs(loaded, features, classifier, settings=chosen)
    _log_regions(scores)
    _log_notes(scores)
    if out is not None:
        _write({"scores": scores}, Path(out), "classify")
    return scores
