"""Which file in ``OUT/annotations`` is the draft of which recording.

A correction belongs to the sound that it was made for, whatever becomes of that sound's file.
"""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rhythmlab.corpus.annotations import last_time_s, read_tiers
from rhythmlab.corpus.finding import folded
from rhythmlab.errors import RhythmlabError, Unusable, attempt
from rhythmlab.segments import contours
from rhythmlab.segments.draft_files import DraftFiles

DIGEST_PREFIX = "sound:"
"""In the ledger, this tells the digest of a recording's file from that of its draft."""
_FORMER_PREFIX = "former:"  # then comes the length of a sound that a draft was once for


class Sound(NamedTuple):
    """What the ledger knows a recording by, and the name that its draft would usually have."""

    digest: str
    contour: str
    stem: str


def _marks_of(entry: list[str], prefix: str) -> list[str]:
    """Those items of a ledger's entry that begin so."""
    return [item for item in entry if item.startswith(prefix)]


def _by_digest(sounds: Mapping[Path, Sound], files: DraftFiles) -> dict[Path, str]:
    """The drafts that earlier runs wrote for the same files. Each goes to one recording only."""
    unclaimed = defaultdict(list)
    for name, entry in files.ledger.written.items():
        if files.versions(name):
            for digest in _marks_of(entry, DIGEST_PREFIX):
                unclaimed[digest].append(name)
    names = {}
    # Usual names are claimed first, so that copies of one sound each keep their own draft.
    for path, sound in sounds.items():
        if sound.stem + files.ending in unclaimed[sound.digest]:
            names[path] = sound.stem + files.ending
            unclaimed[sound.digest].remove(names[path])
    for path, sound in sounds.items():
        if path not in names and unclaimed[sound.digest]:
            names[path] = unclaimed[sound.digest].pop(0)
    return names


def _corrected_for(sound: Sound, held: list[str], files: DraftFiles) -> str | None:
    """Of the corrections that are `held`, one that was made for this sound in another file."""
    usual_first = sorted(held, key=lambda name: name != sound.stem + files.ending)
    for name in usual_first:
        for contour in _marks_of(files.ledger.written[name], contours.PREFIX):
            if contours.are_one_sound(contour, sound.contour):
                return name
    return None


def _is_as_long(name: str, path: Path, sound: Sound, files: DraftFiles) -> bool | None:
    """Whether a correction ends where the sound does, as each draft does. None if it is unreadable."""
    tiers = attempt(read_tiers, files.directory / files.edited(name)[0], path)
    if isinstance(tiers, Unusable):
        return None
    return abs(last_time_s(tiers) - contours.length_s(sound.contour)) <= contours.SAME_LENGTH_S


def _is_anothers(name: str, path: Path, sound: Sound, files: DraftFiles) -> bool:
    """Whether the user's file under a recording's usual name was made for another sound."""
    if name not in files.ledger.written:  # the ledger is lost, or the file was brought here
        return bool(files.edited(name)) and _is_as_long(name, path, sound, files) is False
    has_contour = _marks_of(files.ledger.written[name], contours.PREFIX)  # format 1 has none
    if files.edited(name) and not has_contour and _is_as_long(name, path, sound, files):
        raise RhythmlabError(
            f"{files.directory / name} was corrected for another file than {path.name}, which is just as "
            "long. Move it away and run again. Then, if both hold the same sound, put it back in "
            "place of the new draft."
        )
    return bool(files.edited(name))


def _free_name(stem: str, ending: str, taken: set[str]) -> str:
    """The first of ``stem``, ``stem-2``, ``stem-3`` and so on that is not `taken`."""
    name = stem + ending
    number = 1
    while folded(name) in taken:
        number += 1
        name = f"{stem}-{number}{ending}"
    return name


def draft_names(sounds: Mapping[Path, Sound], files: DraftFiles) -> dict[Path, str]:
    """A file for each recording. One that was moved, renamed or converted keeps the draft it had."""
    names = _by_digest(sounds, files)
    without_draft = sorted(path for path in sounds if path not in names)
    if not without_draft:
        return names
    claimed = set(names.values())
    held = [name for name in files.ledger.written if name not in claimed and files.edited(name)]
    taken = {folded(name) for name in [*claimed, *held]}
    for path in without_draft:
        name = _corrected_for(sounds[path], held, files)
        if name is not None:
            names[path] = name
            held.remove(name)
    names_in_use = set(names.values())
    for path in without_draft:
        if path not in names:
            usual_name = sounds[path].stem + files.ending
            is_free = usual_name not in names_in_use
            if is_free and _is_anothers(usual_name, path, sounds[path], files):
                taken.add(folded(usual_name))
            names[path] = _free_name(sounds[path].stem, files.ending, taken)
            taken.add(folded(names[path]))
    return names


def find_corrections(sounds: Mapping[Path, Sound], files: DraftFiles) -> dict[Path, Path]:
    """Find the corrected TextGrid of each recording by its digest or contour, or else by its name."""
    names = _by_digest(sounds, files)
    unclaimed = [
        name for name in files.ledger.written.keys() - names.values() if files.edited(name)
    ]
    corrections = {}
    for path, sound in sounds.items():
        name = names.get(path) or _corrected_for(sound, sorted(unclaimed), files)
        usual_name = sound.stem + files.ending
        is_unindexed = usual_name not in files.ledger.written and files.edited(usual_name)
        if not name and is_unindexed and not files.is_unidentified(usual_name):
            name = usual_name if _is_as_long(usual_name, path, sound, files) else None
        if name and (versions := files.edited(name)):
            corrections[path] = files.directory / versions[0]
    return corrections


def lengths_s(entry: list[str]) -> list[float]:
    """Those of the sounds that a draft is for, and has been for."""
    marks = _marks_of(entry, contours.PREFIX) + _marks_of(entry, _FORMER_PREFIX)
    return [contours.length_s(mark) for mark in marks]


def marks_for(sound: Sound, entry: list[str]) -> list[str]:
    """What a draft's `entry` in the ledger is to say of its sound, and of its former ones."""
    former = set(lengths_s(entry)) - {contours.length_s(sound.contour)}
    return [
        sound.digest,
        sound.contour,
        *(f"{_FORMER_PREFIX}{length_s}" for length_s in sorted(former)),
    ]
