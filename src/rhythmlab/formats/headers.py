"""The header row of a table: which of its names are columns that we know."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from rhythmlab.errors import RhythmlabError
from rhythmlab.formats.cells import tidy

ALIASES = {
    "file": ("filename", "file_name", "path", "audio", "recording"),
    "group": ("language", "dialect"),
    "speaker": ("speaker_id", "participant"),
    "gender": ("sex",),
    "start_s": ("start",),
    "end_s": ("end",),
}
"""Our name for a column, and the other names that it may have."""

_KNOWN_COLUMNS = {*ALIASES, "age", "tier", "consonant", "vowel", "channel", "window_s"}


def _simplified(heading: str) -> str:
    """A heading as it is compared with our names: ``Start (s)`` becomes ``start_s``."""
    return re.sub(r"[\W_]+", "_", tidy(heading).casefold()).strip("_")


def missing_columns(cells: Sequence[str], required: Sequence[str]) -> list[str]:
    """Those of the `required` columns that the row names neither by our name nor by an alias."""
    # Every row of a table is looked at, and a cell that ends in a digit is none of our names.
    headings = {_simplified(cell) for cell in cells if not cell[-1:].isdigit()}
    missing = []
    for name in required:
        if name not in headings and headings.isdisjoint(ALIASES.get(name, ())):
            missing.append(name)
    return missing


def column_names(path: Path, cells: Sequence[str]) -> list[str]:
    """The header, with our spelling for the columns that we know."""
    headings = [_simplified(cell) for cell in cells]
    names = []
    for heading, cell in zip(headings, cells):
        names.append(heading if heading in _KNOWN_COLUMNS else tidy(cell))
    for name, aliases in ALIASES.items():
        if name in headings:
            continue
        positions = [position for position, heading in enumerate(headings) if heading in aliases]
        if len(positions) > 1:
            both = " and ".join(f"'{names[position]}'" for position in positions)
            raise RhythmlabError(f"{path}: {both} could each be the {name}. Name one '{name}'.")
        if positions:
            names[positions[0]] = name
    _require_different(path, names)
    return names


def find_renamed_headings(cells: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """Map each heading in `cells` that `column_names` renamed to its entry in `names`."""
    return {tidy(cell): name for cell, name in zip(cells, names) if name != tidy(cell)}


def resolve_heading(name: str, headings: Mapping[str, str]) -> str:
    """Return the column that `name` denotes, if it is one of the renamed `headings`, or else `name`."""
    return {_simplified(old): new for old, new in headings.items()}.get(_simplified(name), name)


def _require_different(path: Path, names: list[str]) -> None:
    counts = Counter(names)
    for name in names:
        if name and counts[name] > 1:
            raise RhythmlabError(f"{path}: two columns are named '{name}'.")
