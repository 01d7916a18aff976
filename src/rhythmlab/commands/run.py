"""The ``run`` command: a whole study, from recordings to notebooks, figures and tables."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from rhythmlab.book.chapter_records import (
    Record,
    basis_of,
    earlier_record,
    is_current,
    results_of_others,
    save_records,
)
from rhythmlab.book.chapters import Chapter, all_chapters, chosen_chapters
from rhythmlab.book.identity import RECORDINGS_FILE, list_of_recordings, require_same_study
from rhythmlab.book.kernels import execute_all
from rhythmlab.book.report import report
from rhythmlab.book.study import Study
from rhythmlab.book.study_file import (
    Definition,
    bundled_studies,
    define,
    export_definition,
    open_study_drafts,
)
from rhythmlab.book.workspace import STUDY_FILE, Workspace
from rhythmlab.commands.output import account_for_parts, name_users_columns
from rhythmlab.commands.validation import validate_study_settings
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.publishing import publishing
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.tables import as_csv
from rhythmlab.formats.words import listed
from rhythmlab.inference.design import require_few_groups
from rhythmlab.inference.mixed.formula import read_formula
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.users_columns import select_users_columns, with_users_columns
from rhythmlab.settings import PLACES, Changes

log = logging.getLogger("rhythmlab")
DEFAULT_STUDY = "dubs"
"""What the notebooks' parameters cell says."""
_TABLE_PREFIXES = {"rhythm": "", "stops": "stops_"}


def _without_places(definition: Definition) -> Definition:
    return replace(definition, settings=definition.settings | dict.fromkeys(PLACES, ""))


def _parameters(definition: Definition) -> dict[str, Any]:
    """A bundled study goes by its name, and any other by a file, which keeps its path private."""
    for name, path in bundled_studies().items():
        if _without_places(define(path)) == _without_places(definition):
            return {} if name == DEFAULT_STUDY else {"STUDY": name}
    return {"STUDY": f"../{STUDY_FILE}"}


def _measure(study: Study, chapters: list[Chapter], tables: Path) -> dict[str, Measured]:
    """Measure each part that has a chapter, and write its tables. Fails if none has anything."""
    parts = {}
    for part in study.parts:
        if any(chapter.part == part for chapter in chapters):
            parts[part] = study.rhythm if part == "rhythm" else study.stops
    account_for_parts(parts)
    validate_study_settings(parts, study.settings)
    for part, measured in parts.items():
        exclusions, features = _tables_of(part, tables)
        exclusions.write_bytes(as_csv(measured.exclusions))
        if not measured.table.empty:
            columns = select_users_columns(measured, study.settings.keep_columns)
            columns += read_formula(study.settings.formula).columns
            features.write_bytes(as_csv(with_users_columns(measured, only=columns)))
            name_users_columns(measured, only=columns)
    return parts


def _tables_of(part: str, folder: Path) -> list[Path]:
    return [folder / f"{_TABLE_PREFIXES[part]}{name}.csv" for name in ("exclusions", "features")]


def _basis(study: Study, part: str, draft: Path) -> str:
    tables = [path for path in _tables_of(part, draft / "tables") if path.exists()]
    return basis_of(study.definition, tables)


def _still_current(
    others: list[Chapter], bases: Mapping[str, str], out: Path
) -> tuple[dict[Chapter, Record], str]:
    """The records of chapters that are not run now but still hold, and a sentence on the rest."""
    records, outdated = {}, []
    for chapter in others:
        record = earlier_record(out, chapter)
        if record and is_current(record, bases.get(chapter.part, ""), out):
            records[chapter] = record
        else:
            outdated.append(f"{chapter.number:02}")
    if not outdated:
        return records, ""
    sentence = (
        f"The results of notebook {listed(outdated, len(outdated))} are from an earlier run with "
        "other recordings, settings or code. Their files are kept, but the report leaves them "
        "out. Run without --notebooks to make them anew."
    )
    log.warning(sentence)
    return records, sentence


