"""The text of one cell: tidied on the way in, and kept from starting a formula on the way out."""

import re
import unicodedata

BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "--undefined--"}
"""What people and programs write where they have no value, in lower case."""

# Leading apostrophes match too, so that text which already has one survives `unguard`.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_NO_BREAK_SPACE = "\xa0"
_ZERO_WIDTH = "\u200b\ufeff"


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would calculate. A number needs none."""
    if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def unguard(text: str) -> str:
    """Remove the apostrophe that `guard` added, if it added one."""
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    return text


def tidy(cell: str) -> str:
    """Text with composed accents, and without stray spaces or a guarding apostrophe."""
    text = unicodedata.normalize("NFC", cell).replace(_NO_BREAK_SPACE, " ")
    return unguard(text.strip().strip(_ZERO_WIDTH))
