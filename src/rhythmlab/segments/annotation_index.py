"""The index of an annotations directory: which TextGrids are generated, and for which recordings.

Each entry maps a TextGrid's relative path to a list of items: the digest of the generated content,
and prefixed facts about the recording. The index lies beside the TextGrids, so that it is copied
with them.
"""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rhythmlab.corpus.annotations import last_time_s
from rhythmlab.corpus.finding import INDEX_STEM
from rhythmlab.corpus.textgrid import as_textgrid, parse_textgrid
from rhythmlab.errors import Unusable
from rhythmlab.execution.publishing import DIGEST_PATTERN, STATE, Ledger, read_output_manifest
from rhythmlab.limits import ANNOTATION_BYTES

ANNOTATIONS = "annotations"
"""The name of the default directory, beside the output."""

_SPAN_PREFIX = "span:"
_SECONDS = r"\d{1,9}(\.\d+)?"
_ITEM_PATTERN = (
    rf"{DIGEST_PATTERN}|sound:\w+|former:{_SECONDS}|contour:{_SECONDS}:[0-9a-f]{{128}}"
    rf"|{_SPAN_PREFIX}{_SECONDS}:{_SECONDS}:.*"
)
_MIN_COMMON_PROPORTION = 0.95
_INTERVAL_LABELS = {"vowel", "consonant", "unknown"}


class CoveredSpan(NamedTuple):
    """An utterance for which a TextGrid was generated."""

    start_s: float
    end_s: float
    speaker: str

    def encode(self) -> str:
        """Return the item that stores this span in an index entry."""
        return f"{_SPAN_PREFIX}{self.start_s:.3f}:{self.end_s:.3f}:{' '.join(self.speaker.split())}"


def decode_spans(entry: list[str]) -> tuple[CoveredSpan, ...]:
    """Return the spans among the items of an index entry."""
    fields = [item.split(":", 3) for item in entry if item.startswith(_SPAN_PREFIX)]
    return tuple(CoveredSpan(float(start), float(end), name) for _, start, end, name in fields)


def get_format_1_path(directory: Path, kind: str) -> Path:
    """Return where format 1 keeps the index of the TextGrids of `kind` in ``OUT/annotations``."""
    return directory.parent / STATE / f"{ANNOTATIONS}{kind}.json"


def load_index(directory: Path, kind: str) -> Ledger:
    """Load the index of the TextGrids of `kind`, or migrate that of format 1."""
    path = directory / f"{INDEX_STEM}{kind}.json"
    if path.exists() or directory.name != ANNOTATIONS:
        return Ledger(directory, path, read_output_manifest(path, _ITEM_PATTERN))
    entries = read_output_manifest(get_format_1_path(directory, kind), _ITEM_PATTERN)
    prefix = f"{ANNOTATIONS}/"
    return Ledger(directory, path, {n.removeprefix(prefix): items for n, items in entries.items()})


def has_generated_form(path: Path) -> bool:
    """Tell whether a TextGrid has exactly the layout and the labels that rhythmlab generates.

    Saving in Praat changes the layout, and most edits change the sequence of labels.
    """
    if path.stat().st_size > ANNOTATION_BYTES:
        return False
    content = path.read_bytes()
    try:
        tiers = parse_textgrid(content, points=True)
    except Unusable:
        return False
    labelled = [tier._replace(intervals=[i for i in tier.intervals if i.label]) for tier in tiers]
    if not tiers or as_textgrid(labelled, last_time_s(tiers)) != content:
        return False
    labels = [interval.label for interval in labelled[0].intervals]
    is_numbered = labels == [str(number) for number in range(1, len(labels) + 1)]
    alternates = all(a.label != b.label for a, b in pairwise(tiers[0].intervals))
    return is_numbered or set(labels) == {"CV"} or (set(labels) <= _INTERVAL_LABELS and alternates)


def covers_fresh_intervals(content: bytes, fresh_content: bytes) -> bool:
    """Tell whether a TextGrid has nearly all the labelled intervals of a freshly generated one."""
    intervals, fresh_intervals = (
        {interval for tier in parse_textgrid(text) for interval in tier.labelled()}
        for text in (content, fresh_content)
    )
    return len(intervals & fresh_intervals) > _MIN_COMMON_PROPORTION * len(fresh_intervals)
