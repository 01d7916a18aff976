"""Reading a table as people save it: CSV with any usual separator, or an Excel workbook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.cells import tidy
from rhythmlab.formats.headers import column_names, find_renamed_headings, missing_columns
from rhythmlab.formats.raw_rows import (
    EXCEL_SUFFIXES,
    SAVE_AS,
    Reading,
    possible_readings,
    swallows_rows,
    unclosed_quote,
)
from rhythmlab.formats.words import listed
from rhythmlab.formats.workbooks import Unreadable, find_hidden_rows, get_uncompressed_size
from rhythmlab.limits import TABLE_BYTES, TABLE_ROWS

_HEADER_WITHIN_ROWS = 50
_MOST_LINES = TABLE_ROWS + _HEADER_WITHIN_ROWS
_QUOTED_CHARACTERS = 120  # of a file's first line, in an error message
_MEGABYTE = 2**20


@dataclass(frozen=True)
class Sheet:
    """Cells as text, by column, with the line that each row came from.

    The `notes` say what else the file holds. A workbook has no `separator`. `headings` maps each
    heading that was renamed, such as ``Language``, to its name in `columns`.
    """

    path: Path
    columns: dict[str, Sequence[str]]
    lines: list[int]
    separator: str
    notes: list[str]
    headings: dict[str, str] = field(default_factory=dict)

    def text(self, column: str) -> list[str]:
        """A column without stray spaces. A column that is not there is blank."""
        if column not in self.columns:
            return [""] * len(self.lines)
        for row, cell in enumerate(self.columns[column]):
            if isinstance(cell, Unreadable):
                raise self.error(row, f"{column} is {cell}.")
        return [tidy(cell) for cell in self.columns[column]]

    def error(self, row: int, problem: str) -> RhythmlabError:
        """An error that names the file, and the line of `row` in it."""
        return RhythmlabError(f"{self.path}, line {self.lines[row]}: {problem}")


class _Top(NamedTuple):
    """The start of a reading: its `header` if it has one, and the filled rows `above` that."""

    reading: Reading
    header: list[str]
    above: list[tuple[int, list[str]]]


def _top(reading: Reading, required: Sequence[str]) -> _Top:
    above: list[tuple[int, list[str]]] = []
    for line, cells in islice(reading.rows, _HEADER_WITHIN_ROWS):
        if any("\0" in cell for cell in cells):  # UTF-16 without its mark, or no text at all
            raise UnicodeError
        if not missing_columns(cells, required):
            return _Top(reading, cells, above)
        if "".join(cells).strip():
            above.append((line, cells))
    return _Top(reading, [], above)


def _no_header(path: Path, tops: list[_Top], required: Sequence[str]) -> RhythmlabError:
    rows = [cells for top in tops for _, cells in top.above]
    missing = min((missing_columns(cells, required) for cells in rows), key=len, default=required)
    first_lines = [", ".join(top.above[0][1]) for top in tops if top.above]
    beginning = max(first_lines, key=len, default="")[:_QUOTED_CHARACTERS]
    return RhythmlabError(
        f"{path} has no column named {' or '.join(repr(name) for name in missing)}. "
        f"It needs a header row with {', '.join(required)}, and begins: {beginning}"
    )


def _find_table(path: Path, required: Sequence[str]) -> tuple[_Top, list[str]]:
    """The one reading that has the `required` columns, and a note on any other worksheets."""
    tops = []
    for reading in possible_readings(path):
        tops.append(_top(reading, required))
        if tops[-1].header and reading.separator:
            return tops[-1], []
    tables = [top for top in tops if top.header]
    if not tables:
        raise _no_header(path, tops, required)
    if len(tables) > 1:
        names = listed(f"'{top.reading.worksheet}'" for top in tables)
        raise RhythmlabError(
            f"{path}: the sheets {names} each have the columns {listed(required)}. Put the rows "
            "that you want on one sheet, and remove the others."
        )
    others = [f"'{top.reading.worksheet}'" for top in tops if top.above and not top.header]
    if not others:
        return tables[0], []
    reason = f"for want of the columns {listed(required)}"
    return tables[0], [f"Sheets of {path.name} that are not used, {reason}: {listed(others)}."]


def _too_many_rows(path: Path) -> RhythmlabError:
    return RhythmlabError(f"{path} has more rows than the limit of {TABLE_ROWS:,}.")


def require_few_enough_rows(path: Path) -> None:
    """A quick look, so that a table far past the limit is never read into memory."""
    if path.suffix.lower() in EXCEL_SUFFIXES:
        if get_uncompressed_size(path) > TABLE_BYTES:
            raise _too_many_rows(path)
        return
    line_count = 0
    with path.open("rb") as file:
        while block := file.read(_MEGABYTE):
            line_count += block.count(b"\n")
            if line_count > _MOST_LINES:
                raise _too_many_rows(path)


def _repeats_header(
    path: Path, line: int, cells: list[str], names: list[str], required: Sequence[str]
) -> bool:
    """Whether the row is a header again, as where two tables were pasted together."""
    if missing_columns(cells, required):
        return False
    padded = cells[: len(names)] + [""] * (len(names) - len(cells))
    if column_names(path, padded) != names:
        raise RhythmlabError(
            f"{path}, line {line} is a second header, with other columns or in another order. "
            "Put all rows under one header."
        )
    return True


def _is_comment(cells: list[str]) -> bool:
    """A label such as ``#1`` has no space after its sign, and has other cells beside it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not filled or not filled[0].startswith("#"):
        return False
    return len(filled) == 1 or filled[0].startswith("# ")


