"""The checks of a study's settings against its tables, which ``check`` and ``run`` share."""

import logging
from collections.abc import Mapping

from rhythmlab.errors import RhythmlabError
from rhythmlab.inference.mixed.fits import validate_formula
from rhythmlab.inference.mixed.formula import read_formula
from rhythmlab.inference.mixed.variables import require_columns, require_no_strata
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.users_columns import select_users_columns, with_users_columns
from rhythmlab.settings import Settings


def _validate_study_formula(parts: Mapping[str, Measured], settings: Settings) -> None:
    """Require that the formula suits a part of the study, and log each part that lacks a column."""
    formula = read_formula(settings.formula)
    failures = {}
    for part, measured in parts.items():
        table = with_users_columns(measured)
        try:
            require_columns(formula, list(table.columns))
        except RhythmlabError as error:
            failures[part] = error
            continue
        require_no_strata(formula, table)
        stratum, value = (
            ("window_s", settings.main_window_s) if part == "rhythm" else ("region", "cv")
        )
        validate_formula(table[table[stratum] == value], formula, settings)
    for part, failure in failures.items():
        if len(failures) == len(parts):
            raise failure
        logging.getLogger("rhythmlab").warning(
            f"The {part} chapters keep the paper's model. {failure}"
        )


def validate_study_settings(parts: Mapping[str, Measured], settings: Settings) -> None:
    """Raise `RhythmlabError` if `formula` or `keep_columns` does not suit the measured `parts`."""
    usable = {part: measured for part, measured in parts.items() if not measured.table.empty}
    if settings.formula:
        _validate_study_formula(usable, settings)
    for pattern in filter(str.strip, settings.keep_columns.split(",")):
        if not any(select_users_columns(measured, pattern) for measured in usable.values()):
            raise RhythmlabError(
                f"keep_columns names '{pattern.strip()}', but that is not one of your own columns "
                "in the manifest or the table of speakers."
            )
