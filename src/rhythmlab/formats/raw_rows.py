"""The rows of a CSV file or an Excel workbook as text, before anything is known of its columns."""

import codecs
import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.workbooks import worksheets

Rows = Iterator[tuple[int, list[str]]]
"""Each row's line number, from 1, and its cells."""

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".fods", ".numbers", ".gsheet")
"""Those of spreadsheets that we cannot read."""
SAVE_AS = "In your spreadsheet, choose Save As, then 'CSV UTF-8' or 'Excel Workbook (.xlsx)'."

_SEPARATORS = (",", ";", "\t")
_END_MARK = "\uffff"  # no text holds this character


class Reading(NamedTuple):
    """A `worksheet` of a workbook, or a text file as it reads with one `separator`."""

    rows: Rows
    worksheet: str = ""
    separator: str = ""


def possible_readings(path: Path) -> Iterator[Reading]:
    """Each worksheet of a workbook, or a text file with each separator."""
    suffix = path.suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        raise RhythmlabError(f"{path}: rhythmlab does not read {suffix} files. {SAVE_AS}")
    if suffix in EXCEL_SUFFIXES:
        for name, rows in worksheets(path):
            yield Reading(enumerate(rows, start=1), worksheet=name)
    else:
        for separator in _SEPARATORS:
            yield Reading(_text_rows(path, separator), separator=separator)


def encoding_of(path: Path) -> str:
    """What the file's byte-order mark says. Without one, text is UTF-8."""
    with path.open("rb") as file:
        mark = file.read(2)
    return "utf-16" if mark in (codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE) else "utf-8-sig"


def unclosed_quote(path: Path, line: int) -> RhythmlabError:
    """The error for a quotation mark that swallows the rows below it."""
    return RhythmlabError(
        f"{path}, line {line}: a quotation mark is never closed in this row, so the rows below "
        "would be lost. Close it, or remove it."
    )


def _text_rows(path: Path, separator: str) -> Rows:
    """A row's number is that of its first line."""
    with path.open(encoding=encoding_of(path), newline="") as file:
        # An open quote runs to the end of the file, and so takes in the mark that is put there.
        reader = csv.reader(chain(file, [_END_MARK]), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if cells == [_END_MARK]:
                    return
                if cells and cells[-1].endswith(_END_MARK):
                    raise unclosed_quote(path, line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:  # a cell is longer than the module allows
            raise unclosed_quote(path, line) from None


def swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell holds rows of the table, as it does between two stray quotation marks."""
    for position, cell in enumerate(cells):
        if "\n" not in cell and "\r" not in cell:
            continue
        counts = [line.count(separator) for line in re.split("\r\n|\r|\n", cell)]
        in_a_row = len(cells) - 1
        if in_a_row in counts[1:]:
            return True
        # The rest of one row, and the next one up to the same column.
        if counts[0] == in_a_row - position and counts[-1] == position:
            return True
    return False
