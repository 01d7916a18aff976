"""Manifests, folder trees and Common Voice."""

import errno
import os

import openpyxl
import pytest
from conftest import save

import rhythmlab
from rhythmlab.corpus.layouts import list_recordings
from rhythmlab.errors import RhythmlabError

CLEAN = "file,group,speaker,gender,start_s,end_s\nin/a.wav,NA,007,F,0.5,4.5\n"


def rows(path):
    found = list_recordings(path).utterances
    return [(u.path, u.group, u.speaker, u.gender, u.start_s, u.end_s) for u in found]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "My trip;;\n\nFile;Language;SPEAKER;Sex;Start (s);End (s)\n;;;;;\nin/a.wav; "
        "NA;007;female;0,5;4,5\n",
        CLEAN.replace("in/a.wav", "in\\a.wav"),
        CLEAN.replace("in/a.wav", "C:\\Users\\me\\trip\\IN\\A.WAV"),
        CLEAN.replace("in/a.wav", "a"),
        CLEAN.replace("0.5,4.5", "0.5\xa0s,４．５"),
        CLEAN.replace("0.5,4.5", "0:00.5,0:00:04.5"),
    ],
)
def test_a_manifest_as_saved_means_the_same(tmp_path, text):
    sound = save(tmp_path / "in/a.wav")
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert rows(tmp_path / "m.csv") == [(sound, "NA", "007", "F", 0.5, 4.5)]


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Trip"], [], ["File", "Dialect", "Speaker", "end_s"], ["a.wav", "NA", 7, 4.5]):
        book.active.append(row)
    book.active["C4"].number_format = "000"
    book.save(tmp_path / "Manifest.xlsx")
    assert rows(tmp_path) == [(tmp_path / "a.wav", "NA", "007", "", 0, 4.5)]


@pytest.mark.parametrize(
    "content, message",
    [
        (CLEAN.replace("NA", "é").encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "CSV UTF-8"),
        (CLEAN.replace("speaker", "who").encode(), "no column named 'speaker'"),
        (CLEAN.replace("4.5", "soon").encode(), "line 2: end_s is 'soon'"),
        (CLEAN.replace("4.5", "4,5").encode(), "more cells"),
        (CLEAN.encode() + b"b.wav,na,1,,,\n", "line 3: group 'na' is 'NA' further up"),
    ],
)
def test_a_faulty_manifest_is_explained(tmp_path, content, message):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(RhythmlabError, match=f"m.csv.*{message}"):
        list_recordings(tmp_path / "m.csv")


def test_a_lost_file_is_never_replaced_by_its_namesake(tmp_path):
    for name in ("one/a.wav", "one/b.wav", "two/b.wav"):
        save(tmp_path / name)
    lines = ["D:\\x\\one\\a.wav,g,1", "D:\\x\\two\\a.wav,g,2", "b.wav,g,3"]
    (tmp_path / "m.csv").write_text("\n".join(["file,group,speaker", *lines]))
    found = list_recordings(tmp_path / "m.csv")
    assert [u.path.exists() for u in found.utterances] == [True, False]
    assert str(found.excluded[0][1]).startswith("ambiguous: 2 files")


def test_a_folder_tree(tmp_path):
    for name in ("NA/007/a.WAV", "NA/007/._a.wav", "NA/007/a.mp4", "B/x/day/b.flac", "stray.wav"):
        save(tmp_path / name, format="WAV")
    (tmp_path / "B/x/loop").symlink_to(tmp_path)
    (tmp_path / "speakers.csv").write_text("Speaker;Sex\n007;male\n")
    assert [row[1:4] for row in rows(tmp_path)] == [("B", "x", ""), ("NA", "007", "M")]
    assert [u.file for u, _ in list_recordings(tmp_path).excluded] == ["stray.wav", "NA/007/a.mp4"]


