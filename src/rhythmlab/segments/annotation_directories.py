"""Where generated TextGrids are kept, and which other directories may hold corrections."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rhythmlab.execution.local_state import compute_record_id, get_state_directory, store_record
from rhythmlab.segments.annotation_index import ANNOTATIONS

_CATEGORY = "annotation-directories"


def _resolve_parents(recordings: Iterable[Path]) -> set[str]:
    return {os.path.realpath(parent) for parent in {path.parent for path in recordings}}


def _load_registry() -> dict[str, set[str]]:
    """Map each annotations directory used on this computer to the directories of its recordings."""
    registry = {}
    for path in get_state_directory(_CATEGORY).glob("[!.]*"):
        with suppress(OSError, ValueError, TypeError):
            directory, parents = json.loads(path.read_bytes())
            registry[str(directory)] = set(map(str, parents))
    return registry


def register_directory(directory: Path, recordings: Iterable[Path]) -> None:
    """Record on this computer that `directory` holds the TextGrids of `recordings`."""
    resolved = os.path.realpath(directory)
    known_parents = _load_registry().get(resolved, set())
    parents = known_parents | _resolve_parents(recordings)
    if parents != known_parents:
        content = json.dumps([resolved, sorted(parents)]).encode()
        store_record(_CATEGORY, compute_record_id(resolved), content)


def list_candidate_directories(
    recordings: Iterable[Path], search_roots: Iterable[Path]
) -> list[Path]:
    """List the annotations directories that may hold corrections for `recordings`.

    They are those registered for the same recordings, and any ``annotations`` one or two levels
    below a search root, unless it is registered for other recordings that still exist.
    """
    parents = _resolve_parents(recordings)
    registry = _load_registry()
    candidates = {directory for directory, known in registry.items() if known & parents}
    for root in set(map(os.path.realpath, search_roots)):
        for path in [Path(root, ANNOTATIONS), *Path(root).glob(f"*/{ANNOTATIONS}")]:
            directory = os.path.realpath(path)
            if not any(map(os.path.isdir, registry.get(directory, ()))):
                candidates.add(directory)
    return [Path(directory) for directory in sorted(candidates) if os.path.isdir(directory)]
