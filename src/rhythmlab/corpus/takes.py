"""One file for each take. People keep a WAV beside its MP3 and its video."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from rhythmlab.corpus.audio import whole_recording
from rhythmlab.corpus.finding import SOUND, VIDEO, fidelity_rank, folded
from rhythmlab.corpus.utterances import Corpus, Utterance
from rhythmlab.errors import Cause, Unusable

_SAYMORE_ENDING = "_standardaudio"  # of the WAV that SayMore makes from a video
_LEAST_CORRELATION = 0.8  # lossy copies pass 0.9, while two words of one speaker can pass 0.7
_OPENINGS_REMEMBERED = 8


def _opening(path: Path) -> np.ndarray:
    """The first half minute at 16 kHz, scaled to a power of 1 in all. Empty if it has no sound."""
    try:
        clip = next(whole_recording(path), None)
    except Unusable:
        clip = None
    if clip is None or np.ptp(clip.recorded) == 0:
        return np.empty(0)
    samples = clip.resampled().astype(float)
    samples -= samples.mean()
    return samples / np.linalg.norm(samples)


def _sound_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two openings have one waveform, at any offset."""
    if len(first) == 0 or len(second) == 0:
        return False
    size = 1 << (len(first) + len(second)).bit_length()
    correlations = np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size).conj())
    return bool(np.abs(correlations).max() > _LEAST_CORRELATION)


def _best_first(rows: Sequence[Utterance]) -> list[Utterance]:
    """An annotated file comes first, since the annotation's times are its own."""
    return sorted(rows, key=lambda row: (-len(row.annotations), fidelity_rank(row.path)))


def _cause(copy: Path, kept: Path, why: str) -> Unusable:
    if copy.suffix.lower() in VIDEO:
        return Unusable(f"video: {kept.name} is used, {why}", Cause.VIDEO)
    return Unusable(f"the same take: {kept.name} is used, {why}", Cause.SAME_TAKE)


def _linked_copies(
    rows: Sequence[Utterance], linked: list[list[Path]]
) -> dict[Utterance, Unusable]:
    """Of the files that one ELAN file links, all but one. Rows with a tier of their own stay."""
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[row.path].append(row)
    copies = {}
    for paths in linked:
        kept: dict[tuple[object, ...], Utterance] = {}
        for row in _best_first([row for path in paths for row in rows_of[path]]):
            first = kept.setdefault((row.tier, row.start_s, row.end_s), row)
            if row.path != first.path:
                copies[row] = _cause(row.path, first.path, "which the same ELAN file links")
    return copies


def _namesakes(rows: Sequence[Utterance]) -> list[list[Utterance]]:
    """The sets of one speaker's rows that differ only in their files' types and folders."""
    alike = defaultdict(list)
    for row in rows:
        stem = folded(row.path.stem).removesuffix(_SAYMORE_ENDING)
        if os.path.splitext(stem)[1] in SOUND:  # as in a.wav.mp3
            stem = os.path.splitext(stem)[0]
        alike[row.group, row.speaker, stem, row.tier, row.start_s, row.end_s].append(row)
    return [found for found in alike.values() if len({row.path.suffix for row in found}) > 1]


def _converted_copies(rows: Sequence[Utterance]) -> dict[Utterance, Unusable]:
    """The files that have the name and the sound of another, in a worse format."""
    opening = lru_cache(_OPENINGS_REMEMBERED)(_opening)

    def is_copy(path: Path, original: Path) -> bool:
        if path.suffix == original.suffix:
            return False
        # A camera has a microphone of its own, so its waveform need not be the recorder's.
        if (
            path.parent == original.parent
            and {path.suffix.lower(), original.suffix.lower()} & VIDEO
        ):
            return len(opening(original)) > 0
        return _sound_alike(opening(original), opening(path))

    copies = {}
    for namesakes in _namesakes(rows):
        kept: list[Path] = []
        for row in _best_first(namesakes):
            original = next((path for path in kept if is_copy(row.path, path)), None)
            if original is None:
                kept.append(row.path)
            else:
                copies[row] = _cause(row.path, original, "which has the same name")
    return copies


def one_file_for_each_take(corpus: Corpus, linked: list[list[Path]]) -> Corpus:
    """The corpus with the further files of a take among its exclusions.

    `linked` has, for each ELAN file that links several recordings, those recordings.
    """
    copies = _linked_copies(corpus.utterances, linked) if linked else {}
    if len({row.path.suffix for row in corpus.utterances}) > 1:
        copies |= _converted_copies([row for row in corpus.utterances if row not in copies])
    if not copies:
        return corpus
    kept = corpus.emptied()
    for row in corpus.utterances:
        if row in copies:
            kept.exclude(row, copies[row])
        else:
            kept.utterances.append(row)
    return kept
