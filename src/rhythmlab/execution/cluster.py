"""Workers on a Dask cluster that shares this computer's files."""

import json
import logging
import time
from concurrent.futures import CancelledError, Future
from pathlib import Path
from typing import Any

from rhythmlab.errors import RhythmlabError

_CONNECTION_TIMEOUT_S = 10
_REPLACEMENT_TIMEOUT_S = 30  # for a new worker, after all have died
_FIRST_WORKER_TIMEOUT_S = 3600  # a batch queue may start the first worker late


def _address_in(path: Path) -> str:
    """The address in a scheduler's file. Dask itself would wait for that file for ever."""
    try:
        return str(json.loads(path.read_bytes())["address"])
    except OSError as error:
        problem = f"{error.strerror}. Has the scheduler started?"
    except ValueError, LookupError, TypeError:
        problem = "it is not a Dask scheduler's file."
    raise RhythmlabError(f"--scheduler {path}: {problem}")


def scheduler_address(given: str) -> str:
    """What ``--scheduler`` names: an address, or a JSON file that has one."""
    if given.lower().endswith(".json") or Path(given).is_file():
        return _address_in(Path(given).expanduser())
    return given


class Cluster:
    """The `Workers` of the scheduler at an address, or of the one that a JSON file describes."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise RhythmlabError("--scheduler needs Dask: pip install distributed") from None
        try:
            self.client = distributed.Client(
                scheduler_address(address), timeout=_CONNECTION_TIMEOUT_S, set_as_default=False
            )
        except OSError, ValueError:
            raise RhythmlabError(f"No Dask scheduler answers at {address}.") from None
        self.died: type[Exception] = distributed.KilledWorker
        self.executor = self.client.get_executor(pure=False)
        self._address = address
        self._start_time = time.time()
        self._last_alive = time.monotonic()
        if not self._count_threads():
            logging.getLogger("rhythmlab").warning("Waiting for the cluster's first worker.")

    def _count_threads(self) -> int:
        try:
            return sum(self.client.nthreads().values())
        except OSError, RuntimeError, AttributeError:  # Dask raises each for a closed client
            raise CancelledError from None

    def size(self) -> int:
        """The number of threads now, and at least 1. A batch queue may add workers later."""
        return max(self._count_threads(), 1)

    def require_alive(self) -> None:
        """Raise `RhythmlabError` if the cluster has had no worker for longer than the timeout."""
        if self._count_threads():
            self._last_alive = time.monotonic()
            return
        events = self.client.get_events("all")
        # A cluster that scaled down long before this command is waiting for its batch queue.
        removal_times = [at for at, event in events if event.get("action") == "remove-worker"]
        had_workers = max(removal_times, default=0) > self._start_time - _REPLACEMENT_TIMEOUT_S
        timeout_s = _REPLACEMENT_TIMEOUT_S if had_workers else _FIRST_WORKER_TIMEOUT_S
        if time.monotonic() - self._last_alive > timeout_s:
            raise RhythmlabError(
                f"The Dask cluster at {self._address} has had no workers for {timeout_s:g} s. Start "
                "some, and rerun the command to resume from the cache."
            )

    def submit(self, *call: Any) -> Future[Any]:
        """Start a call: a function, and then its arguments."""
        return self.executor.submit(*call)

    def abandon(self) -> None:
        """Cancel the calls that have not finished."""
        self.executor.shutdown(wait=False)

    def close(self) -> None:
        """Disconnect. The cluster itself keeps running."""
        self.client.close()
