"""Putting results into a folder that may also hold the user's own files.

A ledger lists what earlier runs wrote, by content. Only that is ever replaced or removed.
"""

import json
import logging
import os
import re
import shutil
import signal
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from types import FrameType
from typing import NamedTuple

from filelock import FileLock, Timeout

from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.files import digest, file_digest, write_files

log = logging.getLogger("rhythmlab")
STATE = ".rhythmlab"
"""The hidden folder, inside a folder of results, that holds ledgers and locks."""
DIGEST_PATTERN = "[0-9a-f]{32}"

_SINGLE_FILES = "files"
_SILENT_WAIT_S = 1  # for a lock, before the user is told why nothing happens


def _is_valid_entry(name: str, items: object, item_pattern: str) -> bool:
    """Tell whether `name` is a path inside the directory, with a list of well-formed `items`."""
    path = PurePosixPath(name)
    is_inside = bool(path.name) and not path.is_absolute() and ".." not in path.parts
    if (
        not is_inside
        or re.search("[\0\ud800-\udc7f\udd00-\udfff]", name)
        or not isinstance(items, list)
    ):
        return False
    return all(isinstance(item, str) and re.fullmatch(item_pattern, item) for item in items)


def read_output_manifest(path: Path, item_pattern: str = DIGEST_PATTERN) -> dict[str, list[str]]:
    """Read an output manifest. If it is missing or damaged, no file counts as generated."""
    if not path.exists():
        return {}
    with suppress(ValueError, RecursionError):
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict) and all(
            _is_valid_entry(name, items, item_pattern) for name, items in entries.items()
        ):
            return entries
    log.warning(f"{path} is damaged, so the files that it listed are taken for your own.")
    return {}


