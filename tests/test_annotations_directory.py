"""Every command uses the known corrections of a recording, and only real corrections."""

import json
import shutil
import tempfile
from contextlib import suppress

import numpy as np
import pytest
from conftest import ONE_SPEAKER, annotate, long_talk, save, talk, utterances

import rhythmlab as rl

CORRECTED = [["s", 2, 29]]


@pytest.fixture
def corpus(tmp_path, story):
    """A corpus of one long recording, whose generated TextGrid is in `results/annotations`."""
    save(tmp_path / "recordings/g/s/a.wav", story)
    utterances(tmp_path / "recordings", tmp_path / "results/f.csv")
    return tmp_path / "recordings"


@pytest.fixture
def textgrid(corpus):
    return corpus.with_name("results") / "annotations/a.TextGrid"


def correct_textgrid(path):
    annotate(path, 52.2, utterances=[(2, 29, "mine")])


@pytest.mark.parametrize("name", ["features", "narratives", "stops", "run", "identify"])
def test_another_output_directory_stops_and_names_the_correction(corpus, textgrid, command, name):
    correct_textgrid(textgrid)
    output = corpus.with_name("other") if name == "run" else corpus.with_name("f.csv")
    extra = {"stops": ["--detect"], "identify": [corpus]}.get(name, [])
    status, text = command(name, corpus, *extra, "-o", output, "--set", "one_speaker=true")
    assert (
        status == 1 and str(textgrid) in text and f"annotations_directory={textgrid.parent}" in text
    )


def test_the_setting_selects_the_corrections(corpus, textgrid, tmp_path):
    expected_cuts = utterances(corpus)
    correct_textgrid(textgrid)
    out = tmp_path / "other/f.csv"
    assert utterances(corpus, out, annotations_directory=textgrid.parent) == CORRECTED
    assert utterances(corpus) == CORRECTED  # without an output, the only known directory is read
    with pytest.raises(rl.RhythmlabError, match="would not use"):
        utterances(corpus, out, annotations_directory=tmp_path / "misspelt")
    (tmp_path / "empty").mkdir()
    assert utterances(corpus, out, annotations_directory=tmp_path / "empty") == expected_cuts
    assert (tmp_path / "empty/a.TextGrid").exists() and not out.with_name("annotations").exists()


@pytest.mark.parametrize("source", ["registry", "neighbouring directory"])
def test_corrections_are_detected_from_either_source(
    corpus, textgrid, tmp_path, monkeypatch, source
):
    if source == "registry":
        textgrid = tmp_path / "far/away/grids/a.TextGrid"
        utterances(corpus, annotations_directory=textgrid.parent)
    else:
        monkeypatch.setenv("RHYTHMLAB_CACHE", str(tmp_path / "another-computer"))
    correct_textgrid(textgrid)
    assert utterances(corpus) == CORRECTED


def test_a_copy_of_the_corpus_is_a_separate_study(corpus, textgrid, tmp_path):
    correct_textgrid(textgrid)
    assert len(utterances(shutil.copytree(corpus, tmp_path / "copy"), tmp_path / "other/f.csv")) > 2


def test_corrected_intervals_elsewhere_stop_only_the_sets_that_use_them(tmp_path):
    sound = save(tmp_path / "recordings/a.wav")
    rl.extract_features(sound, tmp_path / "results/f.csv", sets="established", intervals=True)
    textgrid = tmp_path / "results/annotations/a.intervals.TextGrid"
    textgrid.write_text(textgrid.read_text().replace('"vowel"', '"V"'))
    assert len(rl.extract_features(sound, tmp_path / "f.csv"))
    with pytest.raises(rl.RhythmlabError, match="a.intervals.TextGrid"):
        rl.extract_features(sound, tmp_path / "f.csv", sets="established")


def test_the_directory_may_lie_in_the_corpus_but_not_hold_recordings(corpus):
    settings = ONE_SPEAKER | {"annotations_directory": corpus / "grids"}
    rl.extract_features(corpus, settings=settings)
    assert not rl.check(corpus, settings=settings).attrs["exclusions"]
    with pytest.raises(rl.RhythmlabError, match="holds recordings"):
        utterances(corpus, annotations_directory=corpus)


@pytest.mark.parametrize("change", ["settings", "recording"])
def test_unedited_textgrids_follow_changes_without_the_hidden_directory(corpus, textgrid, change):
    results = textgrid.parents[1]
    before = utterances(corpus, results / "f.csv")
    for directory in list(results.rglob(".rhythmlab")):
        shutil.rmtree(directory)
    settings = {"piece_s": 6} if change == "settings" else {}
    if change == "recording":
        save(corpus / "g/s/a.wav", np.roll(long_talk(seed=30), 24_000))
    assert (
        utterances(corpus, results / "f.csv", **settings)
        == utterances(corpus, **settings)
        != before
    )


