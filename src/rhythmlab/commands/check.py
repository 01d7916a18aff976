"""The ``check`` command."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhythmlab.book.problems import overview, problems, too_few_speakers, unused_files
from rhythmlab.book.study import Study
from rhythmlab.book.study_file import corpus_path, define, open_study_drafts
from rhythmlab.book.token_summary import token_inventory
from rhythmlab.commands.output import account_for_parts
from rhythmlab.commands.validation import validate_study_settings
from rhythmlab.corpus.layouts import list_recordings
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.tables import LABELS
from rhythmlab.inference.mixed.formula import read_formula
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.users_columns import is_like_ours
from rhythmlab.settings import Changes


def _select_formula_tables(study: Study, parts: Mapping[str, Measured]) -> dict[str, Measured]:
    """Select the tables that `run` would fit the formula to. Features are measured only if needed."""
    tables = dict(parts)
    if "rhythm" in parts:
        columns = set(read_formula(study.settings.formula).columns) - set(LABELS)
        survey = parts["rhythm"]
        if any(map(is_like_ours, columns)):
            tables["rhythm"] = study.rhythm
        else:
            tables["rhythm"] = replace(survey, table=survey.table.filter(LABELS))
    return tables


def check(
    corpus: str | Path,
    out: str | Path | None = None,
    *,
    settings: Changes = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """What each group of a corpus holds, and what would spoil the study. Nothing is written.

    Parameters
    ----------
    corpus : str or path
        A folder of recordings, a manifest, a study file, or a bundled study's name.
    out : str or path, optional
        A folder of results whose corrected annotations are to be used.
    settings, jobs, cache, scheduler : optional
        As for `extract_features`.

    Returns
    -------
    pandas.DataFrame
        Speakers, minutes and usable utterances, in a row for each group and one for all; or, if
        only tokens are usable, their counts. ``attrs["problems"]`` has a sentence for each problem.
        ``attrs["notes"]`` and ``attrs["exclusions"]`` are those that a run would report.

    Examples
    --------
    >>> table = rl.check("recordings")
    >>> table["speakers"].tolist()
    [2, 2, 4]
    >>> table.attrs["problems"][0][:30]
    'Few speakers in Alpha and Beta'
    """
    if out is not None and not Path(out).is_dir():
        raise RhythmlabError(f"{out}: there is no such folder of results.")
    definition = define(corpus, settings)
    drafts = open_study_drafts(definition, Path(out) if out else None, writable=False)
    study = Study(definition, Resources(jobs, cache, scheduler), drafts)
    study.recordings = list_recordings(corpus_path(study.definition))  # files keep their names
    parts = {part: study.survey if part == "rhythm" else study.stops for part in study.parts}
    account_for_parts(parts)
    validate_study_settings(_select_formula_tables(study, parts), study.settings)
    left_out = pd.concat([measured.left_out for measured in parts.values()], ignore_index=True)
    if "rhythm" in parts and not study.survey.table.empty:
        table = overview(study.survey.table, study.survey.left_out, study.settings)
        found = problems(study.survey.table, study.survey.left_out, study.settings)
    else:
        table = token_inventory(study.syllables, settings=study.settings)
        found = too_few_speakers(study.syllables)
    table.attrs["problems"] = found + unused_files(left_out)
    table.attrs["notes"] = list(dict.fromkeys(n for part in parts.values() for n in part.notes))
    table.attrs["exclusions"] = left_out.drop(columns="kind").to_dict("records")
    return table
