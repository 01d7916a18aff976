"""What phone labels mean, and which alphabet they are in."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from rhythmlab.corpus.alphabets import ARPABET_VOWELS, GLIDE_LETTERS, VOWEL_LETTERS, Phone, in_ipa
from rhythmlab.corpus.tiers import is_speech
from rhythmlab.formats.words import listed

VOWEL = "vowel"
CLOSURE = "closure"
PAUSE = "pause"
OTHER = "other"
"""Any consonant that is no stop."""
UNKNOWN_WORD = "unknown word"
"""Speech that an aligner could not divide into phones."""
NO_PHONE = "no phone"
"""A label that the alphabet does not have."""

_STOPS = {
    "labial": ["p", "b", "ɓ", "ƥ"],
    "dental": [],  # an alveolar with a mark
    "alveolar": ["t", "d", "ɗ", "ƭ"],
    "retroflex": ["ʈ", "ɖ", "ᶑ"],
    "palatal": ["c", "ɟ", "ʄ", "ƈ", "ȶ", "ȡ"],
    "velar": ["k", "g", "ɡ", "ɠ", "ƙ"],
    "labial-velar": ["kp", "gb", "ɡb"],
    "uvular": ["q", "ɢ", "ʛ", "ʠ"],
}
PLACES = tuple(_STOPS)
"""The places of articulation that a stop can have. A glottal stop has no burst to measure."""

_ALPHABETS = ("ipa", "sampa", "arpabet", "cv")  # those that are tried, the likeliest first
_ALSO_IPA_VOWELS = {"aa", "ae", "ao"}  # ARPAbet's vowels that are usual in IPA too
_CLOSURE_LABEL = re.compile(r"\w?[_-]?(cl|clo|closure)")
_UNKNOWN_WORDS = {"spn", "<unk>"}
_EPENTHETIC_SILENCE = "epi"  # TIMIT's, between two consonants
_NON_SYLLABIC_MARKS = {"\u032f", "\u0311"}  # an inverted breve
_SYLLABIC_MARKS = {"\u0329", "\u030d"}  # a vertical line
_NO_STOP_MARKS = {"\u0327", "\u030c"}  # a cedilla or a wedge: neither ç nor č is the stop c
_DENTAL_MARK = "\u032a"  # a bridge below
_RETROFLEX_MARKS = {"\u0323", "˞", "`"}  # a dot below, or a hook
_LABELS_NAMED = 20


def _place(phone: Phone) -> str:
    """The place of a stop, which may be a geminate or have an h. For any other, `OTHER`."""
    letters = phone.letters.rstrip("hɦ")
    if len(letters) == 2 and letters[0] == letters[1]:
        letters = letters[0]
    places = [place for place, stops in _STOPS.items() if letters in stops]
    if not places or not _NO_STOP_MARKS.isdisjoint(phone.marks):
        return OTHER
    if places[0] == "alveolar" and _DENTAL_MARK in phone.marks:
        return "dental"
    if places[0] == "alveolar" and not _RETROFLEX_MARKS.isdisjoint(phone.marks):
        return "retroflex"
    return places[0]


@cache
def kind(label: str, alphabet: str) -> str:
    """A stop's place of articulation, or else one of the kinds above."""
    lower_case = label.strip().lower()
    if not is_speech(label):
        return PAUSE
    if lower_case in _UNKNOWN_WORDS:
        return UNKNOWN_WORD
    if _CLOSURE_LABEL.fullmatch(lower_case):
        return CLOSURE
    if lower_case == _EPENTHETIC_SILENCE:
        return OTHER
    phone = in_ipa(label, alphabet)
    if phone is None:
        return NO_PHONE
    if not VOWEL_LETTERS.isdisjoint(phone.letters):
        return VOWEL
    return _place(phone)


