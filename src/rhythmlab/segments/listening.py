"""One pass through a long recording, which notes all that is needed to cut it.

Only half a minute of the sound is in memory at a time. Times are in frames of 10 ms.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import block_power
from rhythmlab.acoustics.kinds import PAUSE, kinds_in, without_short_runs
from rhythmlab.acoustics.not_speech import is_music, is_whisper
from rhythmlab.acoustics.pitch import f0_track
from rhythmlab.acoustics.voice_sorting import LocalVoices
from rhythmlab.acoustics.voiceprints import PRINT_HOP, frame_prints
from rhythmlab.corpus.audio import Clip
from rhythmlab.segments.turn_model import WINDOW_SAMPLES, local_voices
from rhythmlab.settings import FRAME_RATE, HOP, Settings

_VOICES_FRAMES = WINDOW_SAMPLES // HOP
_VOICES_STEP = _VOICES_FRAMES // 2
_EXCERPT_FRAMES = 5 * FRAME_RATE  # music and whisper are judged in excerpts this long,
_EXCERPT_STEP = FRAME_RATE  # of which one starts every second
_FEWEST_EXCERPTS = 3  # in a row. A few words on level tones can be in tune by chance.


class Heard(NamedTuple):
    """Each frame's power, and whether it is spoken, music or whisper.

    Unless one speaker was promised, there are the `prints` and the `windows` for `whose_voice`.
    """

    duration_s: float
    power: np.ndarray
    spoken: np.ndarray
    music: np.ndarray
    whisper: np.ndarray
    prints: np.ndarray
    windows: list[LocalVoices]


def _starts(size: int, step: int, ended_before: int, ended: int) -> range:
    """Of the windows that end after frame `ended_before`, and by frame `ended`."""
    first = max((ended_before - size) // step + 1, 0) * step
    return range(first, ended - size + 1, step)


def _covered(starts: Iterable[int], frame_count: int) -> np.ndarray:
    """The frames of the excerpts that begin at the `starts`, where several follow each other."""
    is_found = np.zeros(frame_count // _EXCERPT_STEP + 1, bool)
    is_found[[start // _EXCERPT_STEP for start in starts]] = True
    marked = np.zeros(frame_count, bool)
    for start in np.flatnonzero(without_short_runs(is_found, _FEWEST_EXCERPTS)) * _EXCERPT_STEP:
        marked[start : start + _EXCERPT_FRAMES] = True
    return marked


class _Listener:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.duration_s = 0.0
        self.frame_count = 0
        self.latest = np.empty(0, np.float32)  # the samples of the last frames so far
        self.powers = [np.empty(0, np.float32)]
        self.f0s = [np.empty(0, np.float32)]
        self.prints: list[np.ndarray] = []
        self.music_starts: list[int] = []
        self.windows: list[LocalVoices] = []

    def _excerpt(self, start: int, size: int) -> np.ndarray:
        offset = len(self.latest) - (self.frame_count - start) * HOP
        return self.latest[offset : offset + size * HOP]

    def _hear_voices(self, starts: list[int]) -> None:
        sounds = [self._excerpt(start, _VOICES_FRAMES) for start in starts]
        self.windows += local_voices(sounds, starts, self.settings.model_folder)

    def _hear(self, samples: np.ndarray) -> None:
        before = self.frame_count
        self.frame_count += len(samples) // HOP
        self.latest = np.concatenate([self.latest[-WINDOW_SAMPLES:], samples])
        self.powers.append(block_power(samples, HOP))
        if self.settings.speech_only:
            self.f0s.append(f0_track(samples, settings=self.settings))
            for start in _starts(_EXCERPT_FRAMES, _EXCERPT_STEP, before, self.frame_count):
                if is_music(self._excerpt(start, _EXCERPT_FRAMES)):
                    self.music_starts.append(start)
        if not self.settings.one_speaker and len(samples) >= PRINT_HOP:
            self.prints.append(frame_prints(samples).astype(np.float16))
            self._hear_voices(list(_starts(_VOICES_FRAMES, _VOICES_STEP, before, self.frame_count)))

    def blocks(self, clips: Iterable[Clip]) -> Iterator[np.ndarray]:
        """The sound at 16 kHz. All else is noted on the way."""
        for clip in clips:
            samples = clip.resampled()
            self.duration_s = clip.end_s
            self._hear((samples - samples.mean())[: len(samples) // HOP * HOP])
            yield samples
        if self.prints:
            self._hear_voices([max(self.frame_count - _VOICES_FRAMES, 0)])

    def _whisper_starts(self, power: np.ndarray) -> Iterator[int]:
        f0 = np.concatenate(self.f0s)
        for start in _starts(_EXCERPT_FRAMES, _EXCERPT_STEP, 0, len(f0)):
            excerpt = slice(start, start + _EXCERPT_FRAMES)
            if is_whisper(power[excerpt], f0[excerpt]):
                yield start

    def heard(self, spoken: np.ndarray) -> Heard:
        power = np.concatenate(self.powers)
        music = _covered(self.music_starts, len(power))
        whisper = _covered(self._whisper_starts(power), len(power))
        prints = np.concatenate(self.prints) if self.prints else np.empty((0, 0))
        return Heard(self.duration_s, power, spoken, music, whisper, prints, self.windows)


def listen(clips: Iterable[Clip], settings: Settings) -> Heard:
    """What there is to hear in the successive `clips` of one recording."""
    listener = _Listener(settings)
    return listener.heard(kinds_in(listener.blocks(clips)) != PAUSE)
