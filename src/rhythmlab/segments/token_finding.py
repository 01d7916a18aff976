"""From recordings to stop–vowel tokens: by the manifest, a phone tier, or detection."""

from collections import defaultdict
from itertools import pairwise

from rhythmlab.corpus import phones
from rhythmlab.corpus.annotations import Annotations
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable, attempt
from rhythmlab.execution.workers import Resources
from rhythmlab.segments.channel_choice import look_through, note_on_people, with_channels
from rhythmlab.segments.detected_tokens import KIND, add_detected
from rhythmlab.segments.drafts import Drafts
from rhythmlab.segments.marking import mark_all
from rhythmlab.segments.phone_tiers import PhoneTier, note_on_alphabets, phone_tiers_of
from rhythmlab.segments.segmenting import find_utterances
from rhythmlab.segments.token_list import FoundToken, Tokens
from rhythmlab.settings import Settings
from rhythmlab.stops.tokens import Marks

_NEIGHBOURS_WITHIN_S = 0.011  # the vowel must start sooner than this after the stop


def _closure_start(up_to_stop: list[Interval], kind_of: dict[str, str]) -> float | None:
    """Where a stop's closure begins, if the phone before it shows that. None after a pause."""
    *before, stop = up_to_stop
    if before and kind_of[before[-1].label] == phones.CLOSURE:
        stop = before.pop()
    if before and stop.start_s - before[-1].end_s < _NEIGHBOURS_WITHIN_S:
        return stop.start_s
    return None


def _stops_before_vowels(tier: Tier, alphabet: str) -> list[FoundToken]:
    """Each stop that a vowel follows. In a tier that labels closures, stops start at the release."""
    intervals = tier.labelled()
    kind_of = {interval.label: phones.kind(interval.label, alphabet) for interval in intervals}
    at_release = phones.CLOSURE in kind_of.values()
    found = []
    for number, (first, second) in enumerate(pairwise(intervals)):
        if kind_of[first.label] not in phones.PLACES or kind_of[second.label] != phones.VOWEL:
            continue
        if second.start_s - first.end_s < _NEIGHBOURS_WITHIN_S:
            closure_s = _closure_start(intervals[max(number - 2, 0) : number + 1], kind_of)
            marks = Marks(first.start_s, second.start_s, at_release, closure_s=closure_s)
            found.append(FoundToken(marks, second.end_s, first.label.strip(), second.label.strip()))
    return found


def _with_phone_tiers(
    tokens: Tokens, recordings: list[Utterance], annotations: Annotations
) -> list[Utterance]:
    """The recordings that have a phone tier. The others join the exclusions of `tokens`."""
    found = []
    for recording in recordings:
        tiers = attempt(annotations.phone_tiers, recording)
        if isinstance(tiers, Unusable):
            tokens.corpus.exclude(recording, tiers)
        elif not tiers:
            message = "no tokens: it has no consonant in the manifest, and no phone tier"
            tokens.corpus.exclude(recording, Unusable(message, Cause.NO_TOKENS))
        else:
            found.append(recording)
    return found


def _utterances_to_search(
    tokens: Tokens, recordings: list[Utterance], annotations: Annotations, settings: Settings
) -> list[Utterance]:
    """Those that the annotations mark, or else the recordings as they are listed."""
    labelled = _with_phone_tiers(tokens, recordings, annotations)
    if not labelled:
        return []
    utterances = []
    for recording, parts in zip(labelled, mark_all(labelled, annotations, settings, tokens.corpus)):
        if isinstance(parts, Unusable):
            tokens.corpus.exclude(recording, parts)
        else:
            utterances += parts or [recording]
    return utterances


