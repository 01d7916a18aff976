"""The cells of an Excel workbook, as the text that Excel shows."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rhythmlab.errors import RhythmlabError

_HOURS_AND_MINUTES = re.compile(r"[^s]*h[^s]*m[^s]*", re.IGNORECASE)  # a format without seconds
_FIXED_DECIMALS = re.compile(r"0\.(0+)")
_ASKS_FOR_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')
_HIDDEN_ATTRIBUTE = re.compile(rb"""hidden\s*=\s*["'](1|true)""")


class StoredNumber(str):
    """The text of a cell that holds a number. Its point is a decimal point beyond doubt."""


class Unreadable(str):
    """In place of a cell's text: what the cell is, why it has no value, and what to do."""


def _shown_number(value: float, number_format: str) -> str:
    """With the zeros that Excel shows, as in 007 or 1.10, and never rounded."""
    if isinstance(value, int) and re.fullmatch("0+", number_format):
        return str(value).zfill(len(number_format))
    decimals = _FIXED_DECIMALS.fullmatch(number_format)
    if decimals and round(value, len(decimals[1])) == value:
        return StoredNumber(f"{value:.{len(decimals[1])}f}")
    return StoredNumber(value)


def _shown_time(value: datetime.timedelta, number_format: str) -> str:
    """Excel takes a typed 0:02 for two minutes, but shows it as typed. From 24:00 on, it does not."""
    minutes, rest = divmod(value, datetime.timedelta(minutes=1))
    typed = f"{minutes // 60}:{minutes % 60:02}"
    if not rest and _HOURS_AND_MINUTES.fullmatch(number_format.split(";")[0]):
        return typed
    if value.days > 0:
        return Unreadable(f"{typed}, which Excel has taken for hours. Write it in seconds")
    return str(value)


def _shown(cell: Any) -> str:
    """A cell's value as text."""
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return _shown_time(value, cell.number_format or "")
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format or "")
    return "" if value is None else str(value)


def _result(formula: Any, stored: Any, never_calculated: bool) -> str:
    """What a formula gave. A program that cannot calculate stores nothing for it, or 0."""
    is_missing = stored.value is None and stored.data_type != "str"  # blank text is a value
    if is_missing or (never_calculated and stored.value == 0):
        text = getattr(formula.value, "text", formula.value)  # an array's formula is an object
        return Unreadable(
            f"the formula {text}, whose value is not stored. Open the workbook in Excel or "
            "LibreOffice, and save it again"
        )
    return _shown(stored)


def _cells(content: bytes, name: str, *, data_only: bool) -> Iterator[tuple[Any, ...]]:
    from openpyxl import load_workbook  # slow to import

    worksheet = load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)[name]
    worksheet.reset_dimensions()  # the size that a file declares may be wrong
    yield from worksheet.iter_rows()


def _rows(content: bytes, worksheet: Any) -> Iterator[list[str]]:
    """openpyxl gives either formulas or their values, so a sheet with formulas is read twice."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        never_calculated = bool(_ASKS_FOR_CALCULATION.search(book.read("xl/workbook.xml")))
    stored_rows = enumerate(_cells(content, worksheet.title, data_only=True))
    worksheet.reset_dimensions()
    for number, padded_cells in enumerate(worksheet.iter_rows()):
        # A formatted empty cell can lie in the last of 16,384 columns, and must not widen the row.
        filled = [cell.column for cell in padded_cells if cell.value is not None]
        cells = padded_cells[: max(filled, default=0)]
        texts = [_shown(cell) for cell in cells]
        formulas = [position for position, cell in enumerate(cells) if cell.data_type == "f"]
        if formulas:
            stored = next(row for stored_number, row in stored_rows if stored_number == number)
            for position in formulas:
                texts[position] = _result(cells[position], stored[position], never_calculated)
        yield texts


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the zip and XML readers raise many unrelated types
        raise RhythmlabError(f"{path} cannot be read as an Excel workbook ({error}).") from None


def _rows_or_error(path: Path, content: bytes, worksheet: Any) -> Iterator[list[str]]:
    with _translate_read_errors(path):
        yield from _rows(content, worksheet)


def worksheets(path: Path) -> list[tuple[str, Iterator[list[str]]]]:
    """Each worksheet's name, and its rows, which are read as they are asked for."""
    from openpyxl import load_workbook  # slow to import

    content = path.read_bytes()
    with _translate_read_errors(path):
        book = load_workbook(io.BytesIO(content), read_only=True)
    return [(sheet.title, _rows_or_error(path, content, sheet)) for sheet in book.worksheets]


def get_uncompressed_size(path: Path) -> int:
    """Return the total size in bytes that the zip directory of a workbook declares."""
    with _translate_read_errors(path), zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _read_worksheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    identifier = next(value for key, value in attributes.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(item.attrib["Target"] for item in relations if item.get("Id") == identifier)
    return archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/"))


def find_hidden_rows(path: Path, worksheet: str) -> set[int]:
    """Find the numbers, from 1, of the hidden rows of a worksheet.

    openpyxl reports row attributes only when it holds the whole workbook in memory.
    """
    hidden_rows: set[int] = set()
    with _translate_read_errors(path), zipfile.ZipFile(path) as archive:
        content = _read_worksheet_xml(archive, worksheet)
        if not _HIDDEN_ATTRIBUTE.search(content):
            return hidden_rows
        number = 0
        for _, element in ElementTree.iterparse(io.BytesIO(content)):
            if element.tag.endswith("}row"):
                number = int(element.get("r", number + 1))
                if element.get("hidden") in ("1", "true"):
                    hidden_rows.add(number)
                element.clear()
    return hidden_rows
