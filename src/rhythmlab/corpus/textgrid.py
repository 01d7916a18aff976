"""Praat's TextGrid. Its long and short text forms are one stream of numbers and quoted strings."""

import codecs
import math
import re
from collections.abc import Iterator, Sequence

from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.errors import Cause, Unusable

# ++ and *+ match as + and * do, but never step back. That keeps a damaged file from taking long.
_VALUE = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"'  # within it, a quotation mark is doubled
    r"|(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)"
    r'|(?P<unclosed>")'
    r"|!.*"  # a comment
    r"|\[\d*+\]"  # an index, as in "intervals [3]"
)
_FORMAT_WITHIN_CHARACTERS = 30  # how near to the start each part of the header must be
_FILE_TYPE_WITHIN_CHARACTERS = 100
_HEADER_WITHIN_CHARACTERS = 200
_QUOTED_CHARACTERS = 20  # of a misplaced value, in an error message
_WRITTEN_DECIMALS = 6
_RESAVE = "Open it in Praat, and choose Save as text file"

_Values = Iterator[str | float]


def _unreadable(problem: str) -> Unusable:
    return Unusable(problem, Cause.BAD_ANNOTATION)


def _decoded(content: bytes) -> str:
    """By Praat's rule: as the byte-order mark says, else UTF-8, else Latin-1."""
    if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        return content.decode("latin-1")


def _checked_text(content: bytes) -> str:
    """The file's text with plain line ends, if it is a TextGrid in a form that we read."""
    if content.startswith(b"ooBinaryFile"):
        raise _unreadable(f"is in Praat's binary format. {_RESAVE}")
    text = _decoded(content).replace("\r\n", "\n").replace("\r", "\n")
    if "chronological" in text[:_FORMAT_WITHIN_CHARACTERS]:
        raise _unreadable(f"is in Praat's chronological format. {_RESAVE}")
    is_from_praat = "ooTextFile" in text[:_FILE_TYPE_WITHIN_CHARACTERS]
    if not is_from_praat or "TextGrid" not in text[:_HEADER_WITHIN_CHARACTERS]:
        raise _unreadable("is not a TextGrid")
    return text


def _values(text: str) -> _Values:
    """The strings and the numbers in order. Words such as ``xmin =`` are passed over."""
    for match in _VALUE.finditer(text):
        found = match.lastgroup
        if found == "text":
            yield match["text"].replace('""', '"')
        elif found == "number":
            number = float(match["number"])
            if math.isfinite(number):
                yield number
        elif found == "unclosed":
            raise _unreadable("is truncated or damaged: a quotation mark is never closed")


def _misplaced(value: str | float | None, expected: str) -> Unusable:
    if value is None:
        return _unreadable("is truncated")
    shown = str(value)[:_QUOTED_CHARACTERS]
    return _unreadable(f"is damaged: {shown!r} stands where {expected} should")


def _next_text(values: _Values) -> str:
    value = next(values, None)
    if not isinstance(value, str):
        raise _misplaced(value, "text")
    return value


def _next_number(values: _Values) -> float:
    value = next(values, None)
    if not isinstance(value, float):
        raise _misplaced(value, "a number")
    return value


def _next_tier(values: _Values) -> Tier:
    tier_class = _next_text(values)
    name = _next_text(values)
    _next_number(values)  # the tier's start
    _next_number(values)  # its end
    size = int(_next_number(values))
    if tier_class != "IntervalTier":
        points = []
        for _ in range(size):
            time_s = _next_number(values)
            points.append(Interval(time_s, time_s, _next_text(values)))
        return Tier(name, sorted(points), of_points=True)
    intervals = []
    for _ in range(size):
        start_s = _next_number(values)
        end_s = _next_number(values)
        intervals.append(Interval(start_s, end_s, _next_text(values)))
    if any(interval.end_s < interval.start_s for interval in intervals):
        raise _unreadable(f"is damaged: an interval of '{name}' ends before it starts")
    return Tier(name, sorted(intervals))


def _next_domain(values: _Values) -> tuple[float, float]:
    _next_text(values)  # the file type
    _next_text(values)  # the object class
    return _next_number(values), _next_number(values)


def textgrid_domain(content: bytes) -> tuple[float, float]:
    """The times at which a TextGrid starts and ends."""
    return _next_domain(_values(_checked_text(content)))


def parse_textgrid(content: bytes, *, points: bool = False) -> list[Tier]:
    """The interval tiers, with their labels exactly as written, and with `points` all tiers."""
    text = _checked_text(content)
    values = _values(text)
    _next_domain(values)
    has_tiers = "<absent>" not in text[:_HEADER_WITHIN_CHARACTERS]
    tier_count = int(_next_number(values)) if has_tiers else 0
    tiers = []
    for _ in range(tier_count):
        tier = _next_tier(values)
        if points or not tier.of_points:
            tiers.append(tier)
    if next(values, None) is not None:
        raise _unreadable("is damaged: it holds more intervals or tiers than it declares")
    return tiers


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _rounded_within(time_s: float, earliest_s: float, latest_s: float) -> float:
    return min(max(round(time_s, _WRITTEN_DECIMALS), earliest_s), latest_s)


def _without_gaps(intervals: list[Interval], duration_s: float) -> list[Interval]:
    """Intervals as Praat wants them: from 0 to `duration_s`, with no gaps and no overlaps."""
    filled = []
    reached_s = 0.0
    for interval in intervals:
        start_s = _rounded_within(interval.start_s, reached_s, duration_s)
        end_s = _rounded_within(interval.end_s, reached_s, duration_s)
        filled.append(Interval(reached_s, start_s, ""))
        filled.append(Interval(start_s, end_s, interval.label))
        reached_s = end_s
    filled.append(Interval(reached_s, duration_s, ""))
    return [interval for interval in filled if interval.end_s > interval.start_s]


def _point_lines(tier: Tier, duration_s: float) -> list[str]:
    lines = [f"        points: size = {len(tier.intervals)}"]
    for index, point in enumerate(tier.intervals, start=1):
        lines += [
            f"        points [{index}]:",
            f"            number = {_rounded_within(point.start_s, 0, duration_s)}",
            f"            mark = {_quoted(point.label)}",
        ]
    return lines


def _tier_lines(number: int, tier: Tier, duration_s: float) -> list[str]:
    tier_class = "TextTier" if tier.of_points else "IntervalTier"
    lines = [
        f"    item [{number}]:",
        f"        class = {_quoted(tier_class)}",
        f"        name = {_quoted(tier.name)}",
        "        xmin = 0",
        f"        xmax = {duration_s}",
    ]
    if tier.of_points:
        return lines + _point_lines(tier, duration_s)
    intervals = _without_gaps(tier.intervals, duration_s)
    lines.append(f"        intervals: size = {len(intervals)}")
    for index, interval in enumerate(intervals, start=1):
        lines += [
            f"        intervals [{index}]:",
            f"            xmin = {interval.start_s}",
            f"            xmax = {interval.end_s}",
            f"            text = {_quoted(interval.label)}",
        ]
    return lines


def as_textgrid(tiers: Sequence[Tier], duration_s: float) -> bytes:
    """The long text form. The gaps between a tier's intervals become blank ones."""
    duration_s = round(duration_s, _WRITTEN_DECIMALS)
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        "xmin = 0",
        f"xmax = {duration_s}",
        "tiers? <exists>",
        f"size = {len(tiers)}",
        "item []:",
    ]
    for number, tier in enumerate(tiers, start=1):
        lines += _tier_lines(number, tier, duration_s)
    text = "\n".join(lines) + "\n"
    return text.encode()
