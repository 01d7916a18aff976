"""Interviews on one microphone. Most tests run once with a stand-in, and once with the model."""

import subprocess
import sys

import numpy as np
import pytest
from conftest import save
from voices import (
    DIALOGUE,
    INTERVIEW,
    MAN,
    RATE,
    WOMAN,
    assert_measures,
    on_one_microphone,
    spans_of,
    turns,
    with_hiss,
)

import rhythmlab as rl
from rhythmlab.acoustics.voice_sorting import LocalVoices
from rhythmlab.corpus.textgrid import parse_textgrid
from rhythmlab.datasets import modulated_tone
from rhythmlab.segments import listening, turn_model
from rhythmlab.settings import HOP


def one_voice_throughout(windows, starts, _folder):
    """A model that hears no change, so that the voiceprints must do all the work."""
    found = []
    for start, window in zip(starts, windows):
        zeros = np.zeros(len(window) // HOP)
        found.append(LocalVoices(start, zeros.astype(np.int8), zeros, zeros + 1))
    return found


def unavailable(*_):
    raise AssertionError("the model was asked")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("RHYTHMLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.model)])
def model(request, monkeypatch):
    if request.param == "stand-in":
        monkeypatch.setattr(listening, "local_voices", one_voice_throughout)


class Recorded:
    """One recording in a corpus, with its results folder."""

    def __init__(self, folder, plan):
        sound, self.who = on_one_microphone(plan)
        self.corpus, self.out = folder / "corpus", folder / "out"
        save(self.corpus / "Pagro/anna/talk.wav", sound)
        self.draft = self.out / "annotations/talk.TextGrid"

    def measured(self, cache=True, **settings):
        return rl.extract_features(
            self.corpus, self.out / "f.csv", settings={"windows": 2} | settings, cache=cache
        )

    def rename_tiers(self, **names):
        text = self.draft.read_text()
        tiers = {name: text.index(f'name = "{name}"') for name in names}
        for name in sorted(tiers, key=tiers.get, reverse=True):
            before, after = text[: tiers[name]], text[tiers[name] :]
            text = before + after.replace(name, names[name], 1)
        self.draft.write_text(text)


@pytest.fixture
def interview(tmp_path):
    return Recorded(tmp_path, INTERVIEW)


@pytest.fixture
def dialogue(tmp_path):
    return Recorded(tmp_path, DIALOGUE)


def test_the_person_who_speaks_most_is_measured(model, interview):
    assert_measures(WOMAN, interview.measured(), interview.who)
    kept, set_aside = parse_textgrid(interview.draft.read_bytes())
    assert (kept.name, set_aside.name) == ("utterances", "other voices")
    assert [item.label for item in set_aside.labelled()].count("other voice") == 3


def test_check_says_how_much_was_set_aside(model, interview, command):
    status, text = command("check", interview.corpus)
    lost_s = float(text.split("talk.wav: ")[1].split()[0])
    assert status == 0 and "Set aside in" in text and lost_s == pytest.approx(12, abs=1)


def test_a_monologue_is_kept_whole(model, tmp_path):
    story = Recorded(tmp_path, [(WOMAN, 7)] * 6)
    assert_measures(WOMAN, story.measured(), story.who)
    assert len(parse_textgrid(story.draft.read_bytes())) == 1


def test_the_roles_are_swapped_by_the_tiers_names_and_without_the_model(
    model, interview, monkeypatch
):
    interview.measured()
    interview.rename_tiers(**{"utterances": "other voices", "other voices": "utterances"})
    monkeypatch.setattr(listening, "local_voices", unavailable)
    assert_measures(MAN, interview.measured(cache=False), interview.who)


def test_a_second_run_takes_the_cuts_from_the_cache(model, interview, monkeypatch):
    first = interview.measured()
    interview.draft.unlink()
    monkeypatch.setattr(listening, "local_voices", unavailable)
    assert interview.measured().equals(first) and interview.draft.exists()


def test_equal_shares_stop_the_run_until_the_user_chooses(model, dialogue, command):
    status, text = command("features", dialogue.corpus, "-o", dialogue.out / "f.csv")
    assert status == 1 and "about equally" in text and str(dialogue.draft) in text
    assert not (dialogue.out / "f.csv").exists()
    tiers = parse_textgrid(dialogue.draft.read_bytes())
    mans, womans = (tier.name for tier in sorted(tiers, key=lambda tier: tier.labelled()[0]))
    assert_measures(MAN, dialogue.measured(tier=mans), dialogue.who)
    dialogue.rename_tiers(**{womans: "Utterances "})
    assert_measures(WOMAN, dialogue.measured(), dialogue.who)


@pytest.mark.model
def test_the_story_of_an_interview_is_the_longest_turn(tmp_path):
    sound, who = on_one_microphone([(WOMAN, 12), (MAN, 4), (WOMAN, 25), (MAN, 4), (WOMAN, 9)])
    table = rl.narratives(save(tmp_path / "a.wav", sound))
    longest = spans_of(WOMAN, who)[1]
    assert table[["start_s", "end_s"]].values.tolist() == [pytest.approx(longest, abs=1)]


@pytest.mark.model
def test_overlap_is_set_aside(tmp_path):
    woman, _, _ = turns([(WOMAN, 40)])
    _, man, _ = turns([(MAN, 4)])
    woman[18 * RATE :][: len(man)] += man
    table = rl.extract_features(save(tmp_path / "a.wav", with_hiss(woman)), settings={"windows": 2})
    within_s = (table["end_s"].clip(18, 22) - table["start_s"].clip(18, 22)).sum()
    assert within_s < 1 and (table["end_s"] - table["start_s"]).sum() > 30


@pytest.mark.model
def test_a_long_test_tone_passes(tmp_path):
    tone = save(tmp_path / "a.wav", 0.5 * modulated_tone(duration_s=40))
    table = rl.extract_features(tone, settings={"windows": 3})
    assert (table["end_s"] - table["start_s"]).sum() > 39


@pytest.mark.model
def test_the_model_may_lie_in_a_folder(interview, tmp_path, monkeypatch):
    (tmp_path / "model.onnx").write_bytes(turn_model._downloaded().read_bytes())
    monkeypatch.setattr(turn_model, "_downloaded", unavailable)
    assert_measures(WOMAN, interview.measured(model_folder=str(tmp_path)), interview.who)


@pytest.mark.parametrize("copies", [1, 4])  # with four, workers do the cutting
def test_without_the_model_the_run_stops_and_names_both_ways_out(tmp_path, command, copies):
    for seed in range(copies):
        save(tmp_path / f"g/s/{seed}.wav", on_one_microphone(INTERVIEW, seed)[0])
    status, text = command("check", tmp_path)
    assert status == 1 and "model_folder" in text and text.count("SET=one_speaker=true") == 1
    assert command("check", tmp_path, "--set", "one_speaker=true")[0] == 0


@pytest.mark.parametrize("name, cause", [("model.onnx", "SHA-256"), ("other", "has no model.onnx")])
def test_another_file_is_not_taken_for_the_model(interview, tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"<html>Please sign in</html>")
    with pytest.raises(rl.RhythmlabError, match=cause):
        interview.measured(model_folder=str(tmp_path))


@pytest.mark.model
def test_a_cached_model_needs_no_network_and_leaves_no_device_id(interview, tmp_path):
    hub_cache = next(
        p for p in turn_model._downloaded().parents if p.name.startswith("models--")
    ).parent
    script = (
        "import sys, rhythmlab\n"
        "events = []\n"
        "network = ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(lambda event, _: event in network and events.append(event))\n"
        "assert len(rhythmlab.extract_features(sys.argv[1], jobs=1, cache=False))\n"
        "assert 'onnxruntime' in sys.modules and not events, events\n"
    )
    home = tmp_path / "home"
    home.mkdir()
    environment = {"HOME": str(home), "HF_HUB_CACHE": str(hub_cache)}
    subprocess.run([sys.executable, "-c", script, interview.corpus], env=environment, check=True)
    assert not [path for path in home.rglob("*") if path.is_file()]
