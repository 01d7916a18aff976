"""The results of `run` are passed on, and hold nothing private."""

import shutil

import pytest
from conftest import ONE_SPEAKER, save, talk
from test_elan import eaf, tier

import rhythmlab as rl


def find_leaks(directory, secrets):
    files = [path for path in directory.rglob("*") if path.is_file()]
    contents = {
        path.name: (str(path.relative_to(directory)).encode() + path.read_bytes()).lower()
        for path in files
    }
    return {
        (name, s)
        for name, content in contents.items()
        for s in secrets
        if s.lower().encode() in content
    }


def add_recording(corpus, name, seed, *participants):
    """Save a recording whose ELAN file has a tier of 5 s for each participant."""
    path = save(corpus / f"{name}.wav", talk(11, seed))
    tiers = [
        tier(f"ref@{person.split()[0]}", [(5 * index, 5 * index + 5, "text")], participant=person)
        for index, person in enumerate(participants)
    ]
    eaf(path.with_suffix(".eaf"), *tiers)


def test_run_writes_no_names_paths_or_private_columns(tmp_path):
    corpus, out = tmp_path / "hiddenvillage/corpus", tmp_path / "results"
    add_recording(corpus, "A/P01/a", 0, "Marisol Quispe", "Winifred Fieldworker")
    add_recording(corpus, "B/P02/a", 1, "Teodoro Mamani")
    (corpus / "speakers.csv").write_text(
        "speaker,consent\nP01,onlyforthesis\nP02,\nWithdrawnperson,no"
    )
    settings = {
        "tier": "ref@Marisol,ref@Teodoro",
        "intervals": True,
        "model_folder": str(corpus.parent),
        "annotations_directory": str(out / "annotations"),
    }
    table = rl.run(corpus, out, notebooks="1,2", settings=settings)
    assert set(table["speaker"]) == {"P01", "P02"}
    secrets = ["Marisol", "Quispe", "Winifred", "Teodoro", "onlyforthesis", "Withdrawnperson"]
    assert not find_leaks(out, [*secrets, "hiddenvillage", tmp_path.name])
    assert find_leaks(out, ["ref@", "P01"])

    moved = shutil.move(out, tmp_path / "moved")
    path = moved / ".rhythmlab/study.toml"
    path.write_text(f"corpus = '{corpus}'\n{path.read_text()}alpha = 0.01\n")
    study, _ = rl.open_chapter(path)
    assert (study.settings.tier, study.settings.alpha) == (settings["tier"], 0.01)
    assert set(study.table["speaker"]) == {"P01", "P02"}


def test_results_on_another_computer_ask_for_the_corpus(tmp_path, monkeypatch):
    save(tmp_path / "recordings/g/s/a.wav")
    rl.run(
        tmp_path / "recordings",
        tmp_path / "results",
        notebooks="1",
        settings={"windows": 2, "tier": "ref"},
    )
    monkeypatch.setenv("RHYTHMLAB_CACHE", str(tmp_path / "other"))
    path = tmp_path / "results/.rhythmlab/study.toml"
    with pytest.raises(rl.RhythmlabError, match="no record"):
        rl.open_chapter(path)
    path.write_text('corpus = "../../recordings"\n' + path.read_text())
    with pytest.raises(rl.RhythmlabError, match="setting tier"):
        rl.open_chapter(path)
    path.write_text(path.read_text() + 'tier = "ref"\n')
    assert rl.open_chapter(path)[0].table["window_s"].tolist() == [2]


@pytest.mark.parametrize(
    "missing",
    [
        r"C:\Users\realname\x.wav",
        r"\\server\realname\x.wav",
        "file:///home/realname/x.wav",
        r"%HOME%\realname\x.wav",
    ],
)
def test_a_missing_file_is_reported_without_its_directories(tmp_path, missing):
    save(tmp_path / "corpus/a.wav")
    (tmp_path / "corpus/manifest.csv").write_text(f"file,group,speaker\na.wav,g,s\n{missing},g,s")
    rl.run(tmp_path / "corpus", tmp_path / "results", notebooks="1")
    assert not find_leaks(tmp_path / "results", ["realname"])
    assert "x.wav" in (tmp_path / "results/tables/exclusions.csv").read_text()


@pytest.mark.parametrize(
    "recordings, public, private",
    [
        ({"P1/a": ["Marisol"], "P2/a": ["Teodoro"]}, ["P1", "P2"], ["P1", "P2"]),
        ({"day1/a": ["Marisol"], "day2/a": ["Marisol"]}, ["day1", "day1"], ["Marisol", "Marisol"]),
        (
            {"all/a": ["Teodoro"], "all/b": ["Marisol"]},
            ["all #2", "all #1"],
            ["Teodoro", "Marisol"],
        ),
        (
            {"P1/a": ["Marisol"], "P1/b": ["Marisol", "Teodoro"]},
            ["P1", "P1", "P1 #2"],
            ["P1", "P1", "Teodoro"],
        ),
        ({"a": ["Marisol"]}, ["Marisol"], ["Marisol"]),
    ],
)
def test_pseudonyms_keep_each_participant_one_speaker(tmp_path, recordings, public, private):
    for seed, (name, participants) in enumerate(recordings.items()):
        add_recording(tmp_path / "g", name, seed, *participants)
    settings = ONE_SPEAKER | {"tier": "ref@*", "windows": 3}
    assert rl.open_chapter(tmp_path, settings)[0].table["speaker"].tolist() == public
    assert rl.extract_features(tmp_path, settings=settings)["speaker"].tolist() == private


def test_names_in_tiers_without_a_participant_are_redacted(tmp_path):
    names = ["text", "Teodoro words", "notes_MarisolQ", "comment@rosa"]
    sound = save(tmp_path / "corpus/a.wav")
    eaf(sound.with_suffix(".eaf"), *(tier(name, [(0, 5, "x")]) for name in names))
    save(sound.with_stem("b"), talk(seed=1))
    sound.with_name("manifest.csv").write_text(
        "file,group,speaker,tier\na.wav,g,s,text\nb.wav,g,t,ref@Rosalinda"
    )
    rl.run(sound.parent, tmp_path / "results", notebooks="1")
    assert not find_leaks(tmp_path / "results", ["Teodoro", "Marisol", "@rosa"])
    assert find_leaks(tmp_path / "results", ["… words"])
