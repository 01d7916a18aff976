"""Telling the user what was left out, and writing a feature table."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhythmlab.errors import NO_SPEECH_LOST, ROUTINE, RhythmlabError
from rhythmlab.execution.publishing import publish_files, was_published
from rhythmlab.formats.tables import as_csv
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.users_columns import describe_users_columns, with_users_columns

log = logging.getLogger("rhythmlab")
_HEADER_BYTES = 1000
_FEATURES = b"file,start_s,end_s,(.*,)?group,speaker,gender,"
_EXCLUSIONS = b"file,start_s,end_s,(.*,)?cause"


def name_unusual(left_out: pd.DataFrame) -> None:
    """Log each exclusion whose cause is no routine one."""
    unusual = left_out[~left_out["kind"].isin(ROUTINE)]
    for (file, cause), rows in unusual.groupby(["file", "cause"], sort=False):
        first = rows.iloc[0]
        if len(rows) == 1 and pd.notna(first["end_s"]):
            log.warning(f"Left out {file} ({first['start_s']:g}–{first['end_s']:g} s): {cause}")
        else:
            log.warning(f"Left out {file}: {cause}")


def account(measured: Measured, to_name: pd.DataFrame | None = None) -> None:
    """Log the notes and the exclusions, or only count those not `to_name`. Fail if nothing is left."""
    for note in measured.notes:
        log.warning(note)
    left_out = measured.left_out
    name_unusual(left_out if to_name is None else to_name)
    commonest = Counter(left_out["kind"]).most_common()
    counts = ", ".join(f"{count} {kind}" for kind, count in commonest)
    if measured.table.empty and left_out.empty:
        raise RhythmlabError("Nothing was usable (nothing found).")
    if measured.table.empty:
        first = left_out.iloc[left_out["kind"].isin(NO_SPEECH_LOST).argmin()]  # a recording, if any
        raise RhythmlabError(
            f"Nothing was usable ({counts}). The first is {first['file']} ({first['cause']})."
        )
    if not left_out.empty:
        log.warning(f"{len(left_out)} excluded: {counts}.")


def name_users_columns(measured: Measured, only: Collection[str] | None = None) -> None:
    """Log which of the user's own columns a feature table has."""
    sentence = describe_users_columns(measured, only)
    if sentence:
        log.info(sentence)


def exclusions_path(out: str | Path) -> Path:
    """Where the exclusions of a table go."""
    return Path(out).with_suffix(".exclusions.csv")


def _require_ours(path: Path, pattern: bytes, source: Path) -> None:
    """Fail if `path` holds anything but a table of ours, whose header begins with the `pattern`."""
    if not path.is_file():
        return
    if path.samefile(source):
        raise RhythmlabError(f"{path} is the manifest. Choose another name with -o.")
    if was_published(path):
        return
    with path.open("rb") as file:
        header = file.readline(_HEADER_BYTES)
    if header and not re.match(pattern, header):
        raise RhythmlabError(
            f"{path} is there already, and is not a table of rhythmlab's. Choose another "
            "name with -o."
        )


def require_table_name(out: str | Path | None, source: Path, header: bytes = _FEATURES) -> None:
    """Fail before the work if writing the table to `out` would destroy a file of the user's."""
    if out is None:
        return
    if Path(out).suffix.lower() != ".csv" or Path(out).is_dir():
        raise RhythmlabError(f"{out}: the table's name must end in .csv.")
    _require_ours(Path(out), header, source)
    _require_ours(exclusions_path(out), _EXCLUSIONS, source)


def deliver(measured: Measured, out: str | Path | None) -> pd.DataFrame:
    """Account for the exclusions and, given `out`, write the table and the exclusions beside it."""
    table = with_users_columns(measured)
    if out is not None:
        path = Path(out)
        exclusions = {exclusions_path(out).name: as_csv(measured.exclusions)}
        if not measured.table.empty:
            publish_files(path.parent, exclusions | {path.name: as_csv(table)})
        elif not path.exists():  # an older table keeps the exclusions that belong to it
            publish_files(path.parent, exclusions)
    account(measured)
    name_users_columns(measured)
    return table.reset_index(drop=True)


def account_for_parts(parts: Mapping[str, Measured]) -> None:
    """As `account`, and each thing is said once. Fails only if no part has anything left."""
    said: set[str] = set()
    named: set[tuple[str, str]] = set()
    failures = []
    for measured in parts.values():
        left_out = measured.left_out
        keys = list(zip(left_out["file"], left_out["cause"]))
        is_new = pd.Series([key not in named for key in keys], left_out.index, bool)
        notes = [note for note in measured.notes if note not in said]
        try:
            account(replace(measured, notes=notes), to_name=left_out[is_new])
        except RhythmlabError as failure:
            failures.append(failure)
        said.update(notes)
        named.update(keys)
    if len(failures) == len(parts):
        raise failures[0]
