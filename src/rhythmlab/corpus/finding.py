"""Finding the files in a folder, and telling the recordings among them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

VIDEO = {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".flv"}
"""The suffixes of video files."""

_UNCOMPRESSED = {".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".sph"}
_LOSSLESS = {".flac", ".wv"}
_LOSSY = {".mp3", ".opus", ".aac", ".wma", ".amr"}
_OF_ANY_CODEC = {".caf", ".ogg", ".oga", ".m4a", ".webm", ".mka", ".3gp"}
SOUND = _UNCOMPRESSED | _LOSSLESS | _LOSSY | _OF_ANY_CODEC | VIDEO
"""The suffixes of all files that are taken for recordings."""

BROKEN_LINK = "file not found: it is a link to something that is not there. Is a drive unplugged?"

INDEX_STEM = "rhythmlab-index"
"""How the index files in a directory of generated TextGrids are named."""
ANNOTATION_KINDS = (".tokens", ".intervals", "")
"""What precedes the suffix in the names of generated TextGrids and of their index files."""

_STATE = ".rhythmlab"  # a folder that has this one holds results
_RESULTS = {"annotations", "figures", "notebooks", "tables", "report.html"}
_EXCLUSIONS_ENDING = ".exclusions.csv"
# What operating systems and tools leave in folders, unasked.
_LITTER = {"__macosx", "$recycle.bin", "system volume information", "thumbs.db", "desktop.ini"}
_LITTER |= {".ds_store", ".spotlight-v100", ".fseventsd", ".trashes", ".git", _STATE}
_NO_BREAK_SPACE = "\xa0"
_NOT_IN_PRAAT_NAMES = re.compile(r"""[ ,.:;\\/()\[\]{}~`'<>*&^%#@!?$"|]""")


def folded(name: str) -> str:
    """A name without the differences that Windows, macOS or a reader would not see."""
    return unicodedata.normalize("NFC", name).replace(_NO_BREAK_SPACE, " ").casefold()


class Entry(NamedTuple):
    """A file or a hidden folder, or one that has a `problem` which keeps us out of it."""

    folder: Path
    name: str
    problem: str = ""

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def suffix(self) -> str:
        """In lower case. A hidden file has none, so that it is never taken for data."""
        if self.problem or self.name.startswith("."):
            return ""
        return os.path.splitext(self.name)[1].lower()


def _results_among(names: set[str]) -> set[str]:
    """Those of a folder's files and folders that rhythmlab has written."""
    if _STATE not in names:
        return set()
    exclusions = {name for name in names if name.endswith(_EXCLUSIONS_ENDING)}
    tables = {name.removesuffix(_EXCLUSIONS_ENDING) + ".csv" for name in exclusions}
    return _RESULTS | exclusions | tables


def _has_annotation_index(directory: Path) -> bool:
    return any(os.path.exists(directory / f"{INDEX_STEM}{kind}.json") for kind in ANNOTATION_KINDS)


def walk(
    folder: Path, *, deep: bool = True, above: frozenset[Path] = frozenset()
) -> Iterator[Entry]:
    """The files in `folder` and, if `deep`, below it, in order of name. Our results are not.

    `above` has the folders on the way here. A link back to one of them is not followed.
    """
    real_folder = Path(os.path.realpath(folder))
    if real_folder in above:
        return
    try:
        items = sorted(os.scandir(folder), key=lambda item: item.name)
    except OSError as error:
        yield Entry(folder.parent, folder.name, f"the folder cannot be read: {error.strerror}")
        return
    results = _results_among({item.name for item in items})
    for item in items:
        if item.name.startswith(("._", "~$")) or item.name.lower() in _LITTER:
            continue
        if item.is_symlink() and not os.path.exists(item):
            is_recording = os.path.splitext(item.name)[1].lower() in SOUND
            yield Entry(folder, item.name, "" if is_recording else BROKEN_LINK)
        elif not item.is_dir() or item.name.startswith("."):
            if item.name not in results:
                yield Entry(folder, item.name)
        elif deep:
            inside = walk(folder / item.name, above=above | {real_folder})
            if item.name in results or _has_annotation_index(folder / item.name):
                # The user's own recordings and ELAN files may share such a folder.
                inside = (entry for entry in inside if entry.suffix in SOUND | {".eaf"})
            yield from inside


def is_sound(path: Path) -> bool:
    """Whether the name is that of a recording. The content is not looked at."""
    return path.suffix.lower() in SOUND and not os.path.isdir(path)


def fidelity_rank(path: Path) -> int:
    """0 for the kind of file that is likeliest to hold a take's sound whole, and so on up."""
    kinds = (_UNCOMPRESSED, _LOSSLESS, _OF_ANY_CODEC | _LOSSY)
    for rank, suffixes in enumerate(kinds):
        if path.suffix.lower() in suffixes:
            return rank
    return len(kinds)


def as_praat_names(name: str) -> str:
    """`folded`, and with an underscore for each sign that Praat allows in no object's name."""
    return _NOT_IN_PRAAT_NAMES.sub("_", folded(name))
