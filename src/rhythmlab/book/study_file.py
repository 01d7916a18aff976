"""What a study is: a TOML file, the name of a bundled one, or just a corpus."""

import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from rhythmlab.bundle import DATA
from rhythmlab.errors import RhythmlabError, suggestion
from rhythmlab.execution.local_state import compute_record_id, get_state_directory, store_record
from rhythmlab.formats.words import listed
from rhythmlab.segments.drafts import Drafts, open_drafts
from rhythmlab.settings import (
    DEFAULTS,
    DIRECTORY_SETTINGS,
    PLACES,
    TIER_SETTINGS,
    Changes,
    Settings,
)

FORMAT = 1
PARTS = ("rhythm", "stops")
"""The parts that a study can have: one for each paper."""

_RECORD_KEY = "local_record"  # in a run's study file, the id of the complete file on this computer
_OMITTED_KEY = "omitted_settings"  # the tier settings that only the complete file has
_RECORD_CATEGORY = "studies"
_PRIVATE_SETTINGS = {*PLACES, *TIER_SETTINGS}


@dataclass(frozen=True)
class Definition:
    """The keys of a study file. It has a `corpus`, or the name of a bundled `dataset`."""

    format: int = FORMAT
    title: str = ""
    about: str = ""
    corpus: str = ""
    dataset: str = ""
    simulated: bool = False
    parts: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)

    def resolved_settings(self) -> Settings:
        """The defaults, with the study's own settings on top."""
        return DEFAULTS.changed(self.settings)

    def as_toml(self) -> str:
        """The text of a study file. Blank keys are left out."""
        import tomli_w

        return tomli_w.dumps({key: value for key, value in vars(self).items() if value})


def export_definition(definition: Definition) -> str:
    """Return a study file for the results, without paths or tier names.

    The complete definition is stored on this computer, where the returned file resolves to it.
    """
    complete = definition.as_toml()
    record_id = compute_record_id(complete)
    store_record(_RECORD_CATEGORY, record_id, complete.encode())
    settings = {
        name: value for name, value in definition.settings.items() if name not in _PRIVATE_SETTINGS
    }
    public = replace(definition, corpus="", settings=settings)
    omitted = " ".join(name for name in TIER_SETTINGS if name in definition.settings)
    return f'{_RECORD_KEY} = "{record_id}"\n{_OMITTED_KEY} = "{omitted}"\n{public.as_toml()}'


def _restore_private_keys(content: dict[str, Any]) -> None:
    """Add what `export_definition` omitted to a parsed study file, unless the user has supplied it."""
    record_id, omitted = content.pop(_RECORD_KEY), str(content.pop(_OMITTED_KEY, "")).split()
    _require_known_keys(content)
    settings = content.setdefault("settings", {})
    record_path = get_state_directory(_RECORD_CATEGORY) / Path(str(record_id)).name
    if record_path.is_file():
        record = _parsed(record_path)
        content.setdefault("corpus", record.get("corpus", ""))
        for name in record.get("settings", {}).keys() & _PRIVATE_SETTINGS:
            settings.setdefault(name, record["settings"][name])
    remedies = [
        f"the run's setting {name} under [settings]"
        for name in TIER_SETTINGS
        if name in omitted and name not in settings
    ]
    if not content.get("corpus") and not content.get("dataset"):
        remedies.insert(0, 'a first line such as corpus = "../../recordings"')
    if remedies:
        raise RhythmlabError(
            "results contain neither paths nor tier names, and this computer has no record of them. "
            f"Add {listed(remedies)} to this file."
        )


def bundled_studies() -> dict[str, Path]:
    """The study files that come with rhythmlab, by name."""
    return {path.stem: path for path in sorted(DATA.glob("*.toml"))}


def _parsed(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise RhythmlabError("it is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Write a Windows path in 'single quotes'." if "\\" in text else ""
        raise RhythmlabError(f"it is not valid TOML: {error}.{hint}") from None


def _require_known_keys(content: dict[str, Any]) -> None:
    known = [spec.name for spec in fields(Definition)]
    for key, value in content.items():
        if key in DEFAULTS:
            raise RhythmlabError(f"'{key}' belongs under the heading [settings].")
        if key not in known:
            raise RhythmlabError(f"there is no key '{key}'.{suggestion(key, known)}")
        wanted = type(getattr(Definition(), key))
        if type(value) is not wanted:
            raise RhythmlabError(f"'{key}' must be of type {wanted.__name__}.")


def _beside(study_file: Path, name: str) -> str:
    """A path that the study file gives, as seen from its folder."""
    return str(study_file.parent / Path(name.replace("\\", "/")).expanduser())


def _read(path: Path) -> Definition:
    content = _parsed(path)
    if _RECORD_KEY in content:
        _restore_private_keys(content)
    _require_known_keys(content)
    found = Definition(**content)
    if found.format > FORMAT:
        raise RhythmlabError(f"its format, {found.format}, needs a newer rhythmlab.")
    if bool(found.corpus) == bool(found.dataset):
        raise RhythmlabError('it needs one line such as corpus = "recordings".')
    for part in found.parts:
        if part not in PARTS:
            raise RhythmlabError(f"there is no part '{part}'. The parts are {', '.join(PARTS)}.")
    settings = found.resolved_settings()  # a mistake is reported with this file
    for name in DIRECTORY_SETTINGS:
        if settings[name]:
            found.settings[name] = _beside(path, settings[name])
    if not found.corpus:
        return found
    return replace(found, corpus=_beside(path, found.corpus))


def define(source: str | Path, changes: Changes = None) -> Definition:
    """The study that `source` means, with `changes` on top of its settings."""
    if not isinstance(source, str | os.PathLike):
        raise RhythmlabError(
            "A corpus is named by one path, such as its folder or manifest, and this is of type "
            f"{type(source).__name__}. For a sound from load, use measure."
        )
    path = Path(source).expanduser()
    if not path.exists():
        if str(source) not in bundled_studies():
            raise RhythmlabError(f"{source}: there is no such file or folder.")
        path = bundled_studies()[str(source)]
    found = Definition(corpus=str(path))
    if path.suffix.lower() == ".toml":
        try:
            found = _read(path)
        except RhythmlabError as error:
            raise RhythmlabError(f"{path}: {error}") from None
    chosen = found.resolved_settings().changed(changes)
    for name in DIRECTORY_SETTINGS:
        if chosen[name]:  # workers and notebooks may start in other directories
            chosen = chosen.changed({name: os.path.abspath(os.path.expanduser(chosen[name]))})
    unusual = {name: value for name, value in chosen.items() if value != DEFAULTS[name]}
    return replace(found, settings=unusual)


def corpus_path(definition: Definition) -> Path:
    """Where the recordings are. A bundled corpus is made first if need be."""
    name = definition.dataset
    if not name:
        return Path(definition.corpus)
    from rhythmlab.datasets.store import DATASETS, obtain

    if name not in DATASETS:
        raise RhythmlabError(f"There is no bundled dataset '{name}'.{suggestion(name, DATASETS)}")
    return obtain(name, definition.resolved_settings())


def open_study_drafts(
    definition: Definition, output_directory: Path | None, *, writable: bool = True
) -> Drafts:
    """Open the generated TextGrids of a study whose output goes to `output_directory`."""
    settings = definition.resolved_settings()
    return open_drafts(output_directory, Path(definition.corpus), settings, writable=writable)
