"""A sheet's columns as numbers, whichever marks its author's country uses."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.cells import BLANKS
from rhythmlab.formats.sheets import Sheet
from rhythmlab.formats.workbooks import StoredNumber

_EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234 may be 1234 or 1.234
_MARKED_NUMBER = re.compile(r"[-+−]?(\d*|\d{1,3}([.,]\d{3})+)[.,]\d+([eE][-+]?\d+)?")
_HUNDREDS = re.compile(r"[-+−]?[1-9]\d\d")
_HUNDRED = 100
_THOUSANDS_ONLY = re.compile(r"[-+−]?\d{1,3}([.,]\d{3}){2,}")  # as in 1,250,000
_THOUSANDS_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3})")  # as in 1 234 and 1'234
_CLOCK = re.compile(r"(\d{1,6})(?::([0-5]?\d))?:([0-5]?\d(?:[.,]\d*)?)")  # h:mm:ss or m:ss
_SECONDS_UNIT = re.compile(r"(?<=\d) ?s(ec)?$")  # as in 1.5 s and 2sec
_TIME_COLUMNS = ("start_s", "end_s", "duration_s")  # here 1.250 and 913 are both ordinary
_LABEL_COLUMNS = ("file", "group", "speaker")  # 1.1 is a name here, and says nothing of marks


class DoubtfulMark(RhythmlabError):
    """A number's point or comma could be a decimal mark or a thousands mark."""


def parse_number(text: str) -> float:
    """The number in one cell, or NaN for a blank. Raises `ValueError` for anything else."""
    with suppress(ValueError):  # nearly every cell is a plain number
        if "_" not in text and math.isfinite(value := float(text)):
            return value
    if text.casefold() in BLANKS:
        return math.nan
    if "," in text and "." in text:
        # The later mark is the decimal one, and the other separates thousands.
        thousands_mark = "," if text.rfind(",") < text.rfind(".") else "."
        text = text.replace(thousands_mark, "")
    text = _THOUSANDS_GAP.sub("", text).replace(",", ".").replace("−", "-")
    value = float(text)
    if "_" in text or math.isinf(value):  # Python reads 1_000 and inf as numbers
        raise ValueError(text)
    return value


def _parse_seconds(text: str) -> float:
    """Parse a cell of a time column: a number, or a clock time as ``m:ss`` or ``h:mm:ss``."""
    clock = _CLOCK.fullmatch(text)
    if not clock:
        return parse_number(text)
    seconds = 0.0
    for field in filter(None, clock.groups()):
        seconds = 60 * seconds + float(field.replace(",", "."))
    return seconds


def _plain_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those numbers that leave no doubt about theirs."""
    marks: set[str] = set()
    for cell in cells:
        if "," not in cell and "." in marks:
            continue  # it can show nothing new
        is_doubtful = _EITHER_MARK.fullmatch(cell) or _THOUSANDS_ONLY.fullmatch(cell)
        if _MARKED_NUMBER.fullmatch(cell) and not is_doubtful:
            marks.add("," if cell.rfind(",") > cell.rfind(".") else ".")
    return marks


def _marks_of_the_table(sheet: Sheet) -> set[str]:
    marks: set[str] = set()
    for name, cells in sheet.columns.items():
        if name not in _LABEL_COLUMNS:
            marks |= _plain_marks(cell for cell in cells if not isinstance(cell, StoredNumber))
    return marks


def _look_like_thousands(cells: list[str]) -> bool:
    """Whether numbers such as 1,250 or 1.250 stand beside ones such as 913."""
    doubtful = [cell for cell in cells if _EITHER_MARK.fullmatch(cell)]
    are_small = all(abs(parse_number(cell)) < _HUNDRED for cell in doubtful)
    return are_small and any(_HUNDREDS.fullmatch(cell) for cell in cells)


def _decimal_mark(sheet: Sheet, column: str, cells: list[str]) -> str:
    """The mark that is surely the decimal one in this column, or nothing if that is open."""
    marks = _plain_marks(cells)
    if not marks and column not in _TIME_COLUMNS and _look_like_thousands(cells):
        return ""
    marks = marks or _marks_of_the_table(sheet)
    if marks:
        return marks.pop() if len(marks) == 1 else ""
    # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    if sheet.separator == ";" and any("," in cell for cell in cells):
        return ","
    return "."


def _require_clear_marks(sheet: Sheet, column: str, cells: list[str]) -> None:
    doubtful: dict[str, int] = {}  # the first row with each mark
    for row, cell in enumerate(cells):
        match = _EITHER_MARK.fullmatch(cell)
        if match and not isinstance(sheet.columns[column][row], StoredNumber):
            doubtful.setdefault(match[1], row)
    if not doubtful:
        return
    decimal_mark = _decimal_mark(sheet, column, cells)
    for mark, row in doubtful.items():
        if mark != decimal_mark:
            cell = cells[row]
            problem = (
                f"{column} '{cell}' could have a decimal mark or a thousands mark. Write "
                f"{cell.replace(mark, '')} or {cell}0, and use one decimal mark only."
            )
            raise DoubtfulMark(str(sheet.error(row, problem)))


def numbers(sheet: Sheet, column: str) -> list[float]:
    """A column as numbers, NaN where blank. Only one whose name ends in ``_s`` may hold h:mm:ss."""
    cells = [unicodedata.normalize("NFKC", cell) for cell in sheet.text(column)]
    parse, expected = parse_number, "a number"
    if column.endswith("_s"):
        parse, expected = _parse_seconds, "a number of seconds, m:ss or h:mm:ss"
        cells = [_SECONDS_UNIT.sub("", cell) for cell in cells]
    values = []
    for row, cell in enumerate(cells):
        try:
            values.append(parse(cell))
        except ValueError:
            raise sheet.error(row, f"{column} is '{cell}', which is not {expected}.") from None
    _require_clear_marks(sheet, column, cells)
    return values


def is_number(cell: str) -> bool:
    """Whether the text is a number, with either decimal mark."""
    try:
        return not math.isnan(parse_number(unicodedata.normalize("NFKC", cell)))
    except ValueError:
        return False


def numbers_in(cells: Sequence[str], column: str) -> list[float]:
    """As `numbers`, for a column of text that is no longer part of a file."""
    sheet = Sheet(Path(), {column: cells}, [0] * len(cells), "", [])
    try:
        return numbers(sheet, column)
    except RhythmlabError as error:
        raise RhythmlabError(f"Column {str(error).partition(': ')[2]}") from None
