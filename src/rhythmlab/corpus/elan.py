"""ELAN's annotation format (EAF).

An annotation either lies between two time slots, or refers to one on the tier above and shares
that one's times. A time slot need not have a time.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rhythmlab.corpus.finding import folded
from rhythmlab.corpus.tiers import NOTE_WORDS, Interval, Tier, is_speech, name_words
from rhythmlab.errors import Cause, Unusable
from rhythmlab.formats.cells import tidy
from rhythmlab.limits import TIME_S

_MS_PER_S = 1000
_MOST_TIERS_ABOVE = 20  # in a damaged file they may run in a circle
_XML_ERRORS = (ElementTree.ParseError, LookupError, ValueError)
_TEXT_WORDS = {"tx", "text", "txt", "transcription", "transcript", "ft", "translation"}

_Span = tuple[float, float]


class Link(NamedTuple):
    """Where a linked recording was: its full `address`, and that `relative` to the ELAN file."""

    address: PurePosixPath
    relative: PurePosixPath

    @property
    def name(self) -> str:
        return self.relative.name or self.address.name


def _link(descriptor: Element) -> Link:
    paths = []
    for attribute in ("MEDIA_URL", "RELATIVE_MEDIA_URL"):
        address = unquote(descriptor.get(attribute, "")).replace("\\", "/").removeprefix("file:")
        if attribute == "RELATIVE_MEDIA_URL":
            address = address.lstrip("/")  # older versions write file:/./a.wav
        paths.append(PurePosixPath(address))
    return Link(*paths)


def media_links(path: Path) -> list[Link]:
    """The recordings that a file links. What is wrong with it is said when its tiers are read."""
    links = []
    with suppress(OSError, *_XML_ERRORS), path.open("rb") as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag == "MEDIA_DESCRIPTOR":
                links.append(_link(element))
            elif element.tag in ("HEADER", "TIME_SLOT"):
                break
    return links


def _origin_ms(root: Element, recording: str) -> int:
    """Where the annotation's time 0 lies in the recording. Each linked file has its own origin."""
    links = root.findall("HEADER/MEDIA_DESCRIPTOR")
    to_recording = [link for link in links if folded(_link(link).name) == folded(recording)]
    to_any_sound = [link for link in links if link.get("MIME_TYPE", "").startswith("audio")]
    for candidates in (to_recording, to_any_sound, links):
        if candidates:
            return int(candidates[0].get("TIME_ORIGIN") or 0)
    return 0


def _repeated(kind: str, identifier: str) -> Unusable:
    return Unusable(f"is damaged: two {kind} have the id '{identifier}'", Cause.BAD_ANNOTATION)


def _slot_times_s(root: Element, origin_ms: int) -> dict[str, float]:
    """The time of each time slot that has one."""
    times_s: dict[str, float] = {}
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        identifier, time_ms = slot.get("TIME_SLOT_ID", ""), slot.get("TIME_VALUE")
        if time_ms:
            shifted_ms = int(time_ms) + origin_ms
            if abs(shifted_ms) > TIME_S * _MS_PER_S:
                message = f"has a time beyond the limit of {TIME_S:,} s, in slot '{identifier}'"
                raise Unusable(message, Cause.BAD_ANNOTATION)
            time_s = shifted_ms / _MS_PER_S
            if times_s.setdefault(identifier, time_s) != time_s:
                raise _repeated("time slots", identifier)
    return times_s


def _annotations(tier: Element) -> list[Element]:
    return tier.findall("ANNOTATION/*")


def _text(annotation: Element) -> str:
    text = annotation.findtext("ANNOTATION_VALUE") or ""
    return text if text.strip() else ""


def _nearest_times_s(steps: dict[str, str], times_s: dict[str, float]) -> dict[str, float]:
    """For each slot without a time, that of the first slot with one to which its `steps` lead."""
    found: dict[str, float | None] = {}
    for start, slot in steps.items():
        if start in times_s or start in found:
            continue
        passed = {start}
        while slot in steps and not (slot in times_s or slot in found or slot in passed):
            passed.add(slot)
            slot = steps[slot]
        time_s = times_s.get(slot, found.get(slot))
        found.update(dict.fromkeys(passed, time_s))
    return {slot: time_s for slot, time_s in found.items() if time_s is not None}


