"""The by-speaker random effects that a design requires."""

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.words import listed
from rhythmlab.inference.mixed.formula import (
    BY_SPEAKER,
    GROUP,
    INTERCEPT,
    SPEAKER,
    Formula,
    RandomTerm,
    Variable,
    format_formula,
)
from rhythmlab.inference.mixed.variables import (
    Data,
    as_grouping,
    cells_of,
    choose_codings,
    columns_of,
    speakers_in,
)
from rhythmlab.limits import RANDOM_VARIANCES

_MAX_BETWEEN_SPEAKER_PROPORTION = 0.01  # allows for a few missing rows in a within-speaker design
_ROUNDING = 1e-9

GROUP_SLOPE = (RandomTerm((INTERCEPT, (GROUP,)), (SPEAKER,)),)
"""``(1 + group | speaker)``."""
SPEAKER_BY_GROUP = (BY_SPEAKER, RandomTerm((INTERCEPT,), (SPEAKER, GROUP)))
"""``(1 | speaker) + (1 | speaker:group)``: the same with one variance for all group differences."""


def choose_default_random_terms(data: Data) -> tuple[RandomTerm, ...]:
    """Choose the random terms of the default model.

    A speaker who has several rows in each of several groups needs a random effect of group, or
    those rows would count as independent replications of the group difference. Over two groups get
    an unstructured covariance matrix only if enough speakers are in every pair to estimate it.
    """
    speakers, groups = speakers_in(data), data[GROUP].numbers
    row_counts = np.zeros((speakers.max() + 1, groups.max() + 1), int)
    np.add.at(row_counts, (speakers, groups), 1)
    is_member = (row_counts > 0).astype(float)
    if is_member.sum(axis=1).max() == 1 or row_counts.max() == 1:
        return (BY_SPEAKER,)
    group_count = row_counts.shape[1]
    is_estimable = (is_member.T @ is_member).min() > 2 * group_count
    is_within_limit = group_count * (group_count + 1) // 2 <= RANDOM_VARIANCES
    return (
        GROUP_SLOPE if group_count == 2 or (is_estimable and is_within_limit) else SPEAKER_BY_GROUP
    )


def _assign_cells(term: RandomTerm, data: Data) -> np.ndarray:
    return cells_of(tuple(map(as_grouping, term.grouping)), data)


def _is_speaker_intercept(term: RandomTerm, data: Data) -> bool:
    """Tell whether `term` has an intercept for each speaker, under any name or parametrisation."""
    speakers, cells = speakers_in(data), _assign_cells(term, data)
    combination_count = len(np.unique(speakers * len(cells) + cells))
    is_by_speaker = combination_count == speakers.max() + 1 == cells.max() + 1
    # The indicator columns of a factor sum to the intercept.
    return is_by_speaker and any(all(data[v].levels for v in effect) for effect in term.effects)


def _compute_between_speaker_proportion(variable: Variable, data: Data) -> float:
    """Compute the proportion of the variance of `variable` that lies between the speakers."""
    term = (variable,)
    columns = pd.DataFrame(columns_of(term, data, choose_codings(term, [INTERCEPT], data)))
    total = columns.var().sum()
    return (
        columns.groupby(speakers_in(data)).transform("mean").var().sum() / total if total else 0.0
    )


def require_speaker_intercept(formula: Formula, data: Data) -> None:
    """Reject a formula that compares speakers with each other as if their rows were independent.

    `data` holds complete rows only. The error message gives the corrected formula.
    """
    row_counts = np.bincount(speakers_in(data))
    if len(row_counts) < 2 or row_counts.max() == 1:
        return
    if any(_is_speaker_intercept(term, data) for term in formula.random):
        return
    has_fixed_speakers = any(variable.column == "speaker" for variable in formula.fixed_variables)
    # Fixed speaker effects leave a valid comparison within speakers, unless there is none.
    max_proportion = 1 - _ROUNDING if has_fixed_speakers else _MAX_BETWEEN_SPEAKER_PROPORTION
    between_speakers = [
        variable.column
        for variable in formula.fixed_variables
        if variable.column != "speaker"
        and _compute_between_speaker_proportion(variable, data) > max_proportion
    ]
    if not between_speakers:
        return
    fixed = [term for term in formula.fixed if all(v.column != "speaker" for v in term)]
    # A grouping with one row for each level only duplicates the residual.
    random = [t for t in formula.random if _assign_cells(t, data).max() + 1 < row_counts.sum()]
    corrected = format_formula(Formula(tuple(fixed), (BY_SPEAKER, *random)))
    raise RhythmlabError(
        f"The formula compares speakers by {listed(between_speakers)}, but has no random intercept "
        "for speaker. Each speaker's rows would count as independent observations, and p would be "
        f"far too small. Use this formula: {corrected}"
    )
