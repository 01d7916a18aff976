"""The mixed model of one feature: which terms its rows allow, and whether it can be fitted."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rhythmlab.inference.mixed.fixed_effects import RANK_TOLERANCE, FixedEffects
from rhythmlab.inference.mixed.formula import GENDER, GROUP, SPEAKER, Formula
from rhythmlab.inference.mixed.kenward_roger import MixedModel
from rhythmlab.inference.mixed.random_effects import Grouping, RandomEffects
from rhythmlab.inference.mixed.reml import NoConvergence
from rhythmlab.inference.mixed.speaker_effects import (
    choose_default_random_terms,
    require_speaker_intercept,
)
from rhythmlab.inference.mixed.variables import Data, as_grouping, cells_of, speakers_in

GENDER_CONFOUNDED = "gender cannot be told from group, so the difference may be one of gender"
_LEAST_RELATIVE_RANGE = 1e-12  # of the largest value: a smaller range is rounding error
_LEAST_RESIDUAL_SHARE = 1e-12  # of the variance: a smaller residual one is rounding error
_TOO_EVEN = "the values vary too little within groups or speakers"


class NoTest(Exception):
    """A feature cannot be tested. The message is the reason."""


class Design(NamedTuple):
    """All of a model that does not depend on the feature. The `note` says why gender is not in it."""

    formula: Formula
    data: Data
    fixed: FixedEffects
    random: RandomEffects
    note: str = ""


def _df_between(fixed: FixedEffects, grouping: Grouping) -> int:
    """The grouping's levels, less the effects that only a comparison of levels can estimate."""
    _, first_rows = np.unique(grouping.level_of_row, return_index=True)
    deviations = fixed.basis - fixed.basis[first_rows[grouping.level_of_row]]
    effects_within = int(np.linalg.matrix_rank(deviations, tol=RANK_TOLERANCE))
    effects_between = fixed.basis.shape[1] - effects_within
    return grouping.levels - effects_between


def _why_without_gender(design: Design) -> str:
    genders = len(design.data[GENDER].levels or [])
    if genders == 1:
        return "it has one level, or is not given"
    if design.fixed.df((GENDER,)) < genders - 1:
        return GENDER_CONFOUNDED
    if any(_df_between(design.fixed, grouping) < 1 for grouping in design.random.groupings):
        return "too few speakers"
    return ""


def _design(formula: Formula, data: Data, is_default: bool) -> Design:
    if GROUP in data and len(data[GROUP].levels or []) < 2:
        raise NoTest("fewer than two groups have values")
    if len(speakers_in(data)) == 0:
        raise NoTest("no row has all the values that the model needs")
    if is_default:
        formula = formula._replace(random=choose_default_random_terms(data))
        data = {**data, as_grouping(GROUP): data[GROUP]}
    fixed = FixedEffects(formula.fixed, data)
    require_speaker_intercept(formula, data)
    random = RandomEffects(formula.random, data)
    design = Design(formula, data, fixed, random)
    reason = _why_without_gender(design) if is_default else ""
    if reason:
        formula = formula._replace(fixed=((GROUP,),))
        fixed = FixedEffects(formula.fixed, data)
        design = Design(formula, data, fixed, random, f"gender left out: {reason}")
    for grouping in random.groupings:
        if _df_between(design.fixed, grouping) >= 1:
            continue
        if grouping.name == "speaker":
            raise NoTest("too few speakers to tell a group's effect from a speaker's")
        raise NoTest(f"too few levels of {grouping.name} to tell their effects from the fixed ones")
    return design


class Fitter:
    """Fits one formula to features of the same rows, and shares the work that they have in common.

    If the formula `is_default`, its random terms follow the pairing of the speakers, and gender
    leaves the model where its effect cannot be estimated.
    """

    def __init__(self, formula: Formula, data: Data, *, is_default: bool = False) -> None:
        self._formula, self._data, self._is_default = formula, data, is_default
        self.is_complete = np.all([values.is_known() for values in data.values()], axis=0)
        self._kept: dict[bytes, Design] = {}
        # A unit is one speaker in one group.
        self._units = speakers_in(data)
        if GROUP in data:
            self._units = cells_of((as_grouping(SPEAKER), GROUP), data)
        _, self._first_rows = np.unique(self._units, return_index=True)
        unit_first_rows = self._first_rows[self._units]
        self._is_constant_within_units = all(
            np.array_equal(numbers, numbers[unit_first_rows], equal_nan=True)
            for numbers, _ in data.values()
        )

    def usable_rows(self, y: np.ndarray) -> np.ndarray:
        """The indices of the rows with all values. Rows that only repeat a unit's first count once."""
        rows = np.flatnonzero(self.is_complete & ~np.isnan(y))
        if not self._is_constant_within_units:
            return rows
        units = self._units[rows]
        value_of_unit = np.empty(len(self._first_rows))
        value_of_unit[units] = y[rows]
        if np.array_equal(y[rows], value_of_unit[units]):
            return rows[np.unique(units, return_index=True)[1]]
        return rows

    def validate_design(self) -> None:
        """Raise the `RhythmlabError` that fitting a feature without missing values would raise."""
        with suppress(NoTest):
            self._design(np.flatnonzero(self.is_complete))

    def _design(self, rows: np.ndarray) -> Design:
        key = rows.tobytes()
        if key in self._kept:
            return self._kept[key]
        data = {variable: values.rows(rows) for variable, values in self._data.items()}
        design = _design(self._formula, data, self._is_default)
        if not self._kept or len(rows) == self.is_complete.sum():  # most features have every row
            self._kept = {key: design}
        return design

    def fit(self, y: np.ndarray, rows: np.ndarray) -> tuple[MixedModel, Design]:
        """The model of `y` in some of its usable `rows`. Raises `NoTest` if there can be none."""
        design = self._design(rows)
        y = y[rows]
        if np.ptp(y) <= _LEAST_RELATIVE_RANGE * np.abs(y).max():
            raise NoTest("the values do not vary")
        if len(y) <= design.fixed.basis.shape[1]:
            raise NoTest("there are no more rows than fixed effects")
        try:
            with np.errstate(divide="raise", invalid="raise"):
                model = MixedModel(y, design.fixed, design.random)
        except np.linalg.LinAlgError, FloatingPointError:
            raise NoTest(_TOO_EVEN) from None
        except NoConvergence:
            raise NoTest(f"the fit does not converge. Perhaps {_TOO_EVEN}") from None
        if model.residual_variance <= _LEAST_RESIDUAL_SHARE * y.var():
            raise NoTest(_TOO_EVEN)
        return model, design