class _Document:
    """The tiers of one file, and the times of their annotations."""

    def __init__(self, root: Element, recording: str) -> None:
        self.elements = root.findall("TIER")
        self._by_name = {tier.get("TIER_ID", ""): tier for tier in self.elements}
        self._times_s = _slot_times_s(root, _origin_ms(root, recording))
        self._spans: dict[Element, list[_Span | None]] = {}
        self._spans_by_id = cache(self._index_spans)
        self._descendants: dict[Element, list[Element]] = defaultdict(list)
        for tier in self.elements:
            for ancestor in list(self._line_of(tier))[1:]:
                self._descendants[ancestor].append(tier)

    def _line_of(self, tier: Element) -> Iterator[Element]:
        """The tier itself, and then those that it hangs under."""
        for _ in range(_MOST_TIERS_ABOVE):
            yield tier
            if tier.get("PARENT_REF") not in self._by_name:
                return
            tier = self._by_name[tier.get("PARENT_REF", "")]
        raise Unusable("is damaged: its tiers hang under each other", Cause.BAD_ANNOTATION)

    def _own_spans(self, annotations: list[Element]) -> list[_Span | None]:
        """Neighbours that meet at a slot without a time share the span of them all."""
        slots = [(a.get("TIME_SLOT_REF1", ""), a.get("TIME_SLOT_REF2", "")) for a in annotations]
        before_s = _nearest_times_s({last: first for first, last in slots}, self._times_s)
        after_s = _nearest_times_s(dict(slots), self._times_s)
        spans: list[_Span | None] = []
        for first, last in slots:
            start_s = self._times_s.get(first, before_s.get(first))
            end_s = self._times_s.get(last, after_s.get(last))
            if start_s is None or end_s is None or end_s <= start_s:
                spans.append(None)
            else:
                spans.append((start_s, end_s))
        return spans

    def _index_spans(self, tier: Element) -> dict[str, _Span | None]:
        by_id: dict[str, _Span | None] = {}
        for annotation, span in zip(_annotations(tier), self.spans(tier)):
            identifier = annotation.get("ANNOTATION_ID", "")
            if by_id.setdefault(identifier, span) != span:
                raise _repeated("annotations", identifier)
        return by_id

    def spans(self, tier: Element) -> list[_Span | None]:
        """The times of each of its annotations. An id is looked up on the tier above only."""
        if tier not in self._spans:
            annotations = _annotations(tier)
            above = list(self._line_of(tier))[1:]
            if above and any(item.tag == "REF_ANNOTATION" for item in annotations):
                by_id = self._spans_by_id(above[0])
                self._spans[tier] = [by_id.get(a.get("ANNOTATION_REF", "")) for a in annotations]
            else:
                self._spans[tier] = self._own_spans(annotations)
        return self._spans[tier]

    def _labels(self, tier: Element) -> dict[_Span, str]:
        """For each of its spans, the text of all annotations there."""
        texts = defaultdict(list)
        for annotation, span in zip(_annotations(tier), self.spans(tier)):
            if span is not None:
                texts[span].append(_text(annotation))
        return {span: " ".join(filter(None, parts)) for span, parts in texts.items()}

    def _transcriptions(self, tier: Element) -> list[dict[_Span, str]]:
        """The labels of those tiers below that transcribe: the fullest, and any so named."""
        found, named_as_text = [], []
        for other in self._descendants[tier]:
            words = name_words(other.get("TIER_ID", ""))
            words |= name_words(other.get("LINGUISTIC_TYPE_REF", ""))
            if words.isdisjoint(NOTE_WORDS):
                found.append({span: text for span, text in self._labels(other).items() if text})
                if not words.isdisjoint(_TEXT_WORDS):
                    named_as_text.append(found[-1])
        return [*named_as_text, max(found, key=len, default={})]

    def tier(self, element: Element) -> Tier:
        """People often segment on one tier and transcribe below it.

        So a blank borrows the text below, and so does a label whose text is marked as no speech.
        """
        labels = self._labels(element)
        transcriptions = self._transcriptions(element)
        texts_by_span = defaultdict(list)
        for transcription in transcriptions:
            for span, text in transcription.items():
                texts_by_span[span].append(text)
        for span, own in labels.items():
            below = texts_by_span[span]
            if below and not (own and any(map(is_speech, below))):
                labels[span] = next(filter(is_speech, below), below[0])
        participants = [tidy(tier.get("PARTICIPANT", "")) for tier in self._line_of(element)]
        return Tier(
            name=element.get("TIER_ID", ""),
            intervals=sorted(Interval(*span, label) for span, label in labels.items()),
            participant=next(filter(None, participants), ""),
            parent=element.get("PARENT_REF", ""),
            untimed=self.spans(element).count(None),
            gaps=True,
        )


def parse_elan(content: bytes, recording: str) -> list[Tier]:
    """The tiers, in the time of the sound file named `recording`."""
    try:
        root = ElementTree.fromstring(content)
        if root.tag != "ANNOTATION_DOCUMENT":
            raise Unusable("is not an ELAN file", Cause.BAD_ANNOTATION)
        for header in root.iterfind("HEADER"):
            unit = header.get("TIME_UNITS", "milliseconds")
            if unit != "milliseconds":
                raise Unusable(f"counts time in {unit}, not milliseconds", Cause.BAD_ANNOTATION)
        document = _Document(root, recording)
        return [document.tier(element) for element in document.elements]
    except _XML_ERRORS as error:
        raise Unusable(f"is truncated or damaged ({error})", Cause.BAD_ANNOTATION) from None
