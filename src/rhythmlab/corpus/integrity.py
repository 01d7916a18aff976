"""Damage that decoders pass over in silence, found from a file's own structure.

A WAV, RF64, AIFF, W64 or CAF file is a short header and a series of chunks. Each chunk has a name, a
size, and that many bytes. An Ogg file is a series of pages.
"""

import os
import re
from pathlib import Path
from typing import BinaryIO, Literal

from rhythmlab.errors import Cause, Unusable

UNDECODABLE = "truncated or damaged: it cannot be decoded to its end"

_FILE_HEADER_BYTES = 12
_CHUNK_HEADER_BYTES = 8  # 4 for the name and 4 for the size
_SOUND_CHUNKS = (b"data", b"SSND")
_PLACEHOLDER_SIZES = {0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF}
_LEAST_SURPLUS_BYTES = 1024  # less than this after the sound is harmless
_PRINTABLE_BYTES = range(32, 127)

_LONGEST_OGG_PAGE_BYTES = 65_307
OGG_HEADER_BYTES = 27
_OGG_FLAGS_INDEX = 5  # positions in a page's header
_OGG_SEGMENT_COUNT_AT = 26
_OGG_LAST_PAGE_FLAG = 0b100

_W64_HEADER_BYTES = 40
_W64_CHUNK_HEADER_BYTES = 24  # 16 for the name and 8 for the size, which counts these too
_W64_ALIGNMENT_BYTES = 8
_W64_OPEN_SIZE = 2**62  # a size from this on stands for an unknown one
_CAF_HEADER_BYTES = 8
_CAF_CHUNK_HEADER_BYTES = 12  # 4 for the name and 8 for the size, which is -1 if unknown
_SPHERE_HEADER_BYTES = 1024  # or a multiple of this, as its second line says
_SPHERE_NUMBER = re.compile(rb"^(\w+) -(?:i|s\d+) (\d+)", re.MULTILINE)
ASF_MAX_HEADER_BYTES = 2**16
ASF_PROPERTIES_ID = rb"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11"  # the first 8 bytes of the object's GUID
# The name of the file's properties, their size and an identifier, and then the file's size.
_ASF_SIZE = re.compile(ASF_PROPERTIES_ID + rb".{32}(.{8})", re.DOTALL)

_ID3_HEADER = re.compile(rb"ID3[\x02-\x04]\0.([\0-\x7f]{4})", re.DOTALL)
_ID3_HEADER_BYTES = 10
_ID3_BITS_PER_BYTE = 7  # of its size
_OLD_TAG_BYTES = 128
_MP3_FIRST_BYTES = 4096  # the header lies within these, after any tag
# The header's name, flags that announce both counts, the count of frames, and that of bytes.
_MP3_HEADER = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)


def get_file_size(file: BinaryIO) -> int:
    """Return the size of an open `file` in bytes."""
    return os.fstat(file.fileno()).st_size


def _padded(size: int) -> int:
    """A chunk of an odd size is followed by one byte of padding."""
    return size + size % 2


def _ends_before_its_sound() -> Unusable:
    return Unusable("truncated: it ends before its sound begins", Cause.DAMAGED)


def _require_present(file: BinaryIO, start: int, size: int) -> None:
    """Fail unless the file has `size` bytes from `start` on."""
    present = max(get_file_size(file) - start, 0)
    if present < size:
        raise Unusable(f"truncated: only {present / size:.0%} of it is there", Cause.DAMAGED)


def _find_sound_chunk(file: BinaryIO) -> tuple[int, int]:
    """Where the sound starts, and the size that is declared for it, both in bytes."""
    file.seek(0)
    is_big_endian = file.read(_FILE_HEADER_BYTES).startswith((b"FORM", b"RIFX"))
    byte_order: Literal["big", "little"] = "big" if is_big_endian else "little"
    rf64_size = None
    while True:
        header = file.read(_CHUNK_HEADER_BYTES)
        if len(header) < _CHUNK_HEADER_BYTES:
            raise _ends_before_its_sound()
        name = header[:4]
        size = int.from_bytes(header[4:], byte_order)
        start = file.tell()
        if name == b"ds64":  # RF64 gives the file's size and then the sound's, in 8 bytes each
            rf64_size = int.from_bytes(file.read(16)[8:], "little")
        elif name in _SOUND_CHUNKS:
            if rf64_size is not None:
                size = rf64_size
            return start, size
        file.seek(start + _padded(size))


def _is_more_sound(surplus: bytes) -> bool:
    """Whether the bytes after the declared sound are no padding, tag or further chunk."""
    if len(surplus) < _LEAST_SURPLUS_BYTES or not any(surplus):
        return False
    is_tag = surplus.startswith((b"ID3", b"TAG"))
    is_chunk = all(byte in _PRINTABLE_BYTES for byte in surplus[:4])
    return not (is_tag or is_chunk)


def declares_its_length(file: BinaryIO) -> bool:
    """Whether a WAV, RF64 or AIFF header gives the length. If so, the file must agree with it.

    A program that writes to a pipe, or a recorder that loses power, leaves the length open.
    """
    start, size = _find_sound_chunk(file)
    if size in _PLACEHOLDER_SIZES:
        return False
    _require_present(file, start, size)
    file.seek(start + _padded(size))
    if _is_more_sound(file.read(_LEAST_SURPLUS_BYTES)):
        raise Unusable("damaged: it holds more sound than its header declares", Cause.DAMAGED)
    return True


