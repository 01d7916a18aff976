"""Applying one function to the sound of many utterances. Each file is decoded once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rhythmlab.corpus.audio import Clip, Span, read_spans
from rhythmlab.corpus.utterances import Utterance
from rhythmlab.errors import Unusable, attempt
from rhythmlab.execution.tasks import Task, for_each_file
from rhythmlab.execution.workers import Resources
from rhythmlab.settings import Settings

_SEEKABLE = (".wav", ".flac")
_PIECE_S = 600  # a long file that can seek is shared among the workers in pieces this long


def _apply_to_spans(
    function: Callable[[Clip, Any], Any],
    settings: Settings,
    path: Path,
    items: Sequence[tuple[Span, str, Any]],
) -> list[Any]:
    channel = items[0][1]  # a batch has only one
    if channel:
        settings = replace(settings, channel=channel)
    clips = read_spans(path, [span for span, _, _ in items], settings=settings)
    results = []
    for clip, (_, _, detail) in zip(clips, items, strict=True):
        if isinstance(clip, Unusable):
            results.append(clip)
        else:
            results.append(attempt(function, clip, detail))
    return results


def _batches(utterances: Sequence[Utterance]) -> list[list[int]]:
    """The indices of the utterances that are read together, in order of time."""
    batches: dict[tuple[Path, str, float], list[int]] = defaultdict(list)
    for index in sorted(range(len(utterances)), key=lambda index: utterances[index].start_s):
        utterance = utterances[index]
        piece = 0.0
        if utterance.path.suffix.lower() in _SEEKABLE:
            piece = utterance.start_s // _PIECE_S
        batches[utterance.path, utterance.channel, piece].append(index)
    return list(batches.values())


def for_each_utterance(
    task: Task,
    utterances: Sequence[Utterance],
    settings: Settings,
    resources: Resources,
    details: Sequence[Any] | None = None,
) -> list[Any]:
    """The result of ``function(clip, detail)`` for each utterance, or why it is `Unusable`.

    `details` has whatever else the function must know of each utterance, such as its phones.
    """
    if details is None:
        details = [None] * len(utterances)
    items = []
    for utterance, detail in zip(utterances, details, strict=True):
        items.append(((utterance.start_s, utterance.end_s), utterance.channel, detail))
    batches = _batches(utterances)
    jobs = [(utterances[batch[0]].path, tuple(items[i] for i in batch)) for batch in batches]
    by_file = replace(task, function=partial(_apply_to_spans, task.function, settings))
    results: list[Any] = [None] * len(utterances)
    for batch, outcome in zip(batches, for_each_file(by_file, jobs, resources)):
        for position, index in enumerate(batch):
            results[index] = outcome if isinstance(outcome, Unusable) else outcome[position]
    return results
