"""A model's formula: its variables, its fixed terms and its random terms."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rhythmlab.formats.headers import resolve_heading

AS_FACTOR, LOG, SCALE = "factor", "log", "scale"
"""The functions that a formula may apply to a column."""


class Variable(NamedTuple):
    """A table's column, perhaps inside one of the functions above."""

    column: str
    function: str = ""

    @property
    def name(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Term = tuple[Variable, ...]
"""One variable, or the interaction of several."""
INTERCEPT: Term = ()
GROUP, GENDER, SPEAKER = Variable("group"), Variable("gender"), Variable("speaker")


def term_name(term: Term) -> str:
    """As R names it, such as ``group:style``."""
    return ":".join(variable.name for variable in term)


class RandomTerm(NamedTuple):
    """``(effects | grouping)``. Its effects may be correlated with each other."""

    effects: tuple[Term, ...]
    grouping: Term


class Formula(NamedTuple):
    """The `fixed` terms, without the intercept and with interactions last, and the `random` ones."""

    fixed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]

    @property
    def predictors(self) -> list[Variable]:
        """The variables that have a fixed or a random effect."""
        terms = list(self.fixed)
        for random_term in self.random:
            terms += random_term.effects
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def groupings(self) -> list[Variable]:
        """The variables that stand after a bar."""
        return list(dict.fromkeys(variable for term in self.random for variable in term.grouping))

    @property
    def columns(self) -> list[str]:
        """Every column that the formula names."""
        return list(dict.fromkeys(variable.column for variable in self.predictors + self.groupings))

    @property
    def factor_columns(self) -> list[str]:
        """The columns that are categories even if they hold numbers."""
        factors = [variable for variable in self.predictors if variable.function == AS_FACTOR]
        return [variable.column for variable in factors + self.groupings]

    @property
    def fixed_variables(self) -> list[Variable]:
        """The variables of the fixed terms."""
        return list(dict.fromkeys(variable for term in self.fixed for variable in term))


BY_SPEAKER = RandomTerm((INTERCEPT,), (SPEAKER,))
PAPERS_FORMULA = Formula(((GROUP,), (GENDER,)), (BY_SPEAKER,))


def _format_term(term: Term) -> str:
    names = []
    for column, function in term:
        quoted = column if re.fullmatch(r"[A-Za-z]\w*", column, re.ASCII) else f"`{column}`"
        names.append(Variable(quoted, function).name)
    return ":".join(names) or "1"


def format_formula(formula: Formula) -> str:
    """Return the lme4 notation that `read_formula` parses to `formula`."""
    summands = [_format_term(term) for term in formula.fixed]
    for effects, grouping in formula.random:
        effect_names = [_format_term(effect) for effect in effects]
        if INTERCEPT not in effects:
            effect_names.insert(0, "0")
        summands.append(f"({' + '.join(effect_names)} | {_format_term(grouping)})")
    return " + ".join(summands)


def resolve_formula_headings(text: str, headings: Mapping[str, str]) -> str:
    """Rewrite a formula that names a table's own headings, such as ``Language``, with column names.

    `headings` maps each heading that was renamed on reading to its column name. A formula that
    names none of them is returned unchanged.
    """
    formula = read_formula(text)
    columns = {name: resolve_heading(name, headings) for name in formula.columns}
    if all(name == column for name, column in columns.items()):
        return text

    def rename_term(term: Term) -> Term:
        return tuple(Variable(columns[name], function) for name, function in term)

    random = [
        RandomTerm(tuple(map(rename_term, effects)), rename_term(grouping))
        for effects, grouping in formula.random
    ]
    return format_formula(Formula(tuple(map(rename_term, formula.fixed)), tuple(random)))


def read_formula(text: str) -> Formula:
    """The right side of an lme4 formula. A blank text means the paper's model."""
    if not text:
        return PAPERS_FORMULA
    from rhythmlab.inference.mixed.parsing import parse  # slow to import, and seldom needed

    return parse(text)
