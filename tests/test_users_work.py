"""What a user has made is kept, and is used only where it belongs."""

import json
import shutil

import numpy as np
import pytest
import soxr
from conftest import ONE_SPEAKER, annotate, long_talk, save, talk, utterances

import rhythmlab as rl
from rhythmlab.book.identity import RECORDINGS_FILE

MINE = [["s", 2, 9]]


@pytest.fixture
def study(tmp_path, story):
    """A corpus of one long recording, its table, and its draft."""
    save(tmp_path / "corpus/g/s/my story.wav", story)
    utterances(tmp_path / "corpus", tmp_path / "out/f.csv")
    return (
        tmp_path / "corpus",
        tmp_path / "out/f.csv",
        tmp_path / "out/annotations/my story.TextGrid",
    )


def correct(path):
    return annotate(path, 52.2, utterances=[(2, 9, "mine")]).read_bytes()


@pytest.mark.parametrize("name, rate", [("my story.flac", 16_000), ("other.mp3", 44_100)])
def test_a_correction_follows_its_sound_into_another_format(study, story, name, rate):
    corpus, out, draft = study
    correct(draft)
    (corpus / "g/s/my story.wav").unlink()
    save(corpus / "g/s" / name, soxr.resample(story, 16_000, rate) / 2, rate)
    assert utterances(corpus, out) == MINE


@pytest.mark.parametrize("other", ["take", "shifted"])
def test_a_correction_never_cuts_another_sound(study, story, other, caplog):
    corpus, out, draft = study
    content = correct(draft)
    save(
        corpus / "g/s/my story.wav", long_talk(seed=30) if other == "take" else np.roll(story, 8000)
    )
    assert len(utterances(corpus, out)) > 2
    assert (
        "corrections are not used" in caplog.text and "annotations/my story.TextGrid" in caplog.text
    )
    assert draft.read_bytes() == content and draft.with_stem("my story-2").exists()
    save(corpus / "g/s/my story.wav", story)
    assert utterances(corpus, out) == MINE


def test_a_ledger_of_format_1_cannot_vouch_for_another_file(study, story):
    corpus, out, draft = study
    content = correct(draft)
    index_path = draft.with_name("rhythmlab-index.json")
    entries = {f"annotations/{k}": v[:1] for k, v in json.loads(index_path.read_text()).items()}
    (out.parent / ".rhythmlab/annotations.json").write_text(json.dumps(entries))
    index_path.unlink()
    save(corpus / "g/s/my story.wav", story, subtype="PCM_24")
    with pytest.raises(rl.RhythmlabError, match="was corrected for another file"):
        utterances(corpus, out)
    draft.unlink()  # as the message says
    utterances(corpus, out)
    draft.write_bytes(content)
    assert utterances(corpus, out) == MINE


def test_a_correction_under_praats_name(study):
    corpus, out, draft = study
    correct(draft.with_stem("my_story"))
    assert utterances(corpus, out) == utterances(corpus, out) == MINE
    with pytest.raises(rl.RhythmlabError, match="none was detected"):  # but the draft is written
        rl.extract_stops(corpus, out.with_stem("stops"), detect=True, settings=ONE_SPEAKER)
    annotate(draft.with_stem("my_story_tokens"), 52.2, tokens=[(3, 3.3, "k @"), (4, 4.3, "ka")])
    tokens = rl.extract_stops(corpus, out.with_stem("stops"), detect=True, settings=ONE_SPEAKER)
    assert set(zip(tokens["consonant"], tokens["vowel"])) == {("k", "@"), ("k", "a")}
    annotate(draft, 52.2, utterances=[(20, 29, "other")])
    with pytest.raises(rl.RhythmlabError, match="both corrections of one draft"):
        utterances(corpus, out)


@pytest.mark.parametrize("content", ["[1]", '{"a": 1}', "{"])
def test_a_damaged_ledger_loses_nothing(study, content, caplog):
    corpus, out, draft = study
    correct(draft)
    draft.with_name("rhythmlab-index.json").write_text(content)
    assert utterances(corpus, out) == MINE and "index.json is damaged" in caplog.text


def test_results_inside_the_corpus_are_no_part_of_it(study):
    corpus, _, _ = study
    first = utterances(corpus, corpus / "f.csv")
    assert utterances(corpus, corpus / "f.csv") == first
    assert not rl.check(corpus, settings=ONE_SPEAKER).attrs["exclusions"]


