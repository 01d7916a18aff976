"""Finding the files that a manifest names, also where it names them inexactly."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from rhythmlab.corpus.finding import SOUND, folded, walk

_MOST_ENTRIES_SEARCHED = 50_000
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|file:")  # how a full path begins, on any system

_Parts = tuple[str, ...]  # the folders and the file name of a path, each `folded`
_Index = dict[str, list[tuple[_Parts, Path]]]  # for a file name, the files that have it


def locate(names: Iterable[str], folder: Path) -> dict[str, list[Path]]:
    """The files that each name of a manifest in `folder` could mean: one, if all is well.

    A name may have backslashes, another letter case, another computer's folders, or lack its
    folder or extension. One that is not found keeps the path that it spells.
    """
    found = {}
    lost = []
    for name in dict.fromkeys(names):  # each name once
        path = _exact_file(name, folder)
        if path is None:
            lost.append(name)
        else:
            found[name] = [path]
    if lost:
        taken = {paths[0] for paths in found.values()}
        found.update(_search(lost, folder, taken))
    return found


def _plain(name: str) -> str:
    """A path without the quotes and backslashes that Windows gives it."""
    return name.strip('"').replace("\\", "/")


def _exact_file(name: str, folder: Path) -> Path | None:
    """The file that is where the name says, if there is one."""
    plain = _plain(name)
    as_on_macos = unicodedata.normalize("NFD", plain)
    for spelling in (name, os.path.expanduser(plain), as_on_macos):
        path = folder / spelling
        if os.path.isfile(path):
            return path
    return None


def _parts(name: str) -> _Parts:
    return tuple(part for part in folded(_plain(name)).split("/") if part not in ("", "."))


def _is_absolute(name: str) -> bool:
    return _ABSOLUTE.match(_plain(name)) is not None


def _index_sounds(folder: Path, taken: set[Path]) -> _Index:
    """The sound files below `folder` that are not `taken`, each with and without its suffix."""
    index = defaultdict(list)
    for entry in islice(walk(folder), _MOST_ENTRIES_SEARCHED):
        path = entry.path
        if entry.suffix not in SOUND or path in taken:
            continue
        for form in (path, path.with_suffix("")):
            parts = tuple(folded(part) for part in form.relative_to(folder).parts)
            index[parts[-1]].append((parts, path))
    return index


def _matching_files(wanted: _Parts, index: _Index, most_dropped: int) -> list[Path]:
    """The files whose path is the `wanted` one, or else ends as it does.

    If there are none, up to `most_dropped` folders are dropped from its start, one at a time.
    """
    if not wanted:
        return []
    candidates = index.get(wanted[-1], [])
    for dropped in range(most_dropped + 1):
        ending = wanted[dropped:]
        same = [path for parts, path in candidates if parts == ending]
        if same:
            return same
        ending_alike = [path for parts, path in candidates if parts[-len(ending) :] == ending]
        if ending_alike:
            return ending_alike
    return []


def _search(lost: list[str], folder: Path, taken: set[Path]) -> dict[str, list[Path]]:
    """For each `lost` name, the files below `folder` that match it, or else the path it spells."""
    index = _index_sounds(folder, taken)
    # Of paths from another computer, only the folders that all of them share may have changed.
    foreign_folders = [_parts(name)[:-1] for name in lost if _is_absolute(name)]
    shared_count = len(os.path.commonprefix(foreign_folders))
    found = {}
    for name in lost:
        most_dropped = shared_count if _is_absolute(name) else 0
        files = _matching_files(_parts(name), index, most_dropped)
        found[name] = files or [folder / _plain(name)]
    return found
