"""The folder in which a run is built, and through which it talks to its notebooks."""

import json
import pickle
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rhythmlab.book.study import Study
from rhythmlab.errors import Skipped
from rhythmlab.execution.publishing import STATE

STUDY_FILE = f"{STATE}/study.toml"
BUILD_VARIABLE = "RHYTHMLAB_BUILD"
"""The environment variable that tells a notebook where the workspace is."""
CHAPTER_VARIABLE = "RHYTHMLAB_CHAPTER"
"""And the one that tells it its own name."""
OPENING = {
    "corpus": "The corpus",
    "verdicts": "Do the groups differ in rhythm?",
    "differences": "How they differ",
    "formula": "With your formula",
    "stops": "Stop consonants",
}
"""The sections with which the report opens, by the names that notebooks give them."""
_ALWAYS_SHARED = ("settings", "groups", "parts")  # or each notebook would list the corpus again


@dataclass(frozen=True)
class Workspace:
    """`root` is laid out as the published results will be."""

    root: Path

    @property
    def _shared(self) -> Path:
        """What the run and its notebooks hand to each other. This is never published."""
        return self.root.with_name("shared")

    def create(self) -> None:
        """Make the empty folders."""
        for folder in ("figures", "tables", "notebooks", STATE):
            (self.root / folder).mkdir(parents=True)
        self._shared.mkdir()

    def share_study(self, study: Study, needs: Iterable[str]) -> None:
        """Work out the attributes that the notebooks need, and leave them where they will look."""
        for name in [*_ALWAYS_SHARED, *needs]:
            with suppress(Skipped):  # the notebook that asks for it will say why
                value = getattr(study, name)
                (self._shared / f"{name}.pickle").write_bytes(pickle.dumps(value))
        # Several notebooks run at once, so none starts workers of its own or writes drafts.
        resources = replace(study.resources, jobs=1, scheduler=None)
        bare = Study(study.definition, resources, study.drafts._replace(writable=False))
        (self._shared / "study.pickle").write_bytes(pickle.dumps(bare))

    def shared_study(self, needs: Iterable[str]) -> Study:
        """The run's study, with these attributes already worked out."""
        study = pickle.loads((self._shared / "study.pickle").read_bytes())
        for name in [*_ALWAYS_SHARED, *needs]:
            path = self._shared / f"{name}.pickle"
            if path.exists():
                setattr(study, name, pickle.loads(path.read_bytes()))
        return study

    def add_entry(self, chapter: str, entry: dict[str, str]) -> None:
        """Note something that a notebook has for the report."""
        with (self._shared / f"{chapter}.jsonl").open("a") as file:
            print(json.dumps(entry), file=file)

    def entries(self, chapter: str) -> list[dict[str, Any]]:
        """All that a notebook has for the report, in order."""
        path = self._shared / f"{chapter}.jsonl"
        if not path.exists():
            return []
        return [json.loads(line) for line in path.read_text().splitlines()]
