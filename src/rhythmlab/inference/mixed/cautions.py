"""Plain notes on what may make a mixed model mislead."""

import math

import numpy as np
import pandas as pd

from rhythmlab.formats.words import counted, listed
from rhythmlab.inference.genders import gender_imbalance
from rhythmlab.inference.mixed.feature_model import Design
from rhythmlab.inference.mixed.formula import GENDER, GROUP, Formula, Variable, term_name
from rhythmlab.inference.mixed.kenward_roger import MixedModel
from rhythmlab.inference.mixed.variables import (
    Data,
    Values,
    as_grouping,
    cells_of,
    levels_like_blanks,
    speakers_in,
)

_BY_SPEAKER = as_grouping(Variable("speaker"))
_WELL_FILLED_ROWS = 10
_MOST_CODES = 12  # a column with so few different numbers may stand for categories


def on_blanks(data: Data) -> list[str]:
    """How many rows lack each of the formula's variables, and which levels may be meant as blanks."""
    speakers = speakers_in(data)
    notes = []
    for variable, values in data.items():
        is_known = values.is_known()
        if not is_known.all():
            rows = counted(int((~is_known).sum()), "row")
            note = f"{rows} left out, for want of a value of {variable.column}"
            lost = len(set(speakers) - set(speakers[is_known]))
            if lost:
                note += f", and with them the whole of {counted(lost, 'speaker')}"
            notes.append(note)
        for level in levels_like_blanks(variable, values):
            notes.append(
                f"'{level}' counts as a level of {variable.column}: if it means that the value is "
                "missing, leave those cells blank"
            )
    return list(dict.fromkeys(notes))


def on_genders(rows: pd.DataFrame, formula: Formula) -> list[str]:
    """Where the groups differ in gender, and the model cannot wholly allow for that."""
    is_allowed_for = GENDER in formula.predictors and (rows["gender"] != "").all()
    if GROUP not in formula.predictors or is_allowed_for:
        return []
    imbalance = gender_imbalance(rows)
    return [f"{imbalance}, so a difference may be one of gender"] if imbalance else []


def _has_term_by_speaker(formula: Formula, factor: Variable) -> bool:
    for effects, grouping in formula.random:
        columns = {variable.column for term in (*effects, grouping) for variable in term}
        if {"speaker", factor.column} <= columns:
            return True
    return False


def _cells_with_speakers(data: Data, variable: Variable) -> int:
    """How many combinations of a speaker and a value of the variable there are."""
    _, codes = np.unique(data[variable].numbers, return_inverse=True)
    coded = {_BY_SPEAKER: data[_BY_SPEAKER], variable: Values(codes)}
    return int(cells_of((_BY_SPEAKER, variable), coded).max()) + 1


def _on_random_terms(design: Design) -> list[str]:
    """Where rows that belong together would count as separate evidence."""
    speakers = speakers_in(design.data)
    speaker_count = speakers.max() + 1
    notes = []
    for factor in design.formula.fixed_variables:
        numbers, levels = design.data[factor]
        is_continuous = levels is None and len(np.unique(numbers)) > _MOST_CODES
        if is_continuous or _has_term_by_speaker(design.formula, factor):
            continue
        cell_count = _cells_with_speakers(design.data, factor)
        if speaker_count < cell_count < len(speakers):
            notes.append(
                f"{factor.column} varies within speakers and has no random term, so its p may be "
                f"too small: give the formula (1 + {factor.name} | speaker)"
            )
    return notes


def _on_fixed_terms(design: Design) -> list[str]:
    """Where a term has fewer effects of its own than its levels promise."""
    constant, entangled = [], []
    for term in design.formula.fixed:
        values = [design.data[variable] for variable in term]
        if any(np.ptp(numbers) == 0 for numbers, _ in values):
            constant.append(term_name(term))
            continue
        promised = math.prod(len(levels) - 1 for _, levels in values if levels)
        if len(set(term) & set(design.fixed.nested_cells.levels)) > 1:
            promised = 1  # a nested factor lacks combinations by design
        if design.fixed.df(term) < promised:
            entangled.append(term_name(term))
    notes = []
    if constant:
        notes.append(f"no test of {listed(constant)}: there is only one level or value")
    if len(entangled) == 1:
        notes.append(
            f"{entangled[0]} cannot be told apart from the other terms, wholly or in part, as "
            "where some combination of levels has no rows"
        )
    elif entangled:
        notes.append(
            f"{listed(entangled)} cannot be told apart, wholly or in part. Each test is only of "
            "what its term adds to the others"
        )
    return notes


def _on_codes(design: Design) -> list[str]:
    """Where a covariate holds a few whole numbers in a row, as codes for categories do."""
    notes = []
    for variable in design.formula.fixed_variables:
        numbers, levels = design.data[variable]
        if levels is not None or variable.function:
            continue
        different = np.unique(numbers)
        is_counted_up = different[0] in (0, 1) and (np.diff(different) == 1).all()
        if is_counted_up and 1 < len(different) <= _MOST_CODES:
            notes.append(
                f"{variable.column} counts as a quantity, with one slope: if its numbers stand for "
                f"categories, write factor({variable.column})"
            )
    return notes


def _on_lone_levels(design: Design) -> list[str]:
    """Where a slip of typing may have made a level of its own."""
    notes = []
    for factor in design.formula.fixed_variables:
        numbers, levels = design.data[factor]
        if levels is None or factor in (GROUP, GENDER):
            continue
        counts = np.bincount(numbers)
        lone = [repr(levels[place]) for place in np.flatnonzero(counts == 1)]
        if lone and np.median(counts) >= _WELL_FILLED_ROWS:
            notes.append(
                f"only one row has the {factor.column} {listed(lone)}, which may be mistyped"
            )
    return notes


def on_design(design: Design) -> list[str]:
    """What holds for every feature that has this design."""
    notes = [design.note] if design.note else []
    for check in (_on_random_terms, _on_fixed_terms, _on_codes, _on_lone_levels):
        notes += check(design)
    return notes


def on_fit(model: MixedModel, design: Design) -> list[str]:
    """Where the data cannot support the random terms."""
    if not model.has_separable_variances():
        if len(design.random.parameters) == 1:
            return []  # with one row for each speaker, the model is rightly least squares
        return ["some random terms cannot be told from each other or from the residual: use fewer"]
    notes = []
    for grouping in design.random.groupings:
        if grouping.name not in model.singular:
            continue
        if grouping.width == 1:
            notes.append(f"singular fit: the variance of {grouping.name} is estimated as 0")
        else:
            notes.append(
                f"singular fit: the effects of {grouping.name} have a variance of 0 or a "
                "correlation of ±1, and a simpler random term may do"
            )
    return notes
