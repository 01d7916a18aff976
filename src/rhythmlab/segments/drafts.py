"""The TextGrids that rhythmlab drafts in ``OUT/annotations``, for the user to correct.

A draft that is as we wrote it follows the recording and the settings. Any other is the user's,
and is read but never replaced. For each draft, the index has the digest and the contour of its
recording and, unless it has been corrected, the digest of its own content.
"""

import logging
import os
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from rhythmlab.corpus import audio
from rhythmlab.corpus.annotations import MOST_OVERRUN_S, last_time_s, read_tiers
from rhythmlab.corpus.textgrid import as_textgrid, parse_textgrid
from rhythmlab.corpus.tiers import Tier
from rhythmlab.corpus.utterances import short_names
from rhythmlab.errors import RhythmlabError, Unusable
from rhythmlab.execution.files import digest, file_digest, write_files
from rhythmlab.execution.publishing import Ledger, locked
from rhythmlab.execution.tasks import Task, for_each_file
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.words import listed
from rhythmlab.segments.annotation_directories import list_candidate_directories, register_directory
from rhythmlab.segments.annotation_index import (
    ANNOTATIONS,
    CoveredSpan,
    decode_spans,
    get_format_1_path,
)
from rhythmlab.segments.contours import NO_CONTOUR, SAME_LENGTH_S, contour_of, length_s
from rhythmlab.segments.draft_files import DraftFiles
from rhythmlab.segments.draft_names import (
    DIGEST_PREFIX,
    Sound,
    draft_names,
    find_corrections,
    lengths_s,
    marks_for,
)
from rhythmlab.settings import Settings


class Draft(NamedTuple):
    """The interval tiers of one recording, its length, and its point tiers.

    It has a `file` if the user has corrected it. `written` is where it is kept, corrected or not.
    `spans` are the utterances for which it was generated, if these are known.
    """

    tiers: list[Tier]
    duration_s: float
    point_tiers: tuple[Tier, ...] = ()
    file: Path | None = None
    written: Path | None = None
    spans: tuple[CoveredSpan, ...] = ()

    @property
    def corrected(self) -> bool:
        return self.file is not None


def _draft(tiers: Sequence[Tier], duration_s: float, file: Path | None = None) -> Draft:
    point_tiers = tuple(tier for tier in tiers if tier.of_points)
    return Draft([tier for tier in tiers if not tier.of_points], duration_s, point_tiers, file)


def _duration_s(path: Path, _items: tuple[()]) -> float:
    """`duration_s`, with the arguments that `for_each_file` passes."""
    return audio.duration_s(path)


def fresh_drafts(tiers: Mapping[Path, list[Tier]], resources: Resources) -> dict[Path, Draft]:
    """For each recording, a draft of its `tiers`, as long as the recording."""
    task = Task("durations", _duration_s, light=True)
    durations_s = for_each_file(task, [(path, ()) for path in tiers], resources)
    return {path: _draft(tiers[path], end_s) for path, end_s in zip(tiers, durations_s)}


