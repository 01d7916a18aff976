"""Running jobs in several processes, on this computer or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import closing
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import loky

from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.cache import code_digest
from rhythmlab.execution.cluster import Cluster, scheduler_address
from rhythmlab.execution.dispatching import Dispatcher, Workers, run_batch
from rhythmlab.execution.files import FileVersion, read_file_version
from rhythmlab.settings import ONE_THREAD

_IDLE_S = 20  # a worker ends after this long without work
_WATCH_INTERVAL_S = 0.5
_MOST_STARTED_EARLY = 8  # processes


@dataclass(frozen=True)
class Resources:
    """How work is done. None of this changes a result."""

    jobs: int | None = None
    cache: bool = True
    scheduler: str | None = None
    versions: dict[Path, FileVersion | None] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise RhythmlabError(f"--jobs is {self.jobs}, but must be 1 or more.")
        if self.scheduler:
            scheduler_address(self.scheduler)  # a mistake shows even if all is in the cache

    @property
    def processes(self) -> int:
        """The number of local workers: `jobs`, or else one for each processor."""
        return self.jobs or loky.cpu_count()

    def get_version(self, path: Path) -> FileVersion | None:
        """Return a recording's version, read once for each command, or None if it is unreadable."""
        if path not in self.versions:
            try:
                self.versions[path] = read_file_version(path) if path.is_file() else None
            except OSError:
                self.versions[path] = None  # the decoder will say why
        return self.versions[path]

    def digest(self, path: Path) -> str | None:
        """Return the digest of a recording's version, or None if it is unreadable."""
        version = self.get_version(path)
        return version.digest if version else None


HERE_UNCACHED = Resources(jobs=1, cache=False)
"""For work whose function or results must not leave this process."""


def _end_with_parent(parent: int) -> None:
    """Have this worker end once its `parent` process is gone, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:  # an orphan is given another parent
            time.sleep(_WATCH_INTERVAL_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Processes:
    """Local `Workers`. They wait a little for the next step, and are replaced when one dies."""

    died: type[Exception] = BrokenExecutor

    def __init__(self, count: int) -> None:
        self.count = count

    def _executor(self) -> Any:
        """The running workers, or new ones."""
        return loky.get_reusable_executor(
            self.count,
            timeout=_IDLE_S,
            env=ONE_THREAD,
            initializer=_end_with_parent,
            initargs=(os.getpid(),),
        )

    def size(self) -> int:
        """The number of processes."""
        return self.count

    def require_alive(self) -> None:
        """Do nothing, since local workers are replaced when they die."""

    def submit(self, *call: Any) -> Future[Any]:
        """Start a call: a function, and then its arguments."""
        try:
            return self._executor().submit(*call)
        except BrokenExecutor:  # a worker died just now, and asking again gives new ones
            return self._executor().submit(*call)

    def abandon(self) -> None:
        """Kill the workers."""
        self._executor().shutdown(kill_workers=True)

    def close(self) -> None:
        """Do nothing, so that the next step can use the same workers."""


def _get_ready(module: str) -> None:
    import_module(module)
    code_digest()


def start_early(resources: Resources, module: str) -> None:
    """Start the workers now, so that they import a `module` while this process imports its own."""
    if resources.scheduler or not 1 < resources.processes <= _MOST_STARTED_EARLY:
        return
    # Workers that start while Ctrl-C is ignored go on ignoring it. This process handles it.
    usual_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    workers = Processes(resources.processes)
    for _ in range(workers.size()):
        workers.submit(_get_ready, module)
    signal.signal(signal.SIGINT, usual_handler)


def _workers(resources: Resources) -> Workers:
    if resources.scheduler:
        return Cluster(resources.scheduler)
    return Processes(resources.processes)


def run_jobs(
    function: Callable[[Any], Any], jobs: Sequence[Any], resources: Resources, *, here: bool
) -> Iterator[tuple[int, Any]]:
    """Each job's index and result, as they finish. `here` keeps the work in this process."""
    if here or (resources.processes == 1 and not resources.scheduler):
        for index, job in enumerate(jobs):
            results = run_batch(function, [job], code_digest())
            yield index, results[0]
        return
    with closing(_workers(resources)) as workers:
        try:
            yield from Dispatcher(function, jobs, workers).results()
        except CancelledError:
            raise RhythmlabError(
                f"Lost the connection to the Dask scheduler at {resources.scheduler}. Rerun the "
                "command to resume from the cache."
            ) from None
        except BaseException:  # Ctrl-C too
            workers.abandon()
            raise