def _add_from_phone_tiers(tokens: Tokens, recordings: list[Utterance], settings: Settings) -> None:
    annotations = Annotations(settings)
    everyone = _utterances_to_search(tokens, recordings, annotations, settings)
    in_use, _ = phone_tiers_of(everyone, annotations, settings)  # all have been read already
    tokens.corpus.notes += note_on_alphabets(in_use)
    tokens.corpus.private_names |= annotations.possible_names
    is_plainly_sampa = _is_plainly_sampa(in_use)
    for tier, alphabet, places in in_use:
        utterances = [everyone[place] for place in places]
        labels = {interval.label for interval in tier.intervals}
        advice = phones.doubt_about_stops(labels, alphabet, settings.phone_labels)
        if advice and not is_plainly_sampa:
            raise RhythmlabError(f"{utterances[0].file}, tier '{tier.name}': {advice}")
        found = _stops_before_vowels(tier, alphabet)
        if found:
            tokens.add_within(utterances, found, alphabet)
        else:
            message = f"no tokens: read as {alphabet}, its phones have no stop before a vowel"
            tokens.corpus.exclude(utterances[0], Unusable(message, Cause.NO_TOKENS))

    with_tier = {place for item in in_use for place in item.places}
    for place, utterance in enumerate(everyone):
        if place not in with_tier:
            message = "no tokens: the phone tiers are other speakers'"
            tokens.corpus.exclude(utterance, Unusable(message, Cause.NO_TOKENS))


def _is_plainly_sampa(in_use: list[PhoneTier]) -> bool:
    """Whether the tiers that are read as SAMPA leave no doubt of it, when taken together."""
    tiers = [item.tier for item in in_use if item.alphabet == "sampa"]
    labels = {interval.label for tier in tiers for interval in tier.intervals}
    return not phones.doubt_about_stops(labels, "sampa", "auto")


def _add_from_manifest(tokens: Tokens, rows: list[Utterance], settings: Settings) -> None:
    """A label is only a token's name here, so one that is unclear costs no more than its place."""
    labels_of: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        labels_of[row.group] |= {row.consonant, row.vowel}
    alphabets = {}
    for group, labels in labels_of.items():
        alphabet = phones.best_alphabet(labels, settings.phone_labels)
        advice = phones.doubt_about_stops(labels, alphabet, settings.phone_labels)
        problem = advice or phones.unexplained_message(labels, alphabet, settings.phone_labels)
        if problem:
            tokens.corpus.notes.append(f"Some tokens may have no place of articulation: {problem}")
        alphabets[group] = alphabet
    for row in rows:
        tokens.add(row, Marks(row.start_s, whole_file=not row.timed), alphabets[row.group])


def find_tokens(listed: Corpus, drafts: Drafts, settings: Settings, resources: Resources) -> Tokens:
    """A manifest row with a consonant is a token. Other rows are recordings to find tokens in."""
    token_rows = [row for row in listed.utterances if row.consonant]
    rest = listed.without_tokens()
    if settings.detect:
        rest = find_utterances(rest, drafts, settings, resources)
    tokens = Tokens(rest.emptied())
    _add_from_manifest(tokens, token_rows, settings)
    if settings.detect:
        add_detected(tokens, rest, drafts, settings, resources)
    else:
        _add_from_phone_tiers(tokens, rest.utterances, settings)
        tokens.corpus.notes += drafts.unused(KIND)
    without_channel = [token for token in tokens.corpus.utterances if not token.channel]
    _, channels = look_through(without_channel, settings, resources)
    tokens.corpus.utterances = with_channels(tokens.corpus.utterances, channels, settings)
    tokens.corpus.notes += note_on_people(tokens.corpus.utterances, channels)
    return tokens


def has_tokens(listed: Corpus, settings: Settings) -> bool:
    """Whether the stops paper can be run on the corpus."""
    if settings.detect:
        return True
    annotations = Annotations(settings)
    for row in listed.utterances:
        if row.consonant:
            return True
        tiers = attempt(annotations.phone_tiers, row)
        if not isinstance(tiers, Unusable) and tiers:
            return True
    return False
