"""Voices outside the usual F0 range, and sounds that are no speech."""

import numpy as np
import pytest
from conftest import ONE_SPEAKER, long_talk, save, speech, talk
from scipy.signal import lfilter

import rhythmlab as rl
from rhythmlab.datasets import modulated_tone, simulated

RATE = 16_000


def voice_at(f0_hz, seed=0):
    rng = np.random.default_rng(seed)
    return simulated.utterance(rng, simulated.draw_voice(rng, "F", 0.2)._replace(f0_hz=f0_hz), 5)


def median_hz(sound):
    return np.median(sound.f0[sound.f0 > 0])


def melody(length_s, seed=0):
    """Plucked notes of a major scale, four a second."""
    t = np.arange(RATE // 4) / RATE
    notes = []
    for step in np.random.default_rng(seed).choice([0, 2, 4, 5, 7, 9, 11], 4 * length_s):
        hz = 196 * 2 ** (step / 12)
        notes.append(np.exp(-6 * t) * sum(np.sin(2 * np.pi * k * hz * t) / k for k in range(1, 7)))
    return 0.05 * np.concatenate(notes)


def whispered(sound):
    """Noise with the loudness of the `sound`, and one broad resonance."""
    loudness = np.convolve(np.abs(sound), np.hanning(800) / 400, "same")
    noise = np.random.default_rng(0).normal(size=len(sound))
    return 0.5 * loudness * lfilter([1], [1, -1.3, 0.7], noise)


@pytest.mark.parametrize("f0_hz, range_hz", [(340, (60, 1000)), (520, (60, 1000)), (55, (40, 400))])
def test_the_range_is_widened_for_a_voice_that_needs_it(f0_hz, range_hz):
    sound = speech(voice_at(f0_hz, seed=3))
    assert sound.f0_range_hz == range_hz and median_hz(sound) == pytest.approx(f0_hz, rel=0.1)


@pytest.mark.parametrize("f0_hz", [85, 120, 200, 250])
def test_an_adult_keeps_the_usual_values(f0_hz):
    samples = voice_at(f0_hz)
    assert rl.measure(speech(samples)).equals(rl.measure(speech(samples, widen_f0=False)))


@pytest.mark.parametrize("top_hz", [350, 400])
def test_a_range_that_the_user_sets_is_kept(top_hz):
    assert speech(voice_at(450), f0_max_hz=top_hz).f0_range_hz == (60, top_hz)


def test_the_range_is_recorded(tmp_path, caplog):
    for seed in range(12):
        group, f0_hz = ("children", 450) if seed % 2 else ("adults", 200)
        save(tmp_path / f"corpus/{group}/s{seed % 6}/{seed}.wav", voice_at(f0_hz, seed))
    table = rl.extract_features(tmp_path / "corpus", settings={"windows": 3})
    ceilings = table.groupby("group")["f0_ceiling_hz"].agg(set).to_dict()
    assert ceilings == {"adults": {400}, "children": {1000}}
    assert "widened to 60–1000 Hz for 6 utterances" in caplog.text


@pytest.mark.parametrize("sets", ["paper", "established"])
@pytest.mark.parametrize(
    "sound, cause", [(melody(6), "music"), (whispered(talk(6)), "whisper|unvoiced")]
)
def test_music_and_whisper_are_left_out_with_their_cause(sound, cause, sets):
    with pytest.raises(rl.Unusable, match=cause):
        rl.measure(speech(sound), sets)


def test_music_is_measured_if_the_user_asks():
    assert len(rl.measure(speech(melody(6), speech_only=False))) == 3


def test_a_test_tone_passes():
    assert len(rl.measure(speech(modulated_tone()))) > 0


def test_music_within_a_long_recording_is_set_aside(tmp_path, caplog):
    path = save(tmp_path / "a.wav", np.concatenate([melody(12), long_talk(6)]))
    table = rl.extract_features(path, settings=ONE_SPEAKER | {"windows": 3})
    assert table["start_s"].min() > 11.5 and table["duration_s"].sum() > 25
    assert "as music" in caplog.text
