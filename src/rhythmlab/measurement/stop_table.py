"""The features of every stop–vowel token of a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rhythmlab.corpus.audio import Clip
from rhythmlab.errors import Cause, Unusable
from rhythmlab.execution.files import digest
from rhythmlab.execution.tasks import Task
from rhythmlab.execution.workers import HERE_UNCACHED, Resources
from rhythmlab.formats.words import ordered
from rhythmlab.limits import TOKEN_S
from rhythmlab.measurement.measured import Measured, described, gather
from rhythmlab.measurement.sets import Rows
from rhythmlab.segments.clips import for_each_utterance
from rhythmlab.segments.token_list import Tokens
from rhythmlab.settings import RATE, REGIONS, Settings, SoundSettings, StopSettings
from rhythmlab.stops.token_features import NAMES, token_features
from rhythmlab.stops.tokens import CONTEXT_S, Marks, Token, locate

_COLUMNS = ",".join(["start_s", "end_s", "vot_s", *NAMES, "rate_hz", "lead_s", "lag_s"])
_TIME_DECIMALS = 6


def _token(clip: Clip, marks: Marks) -> Token:
    """The token in a clip that starts `CONTEXT_S` before it, where the file allows."""
    if clip.end_s - marks.start_s > TOKEN_S:
        raise Unusable(f"too long: a token may last up to {TOKEN_S} s", Cause.TOO_LONG)
    return locate(clip.resampled(), marks.counted_from(clip.start_s))


def _measure_token(settings: Settings, clip: Clip, marks: Marks) -> Rows:
    """A row for each of the `REGIONS`."""
    token = _token(clip, marks)
    bounds = np.array([(region.start, region.stop) for region in token.regions().values()])
    times = clip.start_s + token.offset_s + bounds / RATE
    values = np.column_stack(
        [
            times.round(_TIME_DECIMALS),
            np.full(len(REGIONS), token.vot_s),
            token_features(token, settings=settings),
            np.tile([clip.rate, token.lead_s, token.lag_s], (len(REGIONS), 1)),
        ]
    )
    return Rows(_COLUMNS, values, digest(clip.recorded.data))


def _for_each_token(
    task: Task, tokens: Tokens, chosen: Sequence[int], settings: Settings, resources: Resources
) -> list[Any]:
    spans = []
    for index in chosen:
        token = tokens.corpus.utterances[index]
        spans.append(replace(token, start_s=max(token.start_s - CONTEXT_S, 0)))
    marks = [tokens.marks[index] for index in chosen]
    return for_each_utterance(task, spans, settings, resources, marks)


def _places_note(table: pd.DataFrame) -> list[str]:
    """The mapping from label to place that was used, if any token has a label."""
    known = table[table["consonant"] != ""].groupby("place")["consonant"].unique()
    parts = [f"{place or 'none'}: {' '.join(ordered(labels))}" for place, labels in known.items()]
    if not parts:
        return []
    return [f"Places of articulation. {'; '.join(parts)}."]


def measure_stops(tokens: Tokens, settings: Settings, resources: Resources) -> Measured:
    """The stops paper's features, in a row for each token and region."""
    task = Task(
        "stops", partial(_measure_token, settings), settings.of(SoundSettings, StopSettings)
    )
    results = _for_each_token(task, tokens, range(len(tokens.marks)), settings, resources)
    measured = gather(tokens.corpus, results)
    table = measured.table
    if table.empty:
        return measured
    labels = described(tokens.corpus.utterances, ["consonant", "vowel"]).iloc[table.index]
    labels = labels.assign(region=np.tile(REGIONS, len(table) // len(REGIONS)))
    for name in labels:
        table.insert(table.columns.get_loc("vot_s"), name, labels[name].to_numpy())
    table.insert(table.columns.get_loc("lead_s"), "place", np.array(tokens.places)[table.index])
    return replace(measured, notes=measured.notes + _places_note(table))


def load_tokens(tokens: Tokens, chosen: Sequence[int], settings: Settings) -> list[Token]:
    """The sound and the landmarks of a few tokens, given by their place in `tokens`."""
    return _for_each_token(Task("tokens", _token), tokens, chosen, settings, HERE_UNCACHED)
