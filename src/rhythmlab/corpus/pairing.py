"""Which annotation file belongs to which recording: by ELAN's links, or else by name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from rhythmlab.corpus.elan import Link, media_links
from rhythmlab.corpus.finding import SOUND, as_praat_names, folded, walk

ANNOTATION_SUFFIXES = (".textgrid", ".eaf", ".phn")
# SayMore and SPPAS add these to a recording's name.
_TOOLS_ENDING = re.compile(r"\.annotations$|-palign$", re.IGNORECASE)


def folder_identity(folder: str | Path) -> object:
    """The same for every spelling of one folder's path."""
    try:
        status = os.stat(folder or ".")
    except OSError, ValueError:
        return str(folder)
    return status.st_dev, status.st_ino


def _shared_folders(path: Path, link: Link) -> int:
    """How many folders above the file the two paths have in common."""
    ours = [folded(part) for part in reversed(path.absolute().parent.parts)]
    theirs = [folded(part) for part in reversed(link.address.parent.parts)]
    return len(os.path.commonprefix([ours, theirs]))


class Recordings:
    """Some recordings, to be looked up as annotation files name them."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._identity = cache(folder_identity)
        self._in_folder: dict[tuple[object, str], list[Path]] = defaultdict(list)
        self._anywhere: dict[str, list[Path]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            self._anywhere[folded(path.name)].append(path)
            for name in {path.stem, path.name}:
                self._in_folder[self._identity(path.parent), as_praat_names(name)].append(path)

    @cached_property
    def _folders_above(self) -> set[Path]:
        paths = [path for namesakes in self._anywhere.values() for path in namesakes]
        return {folder for path in paths for folder in Path(os.path.abspath(path)).parents}

    def _named(self, folder: Path, name: str) -> list[Path]:
        """Those in the folder with that name, or that name and a suffix. The nearest spelling wins."""
        found = self._in_folder.get((self._identity(folder), as_praat_names(name)), [])
        exact = [path for path in found if name in (path.stem, path.name)]
        alike = [path for path in found if folded(name) in (folded(path.stem), folded(path.name))]
        return exact or alike or found

    def by_name(self, annotation: Path) -> list[Path]:
        """``a.wav``, for ``a.TextGrid``, ``a.wav.TextGrid`` or ``a.wav.annotations.eaf``."""
        name = _TOOLS_ENDING.sub("", annotation.stem)
        return self._named(annotation.parent, annotation.stem) or self._named(
            annotation.parent, name
        )

    def _near(self, annotation: Path, link: Link) -> list[Path]:
        """Where the relative address says, or else beside the ELAN file."""
        found = self._named(annotation.parent / link.relative.parent, link.name)
        return found or self._named(annotation.parent, link.name)

    def _converted(self, annotation: Path, link: Link) -> list[Path]:
        """As `_near`, under another suffix."""
        stem = Path(link.name).stem
        found = self._named(annotation.parent / link.relative.parent, stem)
        return found or self._named(annotation.parent, stem)

    def _neighbourhood(self, annotation: Path) -> Path:
        """The nearest folder round a file that has recordings in it or below it."""
        folders = Path(os.path.abspath(annotation)).parents
        return next(folder for folder in folders if folder in self._folders_above)

    def _moved(self, annotation: Path, link: Link) -> list[Path]:
        """The one recording of that name whose folders are most like the link's.

        If they are not alike at all, it must lie near: recorders give every card's files one name.
        """
        namesakes = self._anywhere.get(folded(link.name), [])
        most = max((_shared_folders(path, link) for path in namesakes), default=0)
        best = [path for path in namesakes if _shared_folders(path, link) == most]
        if best and most == 0:
            near = self._neighbourhood(annotation)
            best = [path for path in best if Path(os.path.abspath(path)).is_relative_to(near)]
        return best if len(best) == 1 else []

    def of(self, annotation: Path) -> tuple[list[Path], bool]:
        """Those that a file belongs to, and whether it links them.

        A link that leads nowhere near counts for less than the file's own name, since recordings
        are often renamed together with their annotations.
        """
        links = media_links(annotation) if annotation.suffix.lower() == ".eaf" else []
        near = [path for link in links for path in self._near(annotation, link)]
        if near:
            return list(dict.fromkeys(near)), True
        namesakes = self.by_name(annotation)
        if namesakes:
            return namesakes, False
        for find in (self._converted, self._moved):
            found = [path for link in links for path in find(annotation, link)]
            if found:
                return list(dict.fromkeys(found)), find == self._moved
        return [], False


def annotations_beside(recording: Path) -> tuple[Path, ...]:
    """The annotation files of one recording, of those in its own folder."""
    entries = list(walk(recording.parent, deep=False))
    files = [entry.path for entry in entries if entry.suffix in ANNOTATION_SUFFIXES]
    if not files:
        return ()
    sounds = [entry.path for entry in entries if entry.suffix in SOUND]
    others = [path for path in sounds if folded(path.stem) != folded(recording.stem)]
    recordings = Recordings([recording, *others])
    found = [file for file in files if recording in recordings.of(file)[0]]
    return tuple(found)
