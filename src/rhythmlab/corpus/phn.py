"""TIMIT's label files (.phn): a phone's first sample, last sample and label on each line."""

import re

from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.errors import Cause, Unusable

_TIER = "phones (.phn)"
_TIMIT_RATE_HZ = 16_000
_LINE = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s+(\S+)\s*")


def _phones(content: bytes) -> list[tuple[int, int, str]]:
    """The start and end in samples, and the label, of each phone."""
    phones = []
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, start=1):
        match = _LINE.fullmatch(line)
        if match:
            start, end, label = match.groups()
            phones.append((int(start), int(end), label))
        elif line.strip():
            message = f"is damaged: line {number} is not a start, an end and a label"
            raise Unusable(message, Cause.BAD_ANNOTATION)
    return phones


def parse_phn(content: bytes, rate: int, length_s: float | None) -> list[Tier]:
    """The file's one tier, for a recording of this `rate` and length.

    The recording may have been resampled since it was labelled. The samples are therefore counted
    at TIMIT's rate, if that puts the end of the last phone nearer to the end of the recording.
    """
    phones = _phones(content)
    if length_s:
        last_sample = max((end for _, end, _ in phones), default=0)
        own_mismatch_s = abs(last_sample / rate - length_s)
        timit_mismatch_s = abs(last_sample / _TIMIT_RATE_HZ - length_s)
        if timit_mismatch_s < own_mismatch_s:
            rate = _TIMIT_RATE_HZ
    intervals = [Interval(start / rate, end / rate, label) for start, end, label in phones]
    return [Tier(_TIER, intervals)]
