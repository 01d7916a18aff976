"""Tokens that the detector drafts, and the user may correct."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from rhythmlab.corpus import phones
from rhythmlab.corpus.audio import Clip
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.execution.tasks import Task
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.words import counted, listed, ordered
from rhythmlab.segments import voicing_marks
from rhythmlab.segments.clips import for_each_utterance
from rhythmlab.segments.drafts import Draft, Drafts, fresh_drafts, note_on_other_tiers
from rhythmlab.segments.token_list import FoundToken, Tokens
from rhythmlab.segments.voicing_marks import PREVOICING, VOICING, point, token_marks
from rhythmlab.settings import Settings
from rhythmlab.stops.detection import syllables

TIER = "tokens"
"""The name of a draft's tier."""
KIND = f".{TIER}"
"""What comes before ``.TextGrid`` in a draft's name."""
UNKNOWN = "CV"
"""The label of a detected token, until the user names its phones."""

# A diacritic, a raised letter or SAMPA's underscore belongs to the phone before it.
_MODIFIER = re.compile("[\u0300-\u036f\u02b0-\u02c7\u02d0-\u02ff_]")
_MS_PER_S = 1000
_ROUNDING_S = 1e-6


def _detect(least_probability: float, clip: Clip, _detail: None) -> list[Interval]:
    """The tokens in a clip and their points of voicing, in the time of its file."""
    found = []
    for syllable in syllables(clip.resampled(), least_probability):
        release_s = clip.start_s + syllable.release / _MS_PER_S
        found.append(Interval(release_s, clip.start_s + syllable.end / _MS_PER_S, UNKNOWN))
        found.append(point(clip.start_s + syllable.onset / _MS_PER_S, VOICING))
        if syllable.lead > 0:
            found.append(point(release_s - syllable.lead / _MS_PER_S, PREVOICING))
    return found


def _tiers(detected: list[list[Interval]]) -> list[Tier]:
    """From each utterance's finds. A token that overlapping utterances share is drafted once."""
    kept: list[Interval] = []
    reached_s = 0.0
    for own in sorted(detected):
        is_new = False
        for item in own:  # each token is followed by its points
            if item.label == UNKNOWN:
                is_new = item.start_s >= reached_s - _ROUNDING_S
                reached_s = max(reached_s, item.end_s)
            if is_new:
                kept.append(item)
    tokens = [item for item in kept if item.label == UNKNOWN]
    points = sorted(item for item in kept if item.label != UNKNOWN)
    return [Tier(TIER, tokens), Tier(voicing_marks.TIER, points, of_points=True)]


def _ways_to_split(label: str) -> list[tuple[str, str]]:
    """Each way to cut a label in two: first at a space, dot or plus, then between any letters."""
    ways = []
    parts = re.split(r"[\s.+]+", label)
    if len(parts) == 2:
        ways.append((parts[0], parts[1]))
    for position in range(1, len(label)):
        if not _MODIFIER.match(label, position):
            ways.append((label[:position], label[position:]))
    return ways


def _consonant_and_vowel(label: str, alphabet: str) -> tuple[str, str]:
    """The phones of a corrected label: ``k a``, ``ka`` or ``k``. What it does not name is blank."""
    label = label.strip()
    if label == UNKNOWN:
        return "", ""
    for first, second in _ways_to_split(label):
        is_stop = phones.kind(first, alphabet) in phones.PLACES
        is_vowel = phones.kind(second, alphabet) == phones.VOWEL
        if label.split() == [first, second] or (is_stop and is_vowel):
            return first.strip(), second.strip()
    if phones.kind(label, alphabet) in phones.PLACES:
        return label, ""
    return "", ""


def _points_of(draft: Draft) -> list[Interval]:
    """The marks of voicing. A TextGrid of format 1 has none."""
    for tier in draft.point_tiers:
        labels = {mark.label for mark in tier.intervals}
        if tier.name == voicing_marks.TIER or VOICING in labels:  # it may have been renamed
            return tier.intervals
    return []


def _labelled(draft: Draft) -> list[Interval]:
    """The tokens on a draft's tier, or on its first tier if the user has renamed that."""
    tiers = [tier for tier in draft.tiers if tier.name == TIER] or draft.tiers
    return tiers[0].labelled() if tiers else []


def _alphabet(draft: Draft, setting: str) -> str:
    """Judged by the labels that have a space between their phones."""
    pairs = [interval.label.split() for interval in _labelled(draft)]
    return phones.best_alphabet(
        {part for pair in pairs if len(pair) == 2 for part in pair}, setting
    )


def _unnamed_labels(draft: Draft, alphabet: str) -> set[str]:
    labels = {interval.label.strip() for interval in _labelled(draft)} - {UNKNOWN}
    return {f"'{label}'" for label in labels if not any(_consonant_and_vowel(label, alphabet))}


def _tokens_of(draft: Draft, alphabet: str) -> list[FoundToken]:
    points = _points_of(draft)
    found = []
    previous_end_s = 0.0
    for interval in _labelled(draft):
        consonant, vowel = _consonant_and_vowel(interval.label, alphabet)
        try:
            marks = token_marks(interval, points, previous_end_s)
        except Unusable as cause:
            raise RhythmlabError(
                f"{draft.file}: the token at {interval.start_s:.3f} s has {cause}."
            ) from None
        found.append(FoundToken(marks, interval.end_s, consonant, vowel))
        previous_end_s = interval.end_s
    return found


def add_detected(
    tokens: Tokens, corpus: Corpus, drafts: Drafts, settings: Settings, resources: Resources
) -> None:
    """Add to `tokens` those that are detected in `corpus`, or the user's corrections of them."""
    threshold = settings.detect_threshold
    task = Task("detection", partial(_detect, threshold), key=(threshold, settings.channel))
    results = for_each_utterance(task, corpus.utterances, settings, resources)
    detected: dict[Path, list[list[Interval]]] = defaultdict(list)
    usable: dict[Path, list[Utterance]] = defaultdict(list)
    for utterance, result in zip(corpus.utterances, results):
        if isinstance(result, Unusable):
            tokens.corpus.exclude(utterance, result)
        else:
            detected[utterance.path].append(result)
            usable[utterance.path].append(utterance)

    all_paths = [utterance.path for utterance in corpus.utterances]
    fresh = fresh_drafts({path: _tiers(found) for path, found in detected.items()}, resources)
    drafts = drafts.locate_corrections(list(fresh), KIND, all_paths, resources)
    settled, notes = drafts.settle(fresh, KIND, all_paths, settings, resources)
    tokens.corpus.notes += notes + note_on_other_tiers(settled.values(), [TIER])
    unnamed: set[str] = set()
    for path, utterances in usable.items():
        alphabet = _alphabet(settled[path], settings.phone_labels)
        found = _tokens_of(settled[path], alphabet)
        unnamed |= _unnamed_labels(settled[path], alphabet)
        if found:
            tokens.add_within(utterances, found, alphabet)
        else:
            cause = Unusable("no tokens: none was detected", Cause.NO_TOKENS)
            tokens.corpus.exclude(utterances[0], cause)

    if unnamed:
        names = listed(ordered(unnamed))
        tokens.corpus.notes.append(f"Tokens with these labels count, but name no phones: {names}.")
    corrected = [draft for draft in settled.values() if draft.corrected]
    if corrected:
        tokens.corrected = True
        recordings = counted(len(corrected), "recording")
        tokens.corpus.notes.append(f"Your corrections to the tokens of {recordings} were used.")
