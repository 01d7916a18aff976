"""Tables of measurements as DataFrames, to and from CSV."""

import logging
import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.cells import guard
from rhythmlab.formats.labels import labels
from rhythmlab.formats.numeric import DoubtfulMark, numbers
from rhythmlab.formats.sheets import Sheet, read_sheet
from rhythmlab.settings import REGIONS

log = logging.getLogger("rhythmlab")
LABELS = ("file", "group", "speaker", "gender", "consonant", "vowel", "place", "region", "window_s")
"""Columns that describe a row, and are never features."""

_HINT = "Write, say, '^am_' for all that start so, or 'f1|f2' for either."
_COLUMNS_NAMED = 12  # in an error message


def matching(columns: Iterable[str], pattern: str) -> list[str]:
    """The feature columns in which `re.search` finds `pattern`."""
    features = [str(name) for name in columns if name not in LABELS]
    try:
        found = [name for name in features if re.search(pattern, name)]
    except re.error as error:
        raise RhythmlabError(f"'{pattern}' is not a regular expression: {error}. {_HINT}") from None
    if not found:
        some = ", ".join(features[:_COLUMNS_NAMED])
        if len(features) > _COLUMNS_NAMED:
            some += ", …"
        raise RhythmlabError(f"No column matches '{pattern}'. The table has: {some}. {_HINT}")
    return found


def _numbers_or_text(sheet: Sheet, column: str) -> list[float] | list[str]:
    try:
        return numbers(sheet, column)
    except DoubtfulMark:
        raise
    except RhythmlabError:
        return sheet.text(column)


def _holds_our_regions(sheet: Sheet, column: str) -> bool:
    """Whether it names parts of a token. Any other ``Region`` is the user's own, and stays so."""
    return column.casefold() == "region" and set(sheet.text(column)) <= set(REGIONS)


def read_table(path: str | Path, features: str | None = None) -> pd.DataFrame:
    """Read a table of measurements, with its labels as they are written.

    Unlike `pandas.read_csv`, this keeps a speaker ``007`` or ``NA`` as text, and understands
    semicolons, tabs, decimal commas and Excel workbooks.

    Parameters
    ----------
    path : str or Path
        A CSV, TSV or Excel file with the columns `group` and `speaker`.
    features : str, optional
        A regular expression, such as ``"^am_"``. Only the labels and the columns that match it
        are read, and the latter must hold numbers. Without it every column is read, and each
        that is no label and holds only numbers becomes numeric.

    Returns
    -------
    pandas.DataFrame
        The file's rows, with NaN for a blank number. It always has a column `gender`: F, M,
        blank, or any other answer in lower case.

    Raises
    ------
    RhythmlabError
        If the file cannot be read, a group or speaker is blank or spelt in two ways, a number
        could be read in two ways, or `features` matches no column or one that holds text.

    Examples
    --------
    >>> table = rl.read_table("tokens/manifest.csv")
    >>> table.groupby("group")["speaker"].nunique().to_dict()
    {'Alpha': 2, 'Beta': 2}
    """
    return convert_sheet(read_sheet(Path(path), ("group", "speaker")), features)


def convert_sheet(
    sheet: Sheet,
    features: str | None,
    predictors: Collection[str] = (),
    factors: Collection[str] = (),
) -> pd.DataFrame:
    """Convert a sheet as `read_table` does, with a model's `predictors`, whose `factors` stay text.

    With predictors, a column that is not requested is there but blank, so that its name can be
    suggested for a misspelt one. ``attrs["headings"]`` holds the sheet's renamed headings.
    """
    for note in sheet.notes:
        log.warning(note)
    wanted = matching(sheet.columns, features) if features else []
    columns: dict[str, list[str] | list[float]] = {}
    for name in sheet.columns:
        if _holds_our_regions(sheet, name):
            columns["region"] = sheet.text(name)
        elif name in LABELS and name != "window_s":  # the one label that is a number
            columns[name] = sheet.text(name)
        elif not features:
            columns[name] = _numbers_or_text(sheet, name)
        elif name in wanted or name == "window_s":
            columns[name] = numbers(sheet, name)
        elif name in factors:
            columns[name] = sheet.text(name)
        elif name in predictors:
            columns[name] = _numbers_or_text(sheet, name)
        elif predictors:
            columns[name] = [math.nan] * len(sheet.lines)
    columns["group"], columns["speaker"], columns["gender"] = labels(sheet)
    table = pd.DataFrame(columns)
    table.attrs["headings"] = sheet.headings
    return table


def as_csv(table: pd.DataFrame, *, digits: int = 10) -> bytes:
    """UTF-8 CSV in which no text starts a spreadsheet formula."""
    safe = table.copy()
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = [guard(cell) if isinstance(cell, str) else cell for cell in safe[name]]
    safe.columns = [guard(str(name)) for name in safe.columns]
    text = safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")
    return text.encode()
