"""Every file in a corpus's folders is used, or else listed with its reason."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from rhythmlab.corpus.decoders import sound_track_count
from rhythmlab.corpus.finding import BROKEN_LINK, SOUND, VIDEO, Entry, folded
from rhythmlab.corpus.pairing import ANNOTATION_SUFFIXES, Recordings, folder_identity
from rhythmlab.corpus.takes import one_file_for_each_take
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, Unusable
from rhythmlab.formats.words import counted, listed

log = logging.getLogger("rhythmlab")

# Files of these types hold neither sound nor times, and are only counted.
_DOCUMENT_SUFFIXES = (
    ".txt .md .pdf .doc .docx .odt .rtf .tex .html .csv .tsv .xlsx .xlsm .xls .ods .json .xml "
    ".toml .yaml .yml .ini .log .py .ipynb .r .rmd .praat .sh .jpg .jpeg .png .gif .tif .tiff "
    ".heic .svg .lab .wrd .pfsx .imdi .cmdi .session .meta .person .sprj .pk .sfk .hprj .md5 "
    ".bak .001 .002 .003 .004 .005"
)
_DOCUMENTS = frozenset(_DOCUMENT_SUFFIXES.split())
_DOCUMENT_NAMES = {"readme", "license", "licence", "makefile"}
_MOST_NAMED = 12
_OTHER_ANNOTATION = re.compile(
    r".*\.(trs|cha|exb|srt|vtt|par|flextext|xra|collection|(textgrid|eaf)\.(txt|xml))",
    re.IGNORECASE,
)


def _with_annotations(corpus: Corpus, files: Sequence[Path]) -> tuple[Corpus, list[Path]]:
    """The corpus with its annotations and one file for each take, and the files left over."""
    if not files:
        return one_file_for_each_take(corpus, []), []
    rows = corpus.utterances + [row for row, _ in corpus.excluded]
    recordings = Recordings(row.path for row in rows)
    files_of = defaultdict(list)
    linked, by_name, left_over = [], [], []  # the first two have files of several recordings
    annotated = corpus.emptied()
    for file in files:
        paths, are_linked = recordings.of(file)
        for path in paths:
            files_of[path].append(file)
        if not paths:
            left_over.append(file)
        elif len(paths) > 1 and are_linked:
            linked.append(paths)
        elif len(paths) > 1:
            by_name.append((file, paths))
        namesakes = recordings.by_name(file)
        if namesakes and set(namesakes).isdisjoint(paths):
            annotated.notes.append(
                f"{file.name} links {paths[0].name}, so it is used for that recording, and not "
                f"for {namesakes[0].name}."
            )
    for row in corpus.utterances:
        annotated.utterances.append(replace(row, annotations=tuple(files_of.get(row.path, ()))))
    annotated = one_file_for_each_take(annotated, linked)
    return _without_shared_annotations(annotated, by_name), left_over


def _without_shared_annotations(corpus: Corpus, by_name: list[tuple[Path, list[Path]]]) -> Corpus:
    """Without the recordings of which several, being different sounds, fit one file's name."""
    in_use = {row.path for row in corpus.utterances if not row.timed}
    causes = {}
    for file, paths in by_name:
        rivals = [path for path in paths if path in in_use]
        if len(rivals) > 1:
            names = " or ".join(path.name for path in rivals)
            message = f"ambiguous: {file.name} could belong to {names}. Name each take differently"
            causes.update(dict.fromkeys(rivals, Unusable(message, Cause.AMBIGUOUS)))
    kept = corpus.emptied()
    for row in corpus.utterances:
        if row.path in causes and not row.timed:
            kept.exclude(row, causes[row.path])
        else:
            kept.utterances.append(row)
    return kept


def _not_among(entries: Sequence[Entry], paths: Sequence[Path]) -> list[Entry]:
    """The entries that are none of the `paths`, however those are spelt."""
    identity = cache(folder_identity)
    names = {folded(entry.name) for entry in entries}
    known = set()
    for path in paths:
        name = folded(path.name)
        if name in names:
            known.add((identity(path.parent), name))
    return [entry for entry in entries if (identity(entry.folder), folded(entry.name)) not in known]