def _count_filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _require_visible_rows(path: Path, worksheet: str, lines: list[int]) -> None:
    """Reject a worksheet whose data rows are partly hidden, since they may be meant as excluded."""
    hidden = sorted(find_hidden_rows(path, worksheet).intersection(lines))
    if hidden:
        raise RhythmlabError(
            f"{path}: sheet '{worksheet}' has rows that are hidden by a filter or by hand "
            f"({listed(map(str, hidden))}), so it is ambiguous whether they are to be used. Delete "
            "them to exclude them, or clear the filter and unhide them to include them."
        )


def _data_rows(
    path: Path, top: _Top, names: list[str], required: Sequence[str]
) -> tuple[list[int], list[list[str]], list[str]]:
    """The line numbers and the cells of the rows that hold data, and a note on the others."""
    width = len(names)
    named_indices = [index for index, name in enumerate(names) if name]
    label_index = named_indices.index(names.index(required[-1]))
    known_labels = set()  # a row with one of these in that place is no header
    separator = top.reading.separator
    lines, kept = [], []
    skipped = defaultdict(list, {"above the header": [str(line) for line, _ in top.above]})
    for line, cells in top.reading.rows:
        if line > _MOST_LINES:
            raise _too_many_rows(path)
        if separator and swallows_rows(cells, separator):
            raise unclosed_quote(path, line)
        if _is_comment(cells):
            skipped["a comment"].append(str(line))
            continue
        if separator and "".join(cells[width:]).strip():
            raise RhythmlabError(
                f"{path}, line {line} has more cells than the header has names. "
                "Put quotes round a value that holds the separator, such as a decimal comma."
            )
        named_cells = [cells[index] if index < len(cells) else "" for index in named_indices]
        if _count_filled(cells) > _count_filled(named_cells):
            skipped["cells under no column's name"].append(str(line))
        if not any(map(str.strip, named_cells)):
            continue
        label = named_cells[label_index]
        if label not in known_labels and _repeats_header(path, line, cells, names, required):
            skipped["the header again"].append(str(line))
        else:
            known_labels.add(label)
            lines.append(line)
            kept.append(named_cells)
    reasons = [f"{listed(numbers)} ({reason})" for reason, numbers in skipped.items() if numbers]
    notes = (
        [f"Lines of {path.name} that are not used, wholly or in part: {'; '.join(reasons)}."]
        if reasons
        else []
    )
    return lines, kept, notes


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """The table under the first row that names the `required` columns."""
    if not path.is_file():
        raise RhythmlabError(f"{path}: there is no such file.")
    if path.stat().st_size > TABLE_BYTES:
        raise RhythmlabError(f"{path} is larger than the limit of {TABLE_BYTES // _MEGABYTE} MB.")
    require_few_enough_rows(path)
    try:
        top, sheet_notes = _find_table(path, required)
        names = column_names(path, top.header)
        lines, data, line_notes = _data_rows(path, top, names, required)
    except UnicodeError:
        raise RhythmlabError(f"{path} is not UTF-8 text. {SAVE_AS}") from None
    if not data:
        raise RhythmlabError(f"{path} has a header but no rows.")
    if not top.reading.separator:
        _require_visible_rows(path, top.reading.worksheet, lines)
    columns: dict[str, Sequence[str]] = dict(zip(filter(None, names), zip(*data)))
    headings = find_renamed_headings(top.header, names)
    return Sheet(path, columns, lines, top.reading.separator, sheet_notes + line_notes, headings)
