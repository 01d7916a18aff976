"""What the analysis of stop consonants found, in words."""

import pandas as pd

from rhythmlab.book.corpus_summary import GROUPS_NAMED
from rhythmlab.formats.words import counted, listed
from rhythmlab.inference.vot import CLASSES
from rhythmlab.settings import DEFAULTS, RATE, Changes

_KINDS_DESCRIBED = 3
_MOSTLY_PERCENT = 50


def describe_tokens(syllables: pd.DataFrame, excluded: int, *, settings: Changes = None) -> str:
    """Say how many tokens there are and, if they were detected, what that means.

    Parameters
    ----------
    syllables : pandas.DataFrame
        A row for each usable token, with its recording's `rate_hz`.
    excluded : int
        How many exclusions there are.
    settings : dict, optional
        Changes to the defaults. This step uses `detect`.

    Returns
    -------
    str

    Examples
    --------
    >>> rl.book.describe_tokens(pd.DataFrame({"rate_hz": [44_100, 44_100]}), excluded=1)
    'The stop analysis uses 2 tokens, and has 1 exclusion.'
    """
    sentence = (
        f"The stop analysis uses {counted(len(syllables), 'token')}, and has "
        f"{counted(excluded, 'exclusion')}."
    )
    if not DEFAULTS.changed(settings).detect:
        return sentence
    top_khz = syllables["rate_hz"].clip(upper=RATE) / 2 / 1000  # half the rate that is analysed
    reach = f"{top_khz.min():.1f}"
    if top_khz.max() > top_khz.min():
        reach += f" to {top_khz.max():.1f}"
    return (
        f"{sentence} Its tokens were detected automatically, in sound that reaches {reach} kHz at "
        "most. Some will not be stops, and without their consonants a group's mix of stops is "
        "unknown."
    )


def _by_group(means: pd.Series, unit: str) -> str:
    return listed((f"{value:.0f}{unit} in {group}" for group, value in means.items()), GROUPS_NAMED)


def describe_vot(speakers: pd.DataFrame) -> list[str]:
    """Say what each group's VOT is, for the commonest kinds of stop.

    Parameters
    ----------
    speakers : pandas.DataFrame
        From `inference.vot_by_speaker`.

    Returns
    -------
    list of str
        A sentence for each of up to three kinds. Values are means of the speakers' means.

    Examples
    --------
    >>> tokens = pd.DataFrame({"group": ["A", "B"], "vot_s": [0.06, 0.025], "consonant": "k"})
    >>> rl.book.describe_vot(rl.inference.vot_by_speaker(tokens.assign(speaker="1", gender="F")))
    ['The lag of /k/ averages 60 ms in A and 25 ms in B.']
    """
    counts = speakers.groupby("kind", sort=False)["tokens"].sum()
    commonest = counts[counts > 0].nlargest(_KINDS_DESCRIBED).index
    sentences = []
    for kind, rows in speakers[speakers["kind"].isin(commonest)].groupby("kind", sort=False):
        means = rows.groupby("group").mean(numeric_only=True)
        measure = "lead" if rows["percent_prevoiced"].mean() > _MOSTLY_PERCENT else "lag"
        lengths = _by_group(means[f"{measure}_ms"].dropna(), " ms")
        if kind in CLASSES:
            shares = _by_group(means["percent"], "%")
            sentences.append(
                f"The share of stops with a {kind} is {shares}. Their {measure} averages {lengths}."
            )
        else:
            sentences.append(f"The {measure} of {kind} averages {lengths}.")
    return sentences


def describe_stop_scores(scores: pd.DataFrame) -> str:
    """Say how well each classifier names the group from the combined features.

    Parameters
    ----------
    scores : pandas.DataFrame
        A row for each `classifier`, with its `balanced_accuracy` and `chance`, or else a `note`.

    Returns
    -------
    str
        Empty if there was no test.

    Examples
    --------
    >>> scores = pd.DataFrame([{"classifier": "SVM", "balanced_accuracy": 0.6, "chance": 0.2}])
    >>> print(rl.book.describe_stop_scores(scores))
    From one stop–vowel syllable, ... accuracy of 60% with SVM; chance is 20%. ...
    """
    untested = scores[scores["balanced_accuracy"].isna()]
    scores = scores.dropna(subset="balanced_accuracy")
    if scores.empty:
        return ""
    gaps = [f" For {row.classifier} there is {row.note}." for row in untested.itertuples()]
    each = listed(
        f"{row.balanced_accuracy:.0%} with {row.classifier}" for row in scores.itertuples()
    )
    return (
        "From one stop–vowel syllable, the combined features name the group with a balanced "
        f"accuracy of {each}; chance is {scores['chance'].iloc[0]:.0%}. These features also hear "
        f"the microphone and the room.{''.join(gaps)}"
    )


def describe_regions(scores: pd.DataFrame) -> str:
    """Say how the burst and the vowel score beside the whole syllable.

    Parameters
    ----------
    scores : pandas.DataFrame
        A row for each `region`, with its `balanced_accuracy`.

    Returns
    -------
    str

    Examples
    --------
    >>> scores = {"region": ["cv", "burst", "vowel"], "balanced_accuracy": [0.7, 0.6, 0.2]}
    >>> print(rl.book.describe_regions(pd.DataFrame(scores)))
    On the same tokens, the ridge scores 60% on the burst alone, 20% on the vowel alone and 70% on
    the whole syllable.
    """
    score = scores.set_index("region")["balanced_accuracy"]
    return (
        f"On the same tokens, the ridge scores {score['burst']:.0%} on the burst alone, "
        f"{score['vowel']:.0%} on the vowel alone and {score['cv']:.0%} on the whole syllable."
    )