def test_without_the_index_an_unedited_textgrid_is_recognised_or_ambiguous(
    corpus, textgrid, caplog
):
    out, index_path = textgrid.parents[1] / "f.csv", textgrid.with_name("rhythmlab-index.json")
    index_path.unlink()
    with pytest.raises(rl.RhythmlabError, match="a.TextGrid could be corrected, or unedited"):
        utterances(corpus, out, piece_s=6)
    before = utterances(corpus, out)
    assert "Your corrections" not in caplog.text
    assert utterances(corpus, out, piece_s=6) != before


def mutate_json(content, rng):
    if rng.random() < 0.5:
        index = rng.integers(len(content))
        return (
            content[:index]
            + rng.choice([b"", b"x", b":", b'"', b"9", b".", b"\xff"])
            + content[index + 1 :]
        )
    values = [
        "",
        "contour:",
        "contour:x:y",
        "contour:1:00",
        "former:",
        "former:nan",
        "span:",
        "span:a:b:c",
    ]
    values += ["sound:", "/", ".", "../x", "a\0", "\ud800", "x" * 5000]
    value = values[rng.integers(len(values))]
    (name, items), *_ = json.loads(content).items()
    choices = [
        {value: items},
        {name: [*items, value]},
        {name: [value]},
        {name: value},
        {name: [[value]]},
    ]
    return json.dumps(choices[rng.integers(len(choices))]).encode()


def test_mutated_output_manifests_never_crash_or_lose_a_correction(corpus, textgrid):
    correct_textgrid(textgrid)
    correction, rng = textgrid.read_bytes(), np.random.default_rng(0)
    out = textgrid.parents[1] / "f.csv"
    paths = [textgrid.with_name("rhythmlab-index.json"), out.parent / ".rhythmlab/files.json"]
    originals = [path.read_bytes() for path in paths]
    used_count = 0
    for iteration in range(120):
        for path, content in zip(paths, originals):
            path.write_bytes(mutate_json(content, rng) if iteration else b"[" * 200_000)
        with suppress(rl.RhythmlabError):
            used_count += utterances(corpus, out) == CORRECTED
        assert textgrid.read_bytes() == correction
    assert used_count > 100


def test_an_output_manifest_cannot_remove_files_outside_the_results(tmp_path):
    table, out = rl.datasets.simulated_table((3, 3)), tmp_path / "out"
    rl.stats(table, "y1", out)
    outside = shutil.copy(out / "anova.csv", tmp_path / "mine.csv")
    path = out / ".rhythmlab/stats.json"
    entries = json.loads(path.read_text())
    path.write_text(json.dumps(entries | {str(outside): entries["anova.csv"]}))
    with suppress(rl.RhythmlabError):
        rl.stats(table, "y1", out)
    assert outside.exists()


def test_run_survives_braces_a_long_tmpdir_and_damaged_records(tmp_path, monkeypatch):
    temporary_directory = tmp_path / ("t" * 90)
    temporary_directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary_directory))
    monkeypatch.setattr(tempfile, "tempdir", None)
    save(tmp_path / "c/g/s/a.wav", talk(6))
    out = tmp_path / "results {v2} {"
    rl.run(tmp_path / "c", out, notebooks="1")
    (out / ".rhythmlab/chapters/01_inventory.json").write_text('["x", [{"kind": "figure"}], 1]')
    (out / ".rhythmlab/recordings.json").write_text("[[[], {}, 1, 2]]")
    rl.run(tmp_path / "c", out, notebooks="2")
    assert 'id="01_inventory"' not in (out / "report.html").read_text()


def test_a_correction_in_results_without_an_index_is_detected(corpus, textgrid, tmp_path):
    correct_textgrid(textgrid)
    textgrid.with_name("rhythmlab-index.json").unlink()
    with pytest.raises(rl.RhythmlabError, match="would not use"):
        utterances(corpus, tmp_path / "other/f.csv")


def test_identify_finds_the_corrections_of_the_new_recordings(tmp_path, story, caplog):
    for seed in range(4):
        save(tmp_path / f"recordings/g{seed % 2}/s{seed}/a.wav", talk(5, seed + 50))
    arguments = tmp_path / "recordings", save(tmp_path / "unknown/a.wav", story)
    rl.identify(*arguments, tmp_path / "results/p.csv", settings=ONE_SPEAKER)
    correct_textgrid(tmp_path / "results/new/annotations/a.TextGrid")
    for settings in ({}, {"annotations_directory": tmp_path / "results/annotations"}):
        caplog.clear()
        rl.identify(*arguments, tmp_path / "other/p.csv", settings=ONE_SPEAKER | settings)
        assert "Your corrections to 1 of them were used" in caplog.text
