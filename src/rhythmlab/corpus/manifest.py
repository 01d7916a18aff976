"""A manifest: one row for each recording or utterance, with `file`, `group` and `speaker`."""

import math
import re
from dataclasses import replace
from pathlib import Path

from rhythmlab.corpus.details import details_of, notes_on_columns
from rhythmlab.corpus.locating import locate
from rhythmlab.corpus.utterances import UNGROUPED, Corpus, Utterance
from rhythmlab.errors import Cause, Unusable
from rhythmlab.formats.headers import ALIASES
from rhythmlab.formats.labels import labels
from rhythmlab.formats.numeric import numbers
from rhythmlab.formats.sheets import Sheet, read_sheet
from rhythmlab.limits import TIME_S
from rhythmlab.settings import CHANNELS

_COLUMNS = (*ALIASES, "age", "tier", "consonant", "vowel", "channel")
_SIDES = {"l": "left", "r": "right"}


def _span(sheet: Sheet, row: int, start_s: float, end_s: float) -> tuple[float, float | None]:
    """A row's start and end. A blank start becomes 0, and a blank end None."""
    if math.isnan(start_s):
        start_s = 0.0
    if start_s < 0 or end_s <= start_s:
        raise sheet.error(row, f"{start_s:g} s to {end_s:g} s is not a stretch of a recording.")
    for name, time_s in (("start_s", start_s), ("end_s", end_s)):
        if time_s > TIME_S:
            raise sheet.error(
                row, f"{name} is {time_s:g}, which exceeds the limit of {TIME_S:,} s."
            )
    if math.isnan(end_s):
        return start_s, None
    return start_s, end_s


def _channel(sheet: Sheet, row: int, cell: str) -> str:
    channel = _SIDES.get(cell.lower(), cell.lower()).removesuffix(".0")
    if channel and not re.fullmatch(CHANNELS, channel):
        raise sheet.error(
            row, f"the channel is '{cell}', but must be left, right or a number from 1."
        )
    return channel


def _with_labels(sheet: Sheet) -> Sheet:
    """Where no speaker is named, the file stands for one."""
    groups = [group or UNGROUPED for group in sheet.text("group")]
    speakers = [name or file for name, file in zip(sheet.text("speaker"), sheet.text("file"))]
    return replace(sheet, columns=sheet.columns | {"group": groups, "speaker": speakers})


def read_manifest(path: Path, *, labelled: bool = True) -> Corpus:
    """The rows of a manifest as a corpus. Files are found from the manifest's own folder.

    Unless it is `labelled`, it needs no groups or speakers.
    """
    sheet = read_sheet(path, ("file", "group", "speaker") if labelled else ("file",))
    notes = sheet.notes + notes_on_columns(sheet, _COLUMNS)
    if not labelled:
        sheet = _with_labels(sheet)
    files = sheet.text("file")
    starts_s = numbers(sheet, "start_s")
    ends_s = numbers(sheet, "end_s")
    groups, speakers, genders = labels(sheet)
    further = [name for name in sheet.columns if name not in ALIASES and name != "age"]
    of_speakers = details_of(sheet, ["age"] if "age" in sheet.columns else [])
    of_recordings = details_of(sheet, further)
    tiers = sheet.text("tier")
    consonants = sheet.text("consonant")
    vowels = sheet.text("vowel")
    channels = sheet.text("channel")
    paths_of = locate([file for file in files if file], path.parent)

    corpus = Corpus(notes=notes, headings=sheet.headings)
    for row, file in enumerate(files):
        if not file:
            raise sheet.error(row, "the file is blank.")
        start_s, end_s = _span(sheet, row, starts_s[row], ends_s[row])
        paths = paths_of[file]
        utterance = Utterance(
            path=paths[0],
            file=file,
            group=groups[row],
            speaker=speakers[row],
            gender=genders[row],
            of_speaker=of_speakers[row],
            of_recording=of_recordings[row],
            start_s=start_s,
            end_s=end_s,
            timed=end_s is not None or not math.isnan(starts_s[row]),
            tier=tiers[row],
            consonant=consonants[row],
            vowel=vowels[row],
            channel=_channel(sheet, row, channels[row]),
        )
        if len(paths) == 1:
            corpus.utterances.append(utterance)
        else:
            message = f"ambiguous: {len(paths)} files have this name. Give its folder too"
            corpus.exclude(utterance, Unusable(message, Cause.AMBIGUOUS))
    return corpus