class Drafts(NamedTuple):
    """The drafts in an annotations `directory`. With none, they live in memory only.

    Corrections are also searched for near the `search_roots`, unless there are none. If
    `reads_elsewhere`, another directory that has them is read, where otherwise it is an error.
    """

    directory: Path | None = None
    writable: bool = True
    search_roots: tuple[Path, ...] = ()
    reads_elsewhere: bool = False

    def _lock(self, directory: Path) -> AbstractContextManager[None]:
        return locked(directory, ANNOTATIONS) if self.writable else nullcontext()

    def has_any(self, kind: str) -> bool:
        """Whether a draft of this `kind` from an earlier run is still there."""
        return self.directory is not None and DraftFiles(self.directory, kind).has_any()

    def unused(self, kind: str) -> list[str]:
        """A note on the corrections of this `kind`, for a run that drafts none."""
        return DraftFiles(self.directory, kind).note_on_unused(set()) if self.directory else []

    def locate_corrections(
        self, paths: list[Path], kind: str, everyone: Sequence[Path], resources: Resources
    ) -> Drafts:
        """Return the drafts that hold every known correction of `kind` for the recordings `paths`.

        A correction that only another directory has raises `RhythmlabError`, unless that is the only
        directory with corrections and may be read.
        """
        if not self.search_roots or not paths:
            return self
        current_directory = Path(os.path.realpath(self.directory)) if self.directory else None
        candidates = [
            DraftFiles(directory, kind)
            for directory in list_candidate_directories(paths, self.search_roots)
            if directory != current_directory
        ]
        candidates = [files for files in candidates if files.may_have_corrections()]
        if not candidates:
            return self
        sounds = _sounds(paths, everyone, resources)
        elsewhere = {files.directory: find_corrections(sounds, files) for files in candidates}
        if not any(elsewhere.values()):
            return self
        corrected_here = self.blanks_for_corrected(paths, kind, everyone, resources)
        ignored = {
            directory: unused
            for directory, corrections in elsewhere.items()
            if (
                unused := [file for path, file in corrections.items() if path not in corrected_here]
            )
        }
        if not ignored:
            return self
        if self.reads_elsewhere and not corrected_here and len(ignored) == 1:
            (directory,) = ignored
            logging.getLogger("rhythmlab").warning(f"Using the corrected TextGrids in {directory}.")
            return Drafts(directory, writable=False)
        examples = listed(str(file) for files in ignored.values() for file in files)
        option = shlex.quote(f"annotations_directory={next(iter(ignored))}")
        raise RhythmlabError(
            f"These recordings have corrected TextGrids that this command would not use: {examples}. "
            f"To use them, add --set {option}. To work without them, set annotations_directory to "
            "another existing directory."
        )

    def blanks_for_corrected(
        self, paths: list[Path], kind: str, everyone: Sequence[Path], resources: Resources
    ) -> dict[Path, Draft]:
        """An empty draft for each recording that has a correction. `settle` needs no more of those."""
        if self.directory is None or not paths or not self.directory.is_dir():
            return {}
        sounds = _sounds(paths, everyone, resources)
        with self._lock(self.directory):
            files = DraftFiles(self.directory, kind)
            corrected = [
                path
                for path, name in draft_names(sounds, files).items()
                if not files.is_unidentified(name) and files.correction(name)
            ]
        readable = [path for path in corrected if sounds[path].contour != NO_CONTOUR]
        return {path: Draft([], length_s(sounds[path].contour)) for path in readable}

    def settle(
        self,
        fresh: Mapping[Path, Draft],
        kind: str,
        everyone: Sequence[Path],
        settings: Settings,
        resources: Resources,
    ) -> tuple[dict[Path, Draft], list[str]]:
        """For each recording, the user's corrected draft, or else the `fresh` one, now written.

        `kind` goes before ``.TextGrid`` in the names. `everyone` has all recordings of the corpus,
        and the drafts are laid out as these are below their common folder. With the drafts comes a
        note on any corrections that are not used.
        """
        contents = {}
        settled = {}
        for path, draft in fresh.items():
            contents[path] = as_textgrid([*draft.tiers, *draft.point_tiers], draft.duration_s)
            # Reading it back gives the rounded times that its file has.
            settled[path] = _draft(parse_textgrid(contents[path], points=True), draft.duration_s)
        if self.directory is None or not fresh:
            return settled, self.unused(kind)

        _require_no_recordings(self.directory, fresh)
        sounds = _sounds(list(fresh), everyone, resources)
        with self._lock(self.directory):
            files = DraftFiles(self.directory, kind)
            names = draft_names(sounds, files)
            files.adopt_unedited({name: contents[path] for path, name in names.items()})
            entries = dict(files.ledger.written)
            known_lengths_s = {item for entry in entries.values() for item in lengths_s(entry)}
            to_write = {}
            for path, name in names.items():
                marks = marks_for(sounds[path], entries.get(name, []))
                correction = files.correction(name)
                if correction is None:
                    spans = fresh[path].spans
                    marks.append(digest(contents[path]))
                    if marks[-1] not in _own_digest(files.ledger, name):
                        to_write[self.directory / name] = contents[path]
                else:
                    spans = decode_spans(entries.get(name, []))
                    corrected = _read_corrected(correction, path, fresh[path].duration_s, settings)
                    _require_own_length(corrected, path, known_lengths_s)
                    settled[path] = corrected._replace(spans=spans)
                    marks += _own_digest(files.ledger, name)
                entries[name] = marks + [span.encode() for span in spans]
                if correction or self.writable:
                    settled[path] = settled[path]._replace(
                        written=correction or self.directory / name
                    )
            notes = files.note_on_unused(set(names.values()))
            if self.writable:
                _write_changes(files.ledger, entries, to_write)
                register_directory(self.directory, fresh)
                if self.directory.name == ANNOTATIONS:  # the index has now been migrated
                    get_format_1_path(self.directory, kind).unlink(missing_ok=True)
        return settled, notes


