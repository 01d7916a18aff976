"""The book's chapters, and what each says that it needs of the study."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rhythmlab.bundle import NOTEBOOKS
from rhythmlab.errors import RhythmlabError


class Chapter(NamedTuple):
    """A notebook's `source`, and the attributes of the study that it `needs`."""

    source: Path
    number: int
    title: str
    needs: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def part(self) -> str:
        return part_of(self.needs)


def part_of(needs: Sequence[str]) -> str:
    """The part of a study, ``rhythm`` or ``stops``, that a chapter with these needs belongs to."""
    return "stops" if "stops" in needs else "rhythm"


def _read(source: Path) -> Chapter:
    """The needs are read from the notebook's own call of `open_chapter`, without running it."""
    text = source.read_text(encoding="utf-8")
    keywords = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword)]
    (needs,) = [ast.literal_eval(keyword.value) for keyword in keywords if keyword.arg == "needs"]
    title = text.splitlines()[1].lstrip("# ")
    return Chapter(source, int(source.stem[:2]), title, tuple(needs))


def all_chapters() -> list[Chapter]:
    """Every chapter, in order."""
    return [_read(source) for source in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.py"))]


def chosen_chapters(notebooks: str | None) -> list[Chapter]:
    """The chapters that a text such as ``1-8,12`` names. None means all."""
    chapters = all_chapters()
    if not notebooks:
        return chapters
    last = chapters[-1].number
    numbers: set[int] = set()
    for item in str(notebooks).split(","):
        span = re.fullmatch(r"(\d+)(?:[-–](\d+))?", item.strip())
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= last:
            raise RhythmlabError(
                f"--notebooks is '{notebooks}', but must be like 1-8,12, up to {last}."
            )
        numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return [chapter for chapter in chapters if chapter.number in numbers]
