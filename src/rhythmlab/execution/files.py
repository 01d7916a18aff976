"""Writing files so that a failure leaves the old ones whole, and telling contents apart."""

import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import xxhash

_BLOCK_BYTES = 2**18


def digest(content: bytes | memoryview) -> str:
    """A fingerprint of the content, in 32 hexadecimal digits."""
    return xxhash.xxh3_128_hexdigest(content)


def file_digest(path: Path) -> str:
    """The `digest` of a file, which is read a block at a time."""
    state = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(_BLOCK_BYTES):
            state.update(block)
    return state.hexdigest()


class FileVersion(NamedTuple):
    """The `digest` of a file, and the `signature` that the file had when it was computed."""

    digest: str
    signature: tuple[int, ...]


def get_file_signature(path: Path) -> tuple[int, ...]:
    """Return file metadata that every write to `path`, or replacement of it, changes."""
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_file_version(path: Path) -> FileVersion:
    """Compute the digest of `path`. A write during the computation outdates the signature."""
    signature = get_file_signature(path)
    return FileVersion(file_digest(path), signature)


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, and move them in only once all are written."""
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            os.replace(draft, path)
    except OSError as error:
        # Name the file that was being written, and not its hidden draft.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
