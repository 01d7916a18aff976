"""The utterances that annotations mark, with an account of the tiers that give none."""

from collections import Counter
from dataclasses import replace

from rhythmlab.corpus.aligners import aligned_speakers
from rhythmlab.corpus.annotations import Annotations, source_of
from rhythmlab.corpus.finding import folded
from rhythmlab.corpus.tiers import Tier, find_possible_names, holds_small_units, matches
from rhythmlab.corpus.tree import MISPLACED
from rhythmlab.corpus.utterance_tiers import utterance_tiers, why_no_utterances
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, TierChoiceNeeded, Unusable, attempt
from rhythmlab.formats.words import counted, listed
from rhythmlab.segments.participants import Parts, with_speakers_named
from rhythmlab.segments.turns import turns
from rhythmlab.settings import Settings

_CHOICES_SHOWN = 8
_TIERS_NAMED = 20
_ANOTHERS = "another speaker's"


def divided(recording: Utterance, tiers: list[Tier]) -> list[Utterance]:
    """An utterance for each labelled interval of the tiers."""
    utterances = []
    for tier in tiers:
        whole = replace(recording, participant=tier.participant)
        utterances += [whole.part(item.start_s, item.end_s) for item in tier.labelled()]
    if utterances:
        return utterances
    problem = "every interval of its annotation is blank, or marked as no speech"
    if any(tier.untimed for tier in tiers):
        problem = "its annotations have not been aligned with the sound"
    raise Unusable(f"no utterances: {problem}", Cause.NO_UTTERANCES)


def _as_turns(tier: Tier, tiers: list[Tier], target_s: float) -> Tier:
    """A tier of one speaker's words or phones, with those joined into utterances."""
    others = []
    for other in tiers:
        if holds_small_units(other) and other.participant not in ("", tier.participant):
            others += other.labelled()
    return tier._replace(intervals=turns(tier.labelled(), others, target_s))


def _reason_unused(tier: Tier, chosen: list[Tier]) -> str:
    if tier.participant and chosen and all(tier.participant != t.participant for t in chosen):
        return _ANOTHERS
    if not tier.labelled():
        return "not aligned"
    return why_no_utterances(tier) or ("under another tier" if tier.parent else "not chosen")


class _Marker:
    """Marks one recording after another, and keeps count of what it does not use."""

    def __init__(self, annotations: Annotations, settings: Settings, account: Corpus) -> None:
        self.annotations = annotations
        self.settings = settings
        self.account = account
        self.used: set[tuple[object, str]] = set()  # recordings, each with a tier's name
        self.unused: dict[tuple[object, str], str] = {}  # the same, each with its reason
        self.blank_count = 0

    def _chosen(self, recording: Utterance, tiers: list[Tier]) -> list[Tier]:
        wanted = recording.tier or self.settings.tier
        chosen = utterance_tiers(tiers, wanted, source_of(recording.annotations))
        if not aligned_speakers(tiers):
            return chosen
        own = [tier for tier in tiers if folded(tier.participant) == folded(recording.speaker)]
        if recording.speaker and own and not wanted:  # the listed speaker is one of the aligner's
            chosen = [tier for tier in chosen if tier in own] or own[:1]
        found = []
        for tier in chosen:
            is_of_words = holds_small_units(tier) and tier.labelled()
            found.append(_as_turns(tier, tiers, self.settings.piece_s) if is_of_words else tier)
        return found

    def _count(self, recording: Utterance, chosen: list[Tier]) -> None:
        for tier in chosen:
            self.used.add((recording.path, tier.name))
            if tier.gaps:
                self.blank_count += sum(not item.label for item in tier.intervals)
            if tier.untimed and tier.labelled():
                message = f"no times: {counted(tier.untimed, 'annotation')} on '{tier.name}'"
                cause = Unusable(f"{message}, never aligned with the sound", Cause.NO_UTTERANCES)
                self.account.leave_out_file(recording.annotations[0], recording, cause)
        for tier in self.annotations.tiers(recording, points=True):
            if tier.labelled() or tier.untimed:
                key = (recording.path, tier.name)
                if (
                    self.unused.get(key, _ANOTHERS) == _ANOTHERS
                ):  # another row may be of its speaker
                    self.unused[key] = _reason_unused(tier, chosen)

    def mark(self, recording: Utterance) -> list[Utterance]:
        """Its utterances, or none if no annotation marks any."""
        if recording.tier and not recording.annotations:
            raise Unusable(
                f"no annotation: tier '{recording.tier}' needs a TextGrid or ELAN file of its name",
                Cause.NO_ANNOTATION,
            )
        if recording.annotations:
            tiers = self.annotations.tiers(recording)
            chosen = self._chosen(recording, tiers)
            self._count(recording, chosen)
            if chosen or not any(tier.labelled() for tier in tiers):
                return divided(recording, chosen or tiers)
        return []

    def notes(self) -> list[str]:
        notes = []
        counts = Counter((key[1], why) for key, why in self.unused.items() if key not in self.used)
        if counts:
            each = []
            for (name, why), count in counts.items():
                each.append(f"'{name}' in {counted(count, 'recording')} ({why})")
            notes.append(f"Tiers not used as utterances: {listed(each, _TIERS_NAMED)}.")
        if self.blank_count:
            notes.append(f"Not used, being blank: {counted(self.blank_count, 'ELAN annotation')}.")
        return notes


def notes_on_absent_tiers(wanted: str, present: set[str]) -> list[str]:
    """A note for each name or pattern in the `tier` setting that matched no tier."""
    if wanted in present:  # one name, even if it has a comma
        return []
    notes = []
    for pattern in wanted.split(","):
        if pattern and not any(matches(name, pattern) for name in present):
            notes.append(f"No annotation has a tier '{pattern.strip()}'.")
    return notes


def mark_all(
    recordings: list[Utterance], annotations: Annotations, settings: Settings, account: Corpus
) -> list[Parts]:
    """For each recording, the utterances that its manifest row or its annotation marks.

    What is not used goes into the `account`. If tiers must be chosen, the error shows each
    different choice once, so that the user can answer them all together.
    """
    marker = _Marker(annotations, settings, account)
    marked: list[Parts] = []
    message_by_tiers: dict[tuple[str, ...], str] = {}
    for recording in recordings:
        try:
            parts = [recording] if recording.timed else attempt(marker.mark, recording)
        except TierChoiceNeeded as choice:
            message_by_tiers.setdefault(choice.tiers, str(choice))
            continue
        is_named = isinstance(parts, Unusable) or (parts and all(p.participant for p in parts))
        if not recording.speaker and not is_named:
            parts = Unusable(MISPLACED, Cause.MISPLACED)
        marked.append(parts)
    if message_by_tiers:
        raise RhythmlabError("\n".join(list(message_by_tiers.values())[:_CHOICES_SHOWN]))

    marked = with_speakers_named(marked, account)
    account.notes += marker.notes() + annotations.notes()
    requested = {settings.tier, settings.phone_tier, *(row.tier for row in recordings)}
    tier_names = [part for name in requested for part in name.split(",")]
    account.private_names |= annotations.possible_names.union(*map(find_possible_names, tier_names))
    overruled = {file for row in recordings if row.timed for file in row.annotations}
    if overruled:
        files = counted(len(overruled), "annotation file")
        account.notes.append(f"The manifest's times are used, and not the utterances of {files}.")
    return marked
