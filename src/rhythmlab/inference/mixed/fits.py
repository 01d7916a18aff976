"""Fitting the formula to each feature of a table, in each window or region."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rhythmlab.inference.design import (
    checked,
    names_in_two_groups,
    strata,
)
from rhythmlab.inference.mixed import cautions
from rhythmlab.inference.mixed.feature_model import Design, Fitter, NoTest
from rhythmlab.inference.mixed.formula import Formula, read_formula, term_name
from rhythmlab.inference.mixed.kenward_roger import MixedModel, Test
from rhythmlab.inference.mixed.variables import (
    require_columns,
    require_no_strata,
    speaker_name,
    variables_of,
)
from rhythmlab.inference.mixed.wild_values import wildest
from rhythmlab.settings import Settings


@dataclass
class Fit:
    """One feature's model in one window or region. Without a model, the `notes` say why."""

    labels: dict[str, Any]
    """The stratum and the feature, with which each of its rows begins."""
    notes: list[str]
    tests: dict[str, Test | None]
    """By term. It is None for a term that cannot be tested."""
    fitted: tuple[MixedModel, Design] | None = None
    wild_value: str = ""
    """In words, the value that lies furthest out, if it is wild."""
    tests_without_wild: dict[str, Test | None] = field(default_factory=dict)


def _tests(model: MixedModel, design: Design) -> dict[str, Test | None]:
    tests = {}
    for term in design.formula.fixed:
        tests[term_name(term)] = model.test(term) if design.fixed.df(term) else None
    return tests


def _try_without_wild_value(
    fit: Fit, fitter: Fitter, y: np.ndarray, rows: np.ndarray, design: Design
) -> None:
    wild = wildest(y[rows], design)
    if wild is None:
        return
    what = f"{wild.covariate} = {wild.value:.4g}" if wild.covariate else f"{wild.value:.4g}"
    fit.wild_value = f"{what}, of speaker {speaker_name(design.data, wild.rows[0])}"
    try:
        fit.tests_without_wild = _tests(*fitter.fit(y, np.delete(rows, wild.rows)))
    except NoTest:
        fit.tests_without_wild = dict.fromkeys(fit.tests)


def _fit(labels: dict[str, Any], y: np.ndarray, fitter: Fitter, formula: Formula) -> Fit:
    rows = fitter.usable_rows(y)
    try:
        if labels["feature"] in formula.columns:
            raise NoTest("this feature is itself in the formula")
        model, design = fitter.fit(y, rows)
    except NoTest as reason:
        return Fit(labels, [f"no test: {reason}"], {term_name(formula.fixed[0]): None})
    fit = Fit(labels, cautions.on_fit(model, design), _tests(model, design), (model, design))
    _try_without_wild_value(fit, fitter, y, rows, design)
    return fit


def validate_formula(table: pd.DataFrame, formula: Formula, settings: Settings) -> None:
    """Raise the `RhythmlabError` that `fit_features` would raise for the design, without fitting.

    `table` must already have passed `require_columns` and `require_no_strata`.
    """
    table, _ = checked(table, [], predictors=formula.columns)
    for _, rows in strata(table, predictors=formula.columns):
        data = variables_of(rows, formula, settings)
        Fitter(formula, data, is_default=not settings.formula).validate_design()


def fit_features(
    table: pd.DataFrame, features: str | Sequence[str], settings: Settings
) -> Iterator[Fit]:
    """Each feature's model in each window or region, from the rows in which it has a value."""
    formula = read_formula(settings.formula)
    require_columns(formula, [str(name) for name in table.columns])
    require_no_strata(formula, table)
    table, columns = checked(table, features, predictors=formula.columns)
    shared_names = names_in_two_groups(table, settings)
    for stratum, rows in strata(table, predictors=formula.columns):
        data = variables_of(rows, formula, settings)
        fitter = Fitter(formula, data, is_default=not settings.formula)
        common_notes = cautions.on_blanks(data) + cautions.on_genders(rows, formula) + shared_names
        last_design, design_notes = None, []
        for column, y in zip(columns, rows[columns].to_numpy(float, na_value=np.nan).T):
            fit = _fit(stratum | {"feature": column}, y, fitter, formula)
            if fit.fitted:
                _, design = fit.fitted
                if design is not last_design:
                    last_design, design_notes = design, cautions.on_design(design)
                fit.notes = design_notes + fit.notes + common_notes
            yield fit
