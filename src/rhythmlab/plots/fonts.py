"""Finding installed fonts for the scripts in users' labels."""

import logging
import unicodedata
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FONT = "DejaVu Sans"
"""The font of every figure. It comes with matplotlib."""
_NO_FONT = (
    "Some labels are in a script that no installed font has, so figures show boxes there. Tables "
    "and text are not affected. Install the Noto fonts (on Debian: fonts-noto), and run again."
)
_UNDRAWN = ("Cc", "Cf")  # Unicode's categories of control and joining characters


def _preference(path: str) -> tuple[bool, bool, str]:
    """A key that sorts regular faces first, and among them those without serifs."""
    return "Regular" not in path, "Sans" not in path, path


@cache
def _installed_fonts() -> list[tuple[str, set[int]]]:
    """Each font's file and the code points that it has, the plain sans faces first."""
    fonts = []
    for path in sorted(font_manager.findSystemFonts(), key=_preference):
        try:
            font = FT2Font(path)
        except OSError, RuntimeError:
            continue
        # The Last Resort font has every character, but draws each as a box.
        if font.scalable and "LastResort" not in path:
            fonts.append((path, set(font.get_charmap())))
    return fonts


@cache
def _warn_once() -> None:
    logging.getLogger("rhythmlab").warning(_NO_FONT)


@cache
def _family_for(character: str) -> str:
    """A font family that can draw the character."""
    if character.isspace():
        return FONT
    usual_font = FT2Font(font_manager.findfont(FONT))
    if usual_font.get_char_index(ord(character)) != 0:  # 0 stands for a missing character
        return FONT
    for path, code_points in _installed_fonts():
        if ord(character) in code_points:
            font_manager.fontManager.addfont(path)
            return FT2Font(path).family_name
    if unicodedata.category(character) not in _UNDRAWN:
        _warn_once()
    return FONT


def families_for(texts: Iterable[str]) -> list[str]:
    """`FONT`, and after it the font families that the characters of `texts` need."""
    families = [FONT]
    for character in sorted(set("".join(texts))):
        if character.isascii():
            continue
        family = _family_for(character)
        if family not in families:
            families.append(family)
    return families
