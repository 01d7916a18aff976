"""What a notebook shows. During a run, the same calls save the figures and tables."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from IPython.display import HTML, Audio, Image, display
from numpy.typing import ArrayLike

from rhythmlab.acoustics.speech import Speech
from rhythmlab.book.methods import STEPS
from rhythmlab.book.study import Study, require_groups
from rhythmlab.book.workspace import CHAPTER_VARIABLE, OPENING, Workspace
from rhythmlab.bundle import DATA
from rhythmlab.errors import RhythmlabError, Skipped
from rhythmlab.formats.latex import as_latex
from rhythmlab.formats.names import feature_name
from rhythmlab.formats.printed import printed
from rhythmlab.formats.tables import as_csv
from rhythmlab.formats.typeset import as_html, html_text, printed_as_html
from rhythmlab.inference.design import with_enough_speakers
from rhythmlab.inference.mixed.result_tables import Effects, distinct_notes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIMULATED = "Simulated data"
_SHOWN_ROWS = 120
_FIGURE_PIXELS = 720
_CSV_DIGITS = 6


class _Html(HTML):
    """HTML with a plain-text form."""

    def __init__(self, markup: str, text: str) -> None:
        super().__init__(markup)
        self.text = text

    def __repr__(self) -> str:
        return self.text


def _without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        return table
    has_values = (table.notna() & (table != "")).any()
    return table.loc[:, has_values]


def _first_rows(table: pd.DataFrame, in_html: Callable[[pd.DataFrame], str]) -> str:
    if table.empty:
        return "<p>None.</p>"
    html = in_html(table.head(_SHOWN_ROWS))
    if len(table) > _SHOWN_ROWS:
        html += f"<p>The first {_SHOWN_ROWS} of {len(table)} rows.</p>"
    return html


def _comparison(plain: np.ndarray, library: np.ndarray, within: float) -> str:
    if plain.shape != library.shape:
        return f"The two differ in shape: {plain.shape} here, and {library.shape} in the library."
    if (np.isnan(plain) != np.isnan(library)).any():
        return "The two differ in which values are blank."
    largest = np.nanmax(np.abs(plain - library), initial=0)
    if largest > within:
        return f"The two differ by up to {largest:.2g}, which is more than {within:g}."
    return f"The plain steps and the library agree, to within {within:g}."


@dataclass(repr=False)
class Page:
    """Shows a notebook's results. `open_chapter` makes one.

    During a run, a figure or table that is given a name is also saved, and goes into the report.
    With `opening`, it or a sentence stands on the report's first pages, in the section ``corpus``,
    ``verdicts``, ``differences``, ``formula`` or ``stops``.

    Examples
    --------
    >>> study, page = rl.open_chapter("recordings")
    >>> page.say(f"There are {len(study.groups)} groups.")
    There are 2 groups.
    >>> page.agree([1.0, 2.0], [1.0, 2.5], within=0.1)
    The two differ by up to 0.5, which is more than 0.1.
    """

    study: Study
    workspace: Workspace | None = None

    def _record(self, kind: str, **content: str) -> None:
        if content.get("opening") not in (None, "", *OPENING):
            raise RhythmlabError(f"opening must be one of: {', '.join(OPENING)}.")
        if self.workspace:
            self.workspace.add_entry(os.environ[CHAPTER_VARIABLE], {"kind": kind, **content})

    def _save(self, name: str, content: bytes) -> None:
        if self.workspace:
            (self.workspace.root / name).write_bytes(content)

    def _labelled(self, caption: str) -> str:
        if caption and self.study.definition.simulated:
            return f"{caption} {SIMULATED}."
        return caption

    def say(
        self, *sentences: str | Iterable[str], finding: bool = False, opening: str = ""
    ) -> None:
        """Show sentences, or lists of them. A `finding` is also in the report."""
        lines: list[str] = []
        for item in sentences:
            lines += [item] if isinstance(item, str) else item
        lines = [line for line in lines if line]
        if lines:
            markup = "".join(f"<p>{html_text(line)}</p>" for line in lines)
            display(_Html(markup, "\n".join(lines)))
        if finding or opening:
            for line in lines:
                self._record("finding", text=line, opening=opening)

    def agree(self, plain: ArrayLike, library: ArrayLike, *, within: float) -> None:
        """Say whether no value of the `plain` result lies further than `within` from the library's."""
        self.say(_comparison(np.asarray(plain, float), np.asarray(library, float), within))

    def figure(
        self, figure: "Figure", name: str = "", caption: str = "", *, opening: str = ""
    ) -> None:
        """Show a matplotlib figure. With a `name`, a run saves it as PNG and PDF."""
        from rhythmlab.plots.style import ACCENT, rendered

        if name and self.study.definition.simulated:
            title = f"{SIMULATED}. {figure.get_suptitle()}".strip(" .")
            figure.suptitle(title, color=ACCENT, size=10)
            caption = self._labelled(caption)
        png = rendered(figure, "png")
        display(Image(png, width=_FIGURE_PIXELS))
        self.say(caption)
        if name and self.workspace:
            self._save(f"figures/{name}.png", png)
            self._save(f"figures/{name}.pdf", rendered(figure, "pdf"))
            self._record("figure", name=name, caption=caption, opening=opening)

    def table(
        self, table: pd.DataFrame, name: str = "", caption: str = "", *, opening: str = ""
    ) -> None:
        """Show a table, without its index. With a `name`, a run saves it as CSV and LaTeX."""
        if name:
            caption = self._labelled(caption)
        filled = _without_blank_columns(table)
        heading = f"<p><b>{html_text(caption)}</b></p>" if caption else ""
        display(_Html(heading + _first_rows(filled, as_html), caption or "A table"))
        if name and self.workspace:
            for_print = printed(filled)
            if self.study.definition.simulated:
                for_print.notes.append(f"{SIMULATED}.")
            self._save(f"tables/{name}.csv", as_csv(table, digits=_CSV_DIGITS))
            self._save(f"tables/{name}.tex", as_latex(for_print).encode())
        if name or opening:
            html = _first_rows(filled, lambda rows: printed_as_html(printed(rows)))
            self._record("table", name=name, caption=caption, html=html, opening=opening)

    def published(self, number: int) -> None:
        """Show one of the rhythm paper's own tables, as it is printed there."""
        path = DATA / "published" / f"rhythm_table{number}.csv"
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        self.table(table, caption=f"Published: the paper's Table {number}, on its corpus.")

    def listen(self, speech: Speech, *, embed: bool = False) -> None:
        """Name the recording of `speech` and, if `embed` is true, show a player in JupyterLab.

        A player stores the audio in the notebook when that is saved. A run never embeds audio.
        """
        for utterance in self.study.rhythm.utterances:
            if utterance.path.absolute() == Path(speech.source.path):
                self.say(f"This sound is from {utterance.file}.")
                break
        if self.workspace:
            return
        if embed:
            display(Audio(speech.samples, rate=speech.rate))
        else:
            self.say(
                "To hear it, add embed=True to page.listen. The saved notebook then contains the audio."
            )

    def used(self, *steps: str) -> None:
        """Have the report's methods paragraph describe steps that the chapter has run."""
        known = [name for own in STEPS.values() for name in own]
        for step in steps:
            if step not in known:
                raise RhythmlabError(
                    f"The methods describe no '{step}'. They have: {', '.join(known)}."
                )
            self._record("test", name=step)

    def require_groups(self, table: pd.DataFrame) -> None:
        """Skip the rest of the notebook unless the table has two groups."""
        require_groups(table)

    def require_contrasts(self, effects: Effects) -> None:
        """Skip the rest of the notebook unless some model has compared the groups."""
        if effects.contrasts["estimate"].isna().all():
            reason = "the formula has no term for group"
            if (effects.anova["term"] == "group").any() or effects.anova["p_f"].isna().all():
                reason = "; ".join(distinct_notes(effects.anova, feature_name))
            raise Skipped(f"no mixed model compares the groups ({reason}).")

    def require_comparison(self, table: pd.DataFrame) -> None:
        """Skip the rest of the notebook unless the table has two groups of two speakers."""
        require_groups(table)
        if with_enough_speakers(table)["group"].nunique() < 2:
            raise Skipped(
                "there is no test. With one speaker in a group, a difference between groups "
                "cannot be told from one between people. It takes two groups of two speakers."
            )