def open_drafts(
    output_directory: Path | None, corpus: Path, settings: Settings, *, writable: bool = True
) -> Drafts:
    """Open the setting `annotations_directory`, or else ``annotations`` in `output_directory`.

    Other directories are searched for corrections unless the setting names an existing directory.
    """
    corpus = Path(os.path.abspath(corpus))
    search_roots = (Path.cwd(), corpus.parent, corpus, *filter(None, [output_directory]))
    if not settings.annotations_directory:
        directory = output_directory / ANNOTATIONS if output_directory else None
        return Drafts(directory, writable, search_roots, reads_elsewhere=directory is None)
    directory = Path(settings.annotations_directory)
    if (directory / ANNOTATIONS).is_dir():
        raise RhythmlabError(
            f"annotations_directory is {directory}, but must be the directory of the TextGrids "
            f"itself, such as {directory / ANNOTATIONS}."
        )
    return Drafts(directory, writable, () if directory.is_dir() else search_roots)


def _require_no_recordings(directory: Path, recordings: Iterable[Path]) -> None:
    """Reject a directory of recordings, where drafts would be read as the user's own annotations."""
    if directory.name == ANNOTATIONS:
        return
    resolved = os.path.realpath(directory)
    for parent in {path.parent for path in recordings}:
        if Path(os.path.realpath(parent)).is_relative_to(resolved):
            raise RhythmlabError(
                f"annotations_directory is {directory}, which holds recordings. Generated TextGrids "
                "need a directory of their own."
            )


def _sounds(paths: list[Path], everyone: Sequence[Path], resources: Resources) -> dict[Path, Sound]:
    """What each recording is known by. One that is damaged somewhere has only its file's digest."""
    names = short_names(everyone)
    found = for_each_file(Task("contours", contour_of), [(path, ()) for path in paths], resources)
    sounds = {}
    for path, contour in zip(paths, found):
        if isinstance(contour, Unusable):
            contour = NO_CONTOUR
        stem = Path(names[path]).with_suffix("").as_posix()
        sounds[path] = Sound(f"{DIGEST_PREFIX}{resources.digest(path)}", contour, stem)
    return sounds


def _own_digest(ledger: Ledger, name: str) -> list[str]:
    """That of a draft which is still as we wrote it, beside a correction under Praat's name."""
    return [file_digest(ledger.folder / name)] if ledger.is_untouched(name) else []


def _write_changes(ledger: Ledger, entries: dict[str, list[str]], files: dict[Path, bytes]) -> None:
    if files or entries != ledger.written or not ledger.path.exists():
        ledger.expect(entries)
        write_files(files)
        ledger.save(entries)


def _read_corrected(file: Path, recording: Path, duration_s: float, settings: Settings) -> Draft:
    """The user's version of a draft. It must be readable, and fit its recording."""
    try:
        tiers = read_tiers(file, recording, points=True)
    except Unusable as cause:
        raise RhythmlabError(
            f"{file.parent}: {cause}. Mend it, or delete it for a new draft."
        ) from None
    end_s = last_time_s(tiers)
    if end_s > duration_s + MOST_OVERRUN_S:
        raise RhythmlabError(
            f"{file} runs to {end_s:.1f} s, but {recording.name} lasts {duration_s:.1f} s. "
            "If it belongs to another recording, move it away."
        )
    return _draft([tier.without(settings.non_speech) for tier in tiers], duration_s, file)


def _require_own_length(draft: Draft, recording: Path, known_lengths_s: set[float]) -> None:
    """Fail if a correction is not as long as its recording, but exactly as long as another."""
    end_s = last_time_s(draft.tiers)
    if abs(end_s - draft.duration_s) > 2 * SAME_LENGTH_S and round(end_s, 3) in known_lengths_s:
        raise RhythmlabError(
            f"{draft.file} is as long as another sound ({end_s:.3f} s), and {recording.name} lasts "
            f"{draft.duration_s:.3f} s. Was it saved in the wrong place? Move it away."
        )


def note_on_other_tiers(drafts: Iterable[Draft], used: Collection[str]) -> list[str]:
    """Name the labelled tiers that the user has added to corrections, beside a `used` one."""
    others = []
    for draft in drafts:
        if draft.file and any(tier.name in used for tier in draft.tiers):
            for tier in draft.tiers:
                if tier.name not in used and tier.labelled():
                    others.append(f"'{tier.name}' in {draft.file.name}")
    return [f"Tiers of your corrections that are not used: {listed(others)}."] if others else []
