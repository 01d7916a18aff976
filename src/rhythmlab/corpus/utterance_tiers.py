"""Which of a recording's tiers hold its utterances."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from rhythmlab.corpus.aligners import aligned_speakers
from rhythmlab.corpus.tier_choice import (
    named,
    require_different_speakers,
    require_no_choice,
    require_unique,
)
from rhythmlab.corpus.tiers import (
    NOTE_WORDS,
    WORD_WORDS,
    Tier,
    holds_small_units,
    median_length_s,
    name_words,
    outline,
)

_LARGE_UNIT_WORDS = {"title", "paragraph", "paragraphs"}  # as FLEx has them
_TRANSLATION_WORDS = {"translation", "translations", "ft", "gloss", "gls"}
_LONG_INTERVAL_S = 0.6  # an utterance tier has most of its labelled time in intervals this long
_LONGEST_USUAL_UTTERANCE_S = 30  # a tier of longer ones holds paragraphs


def why_no_utterances(tier: Tier) -> str:
    """The reason why a labelled tier cannot hold utterances, or nothing if it can."""
    if tier.of_points:
        return "points"
    if holds_small_units(tier):
        return "words or phones"
    if not name_words(tier.name).isdisjoint(NOTE_WORDS):
        return "notes"
    lengths_s = [interval.end_s - interval.start_s for interval in tier.labelled()]
    long_s = sum(length_s for length_s in lengths_s if length_s >= _LONG_INTERVAL_S)
    if long_s <= sum(lengths_s) / 2:
        return "short intervals"
    return ""


def _ancestors(tier: Tier, parents: Mapping[str, str]) -> list[str]:
    names: list[str] = []
    name = tier.parent
    while name and name not in names:
        names.append(name)
        name = parents.get(name, "")
    return names


def _gives_way(tier: Tier, below: list[Tier]) -> bool:
    """Whether a tier only frames those `below` it: as paragraphs do, or one of several speakers."""
    if len({other.participant for other in below}) > 1 and all(o.participant for o in below):
        return True
    is_large = not name_words(tier.name).isdisjoint(_LARGE_UNIT_WORDS)
    if is_large or median_length_s(tier) > _LONGEST_USUAL_UTTERANCE_S:
        return max(len(other.labelled()) for other in below) > len(tier.labelled())
    return False


def _highest(fitting: list[Tier], tiers: Sequence[Tier]) -> list[Tier]:
    """Those of the `fitting` tiers that hang under no other, unless that one gives way.

    Of one speaker's dependent tiers with the same times, such as a text and its translation, one
    is enough.
    """
    parents = {tier.name: tier.parent for tier in tiers}
    ancestors = {tier.name: _ancestors(tier, parents) for tier in fitting}
    descendants = defaultdict(list)
    for tier in fitting:
        for name in ancestors[tier.name]:
            descendants[name].append(tier)
    kept = [t for t in fitting if not (descendants[t.name] and _gives_way(t, descendants[t.name]))]
    kept_names = {tier.name for tier in kept}
    highest, seen_outlines = [], set()
    for tier in sorted(kept, key=lambda tier: bool(name_words(tier.name) & _TRANSLATION_WORDS)):
        if not kept_names.isdisjoint(ancestors[tier.name]):
            continue
        if tier.parent:
            key = (tier.participant, tuple(outline(tier)))
            if key in seen_outlines:
                continue
            seen_outlines.add(key)
        highest.append(tier)
    return highest


def _one_for_each_speaker(tiers: Sequence[Tier]) -> list[Tier]:
    """From an aligner's tiers for several speakers: each one's utterances, words or phones."""
    best: dict[str, Tier] = {}
    by_preference = sorted(
        tiers,
        key=lambda tier: (holds_small_units(tier), name_words(tier.name).isdisjoint(WORD_WORDS)),
    )
    for tier in by_preference:
        if tier.participant and (holds_small_units(tier) or not why_no_utterances(tier)):
            best.setdefault(tier.participant, tier)
    return list(best.values())


def utterance_tiers(tiers: Sequence[Tier], wanted: str, source: Path) -> list[Tier]:
    """Those `wanted`, or else the only one that can hold utterances. There may be none."""
    if wanted:
        picked = named(tiers, wanted, source)
        chosen = [tier for tier in picked if tier.labelled()]
        require_different_speakers(chosen, wanted, source)
        return chosen or picked[:1]  # the tier is there, but blank
    in_use = [tier for tier in tiers if tier.labelled()]
    require_unique(in_use, tiers, source)
    candidates = _highest([tier for tier in in_use if not why_no_utterances(tier)], tiers)
    speakers = aligned_speakers(tiers)
    if speakers and all(
        tier.participant in {"", *speakers} and not tier.gaps for tier in candidates
    ):
        return _one_for_each_speaker(in_use)
    require_no_choice(candidates, "utterances", "tier", source)
    return candidates
