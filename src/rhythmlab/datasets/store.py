"""Making each bundled corpus once, in a folder of our own."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from rhythmlab.bundle import DATA, INSTALLED
from rhythmlab.datasets import dubs, simulated, simulated_stops
from rhythmlab.datasets.recordings import Recording, write_corpus
from rhythmlab.settings import Settings

DATASETS: dict[str, Callable[[Settings], Iterable[Recording]]] = {
    "dubs": lambda settings: dubs.recordings(raw_folder(), settings),
    "simulated": lambda settings: simulated.recordings(),
    "simulated-stops": lambda settings: simulated_stops.recordings(),
}
"""Each bundled corpus, and the function that makes its recordings."""
_SOURCE_FILES = {
    "dubs": ("dubs.py",),
    "simulated": ("signals.py", "simulated.py"),
    "simulated-stops": ("signals.py", "simulated.py", "simulated_stops.py"),
}
_ANY_STAMP = "." + "[0-9a-f]" * 64  # a dot and a SHA-256


def raw_folder() -> Path:
    """Where the bundled corpora are kept."""
    chosen = os.environ.get("RHYTHMLAB_DATA")
    if chosen:
        return Path(chosen)
    if INSTALLED:
        return user_data_path("rhythmlab") / "raw"
    return DATA / "raw"


def _stamp_name(name: str) -> str:
    """The name of an empty file that marks a corpus as made by the present code."""
    digest = hashlib.sha256()
    for file in _SOURCE_FILES[name]:
        digest.update(Path(__file__).with_name(file).read_bytes())
    return f".{digest.hexdigest()}"


def _make(name: str, folder: Path, settings: Settings) -> None:
    """Write the corpus beside `folder`, and move its files in once all are whole."""
    logging.getLogger("rhythmlab").info(f"Preparing the {name} corpus.")
    draft = folder.with_name(f".{name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    write_corpus(DATASETS[name](settings), draft)
    shutil.copytree(draft, folder, dirs_exist_ok=True, copy_function=os.replace)
    shutil.rmtree(draft)


def obtain(name: str, settings: Settings) -> Path:
    """The corpus's manifest. The corpus is made again if the code that makes it has changed."""
    folder = raw_folder() / name
    stamp = folder / _stamp_name(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{name}.lock")):
        if not stamp.exists():
            _make(name, folder, settings)
            for old_stamp in folder.glob(_ANY_STAMP):
                old_stamp.unlink()
            stamp.touch()
    return folder / "manifest.csv"