def has_last_page_flag(header: bytes) -> bool:
    """Tell whether the `header` of an Ogg page marks it as the last of its stream."""
    return header[_OGG_FLAGS_INDEX] & _OGG_LAST_PAGE_FLAG != 0


def _is_whole_last_page(page: bytes) -> bool:
    """After its header, a page has one byte for each segment's size, and then the segments."""
    if len(page) <= OGG_HEADER_BYTES:
        return False
    segments_start = OGG_HEADER_BYTES + page[_OGG_SEGMENT_COUNT_AT]
    segment_sizes = page[OGG_HEADER_BYTES:segments_start]
    return has_last_page_flag(page) and len(page) >= segments_start + sum(segment_sizes)


def _require_last_ogg_page(file: BinaryIO) -> None:
    """An Ogg file declares no length, but its last page must be whole and marked as the last."""
    file.seek(max(0, get_file_size(file) - _LONGEST_OGG_PAGE_BYTES))
    tail = file.read()
    page_start = tail.rfind(b"OggS\0")
    if page_start == -1 or not _is_whole_last_page(tail[page_start:]):
        raise Unusable("truncated: its last Ogg page is missing", Cause.DAMAGED)


def _require_whole_w64(file: BinaryIO) -> None:
    position = _W64_HEADER_BYTES
    while position + _W64_CHUNK_HEADER_BYTES <= get_file_size(file):
        file.seek(position)
        header = file.read(_W64_CHUNK_HEADER_BYTES)
        size = max(int.from_bytes(header[16:], "little"), _W64_CHUNK_HEADER_BYTES)
        if header.startswith(b"data"):
            if size < _W64_OPEN_SIZE:  # some programs count the padding that they do not write
                _require_present(file, position, size - _W64_ALIGNMENT_BYTES)
            return
        position += size + -size % _W64_ALIGNMENT_BYTES
    raise _ends_before_its_sound()


def _require_whole_caf(file: BinaryIO) -> None:
    position = _CAF_HEADER_BYTES
    while position + _CAF_CHUNK_HEADER_BYTES <= get_file_size(file):
        file.seek(position)
        header = file.read(_CAF_CHUNK_HEADER_BYTES)
        size = int.from_bytes(header[4:], "big", signed=True)
        position += _CAF_CHUNK_HEADER_BYTES
        if header.startswith(b"data"):
            _require_present(file, position, size)
            return
        position += max(size, 0)
    raise _ends_before_its_sound()


def _require_whole_sphere(file: BinaryIO) -> None:
    """The header is text. A compressed file is smaller than its samples, and is left to FFmpeg."""
    file.seek(0)
    header = file.read(_SPHERE_HEADER_BYTES)
    stated = {name: int(value) for name, value in _SPHERE_NUMBER.findall(header)}
    header_bytes = header[8:15].strip()
    if header_bytes.isdigit() and b"embedded" not in header:
        samples = stated.get(b"sample_count", 0) * stated.get(b"channel_count", 1)
        _require_present(file, int(header_bytes), samples * stated.get(b"sample_n_bytes", 1))


def _require_whole_au(file: BinaryIO) -> None:
    """After its first 4 bytes come the sound's start and its size, in 4 bytes each."""
    file.seek(4)
    start = int.from_bytes(file.read(4), "big")
    size = int.from_bytes(file.read(4), "big")
    if size not in _PLACEHOLDER_SIZES:
        _require_present(file, start, size)


def _require_whole_avi(file: BinaryIO) -> None:
    """The whole file is one chunk, or begins with one."""
    file.seek(4)
    size = int.from_bytes(file.read(4), "little")
    if size not in _PLACEHOLDER_SIZES:
        _require_present(file, _CHUNK_HEADER_BYTES, size)


def _require_whole_asf(file: BinaryIO) -> None:
    file.seek(0)
    properties = _ASF_SIZE.search(file.read(ASF_MAX_HEADER_BYTES))
    if properties:
        _require_present(file, 0, int.from_bytes(properties[1], "little"))


def require_whole(file: BinaryIO, signature: bytes) -> None:
    """Fail if a file has lost its end, where its first bytes show a format that can tell."""
    checks = {
        b"OggS": _require_last_ogg_page,
        b"riff": _require_whole_w64,
        b"caff": _require_whole_caf,
        b"NIST": _require_whole_sphere,
        b".snd": _require_whole_au,
        b"0&\xb2u": _require_whole_asf,  # WMA and WMV
    }
    if signature.startswith(b"RIFF") and signature.endswith(b"AVI "):
        _require_whole_avi(file)
    elif signature[:4] in checks:
        checks[signature[:4]](file)


def id3_tag_bytes(content: bytes) -> int:
    """Where the tags end that `content` begins with, or 0 if it begins with none."""
    end = _OLD_TAG_BYTES if content.startswith(b"TAG") else 0
    header = _ID3_HEADER.match(content, end)
    if header:
        size = 0
        for byte in header[1]:
            size = size << _ID3_BITS_PER_BYTE | byte
        end += _ID3_HEADER_BYTES + size
    return end


def mp3_outlasts_its_header(path: Path) -> bool:
    """Whether an MP3 has more than its header counts, as when another was joined to its end."""
    with path.open("rb") as file:
        start = id3_tag_bytes(file.read(_ID3_HEADER_BYTES))
        file.seek(start)
        header = _MP3_HEADER.search(file.read(_MP3_FIRST_BYTES))
        if header is None:
            return False
        surplus = get_file_size(file) - start - int.from_bytes(header[1], "big")
    return surplus > _LEAST_SURPLUS_BYTES