class Ledger:
    """The files `written` in `folder`, each with its possible digests. It is stored at `path`."""

    def __init__(self, folder: Path, path: Path, written: dict[str, list[str]]) -> None:
        self.folder = folder
        self.path = path
        self.written = written

    @classmethod
    def load(cls, folder: Path, command: str) -> Ledger:
        """Load the output manifest of the files that `command` has written in `folder`."""
        path = folder / STATE / f"{command}.json"
        return cls(folder, path, read_output_manifest(path))

    def save(self, written: dict[str, list[str]]) -> None:
        """Replace the ledger's list, on disk too."""
        text = json.dumps(written, indent=0, sort_keys=True)
        write_files({self.path: text.encode()})
        self.written = written

    def expect(self, new: dict[str, list[str]]) -> None:
        """Count both the old and the `new` contents as ours, while files are being replaced."""
        both = dict(self.written)
        for name, digests in new.items():
            both[name] = self.written.get(name, []) + digests
        self.save(both)

    def is_untouched(self, name: str) -> bool:
        """Whether the file is there, and is as a run wrote it."""
        path = self.folder / name
        return path.is_file() and file_digest(path) in self.written.get(name, [])

    def _obstacle(self, name: str) -> Path | None:
        """What is in the way of writing a file of that name, if anything."""
        path = self.folder / name
        if os.path.lexists(path) and (name not in self.written or not path.is_file()):
            return path
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            return path.parent
        return None

    def require_free(self, names: Iterable[str]) -> None:
        """Fail if a name is taken by something that no run wrote."""
        for name in names:
            obstacle = self._obstacle(name)
            if obstacle is not None:
                raise RhythmlabError(
                    f"{obstacle} was not written by rhythmlab, and is in the way of a result. "
                    "Move it, or choose another folder with -o."
                )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and other requests to stop until the block has finished."""
    received = []

    def remember(number: int, _frame: FrameType | None) -> None:
        received.append(number)

    usual_handlers = {}
    with suppress(ValueError):  # only the main thread can set handlers, and only it gets signals
        for kind in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            usual_handlers[kind] = signal.signal(kind, remember)
    try:
        yield
    finally:
        for kind, handler in usual_handlers.items():
            signal.signal(kind, handler)
        if received:
            signal.raise_signal(received[0])


def _ledger_entries(draft: Path) -> dict[str, list[str]]:
    """The name and the digest of each file in the draft folder."""
    entries = {}
    for path in sorted(draft.rglob("*")):
        if path.is_file():
            entries[path.relative_to(draft).as_posix()] = [file_digest(path)]
    return entries


def _set_aside(path: Path, why: str) -> None:
    """Rename an edited result, as ``table.csv`` to ``table.edited-1.csv``, and say so."""
    number = 1
    while True:
        spare = path.with_stem(f"{path.stem}.edited-{number}")
        if not os.path.lexists(spare):
            path.rename(spare)
            log.warning(f"{why}. Your version is kept as {spare.name}.")
            return
        number += 1


def _publish(draft: Path, ledger: Ledger, kept: Collection[str]) -> None:
    """Move the draft folder's files into place. Earlier results that it lacks go, unless `kept`."""
    new = _ledger_entries(draft)
    ledger.require_free(new)
    untouched = set(filter(ledger.is_untouched, ledger.written))
    outdated = untouched - set(new) - set(kept)
    for name in new:
        (ledger.folder / name).parent.mkdir(parents=True, exist_ok=True)
    ledger.expect(new)  # from here on, no result needs more space on the disk
    with _uninterrupted():
        for name in new:
            path = ledger.folder / name
            # The ledger now has the new digests too: a file that equals the new one is no edit.
            if path.exists() and name not in untouched and not ledger.is_untouched(name):
                _set_aside(path, f"{name} had been edited")
            shutil.move(draft / name, path)
        for name in outdated:
            (ledger.folder / name).unlink()
        ledger.save({name: ledger.written[name] for name in kept} | new)
    if outdated:
        log.info(
            f"Removed {len(outdated)} of the last run's results, which this one does not make."
        )


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Wait until no other process works on the same files in `folder`."""
    if folder.exists() and not folder.is_dir():
        raise RhythmlabError(f"{folder} is a file, and the results need a folder.")
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / STATE / f"{name}.lock")
    try:
        lock.acquire(timeout=_SILENT_WAIT_S)
    except Timeout:
        log.warning(f"Waiting for another run that is writing to {folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class Publication(NamedTuple):
    """An empty `draft` folder, and the names of the `earlier` results.

    Those that are added to `kept` stay, even if the draft lacks them.
    """

    draft: Path
    earlier: frozenset[str]
    kept: set[str]


@contextmanager
def publishing(folder: Path, command: str, expected: Iterable[str] = ()) -> Iterator[Publication]:
    """If the block succeeds, the draft folder's files replace the command's last results.

    `expected` names some of them, so that a file in their way is reported before the work.
    """
    with locked(folder, command):
        ledger = Ledger.load(folder, command)
        ledger.require_free(expected)
        scratch = (folder / STATE / f"{command}-draft").absolute()
        publication = Publication(scratch / "results", frozenset(ledger.written), set())
        shutil.rmtree(scratch, ignore_errors=True)  # a run that was killed may have left one
        try:
            publication.draft.mkdir(parents=True)
            yield publication
            _publish(publication.draft, ledger, publication.kept)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def was_published(path: Path) -> bool:
    """Whether `publish_files` has written a file of this name, whatever it holds now."""
    return path.name in Ledger.load(path.parent, _SINGLE_FILES).written


def publish_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write files that the user has named. What is there is kept, unless it is as we wrote it."""
    with locked(folder, _SINGLE_FILES):
        ledger = Ledger.load(folder, _SINGLE_FILES)
        known = set(ledger.written)
        new = {name: [digest(content)] for name, content in contents.items()}
        ledger.expect(new)
        with _uninterrupted():
            for name in contents:
                path = folder / name
                if path.is_file() and path.stat().st_size and not ledger.is_untouched(name):
                    _set_aside(path, f"{name} {'had' if name in known else 'may have'} been edited")
            write_files({folder / name: content for name, content in contents.items()})
            ledger.save(ledger.written | new)
