"""From recordings to utterances: by their annotations, or by cutting them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from rhythmlab.corpus.annotations import Annotations
from rhythmlab.corpus.tiers import Tier
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable, attempt
from rhythmlab.execution.tasks import Task, for_each_file
from rhythmlab.execution.workers import Resources
from rhythmlab.segments import cut_notes, draft_tiers, speaker_checks
from rhythmlab.segments.channel_choice import (
    MONO,
    Channels,
    channel_named,
    holds_others_turns,
    look_through,
    note_on_people,
    with_channels,
)
from rhythmlab.segments.cutting import draft_of
from rhythmlab.segments.drafts import Draft, Drafts, note_on_other_tiers
from rhythmlab.segments.marking import divided, mark_all, notes_on_absent_tiers
from rhythmlab.segments.roles import LABELS, MUSIC, NO_SPEECH, WHISPER
from rhythmlab.settings import Settings

_CAUSES = {
    LABELS[MUSIC]: Cause.MUSIC,
    LABELS[WHISPER]: Cause.WHISPER,
    LABELS[NO_SPEECH]: Cause.SILENT,
}
_NO_TIER_OF_UTTERANCES = Unusable(
    "no tier of it holds utterances, so its recording is cut as if it had none. Any phone tier is "
    "still used. To take utterances from a tier, name it with --set tier=NAME",
    Cause.UNUSED_ANNOTATION,
)


def _to_cut(
    unmarked: list[Utterance],
    long_paths: set[Path],
    channels: Mapping[Path, Channels],
    settings: Settings,
) -> dict[Path, tuple[str, ...]]:
    """The recordings that cannot be one utterance, each with the channels that its rows name."""
    wanted = defaultdict(set)
    for row in unmarked:
        wanted[row.path].add(channel_named(row, settings))
    to_cut = {}
    for path, named in wanted.items():
        own = channels.get(path, MONO)
        if path in long_paths or any(holds_others_turns(own, name) for name in named):
            to_cut[path] = tuple(sorted(named))
    return to_cut


def _cut(
    to_cut: Mapping[Path, tuple[str, ...]],
    channels: Mapping[Path, Channels],
    listed: Corpus,
    drafts: Drafts,
    settings: Settings,
    resources: Resources,
) -> tuple[dict[Path, Draft | Unusable], list[str]]:
    """For each recording, its draft, the user's correction of that, or why it has neither.

    With them come notes on corrections that are not used.
    """
    all_paths = [recording.path for recording in listed.utterances]
    drafts = drafts.locate_corrections(list(to_cut), "", all_paths, resources)
    corrected = drafts.blanks_for_corrected(list(to_cut), "", all_paths, resources)
    jobs = []
    for path, named in to_cut.items():
        if path not in corrected:
            jobs.append((path, (channels.get(path, MONO), named)))
    used = ("piece_s", "one_speaker", "speech_only", "f0_min_hz", "f0_max_hz")
    task = Task("turns", partial(draft_of, settings), key=[settings[name] for name in used])
    made = dict(zip([path for path, _ in jobs], for_each_file(task, jobs, resources)))
    cuts = {path: corrected.get(path) or made[path] for path in to_cut}
    fresh = {path: draft for path, draft in cuts.items() if isinstance(draft, Draft)}
    settled, notes = drafts.settle(fresh, "", all_paths, settings, resources)
    return cuts | settled, notes


def _nothing_left(set_aside_s: Mapping[str, float]) -> Unusable:
    if not set_aside_s:
        return Unusable("silent: no speech was found in it", Cause.SILENT)
    cause = _CAUSES.get(max(set_aside_s, key=set_aside_s.__getitem__), Cause.OTHER_VOICES)
    return Unusable(f"all of it is set aside, as {cut_notes.reasons(set_aside_s)}", cause)


class _Divider:
    """Divides one recording after another by its draft, and keeps what is to be said of them."""

    def __init__(self, settings: Settings, channels: Mapping[Path, Channels]) -> None:
        self.settings = settings
        self.channels = channels
        self.notes: list[str] = []
        self.undecided: list[tuple[Utterance, Draft]] = []

    def _note_other_tiers(self, draft: Draft, measured: list[Tier]) -> None:
        known = [tier.name for tier in draft.tiers if tier in measured or draft_tiers.is_ours(tier)]
        self.notes += note_on_other_tiers([draft], known)

    def divide(
        self, recording: Utterance, draft: Draft | Unusable, named: tuple[str, ...]
    ) -> list[Utterance]:
        """Its utterances. There are none while the user has yet to choose between two people."""
        if isinstance(draft, Unusable):
            raise draft
        channel = channel_named(recording, self.settings)
        name, second_name = draft_tiers.tier_names(channel, named)
        source = draft.file or Path(recording.file)
        measured = draft_tiers.measured_tiers(draft, name, self.settings.tier, source)
        if measured is None:
            self.undecided.append((recording, draft))
            return []
        set_aside_s = draft_tiers.set_aside_s(draft, measured, second_name)
        tiers = [draft_tiers.without_set_aside(tier) for tier in measured]
        if not draft.corrected and not tiers[0].labelled():
            raise _nothing_left(set_aside_s)
        self._note_other_tiers(draft, measured)
        parts = divided(replace(recording, drafted=True, corrected=draft.corrected), tiers)
        parts = draft_tiers.with_interruptions(parts, draft, measured, second_name)
        own = self.channels.get(recording.path, MONO)
        speaker_checks.require_own_channel(parts, draft, own, channel)
        self.notes += cut_notes.note_on_set_aside(parts, set_aside_s, draft.duration_s)
        return parts

    def require_decided(self) -> None:
        """Fail with one message for all recordings in which two people speak about equally."""
        if self.undecided:
            on_channels = []
            for row, _ in self.undecided:
                if self.channels.get(row.path, MONO).people:
                    on_channels.append(row.file)
            raise RhythmlabError(cut_notes.choice_of_voice(self.undecided, on_channels))


def find_utterances(
    listed: Corpus, drafts: Drafts, settings: Settings, resources: Resources
) -> Corpus:
    """The corpus with each whole recording divided, where it has an annotation or is long."""
    listed = speaker_checks.without_absent_channels(listed)
    corpus = listed.emptied()
    annotations = Annotations(settings)
    marked = mark_all(listed.utterances, annotations, settings, corpus)
    long_paths, channels = look_through(listed.utterances, settings, resources)
    unmarked = [row for row, parts in zip(listed.utterances, marked) if parts == []]
    to_cut = _to_cut(unmarked, long_paths, channels, settings)
    rows_to_cut = [row for row in unmarked if row.path in to_cut]
    speaker_checks.require_a_channel_each(rows_to_cut, channels, settings)
    cuts, notes_on_corrections = _cut(to_cut, channels, listed, drafts, settings, resources)

    divider = _Divider(settings, channels)
    for recording, parts in zip(listed.utterances, marked):
        path = recording.path
        if parts == [] and path in cuts:
            parts = attempt(divider.divide, recording, cuts[path], to_cut[path])
            for file in recording.annotations:
                corpus.leave_out_file(file, recording, _NO_TIER_OF_UTTERANCES)
        elif parts == []:
            parts = [recording]  # short enough to be one utterance
        if isinstance(parts, Unusable):
            corpus.exclude(recording, parts)
        else:
            corpus.utterances += parts
    divider.require_decided()
    corpus.utterances = with_channels(corpus.utterances, channels, settings)

    corpus.notes += notes_on_corrections
    used_drafts = [draft for draft in cuts.values() if isinstance(draft, Draft)]
    present = annotations.names | {tier.name for draft in used_drafts for tier in draft.tiers}
    corpus.notes += notes_on_absent_tiers(settings.tier, present)
    if used_drafts:
        corpus.notes.append(cut_notes.note_on_cutting(used_drafts, settings))
    corpus.notes += divider.notes + note_on_people(corpus.utterances, channels)
    return corpus
