"""One sound, from a file or an array."""

import os
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rhythmlab.acoustics.speech import Speech
from rhythmlab.corpus.audio import Clip, Span, as_clips, channel_count, clip_of, read_clip
from rhythmlab.errors import Cause, RhythmlabError, Unusable, require_number
from rhythmlab.limits import HIGHEST_RATE_HZ, LOADED_SOUND_S, LOWEST_RATE_HZ, TIME_S, UTTERANCE_S
from rhythmlab.measurement.sets import speech_of
from rhythmlab.segments.channel_choice import (
    Channels,
    channel_for,
    channels_in,
    channels_of,
    different_people,
)
from rhythmlab.settings import DEFAULTS, Changes, Settings

_MOST_CHANNELS = 64
_FILES_REMEMBERED = 8


def checked_span(start_s: float, end_s: float | None, name: object) -> Span:
    """The two times, if they mark a stretch of the sound that has this `name`."""
    require_number(start_s, "start_s")
    if end_s is not None:
        require_number(end_s, "end_s")
    if max(start_s, end_s or 0) > TIME_S:
        raise RhythmlabError(
            f"{name}: start_s and end_s must not exceed the limit of {TIME_S:,} s."
        )
    if not (start_s >= 0 and (end_s is None or end_s > start_s)):
        raise RhythmlabError(f"{name}: the start must be 0 or more, and before the end.")
    return start_s, end_s


def _channels(sound: ArrayLike) -> np.ndarray:
    """The array as numbers of shape (samples, channels). Its longer axis is time."""
    wanted = "the name of a sound file, or an array of real numbers with a column for each channel"
    try:
        samples = np.asarray(sound)
    except ValueError:  # lists of unequal length
        raise RhythmlabError(f"load needs {wanted}.") from None
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise RhythmlabError(f"load needs {wanted}.")
    if samples.ndim == 1:
        return samples[:, np.newaxis]
    if not 1 <= min(samples.shape) <= _MOST_CHANNELS:
        raise RhythmlabError(f"load needs {wanted}, and this one has the shape {samples.shape}.")
    if samples.shape[0] < samples.shape[1]:
        return samples.T
    return samples


def _with_channel(settings: Settings, channels: Channels, span: Span, name: object) -> Settings:
    """With `auto` replaced by the channel of the person who speaks in the `span`."""
    channel = channel_for(channels, [span])
    if channel is None:
        raise RhythmlabError(
            f"{different_people([str(name)])} Choose with the setting channel: left, right or a "
            "number from 1."
        )
    return replace(settings, channel=str(channel + 1))


@lru_cache(_FILES_REMEMBERED)
def _channels_of_file(path: Path, _size: int, _changed_ns: int) -> Channels:
    """Remembered, since a loop may load many stretches of one long recording."""
    return channels_in(path)


def clip_of_file(path: Path, span: Span, settings: Settings, longest_s: int = UTTERANCE_S) -> Clip:
    """One stretch of a recording, on the channel that a corpus would have it on."""
    if settings.channel == "auto" and channel_count(path) > 1:
        status = path.stat()
        channels = _channels_of_file(path.absolute(), status.st_size, status.st_mtime_ns)
        settings = _with_channel(settings, channels, span, path.name)
    return read_clip(path, span, settings=settings, longest_s=longest_s)


def _clip_of_array(sound: ArrayLike, rate: float | None, span: Span, settings: Settings) -> Clip:
    samples = _channels(sound)
    if rate is None:
        raise RhythmlabError(
            "An array needs its sample rate in Hz, as in load(samples, rate=44100)."
        )
    require_number(rate, "rate")
    if not LOWEST_RATE_HZ <= rate <= HIGHEST_RATE_HZ:
        raise RhythmlabError(
            f"rate is {rate}, but must be from {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz."
        )
    if settings.channel == "auto" and samples.shape[1] > 1:
        read = partial(as_clips, [samples.astype(np.float32, copy=False)], round(rate))
        settings = _with_channel(settings, channels_of(read), span, "the array")
    start_s, end_s = span
    if end_s is not None:
        samples = samples[: round(end_s * rate)]
    samples = samples[round(start_s * rate) :]
    if len(samples) > LOADED_SOUND_S * rate:
        raise Unusable("too long", Cause.TOO_LONG)
    clip = clip_of(samples.astype(np.float32), round(rate), span, settings.channel)
    if isinstance(clip, Unusable):
        raise clip
    return clip


def load(
    sound: str | os.PathLike[str] | ArrayLike,
    rate: float | None = None,
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    settings: Changes = None,
) -> Speech:
    """Read one sound, and make it ready for analysis.

    One channel is resampled to 16 kHz. Its DC and its quiet ends are removed, and its peak is
    scaled to 1. This is what every command does with an utterance.

    Parameters
    ----------
    sound : str, path or array
        A sound or video file, or samples on any scale. An array has the shape (samples,), or
        one more axis for its channels. It may be one word, or up to two hours.
    rate : float, optional
        An array's samples a second. An array needs it, and a file states its own.
    start_s, end_s : float, optional
        The stretch to read, in seconds. By default, all of it.
    settings : dict, optional
        Changes to the defaults. This step uses `channel`, `trim_silence` and `trim_db`. The
        sound keeps them all for the steps that follow.

    Returns
    -------
    Speech

    Raises
    ------
    Unusable
        If the sound is missing, damaged or silent, or lasts less than 0.03 s.
    RhythmlabError
        If its channels hold different people, and the setting `channel` must choose.

    Examples
    --------
    >>> rl.load("story.wav", start_s=2, end_s=6, settings={"trim_silence": False})
    <Speech of 4.00 s, from 2.00 s>
    >>> samples = np.sin(2 * np.pi * 220 * np.arange(44_100) / 44_100)
    >>> rl.load(samples, rate=44_100).duration_s
    1.0
    """
    chosen = DEFAULTS.changed(settings)
    name = sound if isinstance(sound, str | os.PathLike) else "The array"
    span = checked_span(start_s, end_s, name)
    try:
        if not isinstance(sound, str | os.PathLike):
            return speech_of(_clip_of_array(sound, rate, span, chosen), chosen)
        path = Path(sound).expanduser().absolute()
        if path.is_dir():
            raise RhythmlabError(f"{name} is a folder. For a corpus, use extract_features.")
        clip = clip_of_file(path, span, chosen, LOADED_SOUND_S)
        if rate is not None and rate != clip.rate:
            raise RhythmlabError(
                f"{name} has a rate of {clip.rate} Hz, not {rate}. Leave `rate` out for a file."
            )
        return speech_of(clip, chosen, str(path))
    except Unusable as cause:
        problem = str(cause)
        if cause.kind == Cause.TOO_LONG:
            problem = f"too long: load reads up to {LOADED_SOUND_S} s. Give start_s and end_s"
        raise Unusable(f"{name}: {problem}", cause.kind) from None
