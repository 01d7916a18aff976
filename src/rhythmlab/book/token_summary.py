"""Which tokens a corpus has: the stops paper's Table 1, and the examples for its figures."""

import pandas as pd

from rhythmlab.book.corpus_summary import by_group, one_row_each, speaker_counts
from rhythmlab.formats.words import ordered
from rhythmlab.settings import DEFAULTS, Changes


def token_inventory(syllables: pd.DataFrame, *, settings: Changes = None) -> pd.DataFrame:
    """Count each group's speakers and tokens.

    Parameters
    ----------
    syllables : pandas.DataFrame
        A row for each token, with `group`, `speaker`, `gender` and `place`.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers`.

    Returns
    -------
    pandas.DataFrame
        A row for each group and one for all, with a column for each place of articulation.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10, Table 1.

    Examples
    --------
    >>> study, page = rl.open_chapter("tokens")
    >>> rl.book.token_inventory(study.syllables)["tokens"].tolist()
    [16, 16, 32]
    """
    chosen = DEFAULTS.changed(settings)
    places = ordered(syllables.loc[syllables["place"] != "", "place"])
    found = []
    for group, rows in by_group(syllables):
        speakers = speaker_counts(one_row_each(rows, chosen))
        by_place = {place: (rows["place"] == place).sum() for place in places}
        found.append({"group": group, **speakers, "tokens": len(rows), **by_place})
    return pd.DataFrame(found)


def example_tokens(syllables: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The tokens of /k/, as in the paper, or else of the commonest stop that every group has.

    Parameters
    ----------
    syllables : pandas.DataFrame
        A row for each token, with `group` and `consonant`.

    Returns
    -------
    rows : pandas.DataFrame
        Those tokens, or all if the groups share no labelled stop.
    name : str
        What to call them.

    Examples
    --------
    >>> rows, name = rl.book.example_tokens(pd.DataFrame({"group": "A", "consonant": ["t", "k"]}))
    >>> len(rows), name
    (1, '/k/')
    """
    counts = syllables.groupby("consonant")["group"].agg(groups="nunique", tokens="size")
    shared = counts[counts["groups"] == syllables["group"].nunique()]
    if shared.empty:
        return syllables, "all stops"
    if "k" in shared.index:
        consonant = "k"
    elif "K" in shared.index:
        consonant = "K"
    else:
        consonant = shared["tokens"].idxmax()
    name = f"/{consonant}/" if consonant else "all stops"
    return syllables[syllables["consonant"] == consonant], name


def typical_tokens(syllables: pd.DataFrame) -> dict[str, int]:
    """For each group, its token of median length, with the commonest vowel if it has that.

    Parameters
    ----------
    syllables : pandas.DataFrame
        A row for each token, with `group`, `vowel`, `start_s` and `end_s`.

    Returns
    -------
    dict
        Each group's token, by its index in the table.

    Examples
    --------
    >>> table = pd.DataFrame({"group": "A", "vowel": "a", "start_s": 0, "end_s": [0.1, 0.4, 0.2]})
    >>> rl.book.typical_tokens(table)
    {'A': 2}
    """
    commonest = syllables["vowel"].mode()[0]
    found = {}
    for group in ordered(syllables["group"]):
        own = syllables[syllables["group"] == group]
        if commonest in set(own["vowel"]):
            own = own[own["vowel"] == commonest]
        lengths = own["end_s"] - own["start_s"]
        found[group] = int((lengths - lengths.median()).abs().idxmin())
    return found
