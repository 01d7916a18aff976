"""One speaker's utterances, from the words that an aligner has timed for several speakers."""

from bisect import bisect_left
from collections.abc import Sequence

from rhythmlab.corpus.tiers import Interval

_BREAK_S = 2.0  # a pause of this length ends an utterance
_LONGEST_RATIO = 1.5  # an utterance longer than this many times the target is divided


def _stretches(words: Sequence[Interval], others: Sequence[Interval]) -> list[list[Interval]]:
    """The runs of words with no long pause, and no other speaker's word, between them."""
    middles_s = sorted((word.start_s + word.end_s) / 2 for word in others)
    stretches = [[words[0]]]
    for word in words[1:]:
        pause_start_s = stretches[-1][-1].end_s
        between = bisect_left(middles_s, word.start_s) - bisect_left(middles_s, pause_start_s)
        if between > 0 or word.start_s - pause_start_s >= _BREAK_S:
            stretches.append([])
        stretches[-1].append(word)
    return stretches


def _pieces(words: list[Interval], target_s: float) -> list[list[Interval]]:
    """A long stretch is divided at the longest pause in its middle half, again and again."""
    if len(words) < 2 or words[-1].end_s - words[0].start_s <= _LONGEST_RATIO * target_s:
        return [words]
    middle = len(words) // 2
    options = range(max(len(words) // 4, 1), 3 * len(words) // 4 + 1)
    nearest_first = sorted(options, key=lambda index: abs(index - middle))
    cut = max(nearest_first, key=lambda index: words[index].start_s - words[index - 1].end_s)
    return _pieces(words[:cut], target_s) + _pieces(words[cut:], target_s)


def turns(words: Sequence[Interval], others: Sequence[Interval], target_s: float) -> list[Interval]:
    """Utterances of about `target_s` at most, each from the start of a word to the end of one."""
    found = []
    for stretch in _stretches(words, others):
        for piece in _pieces(stretch, target_s):
            found.append(Interval(piece[0].start_s, piece[-1].end_s, piece[0].label))
    return found
