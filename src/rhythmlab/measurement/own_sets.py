"""A user's own functions as feature sets.

They run in the user's process and are never cached. A function can depend on anything, such as a
variable or a file, so no key could tell when its stored results had gone stale.
"""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd

from rhythmlab.acoustics.speech import Speech
from rhythmlab.errors import RhythmlabError, Unusable
from rhythmlab.formats.tables import LABELS
from rhythmlab.measurement.sets import OwnSet

OwnValues = list[dict[str, float]]
"""One utterance's columns from each function."""


def _name(function: OwnSet) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _number(value: object) -> float | None:
    """The value as a float, with NaN for a blank. None if a table cannot hold it."""
    if value is np.ma.masked:
        return math.nan
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if value is None or value is pd.NA:
        return math.nan
    if isinstance(value, Real) and not math.isinf(value):
        return float(value)
    return None


def _checked(result: object, who: str) -> dict[str, float]:
    """The `result` as numbers by column. `who` names the function and the sound."""
    if not isinstance(result, Mapping | pd.Series):
        raise RhythmlabError(
            f"{who} returned a value of type {type(result).__name__}. It must return a "
            'dictionary of columns and numbers, such as {"my_measure": 1.5}.'
        )
    numbers = {}
    for column, value in result.items():
        if not isinstance(column, str) or not column.strip():
            raise RhythmlabError(f"{who} returned the column {column!r}. A name must be text.")
        number = _number(value)
        if number is None:
            raise RhythmlabError(
                f"{who} returned {value!r:.40} for '{column}'. It must be one finite number, or "
                "None where there is no value."
            )
        numbers[column] = number
    return numbers


def own_values(functions: Sequence[OwnSet], speech: Speech, sound_name: str) -> OwnValues:
    """Each function's numbers for one sound. An `Unusable` that one raises is passed on."""
    found = []
    for function in functions:
        who = f"For {sound_name}, the function {_name(function)}"
        try:
            # A copy, so that a function which alters the samples cannot affect the next one.
            result = function(copy.deepcopy(speech))
        except Unusable:
            raise
        except Exception as error:
            error.add_note(f"{who} raised this.")
            raise
        found.append(_checked(result, who))
    return found


def own_columns(
    functions: Sequence[OwnSet], values: Mapping[int, OwnValues], taken: Iterable[str]
) -> pd.DataFrame:
    """A table with a row for each key of `values`. A column that a row lacks is blank there.

    No function may use a name that is `taken`, or that another function has.
    """
    used = {name.casefold() for name in [*taken, *LABELS]}
    tables = []
    for position, function in enumerate(functions):
        table = pd.DataFrame([found[position] for found in values.values()], index=list(values))
        for column in table.columns:
            if column.casefold() in used:
                raise RhythmlabError(
                    f"The function {_name(function)} returned the column '{column}', but that "
                    "name is taken. Give it another."
                )
        used |= {column.casefold() for column in table.columns}
        tables.append(table)
    return pd.concat(tables, axis=1)
