"""The points in a tokens' TextGrid that mark where voicing starts."""

from bisect import bisect_left
from collections.abc import Sequence

from rhythmlab.corpus.tiers import Interval
from rhythmlab.errors import Cause, Unusable
from rhythmlab.stops.tokens import CONTEXT_S, Marks

TIER = "voicing"
"""The name of the point tier."""
VOICING = "voicing"
"""The label of the point at which the vowel's voicing starts."""
PREVOICING = "prevoicing"
"""The label of the point at which voicing starts in a closure."""
_LONGEST_MARKED_LEAD_S = 0.5  # a point further before a release belongs to no token


def point(time_s: float, label: str) -> Interval:
    """A point is an interval of no length."""
    return Interval(time_s, time_s, label)


def _label(mark: Interval) -> str:
    return mark.label.strip().lower()


def _unclear(problem: str) -> Unusable:
    return Unusable(f"unclear marks on the tier '{TIER}': {problem}", Cause.AMBIGUOUS)


def token_marks(token: Interval, points: Sequence[Interval], previous_end_s: float) -> Marks:
    """What a token's interval and the `points` around it say. Raises `Unusable` if that is unclear.

    The points are in order of time. A token that has none is measured from the sound.
    """
    first = bisect_left(points, (token.start_s,))
    inside = points[first : bisect_left(points, (token.end_s,))]
    last_before = None
    if first > 0 and token.start_s - points[first - 1].start_s <= _LONGEST_MARKED_LEAD_S:
        last_before = points[first - 1]

    for mark in [*inside, *filter(None, [last_before])]:
        if _label(mark) not in (VOICING, PREVOICING):
            raise _unclear(f"label the point at {mark.start_s:.3f} s '{VOICING}' or '{PREVOICING}'")
    # The next token's prevoicing may start in this one's vowel.
    onsets_s = [mark.start_s for mark in inside if _label(mark) == VOICING]
    if len(onsets_s) > 1:
        raise _unclear(f"it has {len(onsets_s)} points '{VOICING}', and needs one")
    if onsets_s and _label(inside[0]) == PREVOICING:
        raise _unclear(f"'{PREVOICING}' at {inside[0].start_s:.3f} s comes after the release")

    marks = Marks(token.start_s, at_release=True, onset_s=onsets_s[0] if onsets_s else None)
    if last_before is not None and _label(last_before) == PREVOICING:
        return marks._replace(prevoicing_s=last_before.start_s)
    could_be_its_own_s = max(previous_end_s, token.start_s - CONTEXT_S)
    if last_before is not None and not onsets_s and last_before.start_s >= could_be_its_own_s:
        raise _unclear(
            f"'{VOICING}' at {last_before.start_s:.3f} s comes before the release. Label it "
            f"'{PREVOICING}', or move or remove it"
        )
    return marks
