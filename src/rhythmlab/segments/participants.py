"""Whose an utterance is, where an annotation and a folder or manifest both name a speaker."""

import logging
import re
from collections import defaultdict
from dataclasses import replace

from rhythmlab.corpus.finding import folded
from rhythmlab.corpus.tree import MISPLACED
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.formats.labels import Spellings
from rhythmlab.formats.words import counted, listed, ordered

_PLACEHOLDER = (
    r"[\W_]*|x{2,}|n/?a|none|null|unk|default|anon(ymous)?|un(known|specified|identified)"
)
_CHILDES_ROLE = "chi|mot|fat|inv|par|exp|int|adu|sib|bro|sis|gra|grm|grf|aun|unc|tea|stu|obs"
_ROLE = (
    "(target.)?child|mother|father|adult|investigator|interviewer|interviewee|researcher|"
    "experimenter|linguist|fieldworker|speaker|spkr?|talker|participant|informant|consultant|"
    "subject|narrator|sprecher(in)?|locut(eur|rice)|hablante|informante"
)
_NO_NAME = re.compile(rf"{_PLACEHOLDER}|{_CHILDES_ROLE}|{_ROLE}")
# Such as A, P1 and Speaker 12, which may be given anew in each file.
_CODE = re.compile(
    rf"[a-z]|(s|sp|p)?[\W_]*0*[0-3]|(s|sp)?\d|({_CHILDES_ROLE}|{_ROLE})([\W_]*\d+|[\W_][a-z])"
)

Parts = list[Utterance] | Unusable
"""A recording's utterances, or why it has none."""


def is_personal_name(participant: str) -> bool:
    """Tell whether `participant` may identify a person: it is no placeholder, role or code."""
    return not (_NO_NAME.fullmatch(folded(participant)) or _CODE.fullmatch(folded(participant)))


def _assign_pseudonyms(recordings: list[list[Utterance]]) -> dict[tuple[str, str], str]:
    """Map each group and personal name to a name that derives from the listed speakers only.

    A participant takes the first listed speaker under whom they are recorded alone, or else the first
    under whom they are recorded at all. Participants who would share a name are numbered.
    """
    listed_names = {folded(part.speaker) for parts in recordings for part in parts}
    candidates = defaultdict(set)
    for parts in recordings:
        has_others = len({part.participant for part in parts}) > 1
        for part in parts:
            if part.speaker and not part.tier and is_personal_name(part.participant):
                candidates[part.group, part.participant].add((has_others, part.speaker))
    claims = defaultdict(set)  # across the groups, so that paired speakers get one number
    names_by_speaker = defaultdict(list)
    for (group, participant), options in candidates.items():
        has_others, speaker = min(options)
        names_by_speaker[group, speaker].append((has_others, participant))
        claims[speaker].add(participant)
    pseudonyms = {}
    for (group, speaker), names in names_by_speaker.items():
        private = sorted(item for item in names if folded(item[1]) not in listed_names)
        is_taken = any(folded(participant) == folded(speaker) for _, participant in names)
        for has_others, participant in private:
            is_principal = sum(others <= has_others for others, _ in private) == 1 and not is_taken
            number = sorted(claims[speaker]).index(participant) + 1
            pseudonyms[group, participant] = speaker if is_principal else f"{speaker} #{number}"
    return pseudonyms


def _listed_speakers(marked: list[Parts]) -> dict[tuple[str, str], set[str]]:
    """For each group and participant, the speakers under whom their recordings are listed."""
    speakers = defaultdict(set)
    for parts in marked:
        if not isinstance(parts, Unusable):
            for part in parts:
                if part.participant and not part.tier:
                    speakers[part.group, part.participant].add(part.speaker)
    return speakers


def _named(part: Utterance, is_alone: bool, is_local: bool) -> Utterance:
    """With its participant as its speaker, unless a manifest row is about that very tier.

    A participant who `is_local` means someone only within one speaker's recordings. The listed
    gender and details of the speaker are kept only for one who `is_alone` in the recording.
    """
    name = part.participant
    if part.tier or not name or folded(name) == folded(part.speaker):
        return part
    if is_local and (is_alone or not part.speaker):
        return part
    if is_local:
        name = f"{part.speaker} {name}"
    if is_alone:
        return replace(part, speaker=name)
    return replace(part, speaker=name, gender="", of_speaker=())


def _require_one_spelling(marked: list[Parts]) -> None:
    spellings = Spellings("elsewhere")
    for parts in marked:
        if not isinstance(parts, Unusable):
            for part in parts:
                try:
                    spellings.add(part.group, part.speaker)
                except RhythmlabError as problem:
                    raise RhythmlabError(f"The annotation of {part.file}: {problem}") from None


def with_speakers_named(marked: list[Parts], corpus: Corpus) -> list[Parts]:
    """Return each recording's utterances with their final speakers, and add notes to `corpus`.

    A personal name never replaces a listed speaker who stands for that one person. Where the two do
    not correspond, it names the speaker, unless `corpus` is public and needs a pseudonym.
    """
    listed_under = _listed_speakers(marked)
    if not listed_under:
        return marked
    pseudonyms = _assign_pseudonyms([parts for parts in marked if not isinstance(parts, Unusable)])
    local, joining = set(), set()
    for (group, participant), speakers in listed_under.items():
        is_code = _CODE.fullmatch(folded(participant))
        if _NO_NAME.fullmatch(folded(participant)) or (is_code and len(speakers) > 1):
            local.add((group, participant))
        elif len(speakers) > 1:
            joining.add(f"'{participant}' ({listed(ordered(speakers))})")

    def apply_pseudonym(part: Utterance) -> Utterance:
        key = (part.group, part.participant)
        if part.tier or key not in pseudonyms:
            return part
        if corpus.is_public or listed_under[key] == {pseudonyms[key]}:
            return replace(part, speaker=pseudonyms[key])
        return replace(part, pseudonym=pseudonyms[key])

    results: list[Parts] = []
    renamed_count = 0
    for parts in marked:
        if isinstance(parts, Unusable):
            results.append(parts)
            continue
        is_alone = len({part.participant for part in parts}) == 1
        named = [
            apply_pseudonym(_named(part, is_alone, (part.group, part.participant) in local))
            for part in parts
        ]
        if all(part.speaker for part in named):
            results.append(named)
            renamed_count += named != parts
        else:
            results.append(Unusable(MISPLACED, Cause.MISPLACED))
    _require_one_spelling(results)

    numbered = [
        f"{new} is {key[1]}" for key, new in pseudonyms.items() if new not in listed_under[key]
    ]
    if corpus.is_public and numbered:  # the key goes to the terminal only
        logging.getLogger("rhythmlab").warning(
            f"In the results, {listed(numbered, len(numbered))}."
        )

    notes = corpus.notes
    if renamed_count:
        recordings = counted(renamed_count, "recording")
        notes.append(f"The annotations' participants name the speakers of {recordings}.")
    if local:
        names = listed(ordered(f"'{participant}'" for _, participant in local))
        notes.append(
            f"These participants name no one person, so the listed speakers count: {names}."
        )
    if joining:
        notes.append(
            "Each of these participants counts as one person, in the recordings of several listed "
            f"speakers: {listed(ordered(joining))}."
        )
    return results
