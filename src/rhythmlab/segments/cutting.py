"""The draft of a long recording: cut where the voice changes, and then at pauses."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rhythmlab.acoustics.channels import People
from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.pauses import cut_at_pauses
from rhythmlab.corpus.audio import channel_index, whole_recording
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.segments.channel_choice import Channels
from rhythmlab.segments.draft_tiers import EQUAL_TIERS, tier_names
from rhythmlab.segments.drafts import Draft
from rhythmlab.segments.listening import listen
from rhythmlab.segments.roles import LABELS, MAIN, OTHER, PAUSE, roles_of
from rhythmlab.settings import FRAME_RATE, Settings

_CLEARLY_MORE = 1.4  # two people speak about equally, unless one speaks this many times as much
_MOST_AT_ONCE = 0.25  # of the main person's speech. With more overlap it is no interview.


def _pieces(roles: np.ndarray, role: int, power: np.ndarray, target_s: float) -> list[Interval]:
    """The frames of one `role` in pieces. Those hold pauses too, but nothing of another role."""
    pieces = []
    for start, end in runs((roles == role) | (roles == PAUSE)).tolist():
        found = start + cut_at_pauses(roles[start:end] == role, power[start:end], target_s)
        for start_s, end_s in (found / FRAME_RATE).tolist():
            pieces.append(Interval(start_s, end_s, LABELS[role]))
    return pieces


def _without_overlaps(intervals: list[Interval]) -> list[Interval]:
    """In order. Two pieces may have taken their margins from one short pause."""
    ordered, reached_s = [], 0.0
    for item in sorted(intervals):
        ordered.append(item._replace(start_s=max(item.start_s, reached_s)))
        reached_s = item.end_s
    return ordered


def _tiers(
    names: tuple[str, str], roles: np.ndarray, power: np.ndarray, piece_s: float
) -> list[Tier]:
    """The main voice's pieces, numbered from 1, and what is set aside, if anything is."""
    numbered = []
    for number, piece in enumerate(_pieces(roles, MAIN, power, piece_s), start=1):
        numbered.append(piece._replace(label=str(number)))
    set_aside = []
    for role in range(OTHER, len(LABELS)):
        set_aside += _pieces(roles, role, power, piece_s)
    tiers = [Tier(names[0], numbered)]
    if set_aside:
        tiers.append(Tier(names[1], _without_overlaps(set_aside)))
    return tiers


def _one_leads(people: People) -> bool:
    """Whether the people take turns, and one of them speaks clearly most."""
    second, most = np.sort(people.speaking.sum(axis=1))[-2:]
    at_once = np.count_nonzero(people.speaking.sum(axis=0) > 1)
    return most >= _CLEARLY_MORE * second and at_once <= _MOST_AT_ONCE * most


def _tiers_of_channel(
    settings: Settings, path: Path, channels: Channels, names: tuple[str, str]
) -> tuple[list[Tier], float]:
    """The tiers for the `channel` of the settings, and the recording's length."""
    people = channels.people
    if settings.channel != "auto":
        channel = channel_index(settings.channel)
    elif people is None:
        channel = channels.loudest
    else:
        channel = people.channels[people.speaking.sum(axis=1).argmax()]
        if not _one_leads(people):
            names, settings = EQUAL_TIERS, replace(settings, one_speaker=True)
    clips = whole_recording(path, settings=replace(settings, channel=str(channel + 1)))
    heard = listen(clips, settings)
    roles = roles_of(heard, people, channel)
    main_count, other_count = (np.count_nonzero(roles == role) for role in (MAIN, OTHER))
    is_by_channel = people is not None and channel in people.channels
    if not is_by_channel and main_count < _CLEARLY_MORE * other_count:
        names = EQUAL_TIERS
    return _tiers(names, roles, heard.power, settings.piece_s), heard.duration_s


def draft_of(settings: Settings, path: Path, items: tuple[Channels, tuple[str, ...]]) -> Draft:
    """A recording's tiers. The `items` are what its channels hold, and which its rows name."""
    channels, wanted_channels = items
    tiers = []
    for channel in wanted_channels:
        names = tier_names(channel, wanted_channels)
        own, duration_s = _tiers_of_channel(
            replace(settings, channel=channel), path, channels, names
        )
        tiers += own
    return Draft(tiers, duration_s)
