"""The envelopes of a story of any length. Its sound is read a chunk at a time, and never held whole."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.reference_level import find_transient_frames
from rhythmlab.corpus.audio import Clip, duration_s, read_spans
from rhythmlab.errors import Cause, Unusable, attempt
from rhythmlab.limits import STORY_S
from rhythmlab.measurement.sets import require_speech, speech_of
from rhythmlab.rhythm.envelopes import Envelope, am_envelope, pitch_envelope
from rhythmlab.segments.stories import INTERRUPTION_S, Stretch
from rhythmlab.settings import FRAME_RATE, Settings

_CHUNK_S = 30
_VOICED_SHARE = 0.5  # about so much of speech has a pitch


class _Frames(NamedTuple):
    """For each 10 ms from `start_s`: amplitude, F0, and why its chunk is no speech, or None.

    `is_transient` marks the frames of knocks and clicks.
    """

    start_s: float
    am: np.ndarray
    f0: np.ndarray
    objections: np.ndarray
    is_transient: np.ndarray

    def part(self, first: int, last: int) -> _Frames:
        own = slice(first, last)
        start_s = self.start_s + first / FRAME_RATE
        return _Frames(
            start_s, self.am[own], self.f0[own], self.objections[own], self.is_transient[own]
        )


def _chunk(clip: Clip | Unusable, count: int, settings: Settings) -> list[np.ndarray]:
    """The four arrays of `_Frames` for one chunk, each with `count` values."""
    am, f0 = np.zeros((2, count), np.float32)
    is_transient = np.zeros(count, bool)
    speech = clip if isinstance(clip, Unusable) else attempt(speech_of, clip, settings)
    if isinstance(speech, Unusable):
        if speech.kind != Cause.SILENT:
            raise speech
        return [am, f0, np.full(count, speech), is_transient]
    found = min(count, len(speech.f0))
    # Each chunk was scaled to a peak of 1, and gets its own loudness back.
    scale = speech.source.samples.std() / speech.samples.std()
    am[:found] = scale * am_envelope(speech).values[:found]
    f0[:found] = speech.f0[:found]
    is_transient[:found] = find_transient_frames(speech.samples)[:found]
    return [am, f0, np.full(count, attempt(require_speech, speech)), is_transient]


def _frames(path: Path, start_s: float, end_s: float, settings: Settings) -> _Frames:
    count = int((end_s - start_s) * FRAME_RATE)
    chunks = math.ceil(count / FRAME_RATE / _CHUNK_S)
    bounds = np.linspace(0, count, chunks + 1).round().astype(int)
    times = (start_s + bounds / FRAME_RATE).tolist()
    clips = read_spans(path, list(zip(times, times[1:])), settings=settings)
    untrimmed = replace(settings, trim_silence=False)
    parts = [
        _chunk(clip, size, untrimmed) for clip, size in zip(clips, np.diff(bounds), strict=True)
    ]
    return _Frames(start_s, *(np.concatenate(arrays) for arrays in zip(*parts)))


def _longest_turn(frames: _Frames, unheard: tuple[tuple[float, float], ...]) -> _Frames:
    """A gap between utterances ends a turn if somebody speaks in it."""
    bounds = [0]
    for gap in unheard:
        first, last = (round((time_s - frames.start_s) * FRAME_RATE) for time_s in gap)
        voiced_s = np.count_nonzero(frames.f0[first:last]) / FRAME_RATE
        if voiced_s >= _VOICED_SHARE * INTERRUPTION_S:
            bounds += [first, last]
    bounds.append(len(frames.am))
    turns = [frames.part(first, last) for first, last in zip(bounds[::2], bounds[1::2])]
    return max(turns, key=lambda turn: len(turn.am))


def _trimmed(frames: _Frames, settings: Settings) -> _Frames:
    if not settings.trim_silence or len(frames.am) == 0:
        return frames
    am = np.where(frames.is_transient, 0, frames.am)
    loud = np.flatnonzero(am >= am.max() * 10 ** (-settings.trim_db / 20))
    return frames.part(int(loud[0]), int(loud[-1]) + 1)


def story_envelopes(
    path: Path, stretches: tuple[Stretch, ...], settings: Settings
) -> tuple[Envelope, Envelope]:
    """The AM and FM envelopes of the longest turn in any of the `stretches`. Raises `Unusable`."""
    needed_s = settings.story_window_s + settings.margin_s
    spans = [(s.start_s, s.end_s or duration_s(path, exactly=True), s.unheard) for s in stretches]
    story, longest_s = None, 0.0
    for start_s, end_s, unheard in sorted(spans, key=lambda span: span[0] - span[1]):
        if end_s - start_s > STORY_S:
            raise Unusable(f"too long: a story may last up to {STORY_S} s", Cause.TOO_LONG)
        if end_s - start_s < max(needed_s, longest_s):
            longest_s = max(longest_s, end_s - start_s)
            break
        turn = _trimmed(_longest_turn(_frames(path, start_s, end_s, settings), unheard), settings)
        if len(turn.am) / FRAME_RATE > longest_s:
            story, longest_s = turn, len(turn.am) / FRAME_RATE
    if story is None or longest_s < needed_s:
        raise Unusable(
            f"too short: its longest stretch of speech lasts {longest_s:.1f} s, of {needed_s:g} s "
            "needed for a story (see the setting story_window_s)",
            Cause.TOO_SHORT,
        )
    objections = story.objections[story.objections.astype(bool)]
    if len(objections) > len(story.am) / 2:
        raise objections[0]
    am = Envelope(story.am / story.am.max(), "am", story.start_s, settings)
    return am, pitch_envelope(story.f0, story.start_s, settings)