def _log_skipped(chapters: list[Chapter], skipped: Mapping[str, str]) -> None:
    for reason in dict.fromkeys(skipped.values()):
        numbers = [f"{c.number:02}" for c in chapters if skipped.get(c.name) == reason]
        log.warning(f"Skipped the end of notebook {listed(numbers, len(numbers))}: {reason}")


def _execute(
    study: Study, chapters: list[Chapter], bases: Mapping[str, str], workspace: Workspace
) -> dict[Chapter, Record]:
    """Run the chapters' notebooks, and keep a record of each."""
    needs = dict.fromkeys(need for chapter in chapters for need in chapter.needs)
    workspace.share_study(study, needs)
    sources = [chapter.source for chapter in chapters]
    parameters = _parameters(study.definition)
    skipped = execute_all(sources, workspace, parameters, study.resources.processes)
    _log_skipped(chapters, skipped)
    records = {}
    for chapter in chapters:
        entries = workspace.entries(chapter.name)
        records[chapter] = Record(bases[chapter.part], entries, skipped.get(chapter.name, ""))
        for entry in entries:
            if entry["kind"] == "finding" and entry.get("opening") == "formula":
                log.warning(entry["text"])
    save_records(workspace.root, records)
    return records


def run(
    source: str | Path,
    out: str | Path,
    *,
    settings: Changes = None,
    notebooks: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Analyse a corpus from start to finish, and publish the results if all goes well.

    Parameters
    ----------
    source : str or path
        A folder of recordings, a manifest, a study file, or a bundled study's name.
    out : str or path
        The folder for ``report.html``, the figures, the tables and the executed notebooks. It must
        not hold the study of another corpus.
    notebooks : str, optional
        The chapters to run, such as ``1-8,12``. By default, all that the corpus can supply.
        Earlier results of the others are kept.
    settings, jobs, cache, scheduler : optional
        As for `extract_features`.

    Returns
    -------
    pandas.DataFrame
        The rhythm features of every utterance or, without any, the features of every token. It
        has all your own columns, unlike the tables that are written.

    Examples
    --------
    >>> table = rl.run("recordings", "results", notebooks="1")
    >>> pd.read_csv("results/tables/table1_inventory.csv")["speakers"].tolist()
    [2, 2, 4]
    """
    definition, resources = define(source, settings), Resources(jobs, cache, scheduler)
    if definition.corpus:
        definition = replace(definition, corpus=os.path.abspath(definition.corpus))
    wanted = chosen_chapters(notebooks)
    out = Path(out)
    study = Study(definition, resources, open_study_drafts(definition, out))
    read_formula(study.settings.formula)  # a mistake in it is found before the work
    require_few_groups(len(study.groups))
    with publishing(out, "run", ["report.html"]) as (draft, earlier, kept):
        require_same_study(study, out)
        chapters = [chapter for chapter in wanted if chapter.part in study.parts]
        if notebooks and chapters != wanted:
            raise RhythmlabError(
                f"{source} cannot supply all of notebooks {notebooks}. Stops need labels or "
                "--detect."
            )
        others = []
        if notebooks:
            kept.update(results_of_others(earlier, chapters, out))
            others = [
                c
                for c in all_chapters()
                if c not in chapters and f"notebooks/{c.name}.ipynb" in earlier
            ]
        workspace = Workspace(draft)
        workspace.create()
        (draft / STUDY_FILE).write_text(export_definition(definition), encoding="utf-8")
        (draft / RECORDINGS_FILE).write_bytes(list_of_recordings(study))
        parts = _measure(study, chapters + others, draft / "tables")
        bases = {part: _basis(study, part, draft) for part in parts}
        records = _execute(study, chapters, bases, workspace)
        earlier_records, outdated = _still_current(others, bases, out)
        page = report(study, parts, records | earlier_records, outdated, [draft, out])
        (draft / "report.html").write_bytes(page)
    usable = [measured for measured in parts.values() if not measured.table.empty]
    return with_users_columns(usable[0]).reset_index(drop=True)
