"""Whether the groups can be told apart by their recordings, without the speech."""

import numpy as np
import pandas as pd

from rhythmlab.inference.design import contrast_name, convert_labels_to_text, pairs
from rhythmlab.inference.pair_tests import Pair, permute_pair
from rhythmlab.settings import DEFAULTS, Changes, Settings

NOISE, SPECTRUM, ECHO, LEVEL = "noise", "spectrum", "echo", "level"
_FEATURES = {NOISE: "^rec_noise", SPECTRUM: "^rec_spectrum"}
NOT_SPEECH = "^rec_(noise|spectrum|echo)"
"""All that the check uses and that could move prosody."""
_LEVEL_STRICTNESS = 5  # level is a second test, so it gets alpha / 5, and adds few false alarms
# A difference may be significant, and yet far too small to move prosody.
_LEAST_GAP_DB = 3
_LEAST_BANDWIDTH_GAP_HZ = 300
_LEAST_ECHO_GAP = 0.33  # another way of speaking can move the echo score by less than this
_BANDWIDTH = "rec_spectrum_bandwidth_hz"


def items(cell: str) -> list[str]:
    """The codes in a cell that lists them, such as ``noise, level``."""
    if not cell:
        return []
    return cell.split(", ")


def recording_matters(differs_in: str) -> bool:
    """Whether the check found more than level, which cannot matter: every sound gets one peak."""
    return any(aspect != LEVEL for aspect in items(differs_in))


def _gaps(table: pd.DataFrame, pair: Pair) -> pd.Series:
    """The first group's means minus the second's. Each speaker counts once."""
    by_speaker = table.filter(regex="^rec_").groupby([table["group"], table["speaker"]]).mean()
    means = by_speaker.groupby("group").mean()
    return means.loc[pair[0]] - means.loc[pair[1]]


def _large_enough(gaps: pd.Series) -> bool:
    """Whether the noise, any band of it, or the bandwidth differs by enough to matter."""
    sizes = gaps.filter(regex="|".join(_FEATURES.values())).abs()
    least = np.where(sizes.index == _BANDWIDTH, _LEAST_BANDWIDTH_GAP_HZ, _LEAST_GAP_DB)
    return bool((sizes >= least).any())


def _aspects_that_differ(table: pd.DataFrame, pair: Pair, settings: Settings) -> list[str]:
    """Those that tell the pair apart alone, or both if only together they do."""
    alone = []
    for aspect, features in _FEATURES.items():
        if permute_pair(table, pair, features, settings).p < settings.alpha:
            alone.append(aspect)
    return alone or list(_FEATURES)


def check_recordings(table: pd.DataFrame, *, settings: Changes = None) -> pd.DataFrame:
    """Try to tell each pair of groups apart by what is not speech.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each utterance, with the feature set ``recording``.
    settings : dict, optional
        Changes to the defaults.

    Returns
    -------
    pandas.DataFrame
        A row for each pair: the `balanced_accuracy` from the pauses' noise and the bandwidth,
        with its interval and `p`; `echo_gap`, the first group's echo minus the second's, where 1
        is that of a bare room, with its `p_echo`; `p_level`, from the level alone; and
        `differs_in`, which lists any of ``noise``, ``spectrum``, ``echo`` and ``level``.

    Examples
    --------
    >>> table = rl.datasets.simulated_table((4, 4), features=4)
    >>> table.columns = ["group", "speaker", "rec_noise", "rec_spectrum", "rec_echo", "rec_level"]
    >>> table.loc[table["group"] == "G1", "rec_noise"] += 30
    >>> rl.inference.check_recordings(table)["differs_in"][0]
    'noise'
    """
    chosen = DEFAULTS.changed(settings)
    table = convert_labels_to_text(table)
    level_alpha = chosen.alpha / _LEVEL_STRICTNESS
    rows = []
    for pair in pairs(table):
        together = permute_pair(table, pair, "|".join(_FEATURES.values()), chosen)
        level = permute_pair(table, pair, "^rec_level", chosen, alpha=level_alpha)
        echo, gaps = permute_pair(table, pair, "^rec_echo", chosen), _gaps(table, pair)
        aspects = []
        if together.p < chosen.alpha and _large_enough(gaps):
            aspects = _aspects_that_differ(table, pair, chosen)
        if echo.p < chosen.alpha and abs(gaps["rec_echo"]) >= _LEAST_ECHO_GAP:
            aspects.append(ECHO)
        if level.p <= level_alpha:
            aspects.append(LEVEL)
        rows.append(
            {
                "contrast": contrast_name(*pair),
                **together.columns(),
                "echo_gap": gaps["rec_echo"],
                "p_echo": echo.p,
                "p_level": level.p,
                "differs_in": ", ".join(aspects),
            }
        )
    return pd.DataFrame(rows)
