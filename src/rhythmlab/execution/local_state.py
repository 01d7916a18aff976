"""Small records that belong to this computer, such as absolute paths, and never to the results."""

import hashlib
import logging
import os
from pathlib import Path

from platformdirs import user_state_path

from rhythmlab.execution.files import write_files


def get_state_directory(category: str) -> Path:
    """Return the per-user directory for one category of records. ``RHYTHMLAB_CACHE`` moves it."""
    override = os.environ.get("RHYTHMLAB_CACHE")
    return (Path(override) / "state" if override else user_state_path("rhythmlab")) / category


def compute_record_id(key: str) -> str:
    """Return a file name that identifies `key` without revealing it."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()


def store_record(category: str, record_id: str, content: bytes) -> None:
    """Store a record. A failure only logs a warning, since no result depends on the record."""
    try:
        write_files({get_state_directory(category) / record_id: content})
    except OSError as error:
        logging.getLogger("rhythmlab").warning(f"Cannot write {error.filename}: {error.strerror}.")