@cache
def is_glide(label: str, alphabet: str) -> bool:
    """Whether it is one such as [j] or [w], or a single vowel that is marked as non-syllabic."""
    phone = in_ipa(label, alphabet)
    if phone is None or len(phone.letters) != 1:
        return False
    if phone.letters in VOWEL_LETTERS:
        return not _NON_SYLLABIC_MARKS.isdisjoint(phone.marks)
    return phone.letters in GLIDE_LETTERS


@cache
def is_nucleus(label: str, alphabet: str) -> bool:
    """Whether it is the peak of a syllable: a vowel, or a consonant that is marked as syllabic."""
    if kind(label, alphabet) == VOWEL:
        return not is_glide(label, alphabet)
    phone = in_ipa(label, alphabet)
    return phone is not None and not _SYLLABIC_MARKS.isdisjoint(phone.marks)


def unexplained(labels: Collection[str], alphabet: str) -> list[str]:
    """Those of the labels that the alphabet does not have."""
    return [label for label in labels if kind(label, alphabet) == NO_PHONE]


def _by_likelihood(labels: Collection[str]) -> list[str]:
    """The alphabets, in the order in which they are preferred where several have all labels."""
    used = {label.strip() for label in labels}
    if {"c", "v"} <= {label.lower() for label in used}:
        return ["cv", *_ALPHABETS]
    for label in used:
        code = label.rstrip("012")
        if code.lower() in ARPABET_VOWELS and code not in _ALSO_IPA_VOWELS:
            return ["arpabet", *_ALPHABETS]
    return list(_ALPHABETS)


def best_alphabet(labels: Collection[str], setting: str) -> str:
    """The setting, or for `auto` the alphabet that leaves the fewest labels unexplained."""
    if setting not in ("auto", "none"):
        return setting
    return min(_by_likelihood(labels), key=lambda alphabet: len(unexplained(labels, alphabet)))


def alphabets_of(tiers: Sequence[set[str]], groups: Sequence[str], setting: str) -> list[str]:
    """The alphabet of each tier, from its labels.

    A tier may be too short to tell, so its group's alphabet is taken if that explains all tiers.
    """
    of_group: dict[str, set[str]] = defaultdict(set)
    for labels, group in zip(tiers, groups):
        of_group[group] |= labels
    shared = {}
    for group, labels in of_group.items():
        alphabet = best_alphabet(labels, setting)
        if not unexplained(labels, alphabet):
            shared[group] = alphabet
    found = []
    for labels, group in zip(tiers, groups):
        own = best_alphabet(labels, setting)
        # These two are chosen only on clear evidence, and SAMPA would misread their labels.
        found.append(own if own in ("arpabet", "cv") else shared.get(group, own))
    return found


def unexplained_message(labels: Collection[str], alphabet: str, setting: str) -> str:
    """What to tell the user if the `alphabet` does not have all labels. Otherwise nothing."""
    unknown = [f"'{label}'" for label in sorted(unexplained(labels, alphabet))]
    if not unknown:
        return ""
    opening = f"no alphabet explains all the labels. The nearest, {alphabet},"
    if setting != "auto":
        opening = f"the alphabet {alphabet}, which the setting phone_labels names,"
    return f"{opening} lacks {listed(unknown, _LABELS_NAMED)}."


def doubt_about_stops(labels: Collection[str], alphabet: str, setting: str) -> str:
    """Advice, if it is open whether capital letters are stops. Otherwise nothing."""
    if setting != "auto" or alphabet != "sampa":
        return ""
    for rival in ("paper", "arpabet"):
        stops = [label for label in labels if kind(label, rival) in PLACES]
        doubtful = sorted(label for label in stops if kind(label, alphabet) == OTHER)
        if doubtful and not unexplained(labels, rival):
            return (
                f"'{doubtful[0]}' is not IPA. T and D are retroflex in the stops paper, alveolar "
                "in ARPAbet and fricatives in SAMPA: choose with --set phone_labels=paper, "
                "arpabet or sampa."
            )
    return ""