def test_an_edited_table_is_kept_and_an_unedited_one_replaced(study):
    corpus, out, _ = study
    utterances(corpus, out, piece_s=8)
    assert not list(out.parent.glob("*edited*"))
    edited = out.read_text().replace("\n", ",mine\n")
    out.write_text(edited)
    utterances(corpus, out)
    assert out.with_stem("f.edited-1").read_text() == edited and "mine" not in out.read_text()


def test_show_replaces_only_its_own_picture(tmp_path):
    sound, picture = save(tmp_path / "a.wav", talk(2)), tmp_path / "a.png"
    picture.write_bytes(b"\x89PNG a photograph")
    with pytest.raises(rl.RhythmlabError, match="not a figure of rhythmlab's"):
        rl.show(sound, picture, only_intervals=True)
    picture.unlink()
    for end_s in (1, 2):
        rl.show(sound, picture, only_intervals=True, end_s=end_s)
    assert [path.name for path in tmp_path.glob("*.png")] == ["a.png"]


def lay_out(folder, seeds):
    for seed in seeds:
        save(folder / f"g{seed % 2}/s{seed % 4}/{seed % 10}.wav", talk(5, seed))
    return folder


def test_a_study_is_kept_from_other_corpora_and_from_partial_runs(tmp_path):
    out = tmp_path / "out"
    corpus = lay_out(tmp_path / "one", range(4))
    (corpus / "g0/s0/x.dss").touch()
    rl.run(corpus, out, notebooks="1")
    inventory = (out / "tables/table1_inventory.csv").read_bytes()

    other = lay_out(tmp_path / "two", [0, 1, 12, 13])  # the same names, and half the same sounds
    with pytest.raises(rl.RhythmlabError, match="another corpus: 2 of its 4 recordings"):
        rl.run(other, out, notebooks="1")

    moved = shutil.move(corpus, tmp_path / "moved")
    rl.run(moved, out, notebooks="2")
    page = (out / "report.html").read_text()
    assert 'id="01_inventory"' in page and "g0/s0/x.dss" in page and "an earlier run" not in page

    rl.run(lay_out(moved, [4, 5]), out, notebooks="2")
    page = (out / "report.html").read_text()
    assert 'id="01_inventory"' not in page and "notebook 01 are from an earlier run" in page
    assert (out / "tables/table1_inventory.csv").read_bytes() == inventory

    (out / RECORDINGS_FILE).unlink()  # as in results of format 1
    with pytest.raises(rl.RhythmlabError, match="another corpus"):
        rl.run(lay_out(tmp_path / "three", [6, 7]), out, notebooks="1")


def test_a_correction_in_the_wrong_place_cuts_nothing(study, caplog):
    corpus, out, draft = study
    content = correct(draft)
    save(corpus / "g/s/longer.wav", long_talk(10, 30))
    utterances(corpus, out)
    draft.with_stem("longer").write_bytes(content)
    with pytest.raises(rl.RhythmlabError, match="longer.TextGrid is as long as another sound"):
        utterances(corpus, out)
    draft.with_name("rhythmlab-index.json").unlink()
    assert utterances(corpus, out).count(MINE[0]) == 1 and "/longer.TextGrid" in caplog.text


def test_a_correction_for_a_former_take_cuts_nothing(study):
    corpus, out, draft = study
    save(corpus / "g/s/my story.wav", long_talk(10, 30))
    utterances(corpus, out)
    correct(draft)  # as if Praat had had the old draft open
    with pytest.raises(rl.RhythmlabError, match="as long as another sound"):
        utterances(corpus, out)


def test_what_is_added_to_corrections_is_named(study, caplog):
    corpus, out, draft = study
    annotate(draft, 52.2, utterances=[(2, 9, "x")], mine=[(20, 29, "x")])
    correct(draft.with_suffix(".TextGrid.txt"))
    correct(out.with_name("my_story.TextGrid"))
    assert utterances(corpus, out) == MINE
    for words in ("'mine' in my story.TextGrid", "story.TextGrid.txt and my_story.TextGrid"):
        assert words in caplog.text
    assert utterances(corpus, out, tier="mine") == [["s", 20, 29]]
