"""What the user is told about the cutting of long recordings."""

from collections.abc import Mapping, Sequence

from rhythmlab.corpus.utterances import Utterance
from rhythmlab.formats.words import counted, listed
from rhythmlab.segments.channel_choice import HOW_TO_CHOOSE, different_people
from rhythmlab.segments.draft_tiers import (
    EQUAL_TIERS,
    SET_ASIDE_TIER,
    TIER,
    labelled_s,
    without_set_aside,
)
from rhythmlab.segments.drafts import Draft
from rhythmlab.settings import Settings


def reasons(set_aside_s: Mapping[str, float]) -> str:
    """``other voice 12.0 s and overlap 0.4 s``, with the largest first."""
    largest_first = sorted(set_aside_s.items(), key=lambda item: -item[1])
    return listed(f"{reason} {length_s:.1f} s" for reason, length_s in largest_first)


def note_on_set_aside(
    parts: Sequence[Utterance], set_aside_s: Mapping[str, float], duration_s: float
) -> list[str]:
    """How much of one recording is not measured, and why. The `parts` are what is."""
    if not set_aside_s:
        return []
    lost_s = sum(set_aside_s.values())
    kept_s = sum((part.end_s or duration_s) - part.start_s for part in parts)
    return [
        f"Set aside in {parts[0].file}: {lost_s:.1f} s of {duration_s:.0f} s "
        f"({lost_s / duration_s:.0%}), as {reasons(set_aside_s)}. "
        f"Kept for {parts[0].speaker}: {kept_s:.1f} s."
    ]


def note_on_cutting(used: Sequence[Draft], settings: Settings) -> str:
    """One note for all the recordings that were cut."""
    recordings = counted(len(used), "long recording")
    if settings.one_speaker:
        note = f"Cut at pauses: {recordings}, with one speaker in each, as one_speaker says."
    else:
        note = (
            f"Cut at pauses and changes of voice: {recordings}. Unless you chose another, the "
            f"person who speaks most is measured. What is set aside is on the tier '{SET_ASIDE_TIER}'."
        )
    note += " To change the cuts, correct the TextGrids in the results' annotations folder."
    corrected = [draft for draft in used if draft.corrected]
    if corrected:
        note += f" Your corrections to {len(corrected)} of them were used."
    return note


def _equal_voices(recording: Utterance, draft: Draft) -> str:
    voices = []
    for tier in map(without_set_aside, draft.tiers):
        if tier.name in EQUAL_TIERS and tier.labelled():
            start_s = tier.labelled()[0].start_s
            voices.append(f"'{tier.name}' has {labelled_s(tier):.0f} s, from {start_s:.1f} s on")
    where = f" Its draft is {draft.written}." if draft.written else ""
    if draft.corrected:
        where += " You have edited it, so one_speaker and channel no longer change it."
    return f"  {recording.file}: {', and '.join(voices) or 'they speak at once'}.{where}"


def choice_of_voice(undecided: Sequence[tuple[Utterance, Draft]], on_channels: list[str]) -> str:
    """The message that asks who is to be measured. `on_channels` names those with one for each."""
    lines = ["Two people speak about equally, so you must say who is to be measured."]
    lines += [_equal_voices(recording, draft) for recording, draft in undecided]
    if not all(draft.written for _, draft in undecided):
        lines.append("A command that writes results (run, or features with -o) writes the drafts.")
    lines.append(
        f"Open each draft with its sound in Praat, rename that person's tier to '{TIER}', save it "
        "under the same name, and run again. Or choose for all recordings at once, as in "
        f'--set tier="{EQUAL_TIERS[1]}". If both voices are one person\'s, add '
        "--set one_speaker=true."
    )
    if on_channels:
        lines.append(
            f"{different_people(on_channels)} For those there is an easier way. {HOW_TO_CHOOSE}"
        )
    return "\n".join(lines)
