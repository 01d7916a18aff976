"""What each chapter gave the report, kept so that a run of some chapters can keep the others."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from rhythmlab import __version__
from rhythmlab.book.chapters import Chapter
from rhythmlab.book.study_file import Definition
from rhythmlab.execution.files import digest, write_files
from rhythmlab.execution.publishing import STATE, Ledger


class Record(NamedTuple):
    """A chapter's `entries`, why its end was `skipped`, and a digest of what they rest on."""

    basis: str
    entries: list[dict[str, Any]]
    skipped: str

    def names(self, kind: str) -> list[str]:
        """Those of its figures, or of its tables."""
        return [entry["name"] for entry in self.entries if entry["kind"] == kind]


def basis_of(definition: Definition, tables: Collection[Path]) -> str:
    """It changes with the settings, with rhythmlab's version, and with the tables of features."""
    choices = (__version__, definition.simulated, sorted(definition.settings.items()))
    return digest(b"\0".join([repr(choices).encode(), *(path.read_bytes() for path in tables)]))


def _path(folder: Path, chapter: Chapter) -> Path:
    return folder / STATE / "chapters" / f"{chapter.name}.json"


def save_records(folder: Path, records: Mapping[Chapter, Record]) -> None:
    """Write each into a folder of results."""
    write_files({_path(folder, c): json.dumps(record).encode() for c, record in records.items()})


def earlier_record(out: Path, chapter: Chapter) -> Record | None:
    """That of the last run of the chapter, if there is one and it is unchanged."""
    path = _path(out, chapter)
    if not Ledger.load(out, "run").is_untouched(path.relative_to(out).as_posix()):
        return None
    return Record(*json.loads(path.read_bytes()))


def is_current(record: Record, basis: str, out: Path) -> bool:
    """Whether running the chapter again would give the same, and its figures are still there."""
    has_figures = all((out / "figures" / f"{n}.png").is_file() for n in record.names("figure"))
    return record.basis == basis and has_figures


def results_of_others(earlier: Collection[str], chapters: list[Chapter], out: Path) -> set[str]:
    """Those of the `earlier` results that are none of these `chapters`' figures and tables."""
    theirs = set()
    for chapter in chapters:
        record = earlier_record(out, chapter)
        for kind in ("figure", "table"):
            theirs |= {f"{kind}s/{name}" for name in (record.names(kind) if record else [])}
    return {name for name in earlier if str(PurePosixPath(name).with_suffix("")) not in theirs}
