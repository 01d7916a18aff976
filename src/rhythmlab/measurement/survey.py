"""A quick look at every utterance: whether it is usable, its sample rate, clipping and voice."""

from functools import partial

import numpy as np

from rhythmlab.acoustics.voice import voice_features
from rhythmlab.corpus.audio import Clip
from rhythmlab.corpus.utterances import Corpus
from rhythmlab.execution.tasks import Task
from rhythmlab.execution.workers import Resources
from rhythmlab.measurement.measured import Measured, gather
from rhythmlab.measurement.sets import (
    Rows,
    packed,
    require_a_window,
    require_speech,
    speech_of,
    window_rows,
)
from rhythmlab.segments.clips import for_each_utterance
from rhythmlab.settings import RhythmSettings, Settings, SoundSettings

_AT_THE_PEAK = 0.999  # a sample with this share of the highest or lowest value counts as at it


def clipped_share(samples: np.ndarray) -> float:
    """The share of samples that stay at the highest or the lowest value for a second sample."""
    at_top = samples >= _AT_THE_PEAK * samples.max()
    at_bottom = samples <= _AT_THE_PEAK * samples.min()
    at_peak = at_top | at_bottom
    return np.count_nonzero(at_peak[1:] & at_peak[:-1]) / len(samples)


def _survey_clip(settings: Settings, clip: Clip, _: None) -> Rows:
    speech = speech_of(clip, settings)
    require_a_window(speech)
    require_speech(speech, quickly=True)
    found = {"rate_hz": clip.rate, "clipped": clipped_share(clip.recorded)}
    return packed(window_rows(speech, [found, voice_features(speech)]), clip)


def survey(corpus: Corpus, settings: Settings, resources: Resources) -> Measured:
    """The rows that the features would have, with `rate_hz`, `clipped` and the set `voice`."""
    key = settings.of(SoundSettings, RhythmSettings)
    task = Task("check", partial(_survey_clip, settings), key)
    return gather(corpus, for_each_utterance(task, corpus.utterances, settings, resources))
