"""The speakers for whom an aligner has named tiers, such as ``ann - words``."""

from collections import defaultdict
from collections.abc import Sequence

from rhythmlab.corpus.tiers import (
    PHONE_WORDS,
    Tier,
    holds_small_units,
    name_words,
    speaker_in_name,
)

_MOST_OVERLAP = 0.5  # of two speakers' time. Tiers that share more are versions of one speech


def aligned_speakers(tiers: Sequence[Tier]) -> set[str]:
    """The speakers for whom an aligner has made tiers of words or phones, if there are several."""
    speakers = set()
    for tier in tiers:
        is_aligners = not tier.gaps or " - " in tier.name  # ELAN's own are a transcriber's
        if tier.participant and is_aligners and holds_small_units(tier):
            speakers.add(tier.participant)
    return speakers if len(speakers) > 1 else set()


def _overlap_share(tiers: Sequence[Tier]) -> float:
    """The share of the tiers' labelled time that another of them has too."""
    shared_s = total_s = reached_s = 0.0
    for start_s, end_s, _ in sorted(item for tier in tiers for item in tier.labelled()):
        shared_s += 2 * max(min(end_s, reached_s) - start_s, 0)
        total_s += end_s - start_s
        reached_s = max(reached_s, end_s)
    return shared_s / total_s if total_s else 0.0


def _speakers_in_names(tiers: list[Tier]) -> list[str]:
    """Those for whom an aligner has named tiers, if there are several."""
    by_speaker = defaultdict(list)
    for tier in tiers:
        # Without the aligners' " - ", a name such as target_words need not be a person's.
        is_plain = " - " in tier.name or "@" in tier.name or name_words(tier.name) & PHONE_WORDS
        if speaker_in_name(tier.name) and is_plain and holds_small_units(tier):
            by_speaker[speaker_in_name(tier.name)].append(tier)
    if len(by_speaker) < 2:
        return []
    as_aligners_write = all(len(own) > 1 and " - " in own[0].name for own in by_speaker.values())
    if (
        as_aligners_write
        or _overlap_share([own[-1] for own in by_speaker.values()]) <= _MOST_OVERLAP
    ):
        return list(by_speaker)
    return []


def with_speakers(tiers: list[Tier]) -> list[Tier]:
    """With a participant for each tier, where an aligner has named them for several speakers."""
    participants = {speaker: speaker for speaker in _speakers_in_names(tiers)}
    for tier in tiers:  # an aligner calls each speaker by the name of the tier that it was given
        if tier.name in participants and tier.participant:
            participants[tier.name] = tier.participant
    named_tiers = []
    for tier in tiers:
        speaker = speaker_in_name(tier.name) or tier.name.split(" - ")[0].strip()
        named_tiers.append(
            tier._replace(participant=tier.participant or participants.get(speaker, ""))
        )
    return named_tiers
