"""Removing personal names from text that is passed on."""

import re
from collections.abc import Collection

from rhythmlab.formats.labels import as_seen

_WORD = re.compile(r"[^\s\d!-/:-@\[-`{-~]+")  # \w would split a word at its combining marks
_QUOTED = re.compile(r"(?<!\w)'.*?'(?![\w'])")
_MIN_EMBEDDED_LENGTH = 4
_REDACTED = "…"


def redact_names(text: str, names: Collection[str]) -> str:
    """Replace each word of `text` that is a word of one of `names`, or contains a long one."""
    parts = {as_seen(word) for name in names for word in _WORD.findall(name) if len(word) > 1}
    long_parts = [part for part in parts if len(part) >= _MIN_EMBEDDED_LENGTH]

    def redact_word(match: re.Match[str]) -> str:
        word = as_seen(match[0])
        return _REDACTED if word in parts or any(part in word for part in long_parts) else match[0]

    return _WORD.sub(redact_word, text)


def redact_quoted_names(text: str, names: Collection[str]) -> str:
    """Apply `redact_names` to the quoted parts of a message, such as tier names."""
    return _QUOTED.sub(lambda quoted: redact_names(quoted[0], names), text) if names else text