def _cause_of(entry: Entry, is_listed: bool) -> Unusable | None:
    """Why a file that is no recording is among the exclusions. None if it is only counted."""
    if entry.problem:
        kind = Cause.NOT_FOUND if entry.problem == BROKEN_LINK else Cause.UNREADABLE
        return Unusable(entry.problem, kind)
    if entry.suffix in ANNOTATION_SUFFIXES:
        message = "unused annotation: no recording beside it has its name, and no link leads to one"
        return Unusable(message, Cause.UNUSED_ANNOTATION)
    if entry.name.endswith(".icloud"):
        return Unusable("file not found: it has not been downloaded from iCloud", Cause.NOT_FOUND)
    if entry.name.startswith("."):
        return None
    if _OTHER_ANNOTATION.fullmatch(entry.name):
        message = "an annotation of a type that is not read. Save it as .TextGrid or .eaf"
        return Unusable(message, Cause.UNUSED_ANNOTATION)
    if is_listed or entry.suffix in _DOCUMENTS or entry.name.lower() in _DOCUMENT_NAMES:
        return None
    return Unusable(
        "of a type that is not read. Unpack an archive, and save sound as WAV", Cause.NOT_READ
    )


def _name(entry: Entry, root: Path) -> str:
    """From `root` on, and printable even if the name is not UTF-8."""
    return Path(os.path.relpath(entry.path, root)).as_posix().encode(errors="replace").decode()


def _note_on(entries: list[Entry], what: str, root: Path) -> list[str]:
    """Their number by type. Their names go to the terminal only, since a report is passed on."""
    if not entries:
        return []
    names = [_name(entry, root) for entry in entries[:_MOST_NAMED]]
    more = " and others" if len(entries) > _MOST_NAMED else ""
    log.warning(f"{what}: {', '.join(names)}{more}.")
    types = Counter(entry.suffix or "hidden or of no type" for entry in entries).most_common()
    each = listed(f"{count:,} {suffix}" for suffix, count in types)
    return [f"{what}: {counted(len(entries), 'file')} ({each})."]


def _note_on_further_tracks(corpus: Corpus, entries: Sequence[Entry]) -> list[str]:
    videos = {entry.name for entry in entries if entry.suffix in VIDEO}
    in_use = dict.fromkeys(row.path for row in corpus.utterances if row.path.name in videos)
    names = [path.name for path in in_use if sound_track_count(path) > 1]
    if not names:
        return []
    return [f"Only the first of several sound tracks is used in {listed(names)}."]


def accounted(
    corpus: Corpus, entries: Sequence[Entry], root: Path, sheets: Sequence[Path], lister: str = ""
) -> Corpus:
    """The corpus with its annotations, and with an account of the `entries` that it does not use.

    It was read from the `sheets`. The `lister` names the one, if any, that chose its recordings.
    """
    files = [entry.path for entry in entries if entry.suffix in ANNOTATION_SUFFIXES]
    corpus, left_over = _with_annotations(corpus, files)
    rows = corpus.utterances + [row for row, _ in corpus.excluded]
    used = [*sheets, *(set(files) - set(left_over)), *(row.path for row in rows)]
    unused = _not_among(entries, used)
    unlisted = [entry for entry in unused if entry.suffix in SOUND]
    if left_over and unlisted:
        others = Recordings(entry.path for entry in unlisted)
        theirs = {file for file in left_over if others.of(file)[0]}
        unlisted += [entry for entry in unused if entry.path in theirs]

    documents = []
    settled = set(unlisted)
    for entry in unused:
        if entry in settled:
            continue
        cause = _cause_of(entry, is_listed=bool(lister))
        if cause is None:
            documents.append(entry)
        else:
            corpus.exclude(Utterance(entry.path, _name(entry, root), "", ""), cause)
    corpus.notes += _note_on(unlisted, f"Not used, since {lister} does not list them", root)
    corpus.notes += _note_on(documents, "Other files, which are not used", root)
    corpus.notes += _note_on_further_tracks(corpus, entries)
    return corpus
