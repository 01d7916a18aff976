"""Reading an utterance's vowels and consonants from a corrected TextGrid that must cover it."""

import math
from bisect import bisect_left
from collections import defaultdict

from rhythmlab.acoustics.speech import Phones
from rhythmlab.corpus.tiers import Tier
from rhythmlab.corpus.utterances import Utterance
from rhythmlab.errors import RhythmlabError
from rhythmlab.segments.annotation_index import CoveredSpan
from rhythmlab.segments.drafts import Draft

TIER = "intervals"
"""The name of a draft's tier. With several speakers, each has one such as ``ann - intervals``."""

_IS_VOWEL = {"vowel": True, "v": True, "consonant": False, "c": False, "unknown": None}
# An unlabelled gap holds speech, and not just a breath or a filler, from these amounts on.
_MIN_GAP_VOWEL_COUNT = 2
_MIN_GAP_SPEECH_S = 0.3
_TIME_TOLERANCE_S = 0.001


def format_tier_name(speaker: str) -> str:
    """Return the name of a speaker's tier in a TextGrid of several speakers."""
    return f"{speaker} - {TIER}"


def list_tier_names(utterance: Utterance) -> list[str]:
    """List the tier names that identify the speaker of `utterance`."""
    names = (utterance.public_speaker, utterance.speaker, utterance.participant)
    return [format_tier_name(name) for name in names if name]


def get_span(utterance: Utterance, draft: Draft) -> CoveredSpan:
    """Return the times and the speaker of an utterance in the recording of `draft`."""
    end_s = min(utterance.end_s or math.inf, draft.duration_s)
    return CoveredSpan(utterance.start_s, end_s, " ".join(utterance.public_speaker.split()))


def _was_generated_for(draft: Draft, span: CoveredSpan) -> bool:
    """Tell whether `draft` was generated for this speaker, who may have been renamed since."""
    return any(
        other.speaker == span.speaker or math.dist(other[:2], span[:2]) <= _TIME_TOLERANCE_S
        for other in draft.spans
    )


def select_speaker_tier(draft: Draft, utterance: Utterance, *, is_only_speaker: bool) -> Tier:
    """Select the tier of the speaker of `utterance`. Another speaker's tier is never used."""
    tiers = {tier.name: tier for tier in reversed(draft.tiers)}
    names = list_tier_names(utterance)
    for name in names:
        if name in tiers:
            return tiers[name]
    unassigned = [tier for tier in draft.tiers if not tier.name.endswith(format_tier_name(""))]
    if TIER in tiers:
        unassigned = [tiers[TIER]]
    belongs_to_speaker = is_only_speaker
    if draft.spans:
        has_one_speaker = len({span.speaker for span in draft.spans}) == 1
        belongs_to_speaker = has_one_speaker and _was_generated_for(
            draft, get_span(utterance, draft)
        )
    if len(unassigned) == 1 and belongs_to_speaker:
        return unassigned[0]
    raise RhythmlabError(
        f"{draft.file} has no tier for the speaker '{utterance.speaker}'. Name that speaker's tier "
        f"'{names[0]}', or move the file away to have it generated again."
    )


def _find_unlabelled_speech(tier: Tier, automatic: Phones) -> list[Phones]:
    """Find the runs of `automatic` phones that hold speech, but that `tier` leaves unlabelled."""
    labelled = [interval for interval in tier.intervals if interval.label.strip()]
    ends_s = [interval.end_s for interval in labelled]
    phones_by_gap = defaultdict(list)
    for phone in automatic:
        middle_s = (phone[0] + phone[1]) / 2
        index = bisect_left(ends_s, middle_s)
        if index == len(labelled) or middle_s < labelled[index].start_s:
            phones_by_gap[index].append(phone)
    return [
        tuple(phones)
        for phones in phones_by_gap.values()
        if sum(is_vowel is True for _, _, is_vowel in phones) >= _MIN_GAP_VOWEL_COUNT
        and sum(end_s - start_s for start_s, end_s, _ in phones) >= _MIN_GAP_SPEECH_S
    ]


def read_corrected_phones(
    draft: Draft, tier: Tier, utterance: Utterance, automatic: Phones
) -> tuple[Phones, list[str]]:
    """Read the phones of `utterance` from a corrected `tier`, and return them with any notes.

    The `automatic` phones show where the utterance has speech. Speech that the user has blanked is
    a pause between labelled intervals, and is unknown before the first and after the last. Speech
    for which the TextGrid was not generated raises `RhythmlabError`.
    """
    phones = []
    for start_s, end_s, label in tier.within(utterance.start_s, utterance.end_s).labelled():
        if label.strip().lower() not in _IS_VOWEL:
            raise RhythmlabError(
                f"{draft.file} has the label '{label}' at {start_s:.3f} s. Write vowel or "
                "consonant (V or C will do), and leave a pause blank."
            )
        phones.append((start_s, end_s, _IS_VOWEL[label.strip().lower()]))
    if not phones:  # the caller excludes the utterance
        return (), []
    unknown: list[tuple[float, float, bool | None]] = []
    for run in _find_unlabelled_speech(tier, automatic):
        start_s, end_s = run[0][0], run[-1][1]
        middles_s = [(start + end) / 2 for start, end, _ in run]
        if not all(any(s.start_s <= t <= s.end_s for s in draft.spans) for t in middles_s):
            raise RhythmlabError(
                f"{draft.file} has no intervals for the speech at {start_s:.2f}–{end_s:.2f} s, which "
                "would count as a pause. The utterance boundaries may have changed since it was "
                "corrected. Label that speech, label it 'unknown' to exclude it or 'pause' if it is "
                "one, or move the file away to have it generated again."
            )
        if middles_s[0] > phones[-1][1]:
            unknown.append((max(start_s, phones[-1][1]), end_s, None))
        elif middles_s[-1] < phones[0][0]:
            unknown.append((start_s, min(end_s, phones[0][0]), None))
    notes = [
        f"The corrected intervals of {utterance.file} do not cover the speech at "
        f"{start_s:.2f}–{end_s:.2f} s, which is excluded from the interval and rate measures."
        for start_s, end_s, _ in unknown
    ]
    return tuple(sorted([*phones, *unknown], key=lambda phone: phone[0])), notes
