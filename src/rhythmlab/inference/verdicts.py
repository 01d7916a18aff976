"""One verdict for each pair of groups, by one rule.

The speakers are shuffled between the two groups many times, and p is the share of those shuffles
in which a classifier does as well as with the true groups. With several pairs, p is raised to allow
for the many tries, which gives `p_adjusted`. It is significant if it is below `alpha`.

- ``difference``: it is significant, and nothing else explains that.
- ``confounded``: the groups can be told apart, but gender, the recording, length or one person
  under two names could be why.
- ``too_few_speakers``: no result could have been significant. Three speakers against three can be
  shuffled in only ten ways, so their `smallest_p` is 0.1.
- ``no_evidence``: anything else.
"""

from dataclasses import replace

import pandas as pd

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.design import (
    contrast_name,
    convert_labels_to_text,
    pairs,
    people,
    require_two_groups,
)
from rhythmlab.inference.genders import shares_of_women, without_gender
from rhythmlab.inference.lengths import differ_in_length
from rhythmlab.inference.pair_tests import PROSODY, Pair, permute_pair, permute_pair_family
from rhythmlab.inference.recording_check import recording_matters
from rhythmlab.inference.voices import as_one_person
from rhythmlab.settings import DEFAULTS, Changes, Settings

DIFFERENCE = "difference"
NO_EVIDENCE = "no_evidence"
CONFOUNDED = "confounded"
TOO_FEW = "too_few_speakers"
STRONGEST_FIRST = (DIFFERENCE, CONFOUNDED, NO_EVIDENCE, TOO_FEW)
GENDER, RECORDING, LENGTH, VOICES = "gender", "recording", "length", "voices"
"""The doubts: what else could explain a difference."""

_GENDER_GAP = 0.25  # shares of women that are this far apart make gender a suspect


def rule(*, p: float, p_adjusted: float, smallest_p: float, doubts: list[str], alpha: float) -> str:
    """The verdict on one pair. The top of this file explains each."""
    if p_adjusted < alpha:
        return CONFOUNDED if doubts else DIFFERENCE
    if smallest_p >= alpha:
        return TOO_FEW
    if p == smallest_p:  # the best possible result, and still lost to the correction for many pairs
        return TOO_FEW
    if LENGTH in doubts:
        return CONFOUNDED
    return NO_EVIDENCE


def _gender_explains(matched: pd.DataFrame, pair: Pair, settings: Settings) -> bool:
    """Whether the groups differ in gender, and no longer in rhythm once gender is taken out."""
    rows = matched[matched["group"].isin(pair)]
    women = shares_of_women(rows)["share"]
    if women.empty or women.max() - women.min() < _GENDER_GAP:
        return False
    result = permute_pair(without_gender(rows, PROSODY), pair, PROSODY, settings)
    return not result.p < settings.alpha


def _voices_explain(
    matched: pd.DataFrame, merged: pd.Series, pair: Pair, settings: Settings
) -> bool:
    """Whether the difference goes once speakers who sound alike share their `merged` name."""
    rows = matched[matched["group"].isin(pair)]
    names = merged[rows.index]
    if names.nunique() == people(rows, settings).max() + 1:
        return False
    paired = replace(settings, paired_speakers=True)  # one person may be in both groups
    result = permute_pair(rows.assign(speaker=names), pair, PROSODY, paired)
    return not result.p < settings.alpha


def _test_pairs(table: pd.DataFrame, group_pairs: list[Pair], settings: Settings) -> pd.DataFrame:
    results, p_adjusted = permute_pair_family(table, group_pairs, PROSODY, settings)
    rows = []
    for (first, second), result in zip(group_pairs, results):
        names = {"contrast": contrast_name(first, second), "first": first, "second": second}
        rows.append({**names, **result.columns(), "smallest_p": result.smallest_p})
    return pd.DataFrame(rows).assign(p_adjusted=p_adjusted)


def _join_recording_check(recording: pd.DataFrame, group_pairs: list[Pair]) -> list[str]:
    """Return the `differs_in` of each pair, from the row of `recording` that has its `contrast`."""
    differs_in = recording["differs_in"].astype(object).fillna("")
    if "contrast" not in recording:
        if len(recording) == len(group_pairs) == 1:
            return list(differs_in)
        raise RhythmlabError("recording needs the column 'contrast' that check_recordings returns.")
    values_by_contrast = differs_in.groupby(recording["contrast"].to_numpy()).unique().to_dict()
    joined = []
    for first, second in group_pairs:
        contrast = contrast_name(first, second)
        values = values_by_contrast.get(contrast, [])
        if len(values) != 1:
            raise RhythmlabError(
                f"recording must have one result for the contrast '{contrast}', but has {len(values)}."
            )
        joined.append(values[0])
    return joined


def decide(
    table: pd.DataFrame, matched: pd.DataFrame, recording: pd.DataFrame, *, settings: Changes = None
) -> pd.DataFrame:
    """Give each pair of groups a verdict: do they differ in rhythm?

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each whole utterance, with `duration_s` and the sets ``prosody`` and ``voice``.
    matched : pandas.DataFrame
        The prosody of the same rows, measured once the groups' utterances are equally long.
    recording : pandas.DataFrame
        From `check_recordings`. Its rows are matched to the pairs by `contrast`.
    settings : dict, optional
        Changes to the defaults.

    Returns
    -------
    pandas.DataFrame
        A row for each pair, with its `verdict` (``difference``, ``confounded``, ``no_evidence``
        or ``too_few_speakers``), the test behind it, and the `doubts` that confound it.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((4, 4), effect=9, features=1)
    >>> table = table.rename(columns={"y1": "pro_timing_rate"}).assign(gender="", duration_s=9.0)
    >>> recording = pd.DataFrame({"contrast": ["G1 - G2"], "differs_in": ["noise"]})
    >>> rl.inference.decide(table, table, recording)[["verdict", "doubts"]]
          verdict     doubts
    0  confounded  recording
    """
    chosen = DEFAULTS.changed(settings)
    table, matched = convert_labels_to_text(table), convert_labels_to_text(matched)
    require_two_groups(table)
    group_pairs = list(pairs(table))
    recording_differs_in = _join_recording_check(recording, group_pairs)
    whole = _test_pairs(table, group_pairs, chosen)
    # In the names of columns, "unadjusted" means on whole utterances, without matching lengths.
    found = _test_pairs(matched, group_pairs, chosen).assign(
        unadjusted_accuracy=whole["balanced_accuracy"],
        unadjusted_p=whole["p"],
        recording_differs_in=recording_differs_in,
    )
    merged = as_one_person(table, chosen)["speaker"]
    verdicts, all_doubts = [], []
    for row, whole_p in zip(found.itertuples(), whole["p_adjusted"]):
        pair, doubts = (row.first, row.second), []
        if row.p_adjusted < chosen.alpha:
            if _gender_explains(matched, pair, chosen):
                doubts.append(GENDER)
            if recording_matters(row.recording_differs_in):
                doubts.append(RECORDING)
            if _voices_explain(matched, merged, pair, chosen):
                doubts.append(VOICES)
        elif whole_p < chosen.alpha and differ_in_length(table[table["group"].isin(pair)]):
            doubts.append(LENGTH)
        verdict = rule(
            p=row.p,
            p_adjusted=row.p_adjusted,
            smallest_p=row.smallest_p,
            doubts=doubts,
            alpha=chosen.alpha,
        )
        verdicts.append(verdict)
        all_doubts.append(", ".join(doubts))
    found["doubts"] = all_doubts
    found.insert(1, "verdict", verdicts)
    return found
