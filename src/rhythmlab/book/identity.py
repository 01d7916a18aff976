"""Whether a folder of results holds the study of this corpus, or that of another."""

import json
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rhythmlab.book.study import Study
from rhythmlab.book.study_file import define
from rhythmlab.book.workspace import STUDY_FILE
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.publishing import STATE
from rhythmlab.formats.sheets import read_sheet

RECORDINGS_FILE = f"{STATE}/recordings.json"
"""In a folder of results, the list of the recordings that they come from."""

_FEATURE_TABLES = ("tables/features.csv", "tables/stops_features.csv")
_LEAST_SHARE_MOVED = 0.9  # of a study's recordings, for a corpus in another place to be its own


class _Recording(NamedTuple):
    """The `digest` is that of its file, or blank if that is not known."""

    group: str
    speaker: str
    stem: str
    digest: str


def _recordings(study: Study) -> list[_Recording]:
    found = []
    for path, row in {row.path: row for row in study.recordings.utterances}.items():
        digest = study.resources.digest(path) or ""
        found.append(_Recording(row.group, row.speaker, path.stem, digest))
    return found


def list_of_recordings(study: Study) -> bytes:
    """The content of `RECORDINGS_FILE`."""
    return json.dumps(sorted(_recordings(study))).encode()


def _earlier_recordings(out: Path) -> set[_Recording]:
    """Results of format 1 have no list, but their tables name the files."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return {_Recording(*row) for row in json.loads((out / RECORDINGS_FILE).read_bytes())}
    found = set()
    for name in _FEATURE_TABLES:
        with suppress(RhythmlabError):
            sheet = read_sheet(out / name, ("file", "group", "speaker"))
            for file, group, speaker in zip(*map(sheet.text, ("file", "group", "speaker"))):
                found.add(_Recording(group, speaker, PurePosixPath(file).stem, ""))
    return found


def _is_in_the_same_place(study: Study, out: Path) -> bool:
    """A folder and the manifest in it are one place."""
    try:
        earlier = define(out / STUDY_FILE)
    except RhythmlabError:
        return False
    now = study.definition
    if earlier.dataset or now.dataset:
        return earlier.dataset == now.dataset
    first, second = Path(earlier.corpus), Path(now.corpus)
    if first.is_dir() and second.is_file():
        second = second.parent
    elif second.is_dir() and first.is_file():
        first = first.parent
    return first == second


def require_same_study(study: Study, out: Path) -> None:
    """Fail if `out` holds results that are of another corpus.

    A corpus that has stayed in its place is the same while any of its recordings is left. One that
    has moved must have nearly all of them, and may have any number more.
    """
    if not any((out / name).exists() for name in ("report.html", *_FEATURE_TABLES)):
        return
    earlier = _earlier_recordings(out)
    if not earlier:
        return
    in_place = _is_in_the_same_place(study, out)
    now = _recordings(study)
    digests = {recording.digest for recording in now} - {""}
    names = {(recording.group, recording.speaker, recording.stem) for recording in now}
    stems = {recording.stem for recording in now}
    kept_count = 0
    for group, speaker, stem, digest in earlier:
        has_its_name = (group, speaker, stem) in names
        if digest:
            kept_count += digest in digests or (in_place and has_its_name)
        else:  # a table's speaker may be an annotation's participant
            kept_count += has_its_name or (in_place and stem in stems)
    if kept_count >= _LEAST_SHARE_MOVED * len(earlier) or (in_place and kept_count > 0):
        return
    raise RhythmlabError(
        f"{out} holds the study of another corpus: {kept_count} of its {len(earlier)} recordings "
        "are in this one. Choose another folder with -o. To replace that study, first delete its "
        "report.html and its folder of tables."
    )
