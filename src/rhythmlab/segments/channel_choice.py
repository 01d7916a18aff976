"""Which channel is measured: one for each recording, or for each person who has their own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.channels import (
    People,
    by_loudness,
    channels_of_people,
    has_sound,
    people_at,
)
from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.kinds import PAUSE, kinds_in
from rhythmlab.acoustics.pauses import between_pauses
from rhythmlab.corpus.audio import Clip, Outline, Span, all_channels, channel_index, outline
from rhythmlab.corpus.utterances import Utterance
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.tasks import Task, for_each_file
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.words import listed, ordered
from rhythmlab.settings import FRAME_RATE, Settings

HOW_TO_CHOOSE = (
    "Say which channel to measure with --set channel=left, right or a number from 1 (with make: "
    "SET=channel=left). Where that differs from file to file, or both people are to be measured, "
    "give a manifest a column 'channel'."
)
_PLAINLY_MORE = 3  # a stretch belongs to the person who speaks this many times as much in it
_SHORTEST_TURN_FRAMES = 2 * FRAME_RATE
_RECORDINGS_NAMED = 8


class Channels(NamedTuple):
    """The `loudest` channel, counted from 0, and the `people` if the channels hold several."""

    loudest: int
    people: People | None = None


MONO = Channels(0)


def _frame_powers(clip: Clip) -> np.ndarray:
    """Of each whole 10 ms, at the clip's own rate."""
    edges = np.arange(len(clip.recorded) * FRAME_RATE // clip.rate + 1) * clip.rate // FRAME_RATE
    squares = np.square(clip.recorded[: edges[-1]] - clip.recorded.mean(), dtype=float)
    return np.add.reduceat(squares, edges[:-1]) / np.diff(edges)


def _speech_on(channel: int, parts: Iterable[list[Clip]], power: np.ndarray) -> np.ndarray:
    kinds = kinds_in(clips[channel].resampled() for clips in parts)
    return between_pauses(np.resize(kinds != PAUSE, len(power)), power)


def channels_of(read: Callable[[], Iterable[list[Clip]]]) -> Channels:
    """What the channels hold. Each call of `read` gives the whole sound, as `all_channels` does."""
    parts = [np.array([_frame_powers(clip) for clip in clips]) for clips in read()]
    if sum(part.size for part in parts) == 0:
        return MONO
    power = np.hstack(parts)
    loudest, sounding = by_loudness(power)[0], has_sound(power)
    found = channels_of_people(power, sounding)
    if len(found) == 1:
        return Channels(loudest)
    # Levels alone would take a channel of knocks and rustling for a person.
    spoken = np.array([_speech_on(channel, read(), power[channel]) for channel in found])
    confirmed = channels_of_people(power[found], sounding[found] & spoken)
    found = [found[row] for row in confirmed]
    if len(found) == 1:
        return Channels(loudest)
    return Channels(loudest, people_at(found, power[found], spoken[confirmed]))


def channels_in(path: Path, _items: tuple[()] = ()) -> Channels:
    """What the channels of a file hold."""
    return channels_of(partial(all_channels, path))


def _outline(limit_s: float, path: Path, _items: tuple[()]) -> Outline:
    """`outline`, with the arguments that `for_each_file` passes."""
    return outline(path, limit_s)


def look_through(
    utterances: Iterable[Utterance], settings: Settings, resources: Resources
) -> tuple[set[Path], dict[Path, Channels]]:
    """The recordings that are long, and what the channels hold of those that have several.

    One that cannot be read is left to fail when it is measured.
    """
    paths = list(dict.fromkeys(utterance.path for utterance in utterances))
    limit_s = settings.whole_file_s
    task = Task("lengths", partial(_outline, limit_s), key=limit_s, light=True)
    answers = for_each_file(task, [(path, ()) for path in paths], resources)
    outlines = {path: found for path, found in zip(paths, answers) if isinstance(found, Outline)}
    several = [path for path, found in outlines.items() if found.channel_count > 1]
    answers = for_each_file(Task("channels", channels_in), [(p, ()) for p in several], resources)
    channels = {path: found for path, found in zip(several, answers) if isinstance(found, Channels)}
    return {path for path, found in outlines.items() if found.is_long}, channels


def channel_for(channels: Channels, spans: Iterable[Span]) -> int | None:
    """The channel of the one person who speaks in the `spans`. None if there is no one such."""
    people = channels.people
    if people is None:
        return channels.loudest
    amounts = np.zeros(len(people.channels))
    for start_s, end_s in spans:
        frames = slice(round(start_s * FRAME_RATE), round(end_s * FRAME_RATE) if end_s else None)
        amounts += people.speaking[:, frames].sum(axis=1)
    second, most = np.sort(amounts)[-2:]
    if most == 0:
        return channels.loudest
    return people.channels[amounts.argmax()] if most >= _PLAINLY_MORE * second else None


def channel_named(recording: Utterance, settings: Settings) -> str:
    """By the user: `auto`, or a number from 1."""
    channel = recording.channel or settings.channel
    return channel if channel == "auto" else str(channel_index(channel) + 1)


def holds_others_turns(channels: Channels, named: str) -> bool:
    """Whether the channel that is to be measured has another's person in it, as bleed or as a gap."""
    people = channels.people
    if people is None:
        return False
    channel = channel_for(channels, [(0, None)]) if named == "auto" else channel_index(named)
    if channel is None or channel not in people.channels:
        return False
    place = people.channels.index(channel)
    own = runs(people.speaking[place])
    for start, end in zip(own[:-1, 1], own[1:, 0]):
        if people.speaking[:, start:end].sum() >= _SHORTEST_TURN_FRAMES:
            return True
    return bool(people.heard[place].any())


def different_people(names: Sequence[str]) -> str:
    """The sentence that names the recordings whose channel must be chosen."""
    files = listed(dict.fromkeys(names), _RECORDINGS_NAMED)
    return f"The channels of {files} hold different people, and nothing says who is meant."


def with_channels(
    utterances: Sequence[Utterance], channels: Mapping[Path, Channels], settings: Settings
) -> list[Utterance]:
    """Each with its speaker's channel, unless the user has named one. Fails if that is unclear."""
    places = defaultdict(list)
    for place, item in enumerate(utterances):
        if item.path in channels and channel_named(item, settings) == "auto":
            places[item.path, item.group, item.speaker].append(place)
    chosen, unclear = list(utterances), []
    for (path, _, _), own in places.items():
        spans = [(utterances[place].start_s, utterances[place].end_s) for place in own]
        channel = channel_for(channels[path], spans)
        if channel is None:
            unclear.append(utterances[own[0]].file)
            continue
        for place in own:
            chosen[place] = replace(utterances[place], channel=str(channel + 1))
    if unclear:
        raise RhythmlabError(f"{different_people(unclear)} {HOW_TO_CHOOSE}")
    return chosen


def note_on_people(utterances: Iterable[Utterance], channels: Mapping[Path, Channels]) -> list[str]:
    """Say which channel was measured, wherever the choice was one between people."""
    choices = set()
    for item in utterances:
        if item.channel.isdigit() and channels.get(item.path, MONO).people:
            choices.add(f"{item.file} on channel {item.channel} for {item.speaker}")
    if not choices:
        return []
    each = listed(ordered(choices), len(choices))
    return [f"The channels hold different people. Measured were {each}."]
