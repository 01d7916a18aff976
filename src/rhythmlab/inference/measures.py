"""How the groups differ: a short, fixed list of measures, tested together."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from rhythmlab.inference.design import (
    contrast_name,
    convert_labels_to_text,
    pairs,
    with_enough_speakers,
)
from rhythmlab.inference.mixed.effects import mixed_models
from rhythmlab.inference.multiplicity import holm
from rhythmlab.inference.t_tests import margin_95, two_sided_p
from rhythmlab.inference.voices import as_one_person
from rhythmlab.settings import DEFAULTS, Changes

_COLUMNS = [
    "contrast",
    "measure",
    "unit",
    "first_mean",
    "second_mean",
    "estimate",
    "ci_low",
    "ci_high",
    "p_holm",
]


class Measure(NamedTuple):
    """A feature's column, its unit, and what is said of the group that has more of it."""

    column: str
    unit: str
    more: str
    scale: float = 1


MEASURES = {
    "articulation rate": Measure("est_articulation_rate", "syllables a second", "speaks faster"),
    "pausing": Measure("est_pause_share", "% of the time", "pauses more", scale=100),
    "%V": Measure("est_percent_v", "%", "spends more time on vowels"),
    "nPVI-V": Measure("est_npvi_v", "points", "has vowels that are less even in length"),
    "ΔC": Measure("est_delta_c_ms", "ms", "has consonants that vary more in length"),
    "rPVI-C": Measure("est_rpvi_c_ms", "ms", "alternates more between short and long consonants"),
    "loudness step": Measure(
        "pro_loudness_step_db", "dB", "changes more in loudness from vowel to vowel"
    ),
    "pitch step": Measure(
        "pro_pitch_step_st", "semitones", "changes more in pitch from vowel to vowel"
    ),
    "pitch range": Measure("pro_pitch_range_st", "semitones", "has a wider pitch range"),
}


def _speaker_means(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """One row for each speaker in each of their groups.

    With a row for each utterance, the model would assume that all speakers change alike from one
    group to the other, and one who changes much would pass for all.
    """
    how = dict.fromkeys(names, "mean")
    if "gender" in rows:
        how["gender"] = "first"
    return rows.groupby(["group", "speaker"], as_index=False).agg(how)


def differences(
    table: pd.DataFrame, matched: pd.DataFrame, *, settings: Changes = None
) -> pd.DataFrame:
    """Estimate how far each pair of groups lies apart on nine measures that have plain units.

    The measures are articulation rate, pausing, %V, nPVI-V, ΔC, rPVI-C, the steps in loudness and
    in pitch from vowel to vowel, and pitch range. Each gets the paper's mixed model. With
    `paired_speakers`, it is fitted to each speaker's mean in each group.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, with the set ``voice``: speakers who sound alike count as one.
    matched : pandas.DataFrame
        The same rows with the sets ``established`` and ``prosody``, at matched lengths.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair and `measure`, in its `unit`: the two groups' means, and the `estimate`
        of the first minus the second, with its own 95% interval. `p_holm` is corrected across all
        rows. A group of one speaker has no rows, nor has a measure that cannot be tested.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((20, 20), effect=4, features=1)
    >>> table = table.rename(columns={"y1": "est_percent_v"})
    >>> rl.inference.differences(table, table)[["contrast", "measure", "estimate"]].round()
      contrast measure  estimate
    0  G1 - G2      %V       4.0
    """
    chosen = DEFAULTS.changed(settings)
    table, matched = convert_labels_to_text(table), convert_labels_to_text(matched)
    merged = as_one_person(table, chosen)["speaker"]
    rows = with_enough_speakers(matched.assign(speaker=merged[matched.index]))
    names = [name for name, measure in MEASURES.items() if measure.column in rows]
    if rows["group"].nunique() < 2:
        return pd.DataFrame(columns=_COLUMNS)
    for name in names:
        rows = rows.assign(**{name: MEASURES[name].scale * rows[MEASURES[name].column]})
    if chosen.paired_speakers:
        rows = _speaker_means(rows, names)
    effects = mixed_models(rows, names, settings=replace(chosen, formula=""))
    means = effects.means.set_index(["feature", "group"])["mean"]

    found = []
    for first, second in pairs(rows):
        own = effects.contrasts[effects.contrasts["contrast"] == contrast_name(first, second)]
        for row in own.itertuples():
            reach = margin_95(row.se, row.df)
            found.append(
                {
                    "contrast": row.contrast,
                    "measure": row.feature,
                    "unit": MEASURES[row.feature].unit,
                    "first_mean": means[row.feature, first],
                    "second_mean": means[row.feature, second],
                    "estimate": row.estimate,
                    "ci_low": row.estimate - reach,
                    "ci_high": row.estimate + reach,
                    "p": two_sided_p(row.t, row.df),
                }
            )
    result = pd.DataFrame(found, columns=[*_COLUMNS, "p"])
    return result.assign(p_holm=holm(result["p"].to_numpy(float)))[_COLUMNS]
