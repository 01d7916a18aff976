"""The tables of tests, contrasts, means and slopes that come from fitted models."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rhythmlab.formats.names import term_in_words
from rhythmlab.formats.words import NOTE_SEPARATOR, listed
from rhythmlab.inference.design import STRATA
from rhythmlab.inference.mixed.feature_model import Design
from rhythmlab.inference.mixed.fits import Fit
from rhythmlab.inference.mixed.formula import GROUP, Variable
from rhythmlab.inference.mixed.kenward_roger import Estimates, MixedModel, Test
from rhythmlab.inference.mixed.marginal import (
    Comparison,
    Quantities,
    comparison,
    later_partners,
    slopes,
)
from rhythmlab.inference.multiplicity import bonferroni, holm
from rhythmlab.settings import Settings

_Row = dict[str, Any]
_MOST_LEVELS_PAIRED = 50  # of a factor other than group
_ROUNDING_T = 1e-10  # a smaller t ratio is rounding error
_NOT_ESTIMABLE = "not estimable: it needs a combination of levels that has no rows"
_COLUMNS = {
    "anova": ["term", *Test._fields, "p_holm", "note"],
    "contrasts": ["contrast", "by", *Estimates._fields, "note"],
    "means": ["group", "by", "mean", "se", "df"],
    "other_contrasts": [
        *["factor", "contrast", "by", "first_mean", "second_mean"],
        *[*Estimates._fields, "note"],
    ],
    "slopes": ["covariate", "by", *Estimates._fields, "at", "mean", "note"],
}


class _MainTables(NamedTuple):
    anova: pd.DataFrame
    contrasts: pd.DataFrame
    means: pd.DataFrame


class Effects(_MainTables):
    """Tests of each term, contrasts of each pair of groups, and estimated marginal means.

    Beside those three, a formula may fill `other_contrasts` and `slopes`.
    """

    other_contrasts: pd.DataFrame
    slopes: pd.DataFrame

    def filled_tables(self) -> dict[str, pd.DataFrame]:
        """The three main tables by name, and those of the other two that have rows."""
        further = {"other_contrasts": self.other_contrasts, "slopes": self.slopes}
        return self._asdict() | {name: table for name, table in further.items() if len(table)}


def _estimated(model: MixedModel, quantities: Quantities, fit: Fit) -> list[_Row]:
    """A row for each of the quantities."""
    rows = []
    note = NOTE_SEPARATOR.join(fit.notes)
    for labels, values in zip(quantities.labels, zip(*model.estimates(quantities.weights))):
        row = fit.labels | labels | dict(zip(Estimates._fields, values))
        if abs(row["t"]) < _ROUNDING_T:
            row["estimate"] = row["t"] = 0.0
        row["note"] = _NOT_ESTIMABLE if np.isnan(row["estimate"]) else note
        rows.append(row)
    return rows


def _compared(model: MixedModel, wanted: Comparison, fit: Fit) -> tuple[list[_Row], list[_Row]]:
    """The rows of one factor's means, and of its contrasts, with p corrected for the pairs."""
    means = _estimated(model, wanted.means, fit)
    for row in means:
        row["mean"] = row["estimate"]
    contrasts = _estimated(model, wanted.contrasts, fit)
    pair_counts = Counter(row["by"] for row in contrasts)
    for row, first, second in zip(contrasts, wanted.first, wanted.second):
        row["p"] = bonferroni(row["p"], pair_counts[row["by"]])
        row["first_mean"], row["second_mean"] = means[first]["mean"], means[second]["mean"]
    return means, contrasts


class _Wanted:
    """What is to be estimated of every feature with this design. The paper's model has only group."""

    def __init__(self, design: Design, settings: Settings) -> None:
        self.design = design
        self.comparisons: dict[Variable, Comparison] = {}
        self.slopes: list[tuple[Quantities, np.ndarray]] = []
        self.cells_without_group: dict[Variable, set[str]] = {}
        self.notes = []
        for variable in design.formula.fixed_variables:
            levels = design.data[variable].levels
            if levels is None:
                self.slopes.append(slopes(design, variable))
            elif variable != GROUP and len(levels) > _MOST_LEVELS_PAIRED:
                self.notes.append(f"{variable.column} has too many levels to list their pairs")
            elif variable == GROUP or settings.formula:
                self.comparisons[variable] = comparison(design, variable)
                self.cells_without_group[variable] = later_partners(design, variable)

    def add_rows(self, model: MixedModel, fit: Fit, tables: dict[str, list[_Row]]) -> None:
        for factor, wanted in self.comparisons.items():
            means, contrasts = _compared(model, wanted, fit)
            if factor == GROUP:
                tables["means"] += [row | {"group": row["level"]} for row in means]
                tables["contrasts"] += contrasts
                continue
            tables["other_contrasts"] += [row | {"factor": factor.name} for row in contrasts]
            for row in means:
                if row["by"] in self.cells_without_group[factor]:
                    by = f"{factor.name} = {row['level']}, {row['by']}"
                    tables["means"].append(row | {"group": "", "by": by})
        for quantities, mean_weights in self.slopes:
            rows = _estimated(model, quantities, fit)
            for row, mean in zip(rows, mean_weights @ model.coefficients):
                tables["slopes"].append(row | {"mean": mean})


