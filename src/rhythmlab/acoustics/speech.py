"""A sound made ready for analysis."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rhythmlab.acoustics.f0_range import Track, fitting_track
from rhythmlab.acoustics.frames import block_power
from rhythmlab.acoustics.kinds import CONSONANT, PAUSE, frame_kinds
from rhythmlab.acoustics.network import manner_probabilities
from rhythmlab.acoustics.reference_level import find_trim_bounds, limit_transients, remove_offset
from rhythmlab.errors import Cause, Unusable
from rhythmlab.plots.drawable import Drawable
from rhythmlab.settings import DEFAULTS, FRAME_RATE, HOP, RATE, Changes, Settings

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

Phones = tuple[tuple[float, float, bool | None], ...]
"""Start and end in seconds of each phone, and whether it is a vowel. Pauses are gaps.

A word whose phones are unknown has None in the last place.
"""
SOUND_SETTINGS = ("channel", "trim_silence", "trim_db", "f0_min_hz", "f0_max_hz", "widen_f0")
"""The settings that decide a `Speech`'s samples and F0."""

_SHORTEST_S = 0.03
_JOIN_REACH = 12  # frames: a shortened sound is joined within this of its middle
_ROUNDING_S = 1e-9


def _f0_settings(settings: Settings) -> tuple[float, float, bool]:
    return settings.f0_min_hz, settings.f0_max_hz, settings.widen_f0


