"""Applying one function to many files: through the cache, and in parallel."""

import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rhythmlab.errors import RhythmlabError, Unusable, attempt
from rhythmlab.execution import cache
from rhythmlab.execution.files import FileVersion, file_digest, get_file_signature
from rhythmlab.execution.workers import Resources, run_jobs

_SMALL_BYTES = 4 << 20  # less than this is done sooner than workers can start
_MAX_REMEMBERED_DIGESTS = 1024
_MAX_ATTEMPTS = 3

Job = tuple[Path, tuple[Any, ...]]
"""A file, and the items in it that are to be worked on."""


@dataclass(frozen=True)
class Task:
    """A `function` of the library to be applied to files.

    Its results are cached under its `name` and its `key`, which must hold all that they depend
    on besides the file and the items, such as settings. A `light` task starts no workers.
    """

    name: str
    function: Callable[..., Any]
    key: object = ()
    light: bool = False


@lru_cache(_MAX_REMEMBERED_DIGESTS)
def _compute_digest(path: Path, _signature: tuple[int, ...]) -> str:
    """Compute a file's digest once for each signature, since a long recording is many jobs."""
    return file_digest(path)


def _verify_version(path: Path, expected: FileVersion) -> tuple[int, ...]:
    """Require that this process sees the `expected` content at `path`, and return its signature."""
    try:
        signature = get_file_signature(path)
        if signature == expected.signature or _compute_digest(path, signature) == expected.digest:
            return signature
    except OSError as error:
        raise RhythmlabError(
            f"{path} was readable when the command started, but the worker on {platform.node()} "
            f"cannot read it: {error.strerror}. It must stay in place during the command, and every "
            "node of a cluster must have it at the same path."
        ) from None
    raise RhythmlabError(
        f"{path} changed while the command was running, or the worker on {platform.node()} sees "
        "another copy of it. Rerun the command once the file is complete and the same on every node."
    )


def _run_verified(function: Callable[..., Any], work: tuple[Job, FileVersion | None]) -> Any:
    """Run one job, and require that its file had the expected version throughout."""
    job, expected = work
    if expected is None:
        return attempt(function, *job)
    path = job[0]
    for _ in range(_MAX_ATTEMPTS):  # a backup tool may change the metadata and not the content
        signature = _verify_version(path, expected)
        result = attempt(function, *job)
        if _verify_version(path, expected) == signature:
            return result
    raise RhythmlabError(f"{path} is being written to. Rerun the command once it is complete.")


def _cache_entry(task: Task, job: Job, resources: Resources) -> Path | None:
    """None if the cache is off, or the file cannot be read."""
    path, items = job
    if resources.cache and resources.digest(path):
        return cache.entry(task.name, task.key, resources.digest(path), items)
    return None


def _is_small(jobs: Sequence[Job]) -> bool:
    return sum(path.stat().st_size for path, _ in jobs if os.path.isfile(path)) < _SMALL_BYTES


def for_each_file(task: Task, jobs: Sequence[Job], resources: Resources) -> list[Any]:
    """The result of ``function(path, items)`` for each job, or the `Unusable` that it raised."""
    entries = [_cache_entry(task, job, resources) for job in jobs]
    results = [cache.load(entry) if entry else None for entry in entries]
    missing = [index for index, result in enumerate(results) if result is None]
    if not missing:
        return results
    work = [(jobs[index][0].absolute(), jobs[index][1]) for index in missing]
    here = task.light or (_is_small(work) and not resources.scheduler)
    sizes = [len(items) or 1 for _, items in work]
    is_verified = resources.cache or resources.scheduler
    versions = [resources.get_version(jobs[index][0]) if is_verified else None for index in missing]
    outcomes = run_jobs(
        partial(_run_verified, task.function), list(zip(work, versions)), resources, here=here
    )
    with tqdm(total=sum(sizes), desc=task.name, unit="", delay=1, disable=None, leave=False) as bar:
        for done, result in outcomes:
            index = missing[done]
            results[index] = result
            entry = entries[index]
            # A file that failed as a whole is not cached: it may only have been out of reach.
            if entry and not isinstance(result, Unusable):
                cache.store(entry, result)
            bar.update(sizes[done])
    return results
