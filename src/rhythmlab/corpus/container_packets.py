"""Damage inside Ogg, MPEG transport stream and ASF files, over which FFmpeg resynchronises.

FFmpeg drops the damaged pages or packets without an error, and the lost sound would become silence.
"""

import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from rhythmlab.corpus.integrity import (
    ASF_MAX_HEADER_BYTES,
    ASF_PROPERTIES_ID,
    OGG_HEADER_BYTES,
    get_file_size,
    has_last_page_flag,
)
from rhythmlab.errors import Cause, Unusable

_OGG_CHECKSUM = slice(22, 26)
_BIT_REVERSAL = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_ALL_ONES = 0xFFFFFFFF

_TS_SYNC_BYTE = b"\x47"
_TS_SYNC_OFFSETS = {188: 0, 192: 4, 204: 0}  # by packet size; M2TS puts a time stamp first
_TS_PROBE_PACKETS = 8
_TS_BLOCK_PACKETS = 4096

# The file properties object: its GUID, 48 bytes, the packet count, 28 bytes and the packet size.
_ASF_PROPERTIES = re.compile(ASF_PROPERTIES_ID + rb".{48}(.{8}).{28}(.{4})", re.DOTALL)
_ASF_HEADER_SIZE = slice(16, 24)
_ASF_DATA_HEADER_BYTES = 50
_ASF_FIELD_BYTES = (0, 1, 2, 4)  # by a two-bit length type
_ASF_TIME_BYTES = 6  # a packet's send time and duration


def _create_damage_error(unit: str, offset: int) -> Unusable:
    return Unusable(f"damaged: the {unit} at byte {offset:,} is corrupt", Cause.DAMAGED)


def _compute_ogg_checksum(page: bytes) -> bytes:
    """Compute Ogg's CRC-32, which is zlib's with the bit order reversed and without inversions."""
    crc = zlib.crc32(page.translate(_BIT_REVERSAL), _ALL_ONES) ^ _ALL_ONES
    return crc.to_bytes(4, "big").translate(_BIT_REVERSAL)


def _verify_ogg_pages(file: BinaryIO) -> None:
    has_ended = False
    while header := file.read(OGG_HEADER_BYTES):
        offset = file.tell() - len(header)
        if has_ended and not header.startswith(b"OggS"):
            return  # a tag may follow the last page
        segment_sizes = file.read(header[-1])
        page = bytearray(header + segment_sizes + file.read(sum(segment_sizes)))
        page[_OGG_CHECKSUM] = bytes(4)
        if (
            not header.startswith(b"OggS")
            or _compute_ogg_checksum(bytes(page)) != header[_OGG_CHECKSUM]
        ):
            raise _create_damage_error("Ogg page", offset)
        has_ended = has_last_page_flag(header)


def _verify_transport_packets(file: BinaryIO) -> None:
    probe = file.read(max(_TS_SYNC_OFFSETS) * (_TS_PROBE_PACKETS + 1))
    layouts = (
        (size, first_sync)
        for size in _TS_SYNC_OFFSETS
        for first_sync in range(size)  # a captured stream may begin within a packet
        if probe[first_sync::size].startswith(_TS_SYNC_BYTE * _TS_PROBE_PACKETS)
    )
    size, first_sync = next(layouts, (0, 0))
    if not size:
        raise _create_damage_error("transport stream packet", 0)
    if (get_file_size(file) - first_sync + _TS_SYNC_OFFSETS[size]) % size:
        raise Unusable("truncated: it ends within a transport stream packet", Cause.DAMAGED)
    file.seek(first_sync)
    while block := file.read(size * _TS_BLOCK_PACKETS):
        sync_bytes = block[::size]
        if remainder := sync_bytes.lstrip(_TS_SYNC_BYTE):
            offset = file.tell() - len(block) + size * (len(sync_bytes) - len(remainder))
            raise _create_damage_error("transport stream packet", offset)


def _has_valid_asf_payloads(packet: bytes) -> bool:
    """Tell whether each payload header lies within `packet` and names a stream, counted from 1."""

    def get_size(flags: int, shift: int) -> int:
        return _ASF_FIELD_BYTES[flags >> shift & 3]

    index = 1 + (packet[0] & 0x0F) if packet[0] & 0x80 else 0  # skips the error correction data
    length_flags, property_flags = packet[index], packet[index + 1]
    index += 2 + sum(get_size(length_flags, shift) for shift in (1, 3, 5)) + _ASF_TIME_BYTES
    payload_count, length_size = 1, 0
    if length_flags & 1:
        payload_count, length_size = packet[index] & 0x3F, get_size(packet[index], 6)
        index += 1
    for _ in range(payload_count):
        if not packet[index] & 0x7F:
            return False
        index += 1 + get_size(property_flags, 4) + get_size(property_flags, 2)
        for size in (get_size(property_flags, 0), length_size):  # replicated data, then the payload
            index += size + int.from_bytes(packet[index : index + size], "little")
    return True


def _verify_asf_packets(file: BinaryIO) -> None:
    header = file.read(ASF_MAX_HEADER_BYTES)
    properties = _ASF_PROPERTIES.search(header)
    if properties is None:
        return
    packet_count, packet_size = (int.from_bytes(field, "little") for field in properties.groups())
    start = int.from_bytes(header[_ASF_HEADER_SIZE], "little") + _ASF_DATA_HEADER_BYTES
    file.seek(min(start, get_file_size(file)))
    for index in range(packet_count):
        try:
            is_valid = _has_valid_asf_payloads(file.read(packet_size))
        except IndexError:
            is_valid = False
        if not is_valid:
            raise _create_damage_error("ASF packet", start + index * packet_size)


_VERIFIERS: dict[str, Callable[[BinaryIO], None]] = {
    "ogg": _verify_ogg_pages,
    "mpegts": _verify_transport_packets,
    "asf": _verify_asf_packets,
}


def verify_container_packets(path: Path, container_format: str) -> None:
    """Raise `Unusable` if a page or packet is corrupt. `container_format` is FFmpeg's name."""
    if container_format in _VERIFIERS:
        with path.open("rb") as file:
            _VERIFIERS[container_format](file)
