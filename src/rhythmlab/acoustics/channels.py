"""Whether a recording's channels hold one person or several, and when each of those speaks.

A person is loudest at their own microphone. What reaches another's is *bleed*. Arrays have the
shape (channels, frames of 10 ms), and channels count from 0.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from rhythmlab.acoustics.frames import decibels, running_max, running_mean
from rhythmlab.acoustics.kinds import without_short_runs

_WORD_FRAMES = 50  # channels are compared over this long, since single sounds differ by chance
_SYLLABLE_FRAMES = 15
_PHONE_FRAMES = 5
_TOP_PERCENTILE = 99.5
_NOISE_PERCENTILE = 10
_OVER_NOISE_DB = 10  # a channel has sound where it is this far above its noise,
_MOST_BELOW_TOP_DB = 20  # and no further than this below its top
_EMPTY_DB = 45  # a channel whose top is this far below another's has nothing plugged in
_LEAD_DB = 2  # a channel leads where it is this much nearer to its top than the other is
_SHORTEST_LEAD_FRAMES = 30
_FEWEST_FRAMES = 60  # a person's channel leads for this long in all,
_LEAST_LEADING_SHARE = 0.02  # and for this share of the time in which there is sound
_LEAST_SWING_DB = 8  # from one channel's usual lead to the other's. Echo alone gives up to 6.
_EXTREME_PERCENTILES = (2, 98)
_FRAMES_FOR_EXTREMES = 1000  # with fewer, those are single words
_DEEPEST_RIPPLE_DB = 10  # a deeper dip is hidden by noise and echo at a far microphone
_ONE_SOUND_FOLLOWING = 0.4  # two microphones' levels for one voice correlate at least so well
_BLEED_FOLLOWING = 0.25  # and bleed with its source, beyond what chance gives
_CHANCE_FRAMES = 10  # the levels are new after about this long

_OVER_BLEED_DB = 4  # a sound that is this much louder than the bleed is the channel's own
_ECHO_FRAMES = 14  # bleed may lag or linger for half of this
_FAINTEST_HEARD_DB = 32  # bleed that is further below a channel's own person does no harm


class People(NamedTuple):
    """The `channels` that each have a person, and when each is `speaking`.

    ``heard[a][b]`` says whether the person at place b is heard on the channel at place a.
    """

    channels: list[int]
    speaking: np.ndarray
    heard: np.ndarray


def _tops_db(power: np.ndarray) -> np.ndarray:
    level_db = decibels(running_mean(power, _WORD_FRAMES))
    return np.percentile(level_db, _TOP_PERCENTILE, axis=1, keepdims=True)


def _from_top_db(power: np.ndarray, frames: int) -> np.ndarray:
    """Each channel's level from its own top, so that the recorder's gains play no part."""
    return decibels(running_mean(power, frames)) - _tops_db(power)


def has_sound(power: np.ndarray, frames: int = _WORD_FRAMES) -> np.ndarray:
    """Where each channel has more than its steady noise, when judged over so many `frames`."""
    level_db = decibels(running_mean(power, frames))
    noise_db = np.percentile(decibels(power), _NOISE_PERCENTILE, axis=1, keepdims=True)
    tops_db = _tops_db(power)
    is_in_use = tops_db > tops_db.max() - _EMPTY_DB
    return is_in_use & (
        level_db > np.maximum(noise_db + _OVER_NOISE_DB, tops_db - _MOST_BELOW_TOP_DB)
    )


def by_loudness(power: np.ndarray) -> list[int]:
    """The channels, from the loudest down. One that has only a steady hum comes last."""
    sounding = has_sound(power)
    return sorted(range(len(power)), key=lambda row: (not sounding[row].any(), -power[row].sum()))


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def _even_db(ahead_db: np.ndarray) -> float:
    """The difference between two channels at which neither is ahead. As a rule it is 0.

    But a quiet person's channel may owe its top to a loud one's bleed, so that it is never behind.
    """
    if len(ahead_db) < _FRAMES_FOR_EXTREMES:
        return 0.0
    least_db, most_db = np.percentile(ahead_db, _EXTREME_PERCENTILES)
    if most_db - least_db < _LEAST_SWING_DB:
        return 0.0
    return float(np.clip(0, least_db + _LEAST_SWING_DB / 2, most_db - _LEAST_SWING_DB / 2))


class _Levels:
    """The channels' levels in dB, each from its own top."""

    def __init__(self, power: np.ndarray, sounding: np.ndarray) -> None:
        self.sounding = sounding
        self.words_db = _from_top_db(power, _WORD_FRAMES)
        self.phones_db = _from_top_db(power, _PHONE_FRAMES)

    def leads(self, one: int, other: int) -> np.ndarray:
        """The frames in which channel `one` is ahead of the `other`."""
        ahead_db = self.words_db[one] - self.words_db[other]
        even_db = _even_db(ahead_db[self.sounding[one] | self.sounding[other]])
        ahead = self.sounding[one] & (ahead_db > even_db + _LEAD_DB)
        return without_short_runs(ahead, _SHORTEST_LEAD_FRAMES)

    def lead_db(self, one: int, other: int) -> float:
        """How far it is usually ahead in those frames. With none, 0."""
        ahead_db = (self.words_db[one] - self.words_db[other])[self.leads(one, other)]
        return float(np.median(ahead_db)) if len(ahead_db) else 0.0

    def following(self, one: int, other: int, frames: np.ndarray) -> float:
        """How closely two channels rise and fall together, from phone to phone, in these frames."""
        pair = [one, other]
        ripples_db = (self.phones_db[pair] - self.words_db[pair])[:, frames]
        return _correlation(*np.maximum(ripples_db, -_DEEPEST_RIPPLE_DB))

    def take_turns(self, one: int, other: int) -> bool:
        """Whether each of two channels is clearly ahead at times."""
        with_sound = np.count_nonzero(self.sounding[one] | self.sounding[other])
        leading = min(self.leads(one, other).sum(), self.leads(other, one).sum())
        if leading < max(_FEWEST_FRAMES, _LEAST_LEADING_SHARE * with_sound):
            return False
        return self.lead_db(one, other) + self.lead_db(other, one) >= _LEAST_SWING_DB

    def are_unrelated(self, one: int, other: int) -> bool:
        """Whether two channels have different sounds at the same time."""
        both = self.sounding[one] & self.sounding[other]
        return (
            both.sum() >= _FEWEST_FRAMES and self.following(one, other, both) < _ONE_SOUND_FOLLOWING
        )