def _term_rows(fit: Fit) -> list[_Row]:
    rows = []
    for term, test in fit.tests.items():
        without = fit.tests_without_wild.get(term, test)
        row = fit.labels | {"term": term, "notes": fit.notes, "wild_value": fit.wild_value}
        row |= test._asdict() if test else {"p_f": np.nan}
        rows.append(row | {"p_without": without.p_f if without else np.nan})
    return rows


def _correct_family(rows: list[_Row], alpha: float) -> None:
    """Give one term's rows their `p_holm`, and mark those whose result a wild value decides."""
    p = np.array([row["p_f"] for row in rows])
    for place, (row, corrected) in enumerate(zip(rows, holm(p))):
        row["p_holm"] = corrected
        if not row["wild_value"]:
            continue
        p_without = p.copy()
        p_without[place] = row["p_without"]
        outcome = (p[place] < alpha, corrected < alpha)
        if outcome != (p_without[place] < alpha, holm(p_without)[place] < alpha):
            instead = f"{row['p_without']:.2g}" if row["p_without"] >= 0 else "not to be had"
            row["wild_note"] = (
                f"one wild value ({row['wild_value']}) decides the test of "
                f"{term_in_words(row['term'])}: without it, p is {instead} in place of {p[place]:.2g}"
            )


def _finish_anova(rows: list[_Row], stratum_names: list[str], alpha: float) -> None:
    families: dict[str, list[_Row]] = {}
    for row in rows:
        families.setdefault(repr([row[name] for name in [*stratum_names, "term"]]), []).append(row)
    for family in families.values():
        _correct_family(family, alpha)
    for row in rows:
        wild = [row["wild_note"]] if "wild_note" in row else []
        row["note"] = NOTE_SEPARATOR.join(row["notes"] + wild)


def as_tables(fits: Iterable[Fit], settings: Settings) -> Effects:
    """All rows of all the `fits`, with each term's tests corrected across the features."""
    rows: dict[str, list[_Row]] = {name: [] for name in _COLUMNS}
    wanted = None
    for fit in fits:
        if fit.fitted:
            model, design = fit.fitted
            if wanted is None or wanted.design is not design:
                wanted = _Wanted(design, settings)
            fit.notes += wanted.notes
            wanted.add_rows(model, fit, rows)
        rows["anova"] += _term_rows(fit)
    stratum_names = [name for name in STRATA if any(name in row for row in rows["anova"][:1])]
    _finish_anova(rows["anova"], stratum_names, settings.alpha)
    tables = {}
    for name, columns in _COLUMNS.items():
        tables[name] = pd.DataFrame(rows[name], columns=[*stratum_names, "feature", *columns])
    effects = Effects(tables["anova"], tables["contrasts"], tables["means"])
    effects.other_contrasts, effects.slopes = tables["other_contrasts"], tables["slopes"]
    return effects


def distinct_notes(anova: pd.DataFrame, name_of: Callable[[str], str] = str) -> list[str]:
    """Each note once, with the `name_of` each feature that it is about, unless it is about all."""
    features_of: dict[str, dict[str, None]] = {}
    stratum_names = [name for name in STRATA if name in anova and anova[name].nunique() > 1]
    models = anova[[*stratum_names, "feature"]].drop_duplicates()
    for row in anova.to_dict("records"):
        where = "".join(f" at {name} {row[name]}" for name in stratum_names)
        for note in filter(None, row["note"].split(NOTE_SEPARATOR)):
            features_of.setdefault(note, {})[name_of(row["feature"]) + where] = None
    notes = []
    for note, features in features_of.items():
        notes.append(note if len(features) == len(models) else f"{note} ({listed(features, 4)})")
    return notes
