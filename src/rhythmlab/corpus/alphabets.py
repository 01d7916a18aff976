"""Phone labels of each alphabet, in IPA."""

import re
import unicodedata
from typing import NamedTuple

from phonecodes import phonecodes

from rhythmlab.corpus.trigraphs import without_trigraphs

VOWEL_LETTERS = frozenset("aeiouyæɐɑɒɔəǝɘɚɛεɜɝɞɤɨɪɩιɯɵøœɶʉʊυɷʌʏᵻᵿɿʅʮʯᴀᴇ")
"""Those of the IPA, with the ones that it has retired and those of Sinology."""
GLIDE_LETTERS = frozenset("jwɥɰ")
_NASALS = "mɱnɳɲȵŋɴ"
_LIQUIDS = "lɫłɭʎʟȴrɾɽɹɻʀʁʙɺⱱʋ"
_STOPS = "pbɓƥtdɗƭʈɖᶑcɟʄƈȶȡkgɡɠƙqɢʛʠʔʡ"
_FRICATIVES = "ɸϕφβfvθþðđszʃʒʂʐɕʑʝxɣγχʁħʕʜʢhɦɧɬɮʍ"
_AFFRICATES = "ʦʣʧʤʨʥ"
_CLICKS = "ʘǀǃǂǁ"
_LETTERS = (
    VOWEL_LETTERS
    | GLIDE_LETTERS
    | set(_NASALS + _LIQUIDS + _STOPS + _FRICATIVES + _AFFRICATES + _CLICKS)
)
_IN_A_RHYME = VOWEL_LETTERS | GLIDE_LETTERS | set(_NASALS + _LIQUIDS + "hʔ")
# The consonants that are written with several letters and no tie bar.
_CLUSTER = re.compile(
    f"[{_NASALS}hʔ]?"  # prenasalised, or with a glottal onset
    r"(?:(.)\1?"  # one letter, or a geminate
    rf"|([{_STOPS}])\2?[{_FRICATIVES}]"  # an affricate
    f"|[tdʈɖ][{_LIQUIDS}]|kp|[gɡ]b"
    f"|.?[{_CLICKS}].?)"
    "[hɦjwɥ]?"  # aspirated, palatalised or labialised
)
_NOISES = ("ns", "xx", "@@")  # these would pass for phones, but aligners mean noise or laughter
_MARK_CATEGORIES = ("Mn", "Lm", "Sk", "No")  # diacritics, modifiers, tone letters, raised digits
_OTHER_MARKS = ":'’‘._‿↑↓"
_TONE_NUMBER = re.compile(r"_?\d+$")
_SAMPA_TONE_NUMBER = re.compile(r"_\d+$")
_MOST_LETTERS = 3  # as in a triphthong, or in ndʒ
_TIE_BARS = "\u0361\u035c"

_ARPABET_VOWELS = "aa ae ah ao aw ax ax-h axr ay eh er ey ih ix iy ow oy uh uw ux"
_ARPABET_CONSONANTS = (
    "b ch d dh dx el em en eng f g hh hv jh k l m n ng nx p q r s sh t th v w wh y z zh"
)
ARPABET_VOWELS = frozenset(_ARPABET_VOWELS.split())
_ARPABET = ARPABET_VOWELS | frozenset(_ARPABET_CONSONANTS.split())

# In the stops paper, capitals are retroflex or long.
_PAPER = str.maketrans(
    {"t": "t̪", "d": "d̪", "T": "ʈ", "D": "ɖ", "N": "ɳ", "L": "ɭ", "S": "ʂ", "R": "ɽ"}
    | {"c": "tʃ", "y": "j", "A": "aː", "E": "eː", "I": "iː", "O": "oː", "U": "uː"}
)
# Labels that give only the class, each with a phone that is neither a stop nor a glide.
_CLASSES = {"v": "ə", "vowel": "ə", "c": "s", "consonant": "s"}


class Phone(NamedTuple):
    """One phone in IPA: its base `letters`, and all its diacritics and other `marks`."""

    letters: str
    marks: str


def _is_one_phone(letters: str, marks: str) -> bool:
    """Words such as ``noise`` are made of IPA's letters too, and must not pass."""
    tie_count = sum(marks.count(bar) for bar in _TIE_BARS)
    if not 0 < len(letters) <= _MOST_LETTERS + tie_count:
        return False
    if VOWEL_LETTERS.isdisjoint(letters):
        return tie_count > 0 or bool(_CLUSTER.fullmatch(letters))
    # A vowel may have a glide before it, and a sonorant or a glottal after it.
    return letters[0] in VOWEL_LETTERS | GLIDE_LETTERS and set(letters) <= _IN_A_RHYME


def _phone(ipa: str) -> Phone | None:
    letters, marks = "", ""
    for character in unicodedata.normalize("NFD", ipa):
        if character in _LETTERS:
            letters += character
        elif unicodedata.category(character) in _MARK_CATEGORIES or character in _OTHER_MARKS:
            marks += character
        else:
            return None
    return Phone(letters, marks) if _is_one_phone(letters, marks) else None


def _from_arpabet(label: str) -> str:
    code = label.lower().rstrip("012")  # a vowel's stress
    if code not in _ARPABET:
        return ""
    # TIMIT's table has all codes but this one.
    return phonecodes.arpabet2ipa(code) if code == "wh" else phonecodes.timit2ipa(code)


def in_ipa(label: str, alphabet: str) -> Phone | None:
    """The phone that a label stands for, or None if the `alphabet` has no such label."""
    label = label.strip()
    if label[:1] + label[-1:] in ("//", "[]"):
        label = label[1:-1]
    if label in _NOISES:
        return None
    if alphabet == "cv":
        return _phone(_CLASSES.get(label.lower(), ""))
    if alphabet in ("arpabet", "timit"):
        return _phone(_from_arpabet(label))
    if alphabet == "paper":
        return _phone(label.translate(_PAPER))
    if alphabet == "sampa":
        label = _SAMPA_TONE_NUMBER.sub("", label)
        return _phone(phonecodes.xsampa2ipa(label)) if label.isascii() else None
    return _phone(_TONE_NUMBER.sub("", without_trigraphs(label)))
