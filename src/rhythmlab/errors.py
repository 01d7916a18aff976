"""The failures that users are meant to read."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from enum import StrEnum
from numbers import Real
from typing import Any

_LEAST_LIKENESS = 0.4  # from 0 to 1: a known word that is less alike is not suggested


class RhythmlabError(Exception):
    """A mistake in the input. The message names the file or setting, and the cause.

    Examples
    --------
    >>> try:
    ...     rl.load("absent.wav")
    ... except rl.RhythmlabError as error:
    ...     print(error)
    absent.wav: file not found
    """


class Unavailable(RhythmlabError):
    """A bundled corpus cannot be obtained on this computer."""


class Cause(StrEnum):
    """Why something is left out. The value is the name under which exclusions are counted."""

    TOO_SHORT = "too short"
    TOO_LONG = "too long"
    UNVOICED = "unvoiced"
    WHISPER = "whisper or noise"
    MUSIC = "music"
    OTHER_VOICES = "other voices"
    SILENT = "silent"
    NOT_FOUND = "file not found"
    UNREADABLE = "unreadable"
    DAMAGED = "truncated or damaged"
    PAST_THE_END = "past the end of the file"
    NO_CHANNEL = "no such channel"
    AMBIGUOUS = "ambiguous"
    MISPLACED = "not in a group/speaker folder"
    VIDEO = "video"
    SAME_TAKE = "another file of the same take"
    NOT_READ = "of a type that is not read"
    UNUSED_ANNOTATION = "unused annotation"
    BAD_ANNOTATION = "unreadable annotation"
    NO_ANNOTATION = "no annotation"
    NO_UTTERANCES = "no utterances"
    NO_TOKENS = "no tokens"
    OUTSIDE = "outside the utterances"
    DUPLICATE = "duplicate"
    CRASHED = "crashed"
    OTHER = "other"


ROUTINE = (Cause.TOO_SHORT, Cause.UNVOICED, Cause.NO_TOKENS, Cause.OUTSIDE, Cause.DUPLICATE)
"""The terminal only counts these causes, while it names any other file by file."""
NO_SPEECH_LOST = (Cause.VIDEO, Cause.SAME_TAKE, Cause.NOT_READ, Cause.UNUSED_ANNOTATION)
"""The causes of files that are listed among the exclusions, but are no lost utterances."""


class Unusable(RhythmlabError):
    """One recording or utterance cannot be used. In a corpus, it is listed and the rest go on.

    Parameters
    ----------
    message : str
        What the exclusions table gives as the cause.
    kind : Cause, optional
        The kind of cause. Programs look at this, and never at the message.

    Examples
    --------
    >>> word = rl.load("story.wav", start_s=1, end_s=1.5)
    >>> try:
    ...     rl.measure(word)
    ... except rl.Unusable as cause:
    ...     print(cause.kind)
    too short
    """

    def __init__(self, message: str, kind: Cause = Cause.OTHER) -> None:
        super().__init__(message)
        self.kind = kind


class TierChoiceNeeded(RhythmlabError):
    """The user must say which tier to use. `tiers` names those that the choice is about."""

    def __init__(self, message: str, tiers: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.tiers = tiers


class Skipped(RhythmlabError):
    """The corpus cannot support a step. A run publishes the reason and goes on."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the reason without a traceback."""
        return [f"Skipped from here on: {self}"]


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result, or the `Unusable` that it raised."""
    try:
        return function(*arguments)
    except Unusable as cause:
        # A new one has no traceback, which would keep the samples in memory.
        return Unusable(str(cause), cause.kind)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A "Did you mean" for the nearest of `known`, or nothing if none is near."""
    nearest = get_close_matches(word, list(known), n=1, cutoff=_LEAST_LIKENESS)
    if not nearest:
        return ""
    return f" Did you mean '{nearest[0]}'?"


def require_number(value: object, name: str) -> None:
    """Fail unless the argument of this `name` is one number."""
    if not isinstance(value, Real):
        raise RhythmlabError(f"{name} must be one number, and is {value!r}.")


def require_type(value: object, wanted: type, maker: str) -> None:
    """Fail unless a step was given the result of the step before, which `maker` names."""
    if not isinstance(value, wanted):
        raise RhythmlabError(
            f"This step needs the {wanted.__name__} that {maker} returns, and was given a value "
            f"of type {type(value).__name__}."
        )