def channels_of_people(power: np.ndarray, sounding: np.ndarray) -> list[int]:
    """A channel for each person. Of several that hold the same person, it is the loudest."""
    levels = _Levels(power, sounding)
    found: list[int] = []
    for new in by_loudness(power):
        if all(levels.take_turns(new, old) or levels.are_unrelated(new, old) for old in found):
            found.append(new)
    return sorted(found)


def _heard(levels: _Levels) -> np.ndarray:
    """``[a][b]`` says whether the person at channel b is heard on channel a."""
    count = len(levels.sounding)
    follows, is_loud_enough = np.zeros((2, count, count), bool)
    for own, other in permutations(range(count), 2):
        led = levels.leads(other, own)
        if led.any():
            by_chance = np.sqrt(_CHANCE_FRAMES / led.sum())
            follows[own, other] = levels.following(own, other, led) > _BLEED_FOLLOWING + by_chance
            is_loud_enough[own, other] = levels.lead_db(other, own) < _FAINTEST_HEARD_DB
    # Bleed in one direction shows that the two share a room, so there is some in the other too.
    return (follows | follows.T) & is_loud_enough


def people_at(channels: list[int], power: np.ndarray, spoken: np.ndarray) -> People:
    """Who speaks when. `power` and `spoken` have a row for each of the people's `channels`."""
    levels = _Levels(power, has_sound(power))
    syllables_db = _from_top_db(power, _SYLLABLE_FRAMES)
    speaking = spoken & has_sound(power, _SYLLABLE_FRAMES)
    heard = _heard(levels)
    for own, other in np.argwhere(heard).tolist():
        bleed_db = -levels.lead_db(other, own)
        lingering_db = running_max(syllables_db[other], _ECHO_FRAMES) + bleed_db
        halfway_db = syllables_db[other] + (bleed_db + levels.lead_db(own, other)) / 2
        speaking[own] &= syllables_db[own] > np.minimum(lingering_db + _OVER_BLEED_DB, halfway_db)
    return People(channels, speaking, heard)
