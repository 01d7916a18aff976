"""The list of utterances that every layout of recordings becomes."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from rhythmlab.corpus.finding import is_sound
from rhythmlab.errors import Unusable

UNGROUPED = "ungrouped"
"""The group of a recording that has none."""
Details = tuple[tuple[str, str], ...]
"""The names of a user's own columns, each with its cell."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of one recording. `file` is its name in tables; `end_s` of None is the file's end.

    One that is not `timed` stands for a whole recording, which may yet be divided. Its
    `participant` is the name that its `annotations` have for the speaker, if they have one. Its
    `channel`, if it has one, overrules the setting. It is `drafted` if rhythmlab has cut it, and
    `corrected` if the user has changed that recording's cuts. The user's own columns are
    `of_speaker`, such as age, or `of_recording`. `after_others_s` is how long other voices or
    music were heard since the utterance before, if anybody has listened. `pseudonym` stands for
    a `speaker` who is named after a participant.
    """

    path: Path
    file: str
    group: str
    speaker: str
    gender: str = ""
    of_speaker: Details = ()
    of_recording: Details = ()
    start_s: float = 0.0
    end_s: float | None = None
    timed: bool = False
    tier: str = ""
    consonant: str = ""
    vowel: str = ""
    annotations: tuple[Path, ...] = ()
    participant: str = ""
    channel: str = ""
    drafted: bool = False
    corrected: bool = False
    after_others_s: float | None = None
    pseudonym: str = ""

    @property
    def public_speaker(self) -> str:
        """The name of the speaker in results that are passed on."""
        return self.pseudonym or self.speaker

    def part(self, start_s: float, end_s: float) -> Utterance:
        """A stretch of the same recording by the same speaker. It starts no earlier than 0 s."""
        return replace(self, start_s=max(start_s, 0.0), end_s=end_s, timed=True)


def short_names(paths: Iterable[Path], others: Iterable[Path] = ()) -> dict[Path, str]:
    """Each file's name from the common folder down. What lies above that may be private.

    The `others` are named too, but play no part in what the common folder is.
    """
    absolute = {path: Path(os.path.abspath(path)) for path in set(paths)}
    folders = {path.parent for path in absolute.values() if os.path.isfile(path)}
    common_folder = os.path.commonpath(list(folders)) if folders else ""
    only_named = set(others) - set(absolute)
    absolute |= {path: Path(os.path.abspath(path)) for path in only_named}
    names = {}
    for path, full_path in absolute.items():
        # A path whose directory does not exist may be a full path from another computer.
        is_below = common_folder and full_path.is_relative_to(common_folder)
        if is_below and (full_path.parent in folders or os.path.isdir(full_path.parent)):
            names[path] = full_path.relative_to(common_folder).as_posix()
        elif path in only_named:
            names[path] = f"../{full_path.name}"  # it lies elsewhere
        else:
            names[path] = full_path.name
    return names


@dataclass
class Corpus:
    """Utterances, those already ruled out with their causes, and remarks for the user.

    `headings` maps the manifest's renamed headings to column names. The results of a corpus that
    `is_public` are passed on, and must not show its `private_names` or any directory above it.
    """

    utterances: list[Utterance] = field(default_factory=list)
    excluded: list[tuple[Utterance, Unusable]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=dict)
    is_public: bool = False
    private_names: frozenset[str] = frozenset()

    def exclude(self, utterance: Utterance, cause: Unusable) -> None:
        """Add an utterance to those that are ruled out."""
        self.excluded.append((utterance, cause))

    def leave_out_file(self, path: Path, beside: Utterance, cause: Unusable) -> None:
        """List a file that is no recording, under the group and speaker of one `beside` it."""
        name = os.path.relpath(path, beside.path.parent)
        file = posixpath.normpath(posixpath.join(posixpath.dirname(beside.file), name))
        self.exclude(Utterance(path, file, beside.group, beside.speaker), cause)

    def with_short_names(self) -> Corpus:
        """A public copy, in which each `file` is named as `short_names` gives it."""
        paths = [utterance.path for utterance in self.utterances]
        excluded = [utterance.path for utterance, _ in self.excluded]
        names = short_names(paths + [path for path in excluded if is_sound(path)], excluded)
        renamed = replace(self, utterances=[], excluded=[], is_public=True)
        for utterance in self.utterances:
            renamed.utterances.append(replace(utterance, file=names[utterance.path]))
        for utterance, cause in self.excluded:
            renamed.exclude(replace(utterance, file=names[utterance.path]), cause)
        return renamed

    def without_tokens(self) -> Corpus:
        """A copy without the rows that are single stop–vowel tokens."""
        others = [utterance for utterance in self.utterances if not utterance.consonant]
        return replace(self, utterances=others)

    def emptied(self) -> Corpus:
        """A copy with the exclusions and notes only, for the next step to fill."""
        return replace(self, utterances=[], excluded=list(self.excluded), notes=list(self.notes))
