"""Checks that what the user says of speakers and channels fits the recording."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rhythmlab.corpus.audio import channel_count, channel_index
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, RhythmlabError, Unusable, attempt
from rhythmlab.formats.words import listed
from rhythmlab.segments.channel_choice import MONO, Channels, channel_for, channel_named
from rhythmlab.segments.drafts import Draft
from rhythmlab.settings import Settings


def without_absent_channels(listed_rows: Corpus) -> Corpus:
    """A copy in which a row that names a further channel of a mono file is excluded.

    The setting `channel` passes over mono files, since it holds for a whole corpus.
    """
    corpus = listed_rows.emptied()
    for row in listed_rows.utterances:
        index = 0 if row.channel in ("", "auto") else channel_index(row.channel)
        if index > 0 and attempt(channel_count, row.path) == 1:
            corpus.exclude(row, Unusable(f"no channel {index + 1}: it is mono", Cause.NO_CHANNEL))
        else:
            corpus.utterances.append(row)
    return corpus


def _channels_of_people(channels: Channels) -> list[str]:
    """As `channel_named` gives them."""
    if channels.people is None:
        return []
    return [str(index + 1) for index in channels.people.channels]


def require_a_channel_each(
    rows_to_cut: Iterable[Utterance], channels: Mapping[Path, Channels], settings: Settings
) -> None:
    """Fail if one person's turns would be measured under the names of several speakers."""
    by_path = defaultdict(list)
    for row in rows_to_cut:
        by_path[row.path].append(row)
    for path, rows in by_path.items():
        named = {row.speaker: channel_named(row, settings) for row in rows}
        of_people = _channels_of_people(channels.get(path, MONO))
        if len(named) == 1 or len(set(named.values()) & set(of_people)) == len(named):
            continue
        problem = "its channels do not tell them apart"
        advice = "Mark each one's turns"
        if of_people:
            problem = f"their rows do not each name one of its channels {listed(of_people)}"
            advice = "Fill in a column 'channel'. Or mark each one's turns"
        raise RhythmlabError(
            f"{rows[0].file} is listed for {listed(named)}, but {problem}. {advice} on a tier of a "
            "TextGrid beside the recording, and name that in a column 'tier'."
        )


def require_own_channel(
    parts: Sequence[Utterance], draft: Draft, channels: Channels, named: str
) -> None:
    """Fail if a correction has the turns of the person on another channel than the `named` one."""
    if not draft.corrected or named not in _channels_of_people(channels):
        return
    own = channel_for(channels, [(part.start_s, part.end_s) for part in parts])
    if own is not None and str(own + 1) != named:
        raise RhythmlabError(
            f"{draft.file} has the turns of the person on channel {own + 1}, but channel {named} "
            "is to be measured. Name their own channel, or move that file away for a new draft."
        )
