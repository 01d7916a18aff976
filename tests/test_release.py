"""What users stored with each release opens whole, and the papers' features keep their values.

Release 0.1.0 wrote everything in `data/release-1`, and 0.2.0 everything in `data/release-2`, both
from the two simulated stories in the former. The TextGrids of Alpha were then edited, and the
release was run again. Never make these files anew.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import ONE_SPEAKER

import rhythmlab as rl
from rhythmlab.rhythm.glossary import PROSODY

STORED = Path(__file__).parent / "data/release-1"
VOICE = [f"voice_{number}" for number in range(1, 25)]
pytestmark = pytest.mark.xdist_group("release")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("stored") / "study")
    rl.run(
        folder / "study.toml",
        folder / "results",
        notebooks="2,12",
        settings=ONE_SPEAKER | {"keep_columns": "age"},
    )
    return folder / "results"


def both(results, name):
    return [rl.read_table(folder / "tables" / name) for folder in (results, STORED / "results")]


def corrected(table):
    return table.query("group == 'Alpha'")


def test_corrections_are_kept_and_used(results):
    for name in ("story.TextGrid", "story.tokens.TextGrid"):
        path = Path("annotations/Alpha/ann") / name
        assert (results / path).read_bytes() == (STORED / "results" / path).read_bytes()
    features = rl.read_table(results / "tables/features.csv").query("group == 'Alpha'")
    assert set(zip(features["start_s"], features["end_s"])) == {(0.3, 4.4), (5.2, 11.0)}
    tokens = rl.read_table(results / "tables/stops_features.csv")
    tokens = tokens.query("group == 'Alpha' and region == 'cv'")
    assert tokens[["start_s", "consonant", "vowel"]].values.tolist() == [[9.9, "k", "a"]]


def test_no_stored_result_is_taken_for_an_edit(results):
    assert not list(results.rglob("*.edited-*"))


@pytest.mark.parametrize(
    "name, added",
    [("features.csv", ["rec_echo", *PROSODY, *VOICE]), ("stops_features.csv", ["lead_s", "lag_s"])],
)
def test_a_table_keeps_its_columns_and_labels_whichever_notebooks_run(results, name, added):
    now, then = both(results, name)
    assert list(now.columns.drop("age")) == [*then.columns, *added]
    assert "007" in set(then["speaker"])
    labels = ["file", "start_s", "end_s", "group", "speaker", "gender"]
    pd.testing.assert_frame_equal(corrected(now)[labels], corrected(then)[labels])
    assert set(now["file"]) == set(then["file"])


@pytest.mark.parametrize(
    "name, pattern, count",
    [("features.csv", "^(am|fm)_", 20), ("stops_features.csv", "^vot_s$|_mean$|_sd$", 49)],
)
def test_the_features_of_what_was_corrected_keep_their_values(results, name, pattern, count):
    now, then = (corrected(table).filter(regex=pattern) for table in both(results, name))
    assert len(then.columns) == count and len(then) >= 3
    pd.testing.assert_frame_equal(now, then, rtol=1e-3, atol=1e-4)


def test_mfccs_keep_their_values_where_there_is_no_pause(results):
    now, then = (table.filter(regex="^mfcc_").iloc[0] for table in both(results, "features.csv"))
    pd.testing.assert_series_equal(now, then, rtol=1e-3, atol=1e-4)


def test_a_stored_table_of_stops_is_compared_by_kind():
    tokens = rl.read_table(STORED / "results/tables/stops_features.csv").query("region == 'cv'")
    timed = rl.inference.with_vot(tokens)
    assert "/k/" in set(timed["kind"]) and len(timed) == 8
    assert (timed["lag_ms"] == 1000 * timed["vot_s"])[timed["vot_s"] > 0].all()


@pytest.mark.parametrize("has_output_manifest", [True, False])
def test_release_2_keeps_its_corrections_and_results(tmp_path, has_output_manifest):
    stored = STORED.with_name("release-2")
    study = shutil.copytree(stored, tmp_path / "study")
    shutil.copytree(STORED / "recordings", study / "recordings")
    if not has_output_manifest:  # the guide of 0.2.0 advised omitting it from shared results
        shutil.rmtree(study / "results/.rhythmlab")
        shutil.rmtree(study / "results/tables")
    for _ in range(2):  # the second run reads the migrated index
        rl.run(
            study / "study.toml",
            study / "results",
            notebooks="2,12",
            settings={"keep_columns": "*"},
        )
        features, tokens = (
            rl.read_table(study / "results/tables" / name)
            for name in ("features.csv", "stops_features.csv")
        )
        assert corrected(features)[["start_s", "end_s"]].values.tolist() == [[4.87, 10.97]]
        assert tokens.iloc[0][["consonant", "vowel", "lag_s"]].tolist() == ["k", "a", 0.08]
        for name, actual in (("features.csv", features), ("stops_features.csv", tokens)):
            expected = rl.read_table(stored / "results/tables" / name)
            pd.testing.assert_frame_equal(actual, expected, rtol=1e-3, atol=1e-3)
        assert "Your corrections to 1 of them" in (study / "results/report.html").read_text()
    for path in stored.glob("results/annotations/Alpha/ann/*"):
        assert (study / path.relative_to(stored)).read_bytes() == path.read_bytes()
    assert not list(study.rglob("*.edited-*"))
