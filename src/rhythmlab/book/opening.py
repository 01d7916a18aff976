"""The first call of every notebook."""

import os
from collections.abc import Sequence
from pathlib import Path

from rhythmlab.book.chapters import part_of
from rhythmlab.book.page import SIMULATED, Page
from rhythmlab.book.study import Study
from rhythmlab.book.study_file import corpus_path, define, open_study_drafts
from rhythmlab.book.workspace import BUILD_VARIABLE, Workspace
from rhythmlab.errors import Unavailable
from rhythmlab.execution.publishing import STATE
from rhythmlab.settings import Changes

_STAND_INS = {"rhythm": "simulated", "stops": "simulated-stops"}


def _page_outside_a_run(source: str | Path, settings: Changes, part: str) -> Page:
    definition = define(source, settings)
    try:
        corpus_path(definition)
    except Unavailable as reason:
        page = Page(Study(define(_STAND_INS[part], settings)))
        page.say(str(reason), "The simulated study stands in for it.")
        return page
    # A run's own study file lies among its results, whose corrected annotations then apply.
    folder = Path(source).parent
    results = folder.parent if folder.name == STATE else None
    return Page(Study(definition, drafts=open_study_drafts(definition, results, writable=False)))


def open_chapter(
    source: str | Path, settings: Changes = None, *, needs: Sequence[str] = ()
) -> tuple[Study, Page]:
    """Open a study in a notebook.

    Parameters
    ----------
    source : str or path
        A folder of recordings, a manifest, a study file, or a bundled study's name.
    settings : dict, optional
        Changes to the defaults, or to a study file's own settings.
    needs : list of str, optional
        The attributes of the study that the chapter uses. A run works them out beforehand, once
        for all chapters and on all cores. In JupyterLab, each is worked out on first use.

    Returns
    -------
    study : book.Study
        The corpus and its measurements.
    page : book.Page
        Shows sentences, tables and figures.

    Examples
    --------
    >>> study, page = rl.open_chapter("recordings", {"windows": [2, 3]})
    >>> study.table["window_s"].unique().tolist()
    [2.0]
    """
    if BUILD_VARIABLE in os.environ:
        workspace = Workspace(Path(os.environ[BUILD_VARIABLE]))
        page = Page(workspace.shared_study(needs), workspace)
    else:
        page = _page_outside_a_run(source, settings, part_of(needs))
    if page.study.definition.simulated:
        page.say(f"{SIMULATED}: nothing here is a finding about a real language.")
    return page.study, page
