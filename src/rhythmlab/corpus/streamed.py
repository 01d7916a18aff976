"""FFmpeg's decoder, for compressed sound, sound in video, and files of unstated length.

The sound is laid on its file's own time line: a late start and any gaps become silence.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rhythmlab.corpus.container_packets import verify_container_packets
from rhythmlab.corpus.integrity import UNDECODABLE, id3_tag_bytes, mp3_outlasts_its_header
from rhythmlab.errors import Cause, Unusable

if TYPE_CHECKING:
    import av

_BLOCK_SAMPLES = 2**15
_SLACK_S = 0.15  # codecs pad and drop this much at the ends
_PICTURE_SLACK_S = 1.5  # a last picture may stay this long
_SHORTEST_DELAY_S = 0.025  # a smaller delay at the start is the codec's own
_SHORTEST_GAP_S = 0.05  # time stamps are rounded, and a browser's jitter by almost this much
_LONGEST_GAP_S = 3600
_MOST_BYTES_BETWEEN_PACKETS = 256  # Matroska's own headers
_MICROSECONDS_PER_S = 1e6
# These codecs have no sync word, so they decode a packet that begins with zeroed bytes.
_CODECS_WITHOUT_SYNC = ("opus", "wmav1", "wmav2")
_ZEROED_PACKET_START = bytes(16)

# Playlists can name other files and addresses, so FFmpeg may open these containers only.
_CONTAINERS = (
    "wav,w64,aiff,caf,au,flac,mp3,ogg,mov,matroska,aac,avi,asf,mpeg,mpegts,amr,wv,flv,nistsphere"
)
_CONTAINERS_OF_ESTIMATED_LENGTH = ("aac", "wav", "amr", "mpeg")
_CONTAINERS_WITH_TIME_STAMPS = ("mov", "matroska", "ogg", "asf", "mpeg", "mpegts", "flv", "avi")
_CONTAINERS_TIMED_FROM_ZERO = ("mov", "matroska")
_CONTAINERS_OF_ONE_LENGTH = ("matroska", "flv", "asf")  # they state that of the longest track


def _damaged() -> Unusable:
    return Unusable("damaged: part of it cannot be decoded", Cause.DAMAGED)


class Streamed:
    """The first sound track of a file, which can only be read from its start."""

    def __init__(self, path: Path, is_wave: bool) -> None:
        import av  # slow to import, and most WAV and FLAC files never need it

        options = {"format_whitelist": _CONTAINERS}
        if is_wave:
            options["ignore_length"] = "1"
        try:
            self.container = av.open(f"file:{path.resolve()}", container_options=options)
        except av.FFmpegError, UnicodeError:
            message = "not a sound file, or damaged at its start or end"
            raise Unusable(message, Cause.UNREADABLE) from None
        if not self.container.streams.audio:
            self.close()
            raise Unusable("no sound track", Cause.UNREADABLE)
        self.path = path
        self.stream = self.container.streams.audio[0]
        self.rate = getattr(self.stream.codec_context, "sample_rate", 0)
        self.channel_count = getattr(self.stream.codec_context, "channels", 0)
        self._format = self.container.format.name.split(",")[0]
        self._is_alone = len(self.container.streams) == 1
        self._last_packet_s = 0.0  # where the packets of all tracks have reached
        self._bytes_were_skipped = False  # since the last frame of sound

    def _origin_s(self) -> float | None:
        """The time stamp at which a player shows 0 s. None if that is the sound's own first."""
        if self._format not in _CONTAINERS_WITH_TIME_STAMPS:
            return None
        if not self._is_alone:
            return max((self.container.start_time or 0) / _MICROSECONDS_PER_S, 0)
        return 0.0 if self._format in _CONTAINERS_TIMED_FROM_ZERO else None

    def _length_is_estimated(self) -> bool:
        if self._format == "mp3":
            # The optional header that states an MP3's length also gives it a start time.
            return not self.stream.start_time or mp3_outlasts_its_header(self.path)
        return self._format in _CONTAINERS_OF_ESTIMATED_LENGTH

    def _track_s(self) -> float:
        return float((self.stream.duration or 0) * (self.stream.time_base or 0))

    def declared_s(self) -> float | None:
        """When the sound ends, where the file states it and FFmpeg has not merely estimated it."""
        if self._length_is_estimated() or (self._format == "asf" and not self._is_alone):
            return None
        origin_s = self._origin_s()
        if self._track_s():
            start_s = float((self.stream.start_time or 0) * (self.stream.time_base or 0))
            delay_s = 0.0 if origin_s is None else max(start_s - origin_s, 0)
            return delay_s + self._track_s()
        if self._is_alone and self.container.duration:
            return self.container.duration / _MICROSECONDS_PER_S
        clock = self.stream.metadata.get("DURATION", "").split(":")  # Matroska's end, as h:mm:ss
        if len(clock) != 3:
            return None
        hours, minutes, seconds = clock
        return float(hours) * 3600 + float(minutes) * 60 + float(seconds) - (origin_s or 0)

    def _packets(self) -> Iterator["av.Packet"]:
        """Those of the sound. The other tracks' show whether the file is whole."""
        if self._format not in _CONTAINERS_OF_ONE_LENGTH:
            yield from self.container.demux(self.stream)
            return
        next_position = 0
        for packet in self.container.demux():
            if packet.pts is not None and packet.time_base:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._last_packet_s = max(self._last_packet_s, end_s)
            if self._format == "matroska" and packet.pos is not None:
                if packet.pos > next_position + _MOST_BYTES_BETWEEN_PACKETS:
                    self._bytes_were_skipped = True
                next_position = max(next_position, packet.pos) + packet.size
            if packet.stream is self.stream:
                yield packet

    def _frames(self) -> Iterator["av.AudioFrame"]:
        """The codec's own frames.

        A packet that cannot be decoded is damage if there is sound both before and after it,
        unless it is the tag at which two MP3s were joined.
        """
        import av

        codec_name = self.stream.codec_context.codec.canonical_name
        # Decoders otherwise conceal errors. Some MP3 encoders write wrong checksums in valid files.
        checks = "explode" if codec_name == "mp3" else "explode+crccheck"
        self.stream.codec_context.options = {"err_detect": checks}
        sound_has_begun = False
        has_lost_a_packet = False
        tag_end = 0  # a position in the file
        for packet in self._packets():
            if (packet.pos or tag_end) + packet.size <= tag_end and packet.size:
                continue  # a picture in a tag can look like sound
            if packet.is_corrupt and self._format == "mpeg":  # a packet that is cut short
                raise _damaged()
            self._bytes_were_skipped |= packet.is_corrupt
            if codec_name in _CODECS_WITHOUT_SYNC and bytes(packet).startswith(
                _ZEROED_PACKET_START
            ):
                has_lost_a_packet |= sound_has_begun
                continue
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                tag_bytes = id3_tag_bytes(bytes(packet)) if self._format == "mp3" else 0
                if tag_bytes:
                    tag_end = (packet.pos or 0) + tag_bytes
                elif sound_has_begun and (packet.pos or tag_end) >= tag_end:
                    has_lost_a_packet = True
                continue
            for frame in frames:
                if has_lost_a_packet:
                    raise _damaged()
                sound_has_begun = True
                yield frame

    def _frames_in_time(self) -> Iterator[tuple[float, "av.AudioFrame"]]:
        """Each frame, with the seconds of silence that come before it."""
        origin_s = self._origin_s()
        reached_s = 0.0
        for frame in self._frames():
            gap_s = 0.0
            if self._format in _CONTAINERS_WITH_TIME_STAMPS and frame.time is not None:
                if origin_s is None:
                    origin_s = frame.time
                late_s = frame.time - origin_s - reached_s
                if late_s > (_SHORTEST_GAP_S if reached_s else _SHORTEST_DELAY_S):
                    gap_s = late_s
            if gap_s > _LONGEST_GAP_S or (gap_s and reached_s and self._bytes_were_skipped):
                raise _damaged()
            self._bytes_were_skipped = False
            reached_s += gap_s + frame.samples / frame.sample_rate
            yield gap_s, frame

    def _silence(self, length_s: float, channel_count: int) -> Iterator[np.ndarray]:
        count = round(length_s * self.rate)
        for start in range(0, count, _BLOCK_SAMPLES):
            yield np.zeros((min(_BLOCK_SAMPLES, count - start), channel_count), np.float32)

    def _converted_blocks(self) -> Iterator[np.ndarray]:
        """The frames as float32, joined into blocks, at one rate and with the first's channels."""
        import av

        converter = layout = form = None
        for gap_s, frame in self._frames_in_time():
            new_form = (frame.sample_rate, frame.layout.nb_channels)
            if converter is None or gap_s or new_form != form:
                yield from _converted(converter, None)
                layout, form = layout or frame.layout, new_form
                yield from self._silence(gap_s, layout.nb_channels)
                converter = av.AudioResampler("fltp", layout, self.rate, frame_size=_BLOCK_SAMPLES)
            frame.pts = None  # the converter only counts samples
            yield from _converted(converter, frame)
        yield from _converted(converter, None)

    def _require_whole(self, found_s: float) -> None:
        declared_s, slack_s = self.declared_s(), _SLACK_S
        if declared_s is None and self._format in _CONTAINERS_OF_ONE_LENGTH:
            # The sound may end early, but some track must reach the end.
            declared_s = self._track_s() or (self.container.duration or 0) / _MICROSECONDS_PER_S
            found_s, slack_s = self._last_packet_s, _PICTURE_SLACK_S
        if declared_s and found_s < declared_s - slack_s:
            message = f"truncated or damaged: {found_s:.1f} s of {declared_s:.1f} s are there"
            raise Unusable(message, Cause.DAMAGED)

    def blocks(self) -> Iterator[np.ndarray]:
        """The whole sound, a block at a time. Its length is checked after the last."""
        import av

        verify_container_packets(self.path, self._format)
        sample_count = 0
        try:
            for block in self._converted_blocks():
                sample_count += len(block)
                yield block
        except av.FFmpegError, ValueError:
            raise Unusable(UNDECODABLE, Cause.DAMAGED) from None
        self._require_whole(sample_count / self.rate)

    def close(self) -> None:
        """Close the file."""
        self.container.close()


def _converted(
    converter: "av.AudioResampler | None", frame: "av.AudioFrame | None"
) -> list[np.ndarray]:
    """The blocks that a frame completes. With no frame, all that the converter still holds."""
    if converter is None:
        return []
    return [block.to_ndarray().T for block in converter.resample(frame)]
