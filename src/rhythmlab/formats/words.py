"""Small pieces of computed sentences, and the order in which names are listed."""

from collections.abc import Iterable

NOTE_SEPARATOR = "; "
"""Between the notes in one cell of a table."""


def ordered(labels: Iterable[str]) -> list[str]:
    """Each label once, in alphabetical order whatever its letter case."""
    return sorted(set(labels), key=lambda label: (str(label).casefold(), str(label)))


def listed(items: Iterable[str], most: int = 8) -> str:
    """``a, b and c``. A list of more than `most` ends with how many more there are."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def counted(count: int, noun: str) -> str:
    """``1 file`` or ``1,200 files``."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"
