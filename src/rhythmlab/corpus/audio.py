"""Stretches of a recording as one channel at 16 kHz. A file is decoded once for all of them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from rhythmlab.corpus.decoders import Seekable, open_decoder
from rhythmlab.corpus.streamed import Streamed
from rhythmlab.errors import Cause, Unusable
from rhythmlab.limits import TIME_S, UTTERANCE_S
from rhythmlab.settings import DEFAULTS, RATE, Settings

Span = tuple[float, float | None]
"""Start and end in seconds. An end of None is the end of the file."""

_OFFSET_STEP = 97  # samples between those from which the DC offset is judged
_OVERHANG_S = 0.05  # times rounded for a spreadsheet may pass the end of the file by this much
_CLIP_S = 30  # a whole recording is read in clips of this length
_HEADER_DOUBT_S = 1  # a declared length this near to a limit is checked by decoding


@dataclass(frozen=True)
class Clip:
    """A stretch of one channel as recorded, from `start_s` in its file."""

    recorded: np.ndarray
    rate: int
    start_s: float

    @property
    def end_s(self) -> float:
        """Where it ends in its file."""
        return self.start_s + len(self.recorded) / self.rate

    def resampled(self) -> np.ndarray:
        """The samples at 16 kHz."""
        if self.rate == RATE:
            return self.recorded
        samples = self.recorded
        # The resampler takes the sound to start and end at 0, so a large DC offset would leave a
        # click at each end, loud enough to defeat the trimming. A small one is removed later.
        excerpt = samples[::_OFFSET_STEP]
        if abs(excerpt.mean()) > excerpt.std():
            samples = samples - samples.mean()
        return soxr.resample(samples, self.rate, RATE)


class Outline(NamedTuple):
    """What a glance at a recording shows."""

    is_long: bool
    channel_count: int


def channel_index(channel: str) -> int:
    """Counted from 0, for `left`, `right`, or a number from 1."""
    sides = ["left", "right"]
    return sides.index(channel) if channel in sides else int(channel) - 1


def pick_channel(energies: np.ndarray, channel: str) -> int:
    """The index that `channel` means. For `auto` it is the loudest, and for a mono file always 0.

    A corpus does not rely on `auto` here: `segments.channel_choice` judges whole recordings.
    """
    if channel == "auto" or len(energies) == 1:
        return int(np.argmax(energies))
    index = channel_index(channel)
    if index >= len(energies):
        raise Unusable(f"no channel {index + 1}: it has {len(energies)}", Cause.NO_CHANNEL)
    return index


def _one_channel(block: np.ndarray, channel: str) -> np.ndarray:
    """The chosen channel of a block of shape (samples, channels)."""
    channels = np.ascontiguousarray(block.T)
    if len(channels) == 1:
        return channels[0]
    return channels[pick_channel(channels.var(axis=1), channel)]


def clip_of(block: np.ndarray, rate: int, span: Span, channel: str) -> Clip | Unusable:
    """A clip of the `block` that was read for `span`, or the reason for none.

    The block has shape (samples, channels). Raises `Unusable` if it lacks the `channel`.
    """
    start_s, end_s = span
    if len(block) == 0:
        if start_s != 0:
            return Unusable("starts after the end of the file", Cause.PAST_THE_END)
        return Unusable("no samples", Cause.UNREADABLE)
    last_s = start_s + len(block) / rate
    if end_s is not None and end_s > last_s + _OVERHANG_S:
        message = f"ends after the end of the file: that is at {last_s:.2f} s"
        return Unusable(message, Cause.PAST_THE_END)
    samples = _one_channel(block, channel)
    lowest = samples.min()
    highest = samples.max()
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        return Unusable("damaged: some samples are not numbers (NaN or infinite)", Cause.DAMAGED)
    if lowest == highest:
        return Unusable("silent", Cause.SILENT)
    return Clip(samples, rate, start_s)


def _bounds(span: Span, rate: int, most_samples: int) -> tuple[int, int]:
    """Start and end in samples. One sample past `most_samples` shows that a span is too long."""
    start_s, end_s = span
    start = round(min(start_s, TIME_S) * rate)
    end = start + most_samples + 1
    if end_s:
        end = min(end, round(min(end_s, TIME_S) * rate))
    return start, end


def _read_by_seeking(
    decoder: Seekable, bounds: list[tuple[int, int]], most_samples: int
) -> Iterator[np.ndarray | None]:
    """The samples within each of the `bounds`. Too many give None, and are not read."""
    for start, end in bounds:
        start = min(start, decoder.length)
        end = min(end, decoder.length)
        if end - start > most_samples:
            yield None
        else:
            yield decoder.read(start, end - start)


def _joined(held: Iterable[tuple[int, np.ndarray]], start: int, end: int) -> np.ndarray:
    """The samples from `start` to `end`, out of blocks that each come with their position."""
    parts = []
    for position, block in held:
        if position < end:
            parts.append(block[max(start - position, 0) : end - position])
    if not parts:
        return np.empty((0, 1), np.float32)
    return np.concatenate(parts)


def _drop_before(held: deque[tuple[int, np.ndarray]], start: int) -> None:
    """Forget the blocks that end before sample `start`."""
    while held:
        position, block = held[0]
        if position + len(block) > start:
            return
        held.popleft()


def _read_by_streaming(
    decoder: Streamed, bounds: list[tuple[int, int]], most_samples: int
) -> Iterator[np.ndarray | None]:
    """The samples within each of the sorted `bounds`. Too many give None.

    Only the blocks of one stretch are held in memory at a time.
    """
    blocks = decoder.blocks()
    held: deque[tuple[int, np.ndarray]] = deque()
    position = 0
    for start, end in bounds:
        while position < end:
            block = next(blocks, None)
            if block is None:
                break
            held.append((position, block))
            position += len(block)
            _drop_before(held, start)
        if min(end, position) - start > most_samples:
            yield None
        else:
            yield _joined(held, start, end)
    for _ in blocks:  # damage anywhere may have shifted the times, so decode to the end
        pass


def read_spans(
    path: Path,
    spans: Sequence[Span],
    *,
    settings: Settings = DEFAULTS,
    longest_s: int = UTTERANCE_S,
) -> Iterator[Clip | Unusable]:
    """A clip, or the reason for none, for each span. The spans must be in order of their starts.

    Raises `Unusable` if the file as a whole is damaged, which may show only at its end.
    """
    with open_decoder(path) as decoder:
        most_samples = longest_s * decoder.rate
        bounds = [_bounds(span, decoder.rate, most_samples) for span in spans]
        if isinstance(decoder, Seekable):
            blocks = _read_by_seeking(decoder, bounds, most_samples)
        else:
            blocks = _read_by_streaming(decoder, bounds, most_samples)
        # With `strict`, zip also runs `blocks` to its end, where damage may be found.
        for block, span in zip(blocks, spans, strict=True):
            if block is None:
                message = f"too long: an utterance may last up to {longest_s} s"
                yield Unusable(message, Cause.TOO_LONG)
            else:
                yield clip_of(block, decoder.rate, span, settings.channel)


def read_clip(
    path: Path,
    span: Span = (0.0, None),
    *,
    settings: Settings = DEFAULTS,
    longest_s: int = UTTERANCE_S,
) -> Clip:
    """One stretch of a recording. Raises `Unusable` with the cause."""
    clips = list(read_spans(path, [span], settings=settings, longest_s=longest_s))
    clip = clips[0]
    if isinstance(clip, Unusable):
        raise clip
    return clip


def duration_s(path: Path, *, exactly: bool = False) -> float:
    """A recording's length: from the header, or else by decoding it, as `exactly` may need."""
    with open_decoder(path) as decoder:
        declared_s = decoder.declared_s()
        if declared_s and (isinstance(decoder, Seekable) or not exactly):
            return declared_s
        return sum(len(block) for block in decoder.blocks()) / decoder.rate


