"""Annotations as other tools write them. Their labels are invented, and do not match the sound."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import long_talk, save, utterances

import rhythmlab as rl

CASES = Path(__file__).parent / "data/conventions"


@pytest.fixture
def case(tmp_path):
    def lay_out(name):
        folder = shutil.copytree(CASES / name, tmp_path / name)
        files = sorted([*folder.rglob("*.TextGrid"), *folder.rglob("*.eaf")])
        for number, path in enumerate(files):
            save(path.with_name(path.name.split(".")[0] + ".wav"), long_talk(8, seed=20 * number))
        return folder

    return lay_out


def tokens(corpus, tmp_path):
    """Those that are measured, and those that are excluded."""
    table = rl.extract_stops(corpus, tmp_path / "stops.csv").query("region == 'cv'")
    return pd.concat([table, pd.read_csv(tmp_path / "stops.exclusions.csv")])


@pytest.mark.parametrize("name", ["sampa", "praat-trigraphs"])
def test_an_alphabet_is_read_whole(case, name, tmp_path):
    corpus = case(name)
    assert len(tokens(corpus, tmp_path)) == 24
    table = rl.extract_features(corpus, sets="established")
    assert table["est_percent_v"].tolist() == pytest.approx([60])


def test_groups_may_differ_in_alphabet(case, tmp_path):
    found = tokens(case("two-alphabets"), tmp_path)
    assert found["group"].value_counts().to_dict() == {"en": 3, "es": 3}


def test_labels_that_are_no_speech(case):
    corpus = case("non-speech-labels")
    assert utterances(corpus) == [["s", 1, 6], ["s", 12, 18], ["t", 1, 7], ["t", 14, 20]]
    first = rl.extract_features(corpus, sets="established").iloc[0]
    measures = first[["est_percent_v", "est_delta_c_ms", "est_pause_share"]].tolist()
    assert measures == pytest.approx([60, 0, 0.2], abs=1e-6)
    assert utterances(corpus, non_speech="Y, tw*") == [["s", 1, 6], ["t", 1, 7]]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("saymore-annotation-name", [["s", 1, 7], ["s", 14, 20]]),
        ("elan-blank-parent", [["P", 1, 7], ["P", 14, 20]]),
        ("elan-lent-label", [["s", 1, 7], ["s", 8, 14]]),
        ("elan-placeholder-participant", [["s1", 1, 7], ["s2", 8, 14], ["s3", 15, 21]]),
        ("elan-repeated-id", [["s", 1, 7], ["s", 14, 20]]),
    ],
)
def test_elan(case, name, expected):
    assert utterances(case(name)) == expected


def test_one_take_in_two_formats(case):
    corpus = case("same-recording-two-formats")
    save(corpus / "g/s/a.mp3", long_talk(8))
    assert utterances(corpus) == [["s", 1, 7], ["s", 14, 20]]
    (left_out,) = rl.check(corpus).attrs["exclusions"]
    assert left_out["file"] == "g/s/a.mp3" and "a.wav is used" in left_out["cause"]


def test_an_aligners_two_speakers(case, tmp_path):
    corpus = case("aligned-two-speakers")
    assert utterances(corpus) == [["A", 1, 5.5]]
    assert "'B - words' in 1 recording (another speaker's" in " ".join(
        rl.check(corpus).attrs["notes"]
    )
    assert utterances(corpus / "renamed.csv") == [["P1", 1, 5.5], ["P2", 10, 14.5]]
    found = tokens(corpus / "renamed.csv", tmp_path)
    assert found["speaker"].value_counts().to_dict() == {"P1": 10, "P2": 10}
    assert (found.query("speaker == 'P2'")["start_s"] >= 10).all()

    (tmp_path / "tree/g").mkdir(parents=True)
    shutil.move(corpus, tmp_path / "tree/g/talk")
    (tmp_path / "tree/g/talk/manifest.csv").unlink()
    assert utterances(tmp_path / "tree") == [["A", 1, 5.5], ["B", 10, 14.5]]
    assert utterances(tmp_path / "tree", tier="B - phones") == [["B", 10, 14.5]]
