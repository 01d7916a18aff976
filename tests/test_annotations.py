"""TextGrids, ELAN files, and cutting at pauses."""

import re
from contextlib import suppress

import numpy as np
import pytest
from conftest import ONE_SPEAKER, annotate, long_talk, save
from hypothesis import given
from hypothesis import strategies as st

import rhythmlab
from rhythmlab.acoustics.pauses import cut_at_pauses
from rhythmlab.corpus.elan import parse_elan
from rhythmlab.corpus.textgrid import as_textgrid, parse_textgrid
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.errors import RhythmlabError, Unusable

SHORT = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n-0.5 2 <exists> 2\n'
    '"TextTier" "tones" -0.5 2 1 0.7 "H*" ! 3 "words"\n'
    '"IntervalTier" "é" -0.5 2 2 -0.5 5e-05 "say ""a""\nxmin = 3" 5e-05 2 ""'
)


def elan(**speakers):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(20))
    tiers = "".join(
        f'<TIER TIER_ID="ref@{who}" PARTICIPANT="{who}"><ANNOTATION><ALIGNABLE_ANNOTATION '
        f'ANNOTATION_ID="{who}" TIME_SLOT_REF1="t{a}" TIME_SLOT_REF2="t{b}"><ANNOTATION_VALUE/>'
        f"</ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        f'<TIER TIER_ID="tx@{who}" PARENT_REF="ref@{who}">'
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r{who}" ANNOTATION_REF="{who}">'
        "<ANNOTATION_VALUE>ʈ &amp;</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
        for who, (a, b) in speakers.items()
    )
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" TIME_ORIGIN="9"/>'
    media += '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" TIME_ORIGIN="5000"/>'
    body = f"<HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{tiers}"
    return f"<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>".encode()


@pytest.fixture
def recording(tmp_path):
    return save(tmp_path / "corpus/g/s/a.wav", long_talk())


def spans(recording, out=None, **settings):
    table = rhythmlab.extract_features(recording.parents[2], out, settings=ONE_SPEAKER | settings)
    return table[table["window_s"] == 3][["speaker", "start_s", "end_s"]].values.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_textgrid(encoding, newline):
    found = parse_textgrid(SHORT.replace("\n", newline).encode(encoding))
    assert found == [Tier("é", [(-0.5, 5e-5, 'say "a"\nxmin = 3'), (5e-5, 2, "")])]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r")), min_size=1))
def test_labels_come_back_as_written(labels):
    tier = Tier(labels[0], [Interval(n, n + 1, label) for n, label in enumerate(labels)])
    assert parse_textgrid(as_textgrid([tier], len(labels))) == [tier]


def test_a_textgrid_cut_anywhere_is_refused():
    for size in range(len(SHORT)):
        with pytest.raises(Unusable):
            parse_textgrid(SHORT[:size].encode())


@given(st.integers(0, 200), st.binary(max_size=6))
def test_damage_is_never_a_crash(place, junk):
    for content, parse in (
        (SHORT.encode(), parse_textgrid),
        (elan(A=(0, 4)), lambda c: parse_elan(c, "a.wav")),
    ):
        with suppress(Unusable):
            assert isinstance(parse(content[:place] + junk + content[place + 1 :]), list)


def test_utterances_come_from_the_one_tier_that_can_hold_them(recording):
    words = [(n / 4, n / 4 + 0.25, "w") for n in range(40)]
    annotate(
        recording.with_suffix(".textgrid"),
        ORT=words,
        text=[(1, 6, "a"), (6, 11, " "), (11, 17, "b")],
    )
    assert spans(recording) == [["s", 1, 6], ["s", 11, 17]]


def test_an_interview_needs_a_choice_and_names_its_speakers(recording):
    recording.with_suffix(".eaf").write_bytes(elan(A=(0, 5), B=(6, 12)))
    with pytest.raises(RhythmlabError, match=r"'ref@A' \(A\), 'ref@B' \(B\).*--set tier="):
        spans(recording)
    assert spans(recording, tier="tx@B") == [["B", 11, 17]]
    assert spans(recording, tier="ref@*") == [["A", 5, 10], ["B", 11, 17]]
    with pytest.raises(RhythmlabError, match="different speakers"):
        spans(recording, tier="*@A")


