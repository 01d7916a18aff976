"""Values that may mean "missing" stop an analysis until the setting `missing_values` decides."""

from pathlib import Path

import numpy as np
import pytest

import rhythmlab as rl
from rhythmlab.formats.missing_values import find_missing_codes

CONVENTIONS = Path(__file__).parent / "data/conventions"
CODE_TABLE, NA_TABLE = (CONVENTIONS / name / "table.csv" for name in ("missing-as-999", "group-na"))
SOURCES = pytest.mark.parametrize("load", [Path, rl.read_table], ids=["file", "dataframe"])


@SOURCES
@pytest.mark.parametrize("analyse", [rl.stats, rl.classify])
@pytest.mark.parametrize("path, value", [(CODE_TABLE, "-999"), (NA_TABLE, "NA")])
def test_an_ambiguous_value_stops_the_analysis(load, analyse, path, value):
    with pytest.raises(rl.RhythmlabError, match=f"missing_values={value}'"):
        analyse(load(path), "_ms")


@SOURCES
@pytest.mark.parametrize("setting", ["NA,-999", ["NA", -999]])
def test_declared_values_are_excluded(load, setting):
    settings = {"missing_values": setting}
    means = rl.stats(load(CODE_TABLE), "_ms", settings=settings).means
    assert means["mean"].tolist() == pytest.approx([80, 110])
    anova = rl.stats(load(NA_TABLE), "_ms", settings=settings).anova
    assert (anova["chisq"][0], anova["df"][0]) == pytest.approx((37.5, 1))


@pytest.mark.parametrize("setting", ["none", ""])
def test_values_can_be_declared_to_be_data(setting):
    settings = {"missing_values": setting}
    assert "NA" in set(rl.stats(NA_TABLE, "_ms", settings=settings).means["group"])
    assert rl.stats(CODE_TABLE, "_ms", settings=settings).means["mean"].max() < 0


def test_one_message_lists_the_values_of_all_columns(tmp_path):
    table = rl.datasets.simulated_design()
    table.loc[0, "rate"], table.loc[1, "y"], table.loc[2, "speaker"] = -99, 9999, "?"
    table.to_csv(tmp_path / "t.csv", index=False)
    formula = "group + rate + (1 | speaker)"
    with pytest.raises(rl.RhythmlabError, match=r"t.csv: .*'missing_values=\?,9999,-99'"):
        rl.stats(tmp_path / "t.csv", "^y", formula=formula)
    actual = rl.stats(
        tmp_path / "t.csv", "^y", formula=formula, settings={"missing_values": "?,9999,-99"}
    )
    np.testing.assert_allclose(
        actual.anova["f"], rl.stats(table[3:], "^y", formula=formula).anova["f"]
    )


@pytest.mark.parametrize(
    "values, expected",
    [
        ([50, 900, 3000, -999], [-999]),
        ([20, 30, 40, 999, -999.9], [-999.9, 999]),
        ([-120, -99, 15, 60, 99], []),
        ([300, 500, 700, 950, 999], []),
        ([10, 40, 70, 99], []),
    ],
)
def test_only_codes_outside_the_distribution_are_ambiguous(values, expected):
    assert find_missing_codes(np.array(values, float)) == expected


@pytest.mark.parametrize(
    "column, value",
    [("gender", "-999"), ("item", "-999"), ("style", "."), ("group", "#NULL!"), ("group", "999")],
)
def test_a_code_in_a_categorical_column_is_ambiguous(column, value):
    table = rl.datasets.simulated_design().assign(gender="F")
    table.loc[table["speaker"] == "s1", column] = value
    with pytest.raises(rl.RhythmlabError, match=f"missing_values={value}'"):
        rl.stats(table, "^y", formula="group + gender + style + (1 | speaker) + (1 | item)")
