"""What each 10 ms of a long recording is: the main voice, or a reason to set it aside."""

from collections.abc import Sequence

import numpy as np

from rhythmlab.acoustics import voice_sorting
from rhythmlab.acoustics.channels import People
from rhythmlab.acoustics.frames import runs
from rhythmlab.acoustics.kinds import bridged, without_short_runs
from rhythmlab.acoustics.pauses import between_pauses
from rhythmlab.acoustics.voice_sorting import LocalVoices, whose_voice
from rhythmlab.segments.listening import Heard
from rhythmlab.settings import FRAME_RATE

LABELS = (
    "",
    "",
    "other voice",
    "third voice",
    "overlap",
    "unsure",
    "music",
    "whisper",
    "no speech",
)
"""Each role's label on a draft's second tier."""
PAUSE, MAIN, OTHER, THIRD, OVERLAP, UNSURE, MUSIC, WHISPER, NO_SPEECH = range(len(LABELS))

_OVERLAP_PROBABILITY = 0.35
_SHORTEST_OVERLAP_FRAMES = 15
_SPEECH_PROBABILITY = 0.2
_SHORTEST_NOISE_FRAMES = 150  # the pretrained model may miss a shorter word
_LEAST_HUMAN_FRAMES = 5 * FRAME_RATE

_CLOSURE_FRAMES = 30  # a shorter gap is part of a person's turn
_SHORTEST_HEARD_FRAMES = 15  # of another person, on another channel
_SHORTEST_UNHEARD_FRAMES = 100  # of one who is too faint to disturb this channel


def _averaged(windows: Sequence[LocalVoices], frame_count: int) -> np.ndarray:
    """Each frame's probabilities of overlap and of speech, over the windows that hold it."""
    sums, counts = np.zeros((2, frame_count)), np.zeros(frame_count)
    for window in windows:
        frames = slice(window.start, window.start + len(window.voices))
        sums[:, frames] += [window.overlap, window.speech]
        counts[frames] += 1
    return sums / np.maximum(counts, 1)


def _mark(roles: np.ndarray, where: np.ndarray, role: int) -> None:
    """Give the `role` to those frames that are still taken for the main voice."""
    roles[where & (roles == MAIN)] = role


def _mark_by_channels(roles: np.ndarray, people: People, channel: int) -> None:
    """Mark the people who have other channels than this one. The most talkative is `OTHER`."""
    place = people.channels.index(channel)
    speaking = np.zeros((len(people.channels), len(roles)), bool)
    for row, frames in zip(speaking, people.speaking[:, : len(roles)]):
        row[: len(frames)] = bridged(frames, _CLOSURE_FRAMES)
    own = without_short_runs(speaking[place], _SHORTEST_HEARD_FRAMES)
    role = OTHER
    for other in np.argsort(-speaking.sum(axis=1), kind="stable"):
        if other == place:
            continue
        if people.heard[place, other]:
            theirs = without_short_runs(speaking[other], _SHORTEST_HEARD_FRAMES)
            _mark(roles, theirs & own, OVERLAP)
            alone = theirs & ~own
        else:
            alone = without_short_runs(speaking[other] & ~own, _SHORTEST_UNHEARD_FRAMES)
        roles[alone] = role
        for start, end in runs(roles == MAIN).tolist():  # the faint ends of their words are left
            if not own[start:end].any() and alone[max(start - 1, 0) : end + 1].any():
                roles[start:end] = role
        role = THIRD


def _mark_by_voices(roles: np.ndarray, heard: Heard) -> None:
    overlap, speech = _averaged(heard.windows, len(roles))
    is_human = speech > _SPEECH_PROBABILITY
    knows_the_voice = np.count_nonzero(is_human & (roles == MAIN)) >= _LEAST_HUMAN_FRAMES
    if knows_the_voice or MUSIC in roles:  # a test tone has no voice that the model knows
        _mark(roles, without_short_runs(~is_human, _SHORTEST_NOISE_FRAMES), NO_SPEECH)
    if not knows_the_voice:
        return
    overlapping = without_short_runs(overlap > _OVERLAP_PROBABILITY, _SHORTEST_OVERLAP_FRAMES)
    _mark(roles, overlapping, OVERLAP)
    voices = whose_voice(roles == MAIN, heard.prints, heard.windows)
    _mark(roles, voices == 1, THIRD if OTHER in roles else OTHER)
    _mark(roles, voices > 1, THIRD)
    _mark(roles, voices == voice_sorting.UNSURE, UNSURE)
    for start, end in runs((roles == MAIN) & (voices == voice_sorting.NOBODY)).tolist():
        if not (voices[max(start - 1, 0) : end + 1] == 0).any():  # too short for a print
            roles[start:end] = PAUSE


def roles_of(heard: Heard, people: People | None = None, channel: int = 0) -> np.ndarray:
    """Each frame's role, for what was `heard` on one `channel`.

    If there are `people` on several channels, the main voice is that of this one.
    """
    roles = np.where(between_pauses(heard.spoken, heard.power), MAIN, PAUSE).astype(np.int8)
    if people is not None and channel in people.channels:
        _mark_by_channels(roles, people, channel)
    _mark(roles, heard.music, MUSIC)
    _mark(roles, heard.whisper, WHISPER)
    if heard.windows:
        _mark_by_voices(roles, heard)
    return roles
