"""Cell values that mean "missing": those that the user declares, and those that are ambiguous."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.cells import BLANKS, tidy
from rhythmlab.formats.numeric import is_number, parse_number
from rhythmlab.formats.sheets import Sheet
from rhythmlab.formats.words import listed

_IDENTIFIERS = ("group", "speaker")  # a row that lacks either cannot be analysed
_NUMERIC_CODE = re.compile(r"-?(9{2,}(\.9+)?|99+8|8{3,}|7{3,})")  # as in SPSS and data loggers
_MIN_LONG_CODE = 100
_EXPORTED_MISSING = (".", "#null!", "<na>")  # as Stata, SPSS and R write a missing value


def find_missing_codes(numbers: np.ndarray) -> list[float]:
    """Find the conventional codes, such as -999, that lie outside the distribution of `numbers`.

    A code must be further from the other values than their interquartile range (for 99 and -99,
    their range), or be negative where none of them is.
    """
    distinct = np.unique(numbers[np.isfinite(numbers)])
    candidates = distinct[(np.abs(distinct) >= 99) & (distinct == distinct.round(4))].tolist()
    codes = [value for value in candidates if _NUMERIC_CODE.fullmatch(f"{value:.15g}")]
    others = numbers[np.isfinite(numbers) & ~np.isin(numbers, codes)]
    if not codes or not len(others):
        return [code for code in codes if code < 0]
    low, lower_quartile, upper_quartile, high = np.quantile(others, [0, 0.25, 0.75, 1])
    outlying_codes = []
    for code in codes:
        min_gap = upper_quartile - lower_quartile if abs(code) >= _MIN_LONG_CODE else high - low
        if code < 0 <= low or max(low - code, code - high) > min_gap:
            outlying_codes.append(code)
    return outlying_codes


def _may_mean_missing(label: str, column: str) -> bool:
    """Tell whether a level of a categorical `column` is a conventional missing value."""
    if label.casefold() in _EXPORTED_MISSING or (
        column in _IDENTIFIERS and label and label.casefold() in BLANKS
    ):
        return True
    # Speakers and items are numbered, so a positive code is ambiguous only where levels are few.
    is_code = _NUMERIC_CODE.fullmatch(label.removesuffix(".0")) is not None
    return is_code and (label.startswith("-") or (column in ("group", "gender") and len(label) > 2))


class MissingValues:
    """The value of the setting `missing_values`: ``auto``, ``none``, or a comma-separated list."""

    def __init__(self, setting: str) -> None:
        self._is_declared = setting != "auto"
        self.is_disabled = setting in ("", "none")
        items = setting.split(",") if self._is_declared and not self.is_disabled else []
        self._texts = {tidy(item) for item in items} - {""}
        self._numbers = {parse_number(text) for text in self._texts if is_number(text)}

    def _is_missing(self, cell: object) -> bool:
        text = tidy(str(cell))
        return text in self._texts or (is_number(text) and parse_number(text) in self._numbers)

    def mask_table(self, table: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
        """Return `table` with NaN for each declared value in `columns`."""
        if not self._texts:
            return table
        masked = table.copy()
        for name in columns:
            missing = [cell for cell in table[name].dropna().unique() if self._is_missing(cell)]
            masked[name] = table[name].mask(table[name].isin(missing))
        return masked

    def apply_to_table(self, table: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
        """Mask `columns`, and drop the rows whose group or speaker is a declared value."""
        identifiers = [name for name in _IDENTIFIERS if name in table]
        masked = self.mask_table(table, {*identifiers, *columns})
        return masked[~(masked[identifiers].isna() & table[identifiers].notna()).any(axis=1)]

    def apply_to_sheet(self, sheet: Sheet) -> Sheet:
        """Replace the declared values by empty cells, and drop rows that lose a group or speaker."""
        if not self._texts:
            return sheet
        is_kept = np.ones(len(sheet.lines), bool)
        masked = {}
        for name, cells in sheet.columns.items():
            missing = {cell for cell in set(cells) if self._is_missing(cell)}
            masked[name] = ["" if cell in missing else cell for cell in cells]
            if name in _IDENTIFIERS:
                is_kept &= [cell not in missing for cell in cells]
        rows = np.flatnonzero(is_kept)
        notes = list(sheet.notes)
        if not is_kept.all():
            lines = listed(str(sheet.lines[row]) for row in np.flatnonzero(~is_kept))
            notes.append(
                f"Lines of {sheet.path.name} that are excluded because their group or speaker is "
                f"in missing_values: {lines}."
            )
        columns: dict[str, Sequence[str]] = {
            name: [cells[row] for row in rows] for name, cells in masked.items()
        }
        return replace(sheet, columns=columns, lines=[sheet.lines[r] for r in rows], notes=notes)

    def require_unambiguous(
        self, numeric_columns: Mapping[str, np.ndarray], labels: Mapping[str, Iterable[object]]
    ) -> None:
        """Raise an error that lists every value that may mean "missing", unless some are declared.

        `labels` holds the levels of each categorical column.
        """
        if self._is_declared:
            return
        columns_by_value: dict[str, list[str]] = {}
        for name, levels in labels.items():
            for label in map(str, levels):
                if _may_mean_missing(label, name):
                    columns_by_value.setdefault(label, []).append(name)
        for name, numbers in numeric_columns.items():
            for code in find_missing_codes(numbers):
                columns_by_value.setdefault(f"{code:.15g}", []).append(name)
        if not columns_by_value:
            return
        findings = [f"'{value}' (in {listed(names)})" for value, names in columns_by_value.items()]
        # The trailing comma distinguishes a list of the value "none" from the keyword.
        suggestion = re.sub("^none$", "none,", ",".join(columns_by_value))
        raise RhythmlabError(
            f"{listed(findings, len(findings))} could be data or could mean that a value is missing. "
            f"List all that mean missing with --set 'missing_values={suggestion}', or use "
            "--set missing_values=none if none does."
        )