def test_common_voice(tmp_path):
    for language in ("as", "or"):
        (tmp_path / language).mkdir()
        (tmp_path / language / "validated.tsv").write_text(
            'client_id\tpath\tsentence\tgender\n1\ta.mp3\t"Open\t\n1\tb.mp3\tx\tfemale_feminine\n'
        )
    assert [row[1:4] for row in rows(tmp_path)] == [("as", "1", "F")] * 2 + [("or", "1", "F")] * 2
    assert rows(tmp_path / "as") == rows(tmp_path / "as/validated.tsv") == rows(tmp_path)[:2]
    assert rows(tmp_path)[0][0] == tmp_path / "as/clips/a.mp3"


def test_spontaneous_speech(tmp_path):
    folder = tmp_path / "sps-corpus-1.0-2025-09-05-aat"
    save(folder / "audios/a.mp3")
    save(folder / "audios/unlisted.mp3")
    (folder / "ss-corpus-aat.tsv").write_text(
        "client_id\taudio_id\taudio_file\tgender\n"
        "x\t1\ta.mp3\tdo_not_wish_to_say\ny\t2\tb.mp3\tmale_masculine\nthe rest of a line\n"
    )
    expected = [
        (folder / "audios/a.mp3", "aat", "x", ""),
        (folder / "audios/b.mp3", "aat", "y", "M"),
    ]
    for corpus in (tmp_path, folder, folder / "ss-corpus-aat.tsv"):
        assert [row[:4] for row in rows(corpus)] == expected
        found = list_recordings(corpus)
        assert [str(cause) for _, cause in found.excluded] == [
            "line 4 names no clip, or no speaker"
        ]
        assert "does not list them: 1 file (1 .mp3)" in found.notes[0]


def test_what_cannot_be_reached_or_read_is_named(tmp_path, monkeypatch, caplog):
    for name in ("g/s/a.wav", "g/s/b.dss", "g/locked/a.wav"):
        save(tmp_path / name, format="WAV")
    for name in ("g/s/consent of Ann.pdf", "g/s/.c.wav.icloud", "g/s/.DS_Store"):
        (tmp_path / name).touch()
    for name in ("g/drive", "g/s/d.wav"):
        (tmp_path / name).symlink_to("/nowhere/at/all")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    found = rhythmlab.check(tmp_path).attrs
    causes = {row["file"]: row["cause"] for row in found["exclusions"]}
    expected = {"g/drive": "unplugged", "g/s/d.wav": "unplugged", "g/locked": "Permission denied"}
    expected |= {"g/s/b.dss": "not read", "g/s/.c.wav.icloud": "iCloud"}
    assert set(causes) == set(expected)
    assert all(expected[name] in causes[name] and name in str(found["problems"]) for name in causes)
    # A report is passed on, so a document's name goes to the terminal only.
    assert "1 .pdf" in str(found["notes"]) and "Ann" not in str(found) and "Ann" in caplog.text


@pytest.mark.parametrize(
    "name", ["manifest.ods", "Manifest.xls", "manifest.csv.txt", "speakers.xls"]
)
def test_a_sheet_that_is_not_read_stops_the_run(tmp_path, name):
    save(tmp_path / "g/s/a.wav")
    (tmp_path / name).write_bytes(b"\xd0\xcf")
    with pytest.raises(RhythmlabError, match=f"{name} is not read.*Save As"):
        list_recordings(tmp_path)


@pytest.mark.parametrize("other", ["North East/Ann", "North-East/ben"])
def test_folders_that_are_spelt_nearly_alike_are_refused(tmp_path, other):
    save(tmp_path / "North East/ann/a.wav")
    save(tmp_path / other / "b.wav")
    if other.endswith("Ann") and (tmp_path / "North East/ann/b.wav").exists():
        pytest.skip("this file system ignores letter case")
    with pytest.raises(RhythmlabError, match="in another folder's name. Spell them alike"):
        list_recordings(tmp_path)


def test_what_a_manifest_leaves_out_is_counted(tmp_path):
    for name in ("in/a.wav", "in/b.wav", "later/c.wav"):
        save(tmp_path / name)
    (tmp_path / "in/b.TextGrid").touch()
    (tmp_path / "manifest.csv").write_text(CLEAN.replace("start_s", "strat_s"))
    found = list_recordings(tmp_path)
    assert not found.excluded
    assert "'strat_s'" in found.notes[0] and "3 files (2 .wav and 1 .textgrid)" in found.notes[1]
