"""Each utterance's vowels and consonants as a TextGrid, which the user may correct."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rhythmlab.acoustics.found_intervals import detected_phones
from rhythmlab.acoustics.speech import Phones, Source, prepare
from rhythmlab.corpus.audio import Clip
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, Unusable
from rhythmlab.execution.tasks import Task
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.words import counted
from rhythmlab.segments.clips import for_each_utterance
from rhythmlab.segments.corrected_intervals import (
    TIER,
    format_tier_name,
    get_span,
    list_tier_names,
    read_corrected_phones,
    select_speaker_tier,
)
from rhythmlab.segments.drafts import Drafts, fresh_drafts, note_on_other_tiers
from rhythmlab.segments.phone_tiers import phones_of
from rhythmlab.settings import Settings

_KIND = f".{TIER}"  # comes before .TextGrid in a draft's name
_LABELS = {True: "vowel", False: "consonant", None: "unknown"}


class Labelled(NamedTuple):
    """A corpus, and the phones of each of its utterances. Those without any are to be detected."""

    corpus: Corpus
    phones: list[Phones]
    comparable: list[Phones]
    """Without the phone tiers, unless they cover everything. Detected intervals differ from theirs."""


def _detect(settings: Settings, clip: Clip, _detail: None) -> Phones:
    return detected_phones(prepare(Source(clip.resampled(), clip.start_s, clip.end_s), settings))


def _labelled_or_detected(
    utterances: Sequence[Utterance],
    labelled: Sequence[Phones],
    settings: Settings,
    resources: Resources,
) -> list[Phones | Unusable]:
    unlabelled = [index for index, phones in enumerate(labelled) if not phones]
    task = Task("intervals", partial(_detect, settings), key=settings.channel)
    results = for_each_utterance(task, [utterances[i] for i in unlabelled], settings, resources)
    detected = dict(zip(unlabelled, results))
    return [detected.get(index, phones) for index, phones in enumerate(labelled)]


def _tiers(by_speaker: dict[str, set[Interval]]) -> list[Tier]:
    """People may speak at once, so each gets a tier."""
    tiers = []
    for speaker, intervals in by_speaker.items():
        name = TIER if len(by_speaker) == 1 else format_tier_name(speaker)
        tiers.append(Tier(name, sorted(intervals)))
    return tiers


def _corrections(
    utterances: Sequence[Utterance],
    labelled: Sequence[Phones],
    drafts: Drafts,
    settings: Settings,
    resources: Resources,
) -> tuple[dict[int, Phones], list[str]]:
    """Write the drafts. Then give the user's corrections by each utterance's place, and notes.

    A draft shows the `labelled` phones of an utterance that has any, and else the detected ones.
    """
    found = _labelled_or_detected(utterances, labelled, settings, resources)
    by_path: dict[Path, dict[str, set[Interval]]] = defaultdict(lambda: defaultdict(set))
    utterances_by_path = defaultdict(list)
    for utterance, phones in zip(utterances, found):
        if not isinstance(phones, Unusable):  # measuring will list it with its cause
            own = by_path[utterance.path][utterance.public_speaker]
            for start_s, end_s, is_vowel in phones:
                own.add(Interval(start_s, end_s, _LABELS[is_vowel]))
            utterances_by_path[utterance.path].append(utterance)
    fresh = fresh_drafts({path: _tiers(speakers) for path, speakers in by_path.items()}, resources)
    for path, generated in fresh.items():
        covered = [get_span(utterance, generated) for utterance in utterances_by_path[path]]
        fresh[path] = generated._replace(spans=tuple(covered))
    everyone = [utterance.path for utterance in utterances]
    settled, notes = drafts.settle(fresh, _KIND, everyone, settings, resources)

    corrections = {}
    for index, (utterance, phones) in enumerate(zip(utterances, found)):
        draft = settled.get(utterance.path)
        if draft and draft.corrected and not isinstance(phones, Unusable):
            is_only_speaker = len(by_path[utterance.path]) == 1
            tier = select_speaker_tier(draft, utterance, is_only_speaker=is_only_speaker)
            corrections[index], coverage_notes = read_corrected_phones(
                draft, tier, utterance, phones
            )
            notes += coverage_notes
    used = {TIER, *(name for utterance in utterances for name in list_tier_names(utterance))}
    return corrections, notes + note_on_other_tiers(settled.values(), used)


def _phone_notes(phones: Sequence[Phones], corrections: dict[int, Phones]) -> list[str]:
    notes = []
    labelled = sum(1 for index, own in enumerate(phones) if own and index not in corrections)
    if labelled:
        note = f"Phone tiers give the intervals of {labelled} of {len(phones)} utterances."
        if labelled + len(corrections) < len(phones):
            note += (
                " The rest use detected intervals, which are not comparable. So the differences "
                "that follow a verdict use no phone tier."
            )
        notes.append(note)
    if corrections:
        utterances = counted(len(corrections), "utterance")
        notes.append(f"Your corrections to the intervals of {utterances} were used.")
    return notes


def with_phones(
    corpus: Corpus, drafts: Drafts, settings: Settings, resources: Resources
) -> Labelled:
    """Each utterance's phones, from a corrected TextGrid or a phone tier. With neither, none.

    TextGrids of intervals are written if the settings ask for them, or if an earlier run did. The
    corpus comes back with notes, and without any utterance whose intervals have all been blanked.
    """
    kept = corpus.emptied()
    phones = phones_of(corpus.utterances, settings, kept)
    corrections: dict[int, Phones] = {}
    paths = list(dict.fromkeys(utterance.path for utterance in corpus.utterances))
    drafts = drafts.locate_corrections(paths, _KIND, paths, resources)
    if drafts.directory is not None and (settings.intervals or drafts.has_any(_KIND)):
        corrections, notes = _corrections(corpus.utterances, phones, drafts, settings, resources)
        kept.notes += notes
    kept.notes += _phone_notes(phones, corrections)
    kept_phones, comparable = [], []
    all_labelled = all(own or index in corrections for index, own in enumerate(phones))
    for index, utterance in enumerate(corpus.utterances):
        if corrections.get(index) == ():
            message = "no intervals: it has no vowel or consonant in your corrected TextGrid"
            kept.exclude(utterance, Unusable(message, Cause.NO_ANNOTATION))
        else:
            kept.utterances.append(utterance)
            kept_phones.append(corrections.get(index, phones[index]))
            comparable.append(corrections.get(index, phones[index] if all_labelled else ()))
    return Labelled(kept, kept_phones, comparable)
