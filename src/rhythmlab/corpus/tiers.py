"""Tiers of labelled intervals, and what their labels and names say."""

import math
import re
from bisect import bisect_left
from fnmatch import fnmatchcase
from statistics import median
from typing import NamedTuple

from rhythmlab.corpus.finding import folded

_PAUSES = {"", "sil", "silent", "silence", "sp", "pau", "pause", "<p:>", "<p>", "<sil>", "h#", "#"}
# The marks of EasyAlign, WebMAUS, MFA and SayMore.
_OTHER_SOUND = {"_", "<nib>", "<usb>", "<eps>", "%ignore%", "%junk%"}
_OTHER_SOUND |= {"{ns}", "{br}", "{lg}", "{cg}", "{ls}", "0 ."}  # FAVE's, and CHAT's
_NOT_SPEECH = _PAUSES | _OTHER_SOUND

_UNIT = "words?|phones?|phonemes?|utterances?"
_SPEAKERS_TIER = re.compile(
    rf".+@(.+)|(.+?)[-–_\s]+(?:{_UNIT})|(?:{_UNIT})[-–_\s]+(.+)", re.IGNORECASE
)
_WORD_OF_A_NAME = re.compile(r"[^\W\d_]+")
_NOTE_WORDS = (
    "note notes nt comment comments com sit situation remark remarks nota notas notiz notizen kommentar "
    "kommentare anmerkung anmerkungen bemerkung bemerkungen commentaire commentaires remarque "
    "remarques comentario comentarios observaciones catatan примечания комментарий"
)
NOTE_WORDS = frozenset(_NOTE_WORDS.split())
"""A tier that has one of these in its name holds remarks, and no transcription."""
WORD_WORDS = {"word", "words"}
SYLLABLE_WORDS = {"syll", "syllable", "syllables"}
PLAIN_PHONE_WORDS = {"phone", "phones", "phoneme", "phonemes"}
PHONE_WORDS = PLAIN_PHONE_WORDS | {"phon", "segment", "segments", "mau"}
_SMALL_UNIT_WORDS = WORD_WORDS | SYLLABLE_WORDS | PLAIN_PHONE_WORDS | {"mau"}
_CONTENT_WORDS = (
    "text transcription transcript translation gloss sentence sentences phrase phrases utterance "
    "utterances orthography tier"
)
_GENERIC_WORDS = {*_CONTENT_WORDS.split(), *NOTE_WORDS, *PHONE_WORDS, *_SMALL_UNIT_WORDS}


class Interval(NamedTuple):
    """A stretch of a tier, with its label as written."""

    start_s: float
    end_s: float
    label: str


def _middle_s(interval: Interval) -> float:
    return (interval.start_s + interval.end_s) / 2


class Tier(NamedTuple):
    """A named series of intervals. In ELAN, it may hang under a `parent`.

    In a tier `of_points`, each interval ends where it starts. `untimed` counts the annotations
    that are not among the intervals, because they were never aligned with the sound. ELAN's tiers
    have `gaps`, so that a blank interval there is one that somebody marked.
    """

    name: str
    intervals: list[Interval]
    participant: str = ""
    parent: str = ""
    of_points: bool = False
    untimed: int = 0
    gaps: bool = False

    def labelled(self) -> list[Interval]:
        """The intervals that are neither blank, marked as no speech, nor before the sound."""
        return [item for item in self.intervals if is_speech(item.label) and item.end_s > 0]

    def within(self, start_s: float, end_s: float | None) -> Tier:
        """With only the intervals whose middles lie in that stretch. None is the tier's end."""
        first = bisect_left(self.intervals, start_s, key=_middle_s)
        after_last = bisect_left(self.intervals, end_s or math.inf, key=_middle_s)
        return self._replace(intervals=self.intervals[first:after_last])

    def without(self, patterns: str) -> Tier:
        """With the labels blanked that fit one of the `patterns`, which commas separate."""
        if not patterns:
            return self
        labels = {interval.label for interval in self.intervals}
        unwanted = {label for label in labels if _fits_any(label, patterns)}
        intervals = []
        for interval in self.intervals:
            intervals.append(
                interval._replace(label="") if interval.label in unwanted else interval
            )
        return self._replace(intervals=intervals)


def is_speech(label: str) -> bool:
    """Whether a label is neither blank nor one that tools use for pauses and noises."""
    return label.strip().strip("\u200b\ufeff").lower() not in _NOT_SPEECH


def matches(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern with ``*`` and ``?``, in any letter case."""
    pattern = folded(pattern.strip()).replace("[", "[[]")  # makes a bracket stand for itself
    return fnmatchcase(folded(name.strip()), pattern)


def _fits_any(label: str, patterns: str) -> bool:
    """A lone ``*`` or ``?`` is a label, since as a pattern it would take in real phones."""
    for pattern in patterns.split(","):
        if pattern.strip().strip("*?") == "":
            if label.strip() == pattern.strip():
                return True
        elif matches(label, pattern):
            return True
    return False


def speaker_in_name(name: str) -> str:
    """Who is named in a tier such as ``ann - words`` or ``phones@ann``. For any other, nothing."""
    match = _SPEAKERS_TIER.fullmatch(name.strip())
    return match[match.lastindex or 0] if match else ""


def name_words(name: str) -> set[str]:
    """The words of a tier's name in lower case, without a speaker's name among them."""
    role = re.sub(r"@.*|^.* - (?=\w+$)", "", name.strip())
    role = re.sub("(?<=[a-z])(?=[A-Z])", " ", role)  # as in FieldNotes
    return set(_WORD_OF_A_NAME.findall(role.casefold()))


def find_possible_names(tier_name: str) -> set[str]:
    """Find the words of a tier's name that may name a person: capitalised ones, and any after ``@``."""
    role, _, owner = tier_name.partition("@")
    words = [
        word for word in _WORD_OF_A_NAME.findall(role) if word[0].isupper() and not word.isupper()
    ]
    words += _WORD_OF_A_NAME.findall(owner)
    return {word for word in words if word.casefold() not in _GENERIC_WORDS}


def holds_small_units(tier: Tier) -> bool:
    """Whether it is named for words, syllables or phones."""
    return not name_words(tier.name).isdisjoint(_SMALL_UNIT_WORDS)


def outline(tier: Tier) -> list[tuple[float, float]]:
    """Its labelled times to the millisecond, which an export keeps."""
    return [(round(item.start_s, 3), round(item.end_s, 3)) for item in tier.labelled()]


def median_length_s(tier: Tier) -> float:
    """That of its labelled intervals."""
    return median(item.end_s - item.start_s for item in tier.labelled())