def test_what_would_be_passed_over_is_said(recording, tmp_path, command):
    arguments = ("features", tmp_path / "corpus", "-o", tmp_path / "f.csv")
    (tmp_path / "corpus/speakers.csv").write_text("speaker,gender\ns,männlich\nzoe,f\n")
    (tmp_path / "annotations/wrong").mkdir(parents=True)
    annotate(tmp_path / "annotations/wrong/a.TextGrid", utterances=[(1, 9, "x")])
    save(tmp_path / "corpus/lost/t/b.wav", long_talk()[:16_000])
    said = command(*arguments, "--set", "tier=typo", "--set", "one_speaker=true")[1]
    for words in ("folder: zoe", "own: männlich", "wrong/a.TextGrid", "Nothing of lost", "'typo'"):
        assert words in said


def test_two_tiers_of_one_name_are_ambiguous(recording):
    grid = annotate(recording.with_suffix(".TextGrid"), one=[(1, 6, "a")], two=[(7, 16, "b")])
    grid.write_text(grid.read_text().replace('"two"', '"one"'))
    with pytest.raises(RhythmlabError, match="two tiers named 'one'"):
        spans(recording, tier="one")


def test_each_different_choice_of_tiers_is_shown_once(tmp_path):
    # The last two pairs differ only before the word "has", which the message holds too.
    pairs = [("x", "y"), ("x", "y"), ("ann", "it has noise"), ("ben", "it has noise")]
    for number, names in enumerate(pairs):
        path = save(tmp_path / f"corpus/g/s/{number}.wav")
        annotate(path.with_suffix(".TextGrid"), **{name: [(1, 4, "a")] for name in names})
    with pytest.raises(RhythmlabError) as error:
        rhythmlab.extract_features(tmp_path / "corpus")
    assert re.findall(r"(\d)\.TextGrid has several", str(error.value)) == ["0", "2", "3"]


def test_a_damaged_annotation_costs_only_its_recording(recording, command, tmp_path):
    save(recording.with_name("b.wav"))
    recording.with_suffix(".TextGrid").write_text(SHORT[:90])
    status, said = command("features", tmp_path / "corpus", "-o", tmp_path / "f.csv")
    assert status == 0 and "a.TextGrid is truncated" in said
    assert set(rhythmlab.read_table(tmp_path / "f.csv")["file"]) == {"g/s/b.wav"}


@given(st.lists(st.tuples(st.integers(20, 4000), st.integers(0, 400)), min_size=1, max_size=30))
def test_cuts_keep_all_speech_in_pieces_of_bounded_length(stretches):
    loud = np.concatenate([np.arange(a + b) < a for a, b in stretches] + [np.zeros(9000, bool)])
    pieces = cut_at_pauses(loud, np.where(loud, 1.0, 1e-6), 13)
    covered = sum(loud[start:end].sum() for start, end in pieces)
    assert covered == loud.sum() and np.diff(pieces).max() <= 2230
    assert (np.diff(pieces.ravel()) >= 0).all()


def test_corrected_cuts_are_read_and_never_replaced(recording, tmp_path):
    out, grid = tmp_path / "out/f.csv", tmp_path / "out/annotations/a.TextGrid"
    first = spans(recording, out)
    assert all(9 < end - start < 19 for _, start, end in first) and len(first) == 4
    assert len(spans(recording, out, piece_s=5)) > 7  # an untouched draft follows the settings
    corrected = annotate(grid, 52.2, utterances=[(2, 9, "mine")]).read_bytes()
    assert spans(recording, out) == [["s", 2, 9]]
    save(tmp_path / "corpus/h/t/a.wav", long_talk(seed=20))  # this moves the common folder
    assert [row for row in spans(recording, out) if row[0] == "s"] == [["s", 2, 9]]
    assert grid.read_bytes() == corrected
    assert re.search('text = "1"', (grid.parent / "h/t/a.TextGrid").read_text())


def test_short_files_and_timed_rows_are_never_cut(tmp_path):
    save(tmp_path / "a.wav", long_talk())
    save(tmp_path / "b.wav", long_talk()[: 30 * 16_000])
    (tmp_path / "m.csv").write_text("file,group,speaker,start_s,end_s\na.wav,g,s,0,50\nb.wav,g,s,,")
    table = rhythmlab.extract_features(tmp_path / "m.csv", settings={"windows": 3})
    assert table[["start_s", "end_s"]].values.tolist() == [[0, 50], [0, 30]]