def channel_count(path: Path) -> int:
    """How many channels a recording has."""
    with open_decoder(path) as decoder:
        return decoder.channel_count


def _lasts_over(decoder: Seekable | Streamed, limit_s: float) -> bool:
    declared_s = decoder.declared_s()
    if declared_s and abs(declared_s - limit_s) > _HEADER_DOUBT_S:
        return declared_s > limit_s
    most_samples = (limit_s + _OVERHANG_S) * decoder.rate
    sample_count = 0
    for block in decoder.blocks():
        sample_count += len(block)
        if sample_count > most_samples:
            return True
    return False


def outline(path: Path, limit_s: float) -> Outline:
    """A recording is long if it lasts over `limit_s`. No more than that much of it is decoded."""
    with open_decoder(path) as decoder:
        return Outline(_lasts_over(decoder, limit_s), decoder.channel_count)


def _regrouped(blocks: Iterable[np.ndarray], size: int) -> Iterator[np.ndarray]:
    """The same samples in blocks of `size`. The last may be shorter."""
    held = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block)
        while count >= size:
            joined = np.concatenate(held) if len(held) > 1 else held[0]
            yield joined[:size]
            held = [joined[size:]]
            count -= size
    if count > 0:
        yield np.concatenate(held)


def as_clips(blocks: Iterable[np.ndarray], rate: int) -> Iterator[list[Clip]]:
    """Successive clips of every channel, from `blocks` of shape (samples, channels).

    A damaged sample counts as silent here. The utterance that holds it is excluded later.
    """
    for number, block in enumerate(_regrouped(blocks, _CLIP_S * rate)):
        if not np.isfinite(block.sum()):
            block = np.nan_to_num(block, posinf=0, neginf=0)
        yield [Clip(channel, rate, number * _CLIP_S) for channel in np.ascontiguousarray(block.T)]


def all_channels(path: Path) -> Iterator[list[Clip]]:
    """A recording of any length `as_clips`, so that hours of it need little memory."""
    with open_decoder(path) as decoder:
        yield from as_clips(decoder.blocks(), decoder.rate)


def whole_recording(path: Path, *, settings: Settings = DEFAULTS) -> Iterator[Clip]:
    """One of `all_channels`."""
    for clips in all_channels(path):
        if len(clips) == 1:
            yield clips[0]
        else:
            energies = np.array([clip.recorded.var() for clip in clips])
            yield clips[pick_channel(energies, settings.channel)]
