"""Each utterance's vowels and consonants, where a phone tier gives them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rhythmlab.acoustics.speech import Phones
from rhythmlab.corpus import phones
from rhythmlab.corpus.annotations import Annotations, source_of
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import RhythmlabError, Unusable, attempt
from rhythmlab.formats.words import counted, listed, ordered
from rhythmlab.settings import Settings

_FEWEST_PHONES_IN_A_ROW = 2.5  # with fewer on average, a tier marks only chosen syllables
_LONGEST_GAP_S = 0.01  # between phones that count as being in a row


class PhoneTier(NamedTuple):
    """A phone tier, its alphabet, and the places of the utterances that take their phones from it."""

    tier: Tier
    alphabet: str
    places: list[int]


def _require_explained(found: PhoneTier, utterance: Utterance, setting: str) -> None:
    labels = {interval.label for interval in found.tier.intervals}
    problem = phones.unexplained_message(labels, found.alphabet, setting)
    if problem:
        raise RhythmlabError(
            f"{source_of(utterance.annotations)}, tier '{found.tier.name}': {problem} Correct "
            "them, or name those that are not speech with --set non_speech=A,B. To use no phone "
            "tier: --set phone_labels=none."
        )


def phone_tiers_of(
    utterances: Sequence[Utterance], annotations: Annotations, settings: Settings
) -> tuple[list[PhoneTier], dict[int, Unusable]]:
    """The tiers in use, and by their places the utterances whose annotations cannot be read.

    Fails if no alphabet explains a tier.
    """
    in_use: dict[tuple[object, str], PhoneTier] = {}
    unreadable = {}
    for place, utterance in enumerate(utterances):
        tier = attempt(annotations.phones, utterance)
        if isinstance(tier, Unusable):
            unreadable[place] = tier
        elif tier is not None:
            key = (utterance.path, tier.name)
            in_use.setdefault(key, PhoneTier(tier, "", [])).places.append(place)
    labels = [{interval.label for interval in item.tier.intervals} for item in in_use.values()]
    groups = [utterances[item.places[0]].group for item in in_use.values()]
    alphabets = phones.alphabets_of(labels, groups, settings.phone_labels)
    found = [item._replace(alphabet=name) for item, name in zip(in_use.values(), alphabets)]
    for item in found:
        _require_explained(item, utterances[item.places[0]], settings.phone_labels)
    return found, unreadable


def note_on_alphabets(in_use: Sequence[PhoneTier]) -> list[str]:
    """Which tiers were taken for phones, and how they were read."""
    each = ordered(f"'{item.tier.name}' as {item.alphabet}" for item in in_use)
    return [f"Phone tiers are read so: {listed(each)}."] if each else []


def _nucleus_follows(spoken: list[Interval], index: int, alphabet: str) -> bool:
    if index + 1 == len(spoken) or spoken[index + 1].start_s - spoken[index].end_s > _LONGEST_GAP_S:
        return False
    return phones.is_nucleus(spoken[index + 1].label, alphabet)


def _classed(spoken: list[Interval], alphabet: str) -> Phones:
    """As in Ramus et al., a glide that ends a syllable joins its vowel."""
    found: list[tuple[float, float, bool | None]] = []
    for index, (start_s, end_s, label) in enumerate(spoken):
        if found and phones.is_glide(label, alphabet):
            last_start_s, last_end_s, last_is_vowel = found[-1]
            after_vowel = last_is_vowel and start_s - last_end_s <= _LONGEST_GAP_S
            if after_vowel and not _nucleus_follows(spoken, index, alphabet):
                found[-1] = (last_start_s, end_s, True)
                continue
        if phones.kind(label, alphabet) == phones.UNKNOWN_WORD:
            found.append((start_s, end_s, None))
        else:
            found.append((start_s, end_s, phones.is_nucleus(label, alphabet)))
    return tuple(found)


def _is_running_speech(found: Phones, label_count: int) -> bool:
    """Whether there is a vowel, and the phones follow one another with few gaps."""
    stretch_count = 1
    for (_, end_s, _), (next_start_s, _, _) in pairwise(found):
        if next_start_s - end_s > _LONGEST_GAP_S:
            stretch_count += 1
    has_vowel = any(is_vowel for _, _, is_vowel in found)
    return has_vowel and label_count >= _FEWEST_PHONES_IN_A_ROW * stretch_count


def phones_of(utterances: Sequence[Utterance], settings: Settings, account: Corpus) -> list[Phones]:
    """The phones of each utterance. They are empty where no tier gives all of its speech.

    The `account` gets notes, and the annotations that cannot be read.
    """
    annotations = Annotations(settings)
    in_use, unreadable = phone_tiers_of(utterances, annotations, settings)
    results: list[Phones] = [()] * len(utterances)
    patchy_count = 0
    for tier, alphabet, places in in_use:
        for place in places:
            spoken = tier.within(utterances[place].start_s, utterances[place].end_s).labelled()
            found = _classed(spoken, alphabet)
            if _is_running_speech(found, len(spoken)):
                results[place] = found
            else:
                patchy_count += 1

    for place in {utterances[place].path: place for place in unreadable}.values():
        utterance = utterances[place]
        account.leave_out_file(utterance.annotations[0], utterance, unreadable[place])
    account.notes += note_on_alphabets(in_use) + annotations.notes()
    account.private_names |= annotations.possible_names
    if patchy_count:
        account.notes.append(
            f"In {counted(patchy_count, 'utterance')}, the phone tier has no vowel or only "
            "scattered phones, so vowels and consonants are found in the sound."
        )
    return results
