"""How two groups differ, in words and units."""

import math

import pandas as pd

from rhythmlab.formats.words import listed
from rhythmlab.inference.measures import MEASURES

_NAMED = ("%V", "nPVI-V", "ΔC", "rPVI-C")  # the words for the others say what was measured
_DIGITS = 2  # of a difference. Its interval and the means get as many decimals.


def _clause(row: pd.Series) -> str:
    """What the group with the higher mean does, with the figures that show it."""
    size = abs(row["estimate"])
    decimals = max(_DIGITS - 1 - math.floor(math.log10(size)), 0)
    lower, higher = sorted([row["first_mean"], row["second_mean"]])
    least, most = sorted([abs(row["ci_low"]), abs(row["ci_high"])])
    unit = row["unit"] if row["unit"].startswith("%") else f" {row['unit']}"
    name = f"{row['measure']} " if row["measure"] in _NAMED else ""
    return (
        f"{MEASURES[row['measure']].more} ({name}{higher:.{decimals}f} against "
        f"{lower:.{decimals}f}{unit}; difference {size:.{decimals}f}, "
        f"interval {least:.{decimals}f}–{most:.{decimals}f})"
    )


def in_words(found: pd.DataFrame, first: str, second: str) -> str:
    """A sentence for each of two groups that has more of something. `found` has significant rows."""
    clauses: dict[str, list[str]] = {}
    for _, row in found.iterrows():
        group = first if row["estimate"] > 0 else second
        clauses.setdefault(group, []).append(_clause(row))
    return " ".join(f"{group} {listed(own, len(own))}." for group, own in clauses.items())
