"""Measurements kept between runs, under a key of all that they depend on."""

import os
import pickle
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from rhythmlab.bundle import PACKAGE
from rhythmlab.execution.files import digest, write_files
from rhythmlab.settings import FRAME_RATE, HOP, RATE

MEASURING_CODE = (
    "acoustics/*.py",
    "acoustics/*.npz",
    "corpus/*.py",
    "measurement/*.py",
    "rhythm/*.py",
    "segments/*.py",
    "stops/*.py",
    "execution/cache.py",
    "execution/files.py",
    "errors.py",
    "limits.py",
)
"""The files whose content can change a cached result.

``settings.py`` is not among them, since it also holds help text. Its values are in the keys.
"""
_LIBRARIES = ("av", "numpy", "onnxruntime", "pysptk", "scipy", "soundfile", "soxr")
_CHECKSUM_BYTES = 32  # an entry is its checksum, and then the pickled result


def folder() -> Path:
    """The folder that ``RHYTHMLAB_CACHE`` names, or else the usual one for a user's caches."""
    return Path(os.environ.get("RHYTHMLAB_CACHE") or user_cache_path("rhythmlab"))


@cache
def code_digest() -> str:
    """A digest that changes with the measuring code, and with the libraries under it."""
    parts = [repr((RATE, FRAME_RATE, HOP)).encode()]
    for pattern in MEASURING_CODE:
        parts += [path.read_bytes() for path in sorted(PACKAGE.glob(pattern))]
    parts += [version(name).encode() for name in _LIBRARIES]
    return digest(b"\0".join(parts))


def entry(*parts: object) -> Path:
    """Where the result for `parts` is kept. Their `repr` must say all about them."""
    key = digest(repr((code_digest(), parts)).encode())
    return folder() / key[:2] / f"{key}.measured"


def _checksum(path: Path, pickled: bytes) -> bytes:
    """It covers the entry's name too, so that a result under the wrong name counts as damaged."""
    return digest(path.name.encode() + pickled).encode()


def load(path: Path) -> Any:
    """The stored result, or None if it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    pickled = content[_CHECKSUM_BYTES:]
    if content[:_CHECKSUM_BYTES] != _checksum(path, pickled):
        return None
    return pickle.loads(pickled)


def store(path: Path, result: object) -> None:
    """Keep a result. A cache that cannot be written only costs time, so that is no error."""
    pickled = pickle.dumps(result)
    with suppress(OSError):
        write_files({path: _checksum(path, pickled) + pickled})


def cache_size(*, clear: bool = False) -> tuple[Path, int, int]:
    """Where the cache of measurements is and how large it is. It can also be emptied.

    The environment variable ``RHYTHMLAB_CACHE`` moves the cache to another folder.

    Parameters
    ----------
    clear : bool, optional
        Remove the entries after counting them. Other files in the folder stay. No result
        changes, but the next run measures its recordings again.

    Returns
    -------
    folder : Path
        The cache's folder, which need not exist yet.
    entries : int
        The number of entries, before any were removed.
    size : int
        Their size in bytes.

    Examples
    --------
    >>> folder, entries, size = rl.cache_size()
    >>> print(f"The cache has {entries} entries, of {size / 1e6:.1f} MB in all.")
    The cache has ... entries, of ... MB in all.
    """
    finished = list(folder().glob("??/*.measured"))
    half_written = list(folder().glob("??/.*.part"))
    paths = finished + half_written
    size = 0
    for path in paths:
        with suppress(FileNotFoundError):  # another run may be at work
            size += path.stat().st_size
            if clear:
                path.unlink()
    return folder(), len(paths), size
