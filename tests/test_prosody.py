"""The prosodic features, the echo score, and the alterations that they are tried with."""

import numpy as np
import pandas as pd
import pytest
from conftest import speech, talk
from hypothesis import given
from hypothesis import strategies as st

import rhythmlab as rl
from rhythmlab.acoustics.frames import block_power
from rhythmlab.datasets import simulated
from rhythmlab.rhythm.bands import spoken_bands
from rhythmlab.rhythm.experiments import stretched
from rhythmlab.rhythm.glossary import PROSODY
from rhythmlab.rhythm.prosody import as_heard


def measured(sound, sets="prosody"):
    return rl.measure(sound, sets=sets).iloc[0]


def spoken(**traits):
    rng = np.random.default_rng(0)
    voice = simulated.draw_voice(rng, "F")._replace(**{"stress": 0, "syllable_s": 0.2} | traits)
    return speech(simulated.utterance(rng, voice, 12))


def test_every_feature_has_a_value_and_a_sentence():
    values, glossary = measured(speech(talk())).filter(regex="^pro_"), rl.rhythm.prosody_glossary()
    assert list(values.index) == list(glossary["feature"]) and values.notna().all()
    assert glossary["meaning"].is_unique


def test_the_features_follow_what_was_planted():
    even, slow, stressed = (
        measured(s) for s in (spoken(), spoken(syllable_s=0.3), spoken(stress=0.4))
    )
    assert slow["pro_timing_rate"] < even["pro_timing_rate"]
    assert slow["pro_timing_vowel_ms"] > 1.3 * even["pro_timing_vowel_ms"]
    for name in ("timing_vowel_contrast", "loudness_step_db", "pitch_step_st"):
        assert stressed[f"pro_{name}"] > 1.5 * even[f"pro_{name}"]


@pytest.mark.parametrize("syllable_s", [0.2, 0.3])
def test_the_rate_is_in_syllables_a_second_until_the_rooms_share_is_taken_out(syllable_s):
    heard = dict(zip(PROSODY, as_heard(spoken_bands(spoken(syllable_s=syllable_s)))))
    assert heard["pro_timing_rate"] == pytest.approx(1 / syllable_s, rel=0.1)


def test_a_sound_without_syllables_has_blanks():
    vowel = rl.datasets.synthetic_vowel((730, 1200, 2500), f0_hz=200, duration_s=2)
    assert measured(speech(vowel)).filter(regex="^pro_").isna().all()


@given(st.floats(0.01, 1), st.integers(0, 9))
def test_gain_changes_nothing(gain, seed):
    sound = talk(3, seed)
    pd.testing.assert_series_equal(
        measured(speech(gain * sound)), measured(speech(sound)), atol=0.05
    )


def test_the_echo_score_rises_with_echo_and_not_with_noise_or_tempo():
    changes = []
    for seed in range(6):
        sound = speech(talk(8, seed))
        versions = [
            sound,
            rl.rhythm.with_echo(sound, direct_db=8, seed=seed),
            rl.rhythm.with_echo(sound, direct_db=2, seed=seed),
            rl.rhythm.with_noise(sound, snr_db=30, seed=seed),
            speech(stretched(sound.samples, int(len(sound.samples) / 1.2))),
        ]
        scores = np.array([measured(version, "recording")["rec_echo"] for version in versions])
        changes.append(scores[1:] - scores[0])
    mild, strong, noise, tempo = np.mean(changes, axis=0)
    assert 0.33 < mild < strong and abs(noise) < 0.33 and abs(tempo) < 0.33


def test_noise_is_as_far_down_as_asked():
    sound = speech(talk())
    added = rl.rhythm.with_noise(sound, snr_db=12).source.samples - sound.source.samples
    assert 20 * np.log10(sound.source.samples.std() / added.std()) == pytest.approx(12, abs=0.01)


@pytest.mark.parametrize("name", ["with_other_vowels", "as_buzz"])
def test_loudness_and_pitch_are_kept_while_the_spectrum_changes(name):
    sound = speech(talk(), trim_silence=False)
    version = getattr(rl.rhythm, name)(sound)
    loudness = [np.sqrt(block_power(s.samples, 640)) for s in (sound, version)]
    assert np.corrcoef(*loudness)[0, 1] > 0.95
    voiced = (sound.f0 > 0) & (version.f0 > 0)
    assert np.median(np.abs(version.f0[voiced] / sound.f0[voiced] - 1)) < 0.01
    before, after = (measured(s, "mfcc").filter(regex=r"^mfcc_[3-9]_sd") for s in (sound, version))
    assert after.sum() < 0.9 * before.sum()


def test_shuffled_syllables_are_even():
    sound = spoken(stress=0.4)
    before, after = (
        measured(s, "established,prosody") for s in (sound, rl.rhythm.without_rhythm(sound))
    )
    assert after["est_articulation_rate"] == pytest.approx(5, abs=0.5)
    for name in ("est_npvi_v", "pro_loudness_step_db"):
        assert after[name] < 0.7 * before[name]
