"""A table's columns as a formula's variables: factors with levels, or numbers."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError, suggestion
from rhythmlab.formats.cells import BLANKS
from rhythmlab.formats.headers import ALIASES
from rhythmlab.formats.labels import as_seen
from rhythmlab.formats.missing_values import MissingValues
from rhythmlab.formats.numeric import is_number, numbers_in
from rhythmlab.formats.words import ordered
from rhythmlab.inference.design import people
from rhythmlab.inference.mixed.formula import AS_FACTOR, LOG, SCALE, Formula, Term, Variable
from rhythmlab.settings import REGIONS, Settings

_LABELS = ("group", "speaker", "gender")  # always factors. A blank gender is a level
_PHONES = ("consonant", "vowel")  # t and T may be two
# The other `BLANKS`, such as "none", "?" and "-", may be levels.
_NO_LEVEL = ("", "NA", "N/A", "n/a", "N/a", "#N/A", "#n/a", "NaN", "--undefined--")
_MISSING = -1


class Values(NamedTuple):
    """A number for each row. For a factor it is the place of the row's level among the `levels`."""

    numbers: np.ndarray
    levels: list[str] | None = None

    def is_known(self) -> np.ndarray:
        if self.levels is None:
            return ~np.isnan(self.numbers)
        return self.numbers != _MISSING

    def rows(self, chosen: np.ndarray) -> Values:
        """Some of the rows, with only the levels that they have."""
        if self.levels is None:
            return Values(self.numbers[chosen])
        present, numbers = np.unique(self.numbers[chosen], return_inverse=True)
        return Values(numbers, [self.levels[place] for place in present])


Data = Mapping[Variable, Values]


def require_columns(formula: Formula, columns: list[str]) -> None:
    """Fail, with the nearest name, if the formula names a column that is not among these."""
    for name in formula.columns:
        if name not in columns and name != "gender":  # a missing gender is blank
            by_spelling = {column.casefold(): column for column in columns}
            hint = suggestion(name, columns)
            for spelling in (name.casefold(), f"user_{name}".casefold()):
                if spelling in by_spelling:
                    hint = suggestion(by_spelling[spelling], columns)
            for ours, aliases in ALIASES.items():
                if name.casefold() in aliases and name.casefold() not in by_spelling:
                    hint = suggestion(ours, [ours])
            raise RhythmlabError(f"The formula names '{name}', but there is no such column.{hint}")


def require_no_strata(formula: Formula, table: pd.DataFrame) -> None:
    """Fail if the formula would pool the windows of an utterance, or the regions of a token."""
    is_ours = {
        "window_s": True,
        "region": "region" in table and table["region"].isin(REGIONS).all(),
    }
    for name in formula.columns:
        if is_ours.get(name):
            raise RhythmlabError(
                f"The formula names '{name}', whose rows measure the same speech and are always "
                f"analysed apart. A column of yours by that name is 'user_{name}' in a feature table."
            )


