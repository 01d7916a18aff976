"""The TextGrids of one kind in ``OUT/annotations``: which of them the user has corrected."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from rhythmlab.corpus.finding import ANNOTATION_KINDS, INDEX_STEM, as_praat_names
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.files import digest, file_digest
from rhythmlab.formats.words import listed
from rhythmlab.segments.annotation_index import (
    covers_fresh_intervals,
    has_generated_form,
    load_index,
)

_SUFFIX = ".TextGrid"


def _as_saved_by_praat(name: str) -> tuple[str, str]:
    """The same for ``my story.tokens.TextGrid`` and ``my_story_tokens.TextGrid`` in one folder."""
    path = PurePosixPath(name)
    return str(path.parent), as_praat_names(path.stem)


def _kind_of(name: str) -> str:
    _, stem = _as_saved_by_praat(name)
    return next(kind for kind in ANNOTATION_KINDS if stem.endswith(as_praat_names(kind)))


class DraftFiles:
    """Files are named by their paths relative to `directory`. `kind` goes before ``.TextGrid``."""

    def __init__(self, directory: Path, kind: str) -> None:
        self.directory = directory
        self.ending = f"{kind}{_SUFFIX}"
        self.ledger = load_index(directory, kind)
        self._kind = kind
        self._others: set[str] = set()  # drafts of the other kinds
        for other in set(ANNOTATION_KINDS) - {kind}:
            self._others.update(load_index(directory, other).written)
        self._present: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._of_other_types: list[str] = []
        for path in sorted(directory.rglob("*")):
            name = path.relative_to(directory).as_posix()
            if name.startswith((".", INDEX_STEM)) or path.name.startswith(".") or path.is_dir():
                continue
            if path.suffix.lower() == _SUFFIX.lower():
                self._present[_as_saved_by_praat(name)].append(name)
            else:
                self._of_other_types.append(name)

    def versions(self, name: str) -> list[str]:
        """The files that are this draft: under its own name, or under Praat's name for it."""
        found = []
        for other in self._present.get(_as_saved_by_praat(name), []):
            if other == name or not (other in self.ledger.written or other in self._others):
                found.append(other)
        return found

    def edited(self, name: str) -> list[str]:
        """Those of its `versions` that are not as we wrote it."""
        ours = self.ledger.written.get(name, [])
        return [
            other
            for other in self.versions(name)
            if file_digest(self.directory / other) not in ours
        ]

    def may_have_corrections(self) -> bool:
        """Tell whether the directory has an indexed correction, or is in results that lack an index."""
        if self.ledger.written:
            return any(map(self.edited, self.ledger.written))
        parent = self.directory.parent
        return (parent / "report.html").exists() or any(parent.glob("*.exclusions.csv"))

    def has_any(self) -> bool:
        """Tell whether the directory has any TextGrid of this kind."""
        names = (name for versions in self._present.values() for name in versions)
        return any(
            name in self.ledger.written
            or (name not in self._others and _kind_of(name) == self._kind)
            for name in names
        )

    def adopt_unedited(self, fresh_contents: Mapping[str, bytes]) -> None:
        """Add each unidentified file that equals its fresh content to the index in memory.

        Raises `RhythmlabError` for the other unidentified files, which may or may not be edited.
        """
        ambiguous = []
        for name in filter(self.is_unidentified, fresh_contents):
            content, fresh_content = (self.directory / name).read_bytes(), fresh_contents[name]
            if content == fresh_content:
                self.ledger.written[name] = [digest(content)]
            # Other utterance boundaries change many intervals, whereas a few differences are edits.
            elif self._kind != ".intervals" or not covers_fresh_intervals(content, fresh_content):
                ambiguous.append(name)
        if ambiguous:
            raise RhythmlabError(
                f"{self.ledger.path} is missing, damaged or incomplete, so {listed(ambiguous)} could "
                "be corrected, or unedited and generated for other settings or another recording. "
                "Delete each one that you did not correct. Open each one that you corrected in "
                "Praat, and save it again as a text file."
            )

    def is_unidentified(self, name: str) -> bool:
        """Tell whether the file `name` is missing from the index and may be an unedited draft."""
        path = self.directory / name
        return name not in self.ledger.written and path.is_file() and has_generated_form(path)

    def correction(self, name: str) -> Path | None:
        """The user's version of a draft, if there is one. Fails if there are two that differ."""
        paths = [self.directory / other for other in self.edited(name)]
        if len({file_digest(path) for path in paths}) > 1:
            raise RhythmlabError(
                f"{paths[0]} and {paths[1].name} are both corrections of one draft, and they "
                "differ. Move one of them away."
            )
        return paths[0] if paths else None

    def _misplaced(self, drafts_in_use: set[str]) -> list[str]:
        """Files with a draft's name that are of another type, or lie in the results' own folder."""
        stems = {_as_saved_by_praat(name)[1] for name in drafts_in_use}
        above = [f"../{path.name}" for path in sorted(self.directory.parent.glob(f"*{_SUFFIX}"))]
        found = []
        for name in self._of_other_types + above:
            path = PurePosixPath(name.replace(_SUFFIX, ""))
            if not stems.isdisjoint({as_praat_names(path.name), as_praat_names(path.stem)}):
                found.append(name)
        return found

    def note_on_unused(self, drafts_in_use: set[str]) -> list[str]:
        """Name the user's own files of this kind that are no version of a draft in use."""
        used = {version for name in drafts_in_use for version in self.versions(name)}
        unused = self._misplaced(drafts_in_use)
        for names in self._present.values():
            for name in names:
                is_of_this_kind = name in self.ledger.written or _kind_of(name) == self._kind
                is_free = name not in used and name not in self._others
                if is_of_this_kind and is_free and not self.ledger.is_untouched(name):
                    unused.append(name)
        if not unused:
            return []
        unused = [posixpath.normpath(f"{self.directory.name}/{name}") for name in unused]
        return [
            "These corrections are not used, being misplaced, misnamed, or made for a sound that "
            f"has no draft now: {listed(unused)}. If one does fit a recording, save it over that "
            "recording's own draft."
        ]
