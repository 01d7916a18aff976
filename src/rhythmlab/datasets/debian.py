"""Fetching Debian packages without root, and reading the files inside them."""

import io
import shutil
import subprocess
import tarfile
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

_APT_TIMEOUT_S = 600
_MIRROR_TIMEOUT_S = 60
# A package is an ar archive: a signature, and then parts that each have a header.
_SIGNATURE = b"!<arch>\n"
_HEADER_BYTES = 60
_SIZE_FIELD = slice(48, 58)  # of the header


def fetch_with_apt(packages: Sequence[str], folder: Path) -> None:
    """Download into `folder`, with package lists of our own. Raises OSError on failure."""
    if not shutil.which("apt-get"):
        raise OSError("this computer has no apt-get")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "cache").mkdir()
    apt = ["apt-get", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}/cache"]
    try:
        # An update fails if any one source does, so only the download's status counts.
        subprocess.run([*apt, "update"], capture_output=True, timeout=_APT_TIMEOUT_S)
        download = [*apt, "download", *packages]
        subprocess.run(
            download, cwd=folder, capture_output=True, timeout=_APT_TIMEOUT_S, check=True
        )
    except subprocess.SubprocessError:
        raise OSError("apt-get could not download the packages") from None


def fetch_from_mirror(mirror: str, pool_paths: Sequence[str], folder: Path) -> None:
    """Download the files at `pool_paths` of a Debian mirror into `folder`."""
    for path in pool_paths:
        address = f"{mirror.rstrip('/')}/{path}"
        with urllib.request.urlopen(address, timeout=_MIRROR_TIMEOUT_S) as response:
            (folder / Path(path).name).write_bytes(response.read())


def _data_part(file: BinaryIO) -> BinaryIO:
    """The tar archive of a package's files. Raises ValueError if the package ends before it."""
    while True:
        header = file.read(_HEADER_BYTES)
        size = int(header[_SIZE_FIELD])
        if header.startswith(b"data.tar"):
            break
        file.seek(size + size % 2, io.SEEK_CUR)  # each part is padded to an even size
    return io.BytesIO(file.read(size))


def _regular_files(stream: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """Name and content of each regular file in a tar archive."""
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for member in archive:
            if not member.isfile():
                continue
            content = archive.extractfile(member)
            if content is not None:
                yield member.name, content.read()


def members(package: Path) -> Iterator[tuple[str, bytes]]:
    """Name and content of each regular file in a ``.deb``."""
    with package.open("rb") as file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            raise OSError(f"{package.name} is not a Debian package")
        try:
            yield from _regular_files(_data_part(file))
        except ValueError, tarfile.TarError:
            raise OSError(f"{package.name} is damaged or incomplete") from None