def _as_text(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        column = column.map("{:.15g}".format, na_action="ignore")
    return column.astype(object).fillna("").astype(str).str.strip()


def _factor(column: pd.Series, missing_values: MissingValues) -> Values:
    text = _as_text(column)
    levels = ordered(text.unique())
    if column.name not in _LABELS:
        missing_values.require_unambiguous({}, {str(column.name): levels})
        no_level = ("",) if missing_values.is_disabled else _NO_LEVEL
        levels = [level for level in levels if level not in no_level]
    if column.name not in _LABELS + _PHONES:
        _require_one_spelling(str(column.name), levels)
    return Values(pd.Index(levels).get_indexer(text), levels)


def levels_like_blanks(variable: Variable, values: Values) -> list[str]:
    """The levels of a user's factor that some people write for a missing value."""
    if variable.column in _LABELS + _PHONES:
        return []
    return [level for level in values.levels or [] if level.casefold() in BLANKS]


def _require_one_spelling(name: str, levels: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        if first.setdefault(as_seen(level), level) != level:
            raise RhythmlabError(
                f"Column '{name}' has both '{first[as_seen(level)]}' and '{level}'. Spell them "
                "alike if they are one, or more differently if they are two."
            )


def _numbers(column: pd.Series) -> np.ndarray | None:
    """The column as numbers, or None if it holds words. Fails if it has both."""
    if pd.api.types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    places, cells = pd.factorize(_as_text(column))
    filled = [cell for cell in cells if cell.casefold() not in BLANKS]
    words = [cell for cell in filled if not is_number(cell)]
    if not words:
        return np.array(numbers_in(list(cells), str(column.name)))[places]
    if len(words) < len(filled):
        number = next(cell for cell in filled if is_number(cell))
        raise RhythmlabError(
            f"Column '{column.name}' has both numbers ({number}) and text ('{words[0]}'). Mend "
            f"that, or write {AS_FACTOR}({column.name}) in the formula if all are categories."
        )
    return None


def _predictor(column: pd.Series, variable: Variable, missing_values: MissingValues) -> Values:
    name = variable.column
    is_factor = variable.function == AS_FACTOR or name in _LABELS
    numbers = None if is_factor else _numbers(column)
    if numbers is None:
        if variable.function in (LOG, SCALE):
            raise RhythmlabError(f"{variable.name} needs numbers, and '{name}' holds categories.")
        return _factor(column, missing_values)
    missing_values.require_unambiguous({name: numbers}, {})
    if np.isinf(numbers).any():
        raise RhythmlabError(f"Column '{name}' must hold finite numbers or blanks.")
    if variable.function == LOG:
        if (numbers <= 0).any():
            raise RhythmlabError(
                f"{variable.name} needs numbers above 0, and one is {np.nanmin(numbers):g}."
            )
        return Values(np.log(numbers))
    if variable.function == SCALE:
        series = pd.Series(numbers)
        return Values(((series - series.mean()) / (series.std() or 1)).to_numpy())
    return Values(numbers)


def as_grouping(variable: Variable) -> Variable:
    """After a bar, a column is a factor even if it holds numbers."""
    return Variable(variable.column, AS_FACTOR)


def speakers_in(data: Data) -> np.ndarray:
    """A number for each row's speaker."""
    return data[as_grouping(Variable("speaker"))].numbers


def speaker_name(data: Data, row: int) -> str:
    """Whose a row is."""
    numbers, names = data[as_grouping(Variable("speaker"))]
    return (names or [])[numbers[row]]


def variables_of(table: pd.DataFrame, formula: Formula, settings: Settings) -> Data:
    """The values of each of the formula's variables. The speakers are always among them."""
    missing_values = MissingValues(settings.missing_values)
    table = missing_values.mask_table(table, [n for n in formula.columns if n not in _LABELS])
    speakers = people(table, settings)
    _, first_rows = np.unique(speakers, return_index=True)
    named = Values(speakers, table["speaker"].iloc[first_rows].tolist())
    data = {as_grouping(Variable("speaker")): named}
    for variable in formula.groupings:
        if as_grouping(variable) not in data:
            data[as_grouping(variable)] = _factor(table[variable.column], missing_values)
    for variable in formula.predictors:
        if variable.column == "speaker":
            data[variable] = named
        else:
            data[variable] = _predictor(table[variable.column], variable, missing_values)
    return data


def cells_of(term: Term, data: Data) -> np.ndarray:
    """A number from 0 for each row's combination of the levels of some factors."""
    cells = data[term[0]].numbers
    for variable in term[1:]:
        combined = cells * len(cells) + data[variable].numbers  # no level reaches len(cells)
        _, cells = np.unique(combined, return_inverse=True)
    return cells


def column_count(term: Term, data: Data) -> int:
    """How many columns `columns_of` gives."""
    count = 1
    for variable in term:
        count *= len(data[variable].levels or [""])
    return count


class Coding(NamedTuple):
    """The linear transformation of a covariate in a design matrix."""

    origin: float
    unit: float

    def apply(self, numbers: np.ndarray) -> np.ndarray:
        """Return `numbers` relative to `origin`, in multiples of `unit`."""
        return (numbers - self.origin) / self.unit


def choose_codings(term: Term, terms: Collection[Term], data: Data) -> dict[Variable, Coding]:
    """Choose a well-conditioned coding for each covariate of `term`, one of the model's `terms`.

    A covariate far from zero is nearly collinear with the intercept, so it is centred wherever the
    model has the lower-order terms that absorb the shift. Elsewhere, as in ``(0 + x | speaker)``,
    the zero point is part of the model's definition and is kept.
    """

    def is_spanned(lower: frozenset[Variable]) -> bool:
        """Tell whether a model term is `lower`, or `lower` crossed with further factors."""
        supersets = (set(other) - lower for other in terms if lower <= set(other))
        return any(all(data[variable].levels for variable in extra) for extra in supersets)

    lower_terms = {frozenset(term)}
    codings = {}
    for variable in term:
        numbers, levels = data[variable]
        if levels is not None:
            continue
        required = {lower - {variable} for lower in lower_terms}
        origin = 0.0
        if all(map(is_spanned, required)):
            origin = numbers.min() / 2 + numbers.max() / 2
            lower_terms |= required
        codings[variable] = Coding(origin, np.abs(numbers - origin).max() or 1.0)
    return codings


def columns_of(term: Term, data: Data, codings: Mapping[Variable, Coding]) -> np.ndarray:
    """A column of 0 and 1 for each combination of the term's levels, times its coded covariates."""
    rows = len(speakers_in(data))
    columns = np.ones((rows, 1))
    for variable in term:
        numbers, levels = data[variable]
        if levels is None:
            variable_columns = codings[variable].apply(numbers[:, None])
        else:
            variable_columns = numbers[:, None] == np.arange(len(levels))
        columns = (columns[:, :, None] * variable_columns[:, None, :]).reshape(rows, -1)
    return columns
