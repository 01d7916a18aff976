"""English and Spanish speech: the two voice tracks of Alcachofa Soft's game *Drascula*."""

import hashlib
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rhythmlab.datasets import debian
from rhythmlab.datasets.recordings import Recording
from rhythmlab.errors import Unavailable
from rhythmlab.settings import Settings

PACKAGES = ("drascula", "drascula-spanish")
SHA256 = "7302e5c9d78a803be3f05bd86cb8a2a5a5ae5efb0a86c675128f072cdce2d576"
"""Of the clips that are used, each as its name and then its samples, in order of name."""
_POOL = [f"pool/main/d/drascula/{package}_1.0+ds4-2_all.deb" for package in PACKAGES]
_CLIP_NAME = re.compile(r"drascula/(en|es)/([A-Z]*)(\d+)\.ALS$")  # language, role and number
_RATE_HZ = 11_025
_MARGIN_BYTES = 32  # dropped at each end of a clip
_SHORTEST_S = 6
_FIRST_UNUSED = {"S": 0, "F": 0, "E": 0, "D": 68, "B": 61}  # these roles' clips from this number on
_GROUPS = {"en": "English", "es": "Spanish"}
_WOMAN_ROLE = "BJ"
_ZERO_BYTE = 128  # silence, in unsigned 8-bit sound
_TO_16_BITS = 256

Clips = dict[tuple[str, str, str], bytes]
"""Unsigned 8-bit samples by language, role and number."""


def chosen_clips(packages: Iterable[Path]) -> Clips:
    """The clips of speech that are long enough, in order of name."""
    clips = {}
    for package in packages:
        for name, content in debian.members(package):
            match = _CLIP_NAME.search(name)
            if match is None:
                continue
            language, role, number = match.groups()
            if role in _FIRST_UNUSED and int(number) >= _FIRST_UNUSED[role]:
                continue
            samples = content[_MARGIN_BYTES:-_MARGIN_BYTES]
            if len(samples) >= _SHORTEST_S * _RATE_HZ:
                clips[language, role, number] = samples
    return dict(sorted(clips.items()))


def checksum(clips: Clips) -> str:
    """The SHA-256 of each clip's name and then its samples."""
    digest = hashlib.sha256()
    for name_parts, samples in clips.items():
        digest.update("".join(name_parts).encode())
        digest.update(samples)
    return digest.hexdigest()


def _obtain(raw: Path, settings: Settings) -> Clips:
    given = sorted(raw.glob("drascula*.deb"))
    if len(given) >= len(PACKAGES):
        return chosen_clips(given)
    logging.getLogger("rhythmlab").info("Downloading the dubs corpus (39 MB).")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if settings.debian_mirror:
            debian.fetch_from_mirror(settings.debian_mirror, _POOL, folder)
        else:
            debian.fetch_with_apt(PACKAGES, folder)
        return chosen_clips(folder.glob("*.deb"))


def _speaker(language: str, role: str) -> str:
    if language == "es" and role in ("T", "VB"):  # one actor plays both
        return "T+VB"
    if role == "":
        return "hero"
    return role


def recordings(raw: Path, settings: Settings) -> Iterator[Recording]:
    """From the packages in `raw`, else from the `debian_mirror` setting, else through apt."""
    try:
        clips = _obtain(raw, settings)
        if checksum(clips) != SHA256:
            raise OSError("the clips in the packages have another SHA-256 than expected")
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"The dubs corpus cannot be obtained: {error}. To get it, download the Debian "
            f"packages {' and '.join(PACKAGES)} (39 MB) and put the two .deb files in {raw}, "
            "or name a Debian mirror with --set debian_mirror=ADDRESS "
            "(with make: SET=debian_mirror=ADDRESS)."
        ) from None
    for (language, role, number), content in clips.items():
        labels = {
            "group": _GROUPS[language],
            "speaker": _speaker(language, role),
            "gender": "F" if role == _WOMAN_ROLE else "M",
        }
        unsigned = np.frombuffer(content, np.uint8).astype(np.int16)
        samples = (unsigned - _ZERO_BYTE) * _TO_16_BITS
        yield Recording(f"{language}/{role}{number}.wav", samples, _RATE_HZ, [labels])