class Source(NamedTuple):
    """A sound at 16 kHz before any trimming, and where it lies in its file, if it has one."""

    samples: np.ndarray
    start_s: float
    end_s: float
    path: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Speech(Drawable):
    """One sound, ready for analysis. `load` makes it, and Jupyter shows its waveform.

    Attributes
    ----------
    samples : numpy.ndarray, shape (samples,)
        One channel at 16 kHz, without DC or quiet ends, scaled to a peak of 1.
    rate : int
        Samples a second: always 16,000.
    times : numpy.ndarray, shape (samples,)
        Each sample's time in the file, in seconds.
    start_s, duration_s : float
        Where the samples begin in the file, and how long they last, after trimming.
    f0 : numpy.ndarray, shape (frames,)
        F0 in Hz for each 10 ms, by RAPT (Talkin 1995), and 0 where there is no voicing.
    f0_range_hz : tuple of float
        The lowest and highest F0 that was sought. It is widened for a very high or low voice.
    frame_times : numpy.ndarray, shape (frames,)
        The middle of each 10 ms in the file, in seconds.
    settings : Settings
        Those that it was loaded with. Later steps go on with them.

    Examples
    --------
    >>> speech = rl.load("story.wav", start_s=2, end_s=6, settings={"trim_silence": False})
    >>> speech.start_s, speech.duration_s, speech.samples.shape, speech.f0.shape
    (2.0, 4.0, (64000,), (400,))
    """

    samples: np.ndarray
    start_s: float
    source: Source
    settings: Settings
    phones: Phones = ()
    # F0 by its settings. Tracking is slow, so copies with the same samples share this.
    _f0_tracks: dict[tuple[float, float, bool], Track] = field(default_factory=dict)
    # The network's judgement of the `source`, once it is made. Copies share this too.
    _judged: list[np.ndarray] = field(default_factory=list)
    _manners: list[np.ndarray] = field(default_factory=list)

    rate = RATE

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE

    @property
    def times(self) -> np.ndarray:
        return self.start_s + np.arange(len(self.samples)) / RATE

    @property
    def frame_times(self) -> np.ndarray:
        return self.start_s + (np.arange(len(self.samples) // HOP) + 0.5) / FRAME_RATE

    @property
    def _track(self) -> Track:
        key = _f0_settings(self.settings)
        if key not in self._f0_tracks:
            self._f0_tracks[key] = fitting_track(limit_transients(self.samples), self.settings)
        return self._f0_tracks[key]

    @property
    def f0(self) -> np.ndarray:
        return self._track.f0

    @property
    def f0_range_hz(self) -> tuple[float, float]:
        return self._track.range_hz

    @property
    def source_manners(self) -> np.ndarray:
        """For each 10 ms before trimming, how probable each of the `MANNERS` is."""
        if not self._manners:
            self._manners.append(manner_probabilities([self.source.samples]))
        return self._manners[0]

    @property
    def source_kinds(self) -> np.ndarray:
        """For each 10 ms before trimming, its place in `KINDS`."""
        if not self._judged:
            self._judged.append(frame_kinds(self.source_manners))
        return self._judged[0]

    @property
    def source_frames(self) -> slice:
        """Which of the frames before trimming are kept."""
        first = round((self.start_s - self.source.start_s) * RATE) // HOP
        return slice(first, first + len(self.samples) // HOP)

    @property
    def kinds(self) -> np.ndarray:
        """The kinds at the `frame_times`. A sound without any speech is taken for a consonant."""
        kinds = self.source_kinds[self.source_frames]
        if (kinds == PAUSE).all():
            return np.full(len(kinds), CONSONANT)
        return kinds

    @property
    def paused(self) -> np.ndarray:
        """Which of the `frame_times` lie in a pause."""
        return self.kinds == PAUSE

    @property
    def windows(self) -> list[float]:
        """The window lengths, in seconds, that the sound is long enough for."""
        room_s = self.duration_s - self.settings.margin_s + _ROUNDING_S
        return [window_s for window_s in self.settings.windows if window_s <= room_s]

    def under(self, changes: Changes) -> "Speech":
        """The same sound under other settings. It is trimmed anew if they ask for that."""
        old, new = self.settings, self.settings.changed(changes, used=["channel"])
        if new is old:
            return self
        if (new.trim_silence, new.trim_db) == (old.trim_silence, old.trim_db):
            return replace(self, settings=new)
        return replace(prepare(self.source, new), phones=self.phones, _judged=self._judged)

    def with_samples(self, samples: np.ndarray) -> "Speech":
        """A copy that has these 16 kHz `samples`, as they are, in place of its own."""
        source = Source(samples, self.start_s, self.start_s + len(samples) / RATE)
        return Speech(samples, self.start_s, source, self.settings)

    def knowing(self, track: Track, source_kinds: np.ndarray) -> "Speech":
        """A copy that is given its F0 and its kinds, which are slow to find."""
        tracks = {_f0_settings(self.settings): track}
        return replace(self, _f0_tracks=tracks, _judged=[source_kinds])

    def __repr__(self) -> str:
        return f"<Speech of {self.duration_s:.2f} s, from {self.start_s:.2f} s>"

    def _draw(self, axes: "Axes") -> "Artist":
        from rhythmlab.plots.panels import draw_waveform

        return draw_waveform(axes, self.times, self.samples)


def _whole_frames(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // HOP * HOP]


def prepare(source: Source, settings: Settings = DEFAULTS) -> Speech:
    """Remove DC, trim the quiet ends and scale the peak to 1."""
    samples = _whole_frames(source.samples).astype(np.float32, copy=False)
    if len(samples) < _SHORTEST_S * RATE:
        raise Unusable(f"too short: less than {_SHORTEST_S} s", Cause.TOO_SHORT)
    source = source._replace(samples=samples)
    samples = remove_offset(samples)
    start = 0
    if settings.trim_silence:
        start, end = find_trim_bounds(samples, settings.trim_db)
        samples = _whole_frames(samples[start:end])
    peak = max(samples.max(), -samples.min())
    if not peak > 0:
        raise Unusable("silent", Cause.SILENT)
    return Speech(samples / peak, source.start_s + start / RATE, source, settings)


def _phones_without(phones: Phones, from_s: float, to_s: float) -> Phones:
    """What is left of them once a stretch is cut out, and the rest has moved up."""
    kept = []
    for start_s, end_s, is_vowel in phones:
        new_start_s = min(start_s, from_s) + max(start_s - to_s, 0)
        new_end_s = min(end_s, from_s) + max(end_s - to_s, 0)
        if new_end_s > new_start_s:
            kept.append((new_start_s, new_end_s, is_vowel))
    return tuple(kept)


def _of_frames(speech: Speech, kept: np.ndarray) -> Speech:
    """Some of the sound's frames, which keep their F0 and their kinds."""
    samples = speech.samples.reshape(-1, HOP)[kept].ravel()
    later = replace(speech, start_s=speech.start_s + kept[0] / FRAME_RATE)
    part = later.with_samples(samples / (np.abs(samples).max() or 1))
    track = Track(speech.f0[kept], speech.f0_range_hz)
    return replace(part, phones=speech.phones).knowing(track, speech.kinds[kept])


def trimmed(speech: Speech, below_db: float) -> Speech:
    """Without its quiet ends, to the nearest frame. The rest is not tracked or judged again."""
    start, end = find_trim_bounds(speech.samples, below_db)
    return _of_frames(speech, np.arange(start // HOP, end // HOP))


def shortened(speech: Speech, length_s: float) -> Speech:
    """With as much cut out of the middle as leaves `length_s`. The join is at a quiet moment."""
    power = block_power(speech.samples, HOP)
    kept = round(length_s * FRAME_RATE)
    removed = len(power) - kept
    if removed <= 0:
        return speech
    middle = kept // 2
    joins = np.arange(max(middle - _JOIN_REACH, 0), min(middle + _JOIN_REACH + 1, kept))
    join = joins[np.argmin(power[joins] + power[joins + removed])]
    joined = _of_frames(speech, np.delete(np.arange(len(power)), slice(join, join + removed)))
    from_s = speech.start_s + join / FRAME_RATE
    phones = _phones_without(speech.phones, from_s, from_s + removed / FRAME_RATE)
    return replace(joined, phones=phones)
