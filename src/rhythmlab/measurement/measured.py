"""Gathering the workers' results into a table, with an account of what was left out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rhythmlab.acoustics.tracks import Tracks
from rhythmlab.corpus.finding import folded
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, Unusable
from rhythmlab.formats.redaction import redact_quoted_names
from rhythmlab.formats.words import counted, listed, ordered
from rhythmlab.measurement.sets import Rows
from rhythmlab.segments.participants import is_personal_name

_SPEAKERS_NAMED = 4
_WHO = ["group", "speaker", "gender"]
_TIMES = ["start_s", "end_s", "duration_s"]


@dataclass(frozen=True)
class Measured:
    """What came of measuring a corpus.

    Attributes
    ----------
    table : pandas.DataFrame
        The features. Its index is each row's place in `utterances`.
    left_out : pandas.DataFrame
        What could not be measured: each `cause` in words, and its `kind`.
    notes : list of str
        Remarks for the user.
    utterances : list of Utterance
        All that were tried.
    duplicates : set of int
        The places in `utterances` of those that are left out as copies.
    tracks : dict
        By the same places, what a study keeps of each utterance for measuring it again.
    private_names : frozenset of str
        The personal names that public results must not show.
    """

    table: pd.DataFrame
    left_out: pd.DataFrame
    notes: list[str]
    utterances: list[Utterance]
    duplicates: set[int]
    tracks: dict[int, Tracks] = field(default_factory=dict)
    private_names: frozenset[str] = frozenset()

    @property
    def exclusions(self) -> pd.DataFrame:
        """The table of exclusions, as it is published."""
        return self.left_out.drop(columns="kind")


def described(utterances: Sequence[Utterance], columns: Sequence[str]) -> pd.DataFrame:
    """A row for each utterance, with those of its fields that `columns` names."""
    return pd.DataFrame({name: [getattr(u, name) for u in utterances] for name in columns})


def _place(utterance: Utterance) -> str:
    """The file, and for a part of it the time."""
    if not utterance.start_s:
        return utterance.file
    return f"{utterance.file} from {utterance.start_s:g} s"


def _duplicates(
    utterances: Sequence[Utterance], results: Sequence[Rows | Unusable]
) -> dict[int, Unusable]:
    """The cause for each copy that must not count, of utterances with the very same samples.

    The first copy stays if all are in one group. Otherwise nobody knows the sound's group.
    """
    alike = defaultdict(list)
    for index, result in enumerate(results):
        if isinstance(result, Rows):
            alike[result.fingerprint].append(index)
    causes = {}
    for copies in alike.values():
        groups = ordered(utterances[index].group for index in copies)
        left_out, outcome = copies[1:], "which is kept"
        if len(groups) > 1:
            left_out, outcome = copies, f"and so in {listed(groups)} at once"
        for index in left_out:
            other = copies[1] if index == copies[0] else copies[0]
            message = f"duplicate: the same audio as {_place(utterances[other])}, {outcome}"
            causes[index] = Unusable(message, Cause.DUPLICATE)
    return causes


def _left_out(excluded: Sequence[tuple[Utterance, Unusable]]) -> pd.DataFrame:
    utterances = [utterance for utterance, _ in excluded]
    table = described(utterances, ["file", "start_s", "end_s", "group", "speaker"])
    table = table.astype({"start_s": float, "end_s": float})
    table["cause"] = [str(cause) for _, cause in excluded]
    table["kind"] = [cause.kind.value for _, cause in excluded]
    return table


def _feature_table(utterances: Sequence[Utterance], used: Mapping[int, Rows]) -> pd.DataFrame:
    """All rows in one table: the file, the times, who speaks, and then the features."""
    index = np.repeat(list(used), [len(rows.values) for rows in used.values()])
    (names,) = {rows.names for rows in used.values()}  # our own sets always give the same columns
    numbers = np.vstack([rows.values for rows in used.values()])
    values = pd.DataFrame(numbers, index=index, columns=names.split(","))
    labels = described(utterances, ["file", *_WHO]).iloc[index]
    times = [name for name in _TIMES if name in values]
    parts = [labels[["file"]], values[times], labels[_WHO], values.drop(columns=times)]
    return pd.concat(parts, axis=1)


def _note_on_lost_speakers(table: pd.DataFrame, left_out: pd.DataFrame) -> list[str]:
    """Those of whom nothing is left, although their group is."""
    kept = set(zip(table["group"], table["speaker"]))
    groups = {group for group, _ in kept}
    lost = set(zip(left_out["group"], left_out["speaker"])) - kept
    names = ordered(f"{group}/{speaker}" for group, speaker in lost if speaker and group in groups)
    if not names:
        return []
    return [
        f"Nothing is usable of {counted(len(names), 'speaker')}: {listed(names, _SPEAKERS_NAMED)}."
    ]


def _find_private_names(corpus: Corpus) -> frozenset[str]:
    """Find the participants of a public corpus whose personal names are no speaker's name."""
    if not corpus.is_public:
        return frozenset()
    speakers = {folded(name) for name in {utterance.speaker for utterance in corpus.utterances}}
    names = filter(is_personal_name, corpus.private_names)
    return frozenset(name for name in names if folded(name) not in speakers)


def gather(corpus: Corpus, results: Sequence[Rows | Unusable]) -> Measured:
    """Join each utterance's labels to its rows, or to the cause of its exclusion."""
    utterances, excluded, used = corpus.utterances, list(corpus.excluded), {}
    duplicates = _duplicates(utterances, results)
    for index, result in enumerate(results):
        result = duplicates.get(index, result)
        if isinstance(result, Unusable):
            excluded.append((utterances[index], result))
        else:
            used[index] = result
    left_out = _left_out(excluded)
    private_names = _find_private_names(corpus)
    left_out["cause"] = [redact_quoted_names(cause, private_names) for cause in left_out["cause"]]
    notes = [redact_quoted_names(note, private_names) for note in dict.fromkeys(corpus.notes)]
    if not used:
        return Measured(
            pd.DataFrame(), left_out, notes, utterances, set(duplicates), {}, private_names
        )
    table = _feature_table(utterances, used)
    lost = sorted(set(left_out["group"]) - set(table["group"]) - {""})
    notes += [f"Nothing of {group} is usable: see the exclusions." for group in lost]
    notes += _note_on_lost_speakers(table, left_out)
    tracks = {index: rows.tracks for index, rows in used.items() if rows.tracks}
    return Measured(table, left_out, notes, utterances, set(duplicates), tracks, private_names)
