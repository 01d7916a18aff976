"""Handing jobs to workers, and finding the job that is to blame when a worker dies."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from typing import Any, Protocol

import numpy as np

from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.execution.cache import code_digest
from rhythmlab.execution.threads import one_thread

_SPARE_BYTES = 30 << 20  # the C library adapts to no block over 32 MB
_BATCHES_PER_WORKER = 2  # one to work on, and one ready for when that is done
_MOST_JOBS_PER_BATCH = 8
_FEWEST_ROUNDS_LEFT = 4  # batches shrink towards the end, so that the workers finish together
_WAIT_S = 1  # for a result, before looking whether more workers have joined
_TRIES_ALONE = 2
_HOPELESS_CRASHES = 3  # if this many jobs crash and none succeeds, the files are not to blame


class Workers(Protocol):
    """What local processes and a cluster both offer. A future raises `died` if its worker did."""

    died: type[Exception]

    def size(self) -> int:
        """How many calls can run at once."""

    def require_alive(self) -> None:
        """Raise `RhythmlabError` if there has been no worker for too long."""

    def submit(self, *call: Any) -> Future[Any]:
        """Start a call: a function, and then its arguments."""

    def abandon(self) -> None:
        """Give up the calls that have not finished."""

    def close(self) -> None:
        """Say that there is no more work for now."""


@cache
def _keep_spare_memory() -> None:
    """On Linux, a freed array's memory goes back to the system, and getting it again is slow.

    Once a block of some size has been freed, twice that much is kept in reserve.
    """
    np.empty(_SPARE_BYTES, np.uint8)


def run_batch(function: Callable[[Any], Any], jobs: list[Any], expected_code: str) -> list[Any]:
    """Each job's result, computed on one thread. `expected_code` is the sender's `code_digest`."""
    if code_digest() != expected_code:
        raise RhythmlabError(
            "A worker has another version of rhythmlab or of its libraries. Start Python again, "
            "and on a cluster start the workers from the same environment."
        )
    _keep_spare_memory()
    with one_thread():
        return [function(job) for job in jobs]


class Dispatcher:
    """Runs ``function(job)`` for all jobs. It knows each job by its index.

    A job is first `waiting`, and then `running` in a batch. A worker that dies can make other
    workers' batches fail too. All their jobs become `suspects`, and each is then tried alone.
    """

    def __init__(
        self, function: Callable[[Any], Any], jobs: Sequence[Any], workers: Workers
    ) -> None:
        self.function = function
        self.jobs = jobs
        self.workers = workers
        self.waiting = deque(range(len(jobs)))
        self.running: dict[Future[Any], list[int]] = {}
        self.suspects: deque[int] = deque()
        self.any_succeeded = False
        self.crash_count = 0

    def results(self) -> Iterator[tuple[int, Any]]:
        """Each job's index and result, as they finish."""
        while self.waiting or self.running or self.suspects:
            if self.waiting and not self.suspects:
                self._start_batches()
            yield from self._finished_jobs()
            while self.suspects and not self.running:
                index = self.suspects.popleft()
                yield index, self._run_alone(index)

    def _submit(self, batch: list[int]) -> Future[Any]:
        jobs = [self.jobs[index] for index in batch]
        return self.workers.submit(run_batch, self.function, jobs, code_digest())

    def _worker_died(self, future: Future[Any]) -> bool:
        """Wait until the future has finished, and tell whether its worker died."""
        while not wait([future], timeout=_WAIT_S).done:
            self.workers.require_alive()
        return isinstance(future.exception(), self.workers.died)

    def _start_batches(self) -> None:
        """Hand out waiting jobs until every worker has enough."""
        most_running = _BATCHES_PER_WORKER * self.workers.size()
        while self.waiting and len(self.running) < most_running:
            share = len(self.waiting) // (_FEWEST_ROUNDS_LEFT * most_running)
            size = min(share + 1, _MOST_JOBS_PER_BATCH)
            batch = [self.waiting.popleft() for _ in range(size)]
            self.running[self._submit(batch)] = batch

    def _finished_jobs(self) -> Iterator[tuple[int, Any]]:
        """The index and result of each job that has finished, after a short wait for the first."""
        finished, _ = wait(self.running, timeout=_WAIT_S, return_when=FIRST_COMPLETED)
        if not finished and self.running:
            self.workers.require_alive()
        for future in finished:
            batch = self.running.pop(future)
            if self._worker_died(future):
                self.suspects.extend(batch)
            else:
                self.any_succeeded = True
                yield from zip(batch, future.result())

    def _run_alone(self, index: int) -> Any:
        """A suspect's result, or an `Unusable` if it kills its worker each time."""
        for _ in range(_TRIES_ALONE):
            future = self._submit([index])
            if not self._worker_died(future):
                self.any_succeeded = True
                return future.result()[0]
        self.crash_count += 1
        if self.crash_count >= _HOPELESS_CRASHES and not self.any_succeeded:
            raise RhythmlabError("Every worker dies. If memory is short, try --jobs 1.")
        return Unusable("crashed: it killed the process that read it, repeatedly", Cause.CRASHED)
