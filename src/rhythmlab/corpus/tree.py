"""A folder of recordings laid out as ``group/speaker/file``, with no manifest."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from rhythmlab.corpus.details import details_of, notes_on_columns
from rhythmlab.corpus.finding import SOUND, Entry, folded
from rhythmlab.corpus.utterances import Corpus, Details, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.formats.cells import tidy
from rhythmlab.formats.labels import Spellings, gender
from rhythmlab.formats.sheets import Sheet, read_sheet
from rhythmlab.formats.words import counted, listed, ordered

log = logging.getLogger("rhythmlab")
MISPLACED = "not in a group/speaker folder: move it into one, or list it in a manifest"
"""The message for a recording whose group or speaker is unknown."""

_NOT_UTF8 = re.compile("[\udc80-\udcff]")  # how Python keeps the bytes of a name it cannot decode
_ORAL_ANNOTATION = re.compile(r"\.\w+_Annotations/|\.oralAnnotations\.wav$")
_WHO = ("group", "speaker", "gender")
_USUAL_FOLDER_DEPTH = 2  # the group's folder and the speaker's


class _Person(NamedTuple):
    gender: str = ""
    details: Details = ()


_People = dict[tuple[str, str], _Person]  # by `folded` group (which may be blank) and speaker


def _read_people(sheet: Sheet) -> tuple[_People, list[str]]:
    """The people, and a note if some are listed twice with different cells, which then stay blank."""
    groups = sheet.text("group")
    genders = sheet.text("gender")
    details = details_of(sheet, [name for name in sheet.columns if name not in _WHO])
    people: _People = {}
    doubtful = set()
    for row, speaker in enumerate(sheet.text("speaker")):
        if not speaker:
            raise sheet.error(row, "the speaker is blank.")
        key = (folded(groups[row]), folded(speaker))
        person = _Person(gender(genders[row]), details[row])
        earlier = people.get(key, person)
        differing = {name for name, _ in set(person.details) - set(earlier.details)}
        if person.gender != earlier.gender or "age" in differing:
            raise sheet.error(row, f"speaker '{speaker}' is there twice. Add a column 'group'.")
        agreed = tuple((name, "" if name in differing else cell) for name, cell in person.details)
        people[key] = person._replace(details=agreed)
        doubtful |= differing
    if not doubtful:
        return people, []
    return people, [
        f"{sheet.path.name} lists some speakers twice, with different {listed(ordered(doubtful))}. "
        "That is left blank for them. What differs between recordings belongs in a manifest."
    ]


def _find_person(people: _People, group: str, speaker: str) -> _Person:
    """From the row with this group and speaker, or else from one with the speaker alone."""
    for key in ((folded(group), folded(speaker)), ("", folded(speaker))):
        if key in people:
            return people[key]
    return _Person()


def _require_group_folders(root: Path, paths: list[Path], entries: list[Entry]) -> None:
    if any(path.parent != root for path in paths):
        return
    for entry in entries:
        if entry.problem:
            raise RhythmlabError(f"{entry.path}: {entry.problem}")
    problem = "Its recordings lie in no group's folder" if paths else "It holds no recordings"
    if entries and not paths:
        problem += f" of a type that is read, but {listed(entry.name for entry in entries)}"
    raise RhythmlabError(
        f"{root}: {problem}. Lay them out as group/speaker/file.wav, or give rhythmlab a "
        "spreadsheet with the columns file, group and speaker in place of the folder."
    )


def _whole_recording(path: Path, root: Path, people: _People) -> Utterance:
    """With the group and the speaker that its folders name. Either is blank if it has no folder."""
    relative = path.relative_to(root)
    if _NOT_UTF8.search(str(relative)):
        raise RhythmlabError(f"{ascii(str(path))}: this name is not UTF-8 text. Rename it.")
    folders = relative.parts[:-1]
    group = tidy(folders[0]) if len(folders) > 0 else ""
    speaker = tidy(folders[1]) if len(folders) > 1 else ""
    person = _find_person(people, group, speaker)
    return Utterance(path, relative.as_posix(), group, speaker, person.gender, person.details)


def _speakers_without_folder(people: _People, root: Path, paths: list[Path]) -> list[str]:
    below_groups: set[str] = set()
    for path in paths:
        below_groups.update(folded(name) for name in path.relative_to(root).parts[1:-1])
    return sorted({speaker for _, speaker in people if speaker} - below_groups)


def _seems_one_folder_too_high(utterances: list[Utterance]) -> bool:
    """Whether there is only one group, and every recording lies deeper than is usual."""
    groups = {utterance.group for utterance in utterances}
    if len(groups) != 1:
        return False
    return all(utterance.file.count("/") > _USUAL_FOLDER_DEPTH for utterance in utterances)


def _require_one_spelling(root: Path, recordings: list[Utterance]) -> None:
    spellings = Spellings("in another folder's name")
    for recording in recordings:
        try:
            spellings.add(recording.group, recording.speaker)
        except RhythmlabError as problem:
            raise RhythmlabError(f"{root / recording.file}: {problem}") from None


def _notes_on_people(sheet: Sheet, people: _People, root: Path, paths: list[Path]) -> list[str]:
    notes = sheet.notes + notes_on_columns(sheet, (*_WHO, "age"))
    absent = _speakers_without_folder(people, root, paths)
    if absent:
        # They may have withdrawn, so their names go to the terminal only.
        log.warning(f"{sheet.path.name} has speakers without a folder: {', '.join(absent)}.")
        notes.append(
            f"{sheet.path.name} lists {counted(len(absent), 'speaker')} without recordings."
        )
    return notes


def read_tree(root: Path, entries: list[Entry], speakers: Path | None) -> Corpus:
    """The recordings among the `entries` below `root`. `speakers` is a sheet about them.

    A file directly in a group's folder gets a blank speaker, which an ELAN file may yet name.
    """
    paths = [entry.path for entry in entries if entry.suffix in SOUND]
    _require_group_folders(root, paths, entries)
    corpus = Corpus()
    people: _People = {}
    if speakers:
        sheet = read_sheet(speakers, ("speaker",))
        people, notes = _read_people(sheet)
        corpus.headings = sheet.headings
        corpus.notes += _notes_on_people(sheet, people, root, paths) + notes

    for path in paths:
        recording = _whole_recording(path, root, people)
        if not recording.group:
            corpus.exclude(recording, Unusable(MISPLACED, Cause.MISPLACED))
        elif _ORAL_ANNOTATION.search(recording.file):
            message = "SayMore's oral annotation of another recording"
            corpus.exclude(recording, Unusable(message, Cause.SAME_TAKE))
        else:
            corpus.utterances.append(recording)
    _require_one_spelling(root, corpus.utterances)
    if _seems_one_folder_too_high(corpus.utterances):
        corpus.notes.append(
            "All recordings lie in one folder, which was taken for the only group. "
            "If the groups are the folders inside it, give rhythmlab that folder."
        )
    return corpus
