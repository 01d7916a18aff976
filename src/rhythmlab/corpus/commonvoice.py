"""Mozilla Common Voice downloads, of read or of spontaneous speech. Each language is a group."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from sys import intern

from rhythmlab.corpus.finding import Entry
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.formats.labels import gender
from rhythmlab.formats.raw_rows import encoding_of
from rhythmlab.formats.sheets import require_few_enough_rows

_READ_LIST = "validated.tsv"
_SPONTANEOUS_LIST = re.compile(r"ss-corpus-(.+)\.tsv")  # with the language's code
_DOWNLOAD_PREFIX = "sps-corpus-"  # of the folder that such a list comes in
_CLIP_FOLDERS = {"path": "clips", "audio_file": "audios"}  # for the column that names a clip
_HEADER_CHARACTERS = 1000


def lists_among(entries: Sequence[Entry]) -> list[Path]:
    """The lists of one language, of a release, or of several releases."""
    found = []
    for entry in entries:
        if entry.name == _READ_LIST or _SPONTANEOUS_LIST.fullmatch(entry.name):
            found.append(entry.path)
    return found


def _clip_column(header: Sequence[str]) -> str:
    """The column that names the clips, or nothing if this is no header of Common Voice's."""
    if "client_id" not in header:
        return ""
    return next((column for column in _CLIP_FOLDERS if column in header), "")


def is_list(path: Path) -> bool:
    """Whether a file begins as Common Voice's lists do, whatever its name."""
    with path.open(encoding=encoding_of(path), errors="replace") as file:
        header = file.readline(_HEADER_CHARACTERS).rstrip().split("\t")
    return header[0] == "client_id" and bool(_clip_column(header))


def _rows(path: Path) -> Iterator[tuple[int, str, str, str, str]]:
    """For each clip: its line, its folder, its name, its speaker, and the answer about gender."""
    require_few_enough_rows(path)
    try:
        with path.open(encoding=encoding_of(path), newline="") as file:
            # The format has no quoting: a sentence may open with a quotation mark.
            reader = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
            column = _clip_column(reader.fieldnames or [])
            folder = _CLIP_FOLDERS[column]
            for row in reader:
                # A speaker has many rows, and each text is kept in memory once.
                speaker, answer = intern(row["client_id"]), intern(row.get("gender", ""))
                yield reader.line_num, folder, row[column], speaker, answer
    except KeyError, UnicodeError, csv.Error:
        raise RhythmlabError(
            f"{path} is not a Common Voice list: UTF-8 text with tabs, client_id, and path or "
            "audio_file."
        ) from None


def _groups(lists: Sequence[Path]) -> dict[Path, str]:
    """Read speech is named by its folder, and spontaneous speech by the code in its list's name.

    Where the user has put lists of one code into folders of their own, those are the groups.
    """
    groups = {path: path.absolute().parent.name for path in lists}
    by_code = defaultdict(list)
    for path in lists:
        match = _SPONTANEOUS_LIST.fullmatch(path.name)
        if match:
            by_code[match[1]].append(path)
    for code, paths in by_code.items():
        for path in paths:
            if len(paths) == 1 or groups[path].startswith(_DOWNLOAD_PREFIX):
                groups[path] = code
    return groups


def _add_list(corpus: Corpus, path: Path, group: str, root: Path) -> None:
    rows = list(_rows(path))
    answers = dict.fromkeys((speaker, answer) for *_, speaker, answer in rows)
    gender_of = {speaker: gender(answer) for speaker, answer in answers if gender(answer)}
    list_in_tables = path.relative_to(root).as_posix()
    folder_in_tables = list_in_tables.removesuffix(path.name)
    list_folder = path.parent
    for line, folder, name, speaker, _ in rows:
        if not name or not speaker:
            cause = Unusable(f"line {line} names no clip, or no speaker", Cause.UNREADABLE)
            corpus.exclude(Utterance(path, list_in_tables, group, speaker), cause)
            continue
        if "." not in name:
            name += ".mp3"
        clip = list_folder.joinpath(folder, name)
        file = f"{folder_in_tables}{folder}/{clip.name}"
        corpus.utterances.append(Utterance(clip, file, group, speaker, gender_of.get(speaker, "")))


def read_commonvoice(lists: Sequence[Path], root: Path) -> Corpus:
    """The clips of all `lists`, each named by its path from `root`."""
    corpus = Corpus()
    for path, group in _groups(lists).items():
        _add_list(corpus, path, group, root)
    return corpus
