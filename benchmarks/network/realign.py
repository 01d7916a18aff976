"""Align Common Voice again, with a model that has learnt its languages.

python benchmarks/network/realign.py PHONES.json BETTER.json      needs `pip install torch`

PocketSphinx knows only English, so it lets an [r] swallow its vowels, for instance. Here a network
that sees 0.1 s learns the phones from those labels, and places them anew at likely lengths. That
is done several times over.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from labelled import LABELS, MANNER, SILENCE, UNLABELLED, Word, is_english
from model import Network, train

from rhythmlab.acoustics.network import EDGE_FRAMES, VOWEL, levels, network_inputs
from rhythmlab.corpus.audio import read_clip

TAP = "DX"
ROUNDS = 4
STEPS = 700
CHANNELS = 96
DILATIONS = (1, 1, 2)
ACOUSTIC_WEIGHT = 0.6  # neighbouring frames tell much the same
LENGTHS = np.arange(2, 61)  # that a phone may have, in frames
VOWEL_LENGTH = (8, 0.55)  # the median in frames, and the SD of the logarithm
CONSONANT_LENGTH = (7.5, 0.45)
TAP_LENGTH = (4, 0.4)
SHORTEST_PAUSE_FRAMES = 10
PAUSE_COST = 4


def length_scores(label: str) -> np.ndarray:
    """The log probability of each of the `LENGTHS`."""
    median, spread = VOWEL_LENGTH if MANNER[label] == VOWEL else CONSONANT_LENGTH
    if label == TAP:
        median, spread = TAP_LENGTH
    return -((np.log(LENGTHS / median) / spread) ** 2) / 2


def after_phone(best: np.ndarray, sums: np.ndarray, label: str) -> tuple[np.ndarray, np.ndarray]:
    """For each end time, the best score with one more phone, and where that phone starts.

    `best` is the score of all before it by their end time, and `sums` the running sum of its own.
    """
    ends = np.arange(len(best))
    starts = ends[:, np.newaxis] - LENGTHS
    scores = np.where(starts >= 0, (best - sums).take(starts, mode="clip"), -np.inf)
    scores += length_scores(label)
    chosen = scores.argmax(axis=1)
    return scores[ends, chosen] + sums, starts[ends, chosen]


def after_pause(best: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `after_phone`, for a pause of any length, or for none."""
    ends = np.arange(len(best))
    gains = best - sums
    best_so_far = np.maximum.accumulate(np.where(gains == np.maximum.accumulate(gains), ends, 0))
    starts = best_so_far[np.maximum(ends - SHORTEST_PAUSE_FRAMES, 0)]
    paused = gains[starts] + sums - PAUSE_COST
    return np.maximum(paused, best), np.where(paused > best, starts, ends)


def realigned(words: list[Word], frame_scores: np.ndarray) -> list[Word]:
    """The same phones at their most likely times. `frame_scores` has a column for each label."""
    sums = np.pad(ACOUSTIC_WEIGHT * frame_scores.cumsum(axis=0), [(1, 0), (0, 0)])
    best = np.where(np.arange(len(sums)) == 0, 0, -np.inf)
    spoken = [[label for label, _, _ in word] for word in words if word[0][0] in MANNER]
    with_pauses = [[SILENCE]]
    for labels in spoken:
        with_pauses += [labels, [SILENCE]]
    all_starts = []
    for label in [label for labels in with_pauses for label in labels]:
        if label == SILENCE:
            best, starts = after_pause(best, sums[:, 0])
        else:
            best, starts = after_phone(best, sums[:, LABELS.index(label)], label)
        all_starts.append(starts)

    found: list[Word] = []
    end = len(frame_scores)
    for labels in reversed(with_pauses):
        word: Word = []
        for label in reversed(labels):
            start = int(all_starts.pop()[end])
            if start < end:
                word.insert(0, (label, start, end))
            end = start
        if word:
            found.insert(0, word)
    return found


def frame_labels(words: list[Word], frame_count: int) -> np.ndarray:
    """Each frame's manner and phone, with the network's edges."""
    labels = np.zeros((frame_count, 2), np.int8)
    for word in words:
        for label, start, end in word:
            if label in MANNER:
                labels[start:end] = MANNER[label], LABELS.index(label)
    return np.pad(labels, [(EDGE_FRAMES, EDGE_FRAMES), (0, 0)], constant_values=UNLABELLED)


def with_taps(words: list[Word]) -> list[Word]:
    return [[(TAP if name == "R" else name, *times) for name, *times in word] for word in words]


def main(source: Path, target: Path) -> None:
    alignments = json.loads(source.read_text())
    inputs = {}
    for path, words in alignments.items():
        # The aligner's frames are centred about half a frame later than the network's.
        inputs[path] = network_inputs(levels(read_clip(Path(path)).resampled()[128:]))
        if not is_english(Path(path)):
            alignments[path] = with_taps(words)
    all_inputs = np.concatenate(list(inputs.values()))
    torch.manual_seed(0)
    model = Network(all_inputs.shape[1], CHANNELS, DILATIONS)
    for _ in range(ROUNDS):
        counts = {path: len(own) - 2 * EDGE_FRAMES for path, own in inputs.items()}
        labels = np.concatenate([frame_labels(alignments[path], counts[path]) for path in inputs])
        train(model, all_inputs, labels, STEPS)
        shares = np.bincount(labels[labels[:, 1] >= 0, 1], minlength=len(LABELS)) / len(labels)
        for path, own in inputs.items():
            if path.endswith(".mp3"):
                with torch.no_grad():
                    scores = (
                        model(torch.from_numpy(own.T[np.newaxis]))[1][0].log_softmax(0).T.numpy()
                    )
                likelihoods = scores[EDGE_FRAMES:-EDGE_FRAMES] - np.log(np.minimum(shares, 0.05))
                alignments[path] = realigned(alignments[path], likelihoods)
    target.write_text(json.dumps(alignments))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
