"""``report.html``: what the notebooks found, on one page that needs no other file."""

import base64
import platform
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from rhythmlab.book.chapter_records import Record
from rhythmlab.book.chapters import Chapter
from rhythmlab.book.methods import methods_paragraph
from rhythmlab.book.sources import references
from rhythmlab.book.study import Study
from rhythmlab.book.workspace import OPENING
from rhythmlab.errors import ROUTINE
from rhythmlab.formats.printed import printed
from rhythmlab.formats.redaction import redact_names
from rhythmlab.formats.typeset import as_html, printed_as_html
from rhythmlab.formats.words import listed
from rhythmlab.measurement.measured import Measured
from rhythmlab.settings import DEFAULTS, PLACES, TIER_SETTINGS, Settings, as_text

_LIBRARIES = "rhythmlab av matplotlib numpy pandas pysptk scikit-learn scipy soundfile soxr"
_EXCLUSIONS_SHOWN = 1000
_GROUPS_IN_TITLE = 6
_FINDINGS_SHOWN = 8
_NOTES_SHOWN = 3


def _section(chapter: Chapter, record: Record, folders: Sequence[Path]) -> dict[str, Any]:
    """What a chapter has for the report, with each figure from the first folder that has it."""
    entries = [dict(entry) for entry in record.entries]
    for entry in entries:
        if entry["kind"] == "figure":
            paths = [folder / "figures" / f"{entry['name']}.png" for folder in folders]
            png = next(path for path in paths if path.exists()).read_bytes()
            entry["png"] = base64.b64encode(png).decode()
    return {"id": chapter.name, "title": chapter.title, "entries": entries}


def _opening(entries: list[dict[str, Any]]) -> dict[str, tuple[str, list[dict[str, Any]]]]:
    """Each section's heading and entries. Without verdicts, the chapters' findings stand in."""
    sections = {}
    for name, heading in OPENING.items():
        sections[name] = (heading, [entry for entry in entries if entry.get("opening") == name])
    if not sections["verdicts"][1]:
        findings = [e for e in entries if e["kind"] == "finding" and not e.get("opening")]
        sections["findings"] = ("Findings of the chapters", findings[:_FINDINGS_SHOWN])
    return sections


def _is_in_chapter(entry: dict[str, Any]) -> bool:
    """What is in the opening stands only there, except the sentences that may name speakers."""
    if entry["kind"] == "finding" and entry.get("opening") == "corpus":
        return True
    return entry["kind"] != "test" and not entry.get("opening")


def _with_short_names(text: str) -> str:
    """Common Voice names a speaker by 128 letters and digits, of which the opening shows eight."""
    return re.sub(r"([0-9a-f]{8})[0-9a-f]{32,}", r"\1…", text)


def _describe_left_out(part: str, measured: Measured) -> str:
    counts = measured.left_out["kind"].value_counts()
    if counts.empty:
        return f"Nothing is excluded from the analysis of {part}."
    causes = listed((f"{kind} ({count:,})" for kind, count in counts.items()), len(counts))
    return f"Excluded from the analysis of {part}: {causes}."


def _settings_table(settings: Settings, private_names: set[str]) -> pd.DataFrame:
    rows = []
    for name, value in settings.items():
        if name not in PLACES:
            changed = "yes" if value != DEFAULTS[name] else ""
            text = redact_names(value, private_names) if name in TIER_SETTINGS else as_text(value)
            rows.append({"setting": name, "value": text, "changed": changed})
    return pd.DataFrame(rows)


def report(
    study: Study,
    parts: Mapping[str, Measured],
    records: Mapping[Chapter, Record],
    outdated: str,
    folders: Sequence[Path],
) -> bytes:
    """The page. Its figures are in the `folders`. `outdated` names the chapters that it lacks."""
    chapters = sorted(records, key=lambda chapter: chapter.number)
    sections = [_section(chapter, records[chapter], folders) for chapter in chapters]
    skipped = {c.name: records[c].skipped for c in chapters if records[c].skipped}
    entries = [entry for section in sections for entry in section["entries"]]
    used = {entry["name"] for entry in entries if entry["kind"] == "test"}
    methods = [
        methods_paragraph(part, used, study) for part in parts if not parts[part].table.empty
    ]
    opening = _opening(entries)
    for section in sections:
        section["entries"] = [entry for entry in section["entries"] if _is_in_chapter(entry)]
    left_out = pd.concat([parts[part].left_out.assign(part=part) for part in parts])
    # Only so many are shown, so the unusual ones come first.
    left_out = left_out.sort_values("kind", key=lambda kinds: kinds.isin(ROUTINE), kind="stable")
    exclusions = left_out.drop(columns="kind")
    private_names = {name for part in parts.values() for name in part.private_names}
    versions = [f"{name} {version(name)}" for name in _LIBRARIES.split()]
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["with_short_names"] = _with_short_names
    page = environment.from_string(template).render(
        title=study.definition.title or f"A study of {listed(study.groups, _GROUPS_IN_TITLE)}",
        study=study.definition,
        opening=opening,
        left_out=[_describe_left_out(part, measured) for part, measured in parts.items()],
        reasons=list(dict.fromkeys(skipped.values())),
        chapters=[section for section in sections if section["entries"]],
        skipped=skipped,
        outdated=outdated,
        notes=list(dict.fromkeys(note for part in parts.values() for note in part.notes)),
        excluded=len(exclusions),
        notes_shown=_NOTES_SHOWN,
        shown_rows=_EXCLUSIONS_SHOWN,
        exclusions=printed_as_html(printed(exclusions.head(_EXCLUSIONS_SHOWN))),
        methods=methods,
        references=references(" ".join(methods)),
        settings=as_html(_settings_table(study.settings, private_names)),
        versions=", ".join([*versions, f"Python {platform.python_version()}"]),
    )
    return page.encode()
