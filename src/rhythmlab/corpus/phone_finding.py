"""Which of a recording's tiers hold its phones."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from rhythmlab.corpus import phones
from rhythmlab.corpus.tier_choice import named, require_unique
from rhythmlab.corpus.tiers import (
    NOTE_WORDS,
    PHONE_WORDS,
    PLAIN_PHONE_WORDS,
    SYLLABLE_WORDS,
    WORD_WORDS,
    Tier,
    median_length_s,
    name_words,
)

# WebMAUS has ORT for words, KAN and KAS for their dictionary forms, and MAS for syllables.
_NO_PHONE_WORDS = WORD_WORDS | SYLLABLE_WORDS | NOTE_WORDS | {"ort", "kan", "kas", "mas"}
_NO_PHONE_WORDS |= {"tone", "tones", "orth", "ortho", "orthography"}
_MOST_MEDIAN_LABEL_CHARACTERS = 4  # in a tier that is named as phones
_NAMED_PHONE_BELOW_S = 1.0
_MEDIAN_PHONE_BELOW_S = 0.4
_PHONE_LABELS_ABOVE_SHARE = 0.7


def _has_phone_labels(tier: Tier) -> bool:
    """Whether one alphabet has most of its labels, and a vowel among them."""
    labels = [interval.label for interval in tier.labelled()]
    alphabet = phones.best_alphabet(set(labels), "auto")
    kinds = [phones.kind(label, alphabet) for label in labels]
    known_count = len(kinds) - kinds.count(phones.NO_PHONE)
    has_letters = not all(label.strip().isdigit() for label in labels)  # SAMPA has digits too
    return (
        phones.VOWEL in kinds
        and has_letters
        and known_count > _PHONE_LABELS_ABOVE_SHARE * len(kinds)
    )


def _is_named_as_phones(tier: Tier) -> bool:
    """Its name says phones, and its labels are short: ``segments`` may also be sentences."""
    if name_words(tier.name).isdisjoint(PHONE_WORDS):
        return False
    lengths = [len(interval.label) for interval in tier.labelled()]
    has_short_labels = median(lengths) <= _MOST_MEDIAN_LABEL_CHARACTERS
    is_brief = median_length_s(tier) < _NAMED_PHONE_BELOW_S
    return is_brief and (has_short_labels or _has_phone_labels(tier))


def _looks_like_phones(tier: Tier) -> bool:
    return median_length_s(tier) < _MEDIAN_PHONE_BELOW_S and _has_phone_labels(tier)


def phone_tiers(tiers: Sequence[Tier], wanted: str, source: Path) -> list[Tier]:
    """Those `wanted`; else those named as phones; else those that look like phones."""
    if wanted:
        return named(tiers, wanted, source)
    possible = []
    for tier in tiers:
        words = name_words(tier.name)
        if tier.labelled() and (words & PLAIN_PHONE_WORDS or words.isdisjoint(_NO_PHONE_WORDS)):
            possible.append(tier)
    found = [tier for tier in possible if _is_named_as_phones(tier)]
    if not found:
        found = [tier for tier in possible if _looks_like_phones(tier)]
    require_unique(found, tiers, source)
    return found
