"""The extended and the established set."""

import numpy as np
import pytest
from conftest import annotate, save, speech, talk
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import rhythmlab
from rhythmlab.datasets.signals import modulated_tone, white_noise
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.rhythm.band_tables import (
    band_contours,
    mean_syllable,
    tempo_spectra,
    voicing_coupling,
)
from rhythmlab.rhythm.established import established_features
from rhythmlab.rhythm.extended import extended_features


def values(sound):
    return np.array(list(extended_features(speech(sound)).values()))


def test_a_filter_and_gain_move_the_features_far_less_than_another_utterance_does():
    sounds = [talk(8, seed) for seed in range(8)]
    plain = np.array([values(sound) for sound in sounds])
    tilted = np.array([values(lfilter([0.01, -0.008], [1], sound)) for sound in sounds])
    assert plain.shape == (8, 100) and np.isfinite(plain).all()
    assert np.median(np.abs(plain - tilted) / (plain.std(axis=0) + 1e-9)) < 0.2


@pytest.mark.parametrize("hz, band", [(3, "4hz"), (5, "6hz"), (12, "15hz")])
def test_tempo_peaks_at_the_beat(hz, band):
    found = extended_features(speech(modulated_tone(hz)))
    assert max(filter(lambda name: "tempo_loudness" in name, found), key=found.get).endswith(
        f"_{band}"
    )


def test_attack_and_drift_change_sign_when_time_runs_backwards():
    t = np.arange(80_000) / 16_000
    phase = 2 * np.pi * (200 * t - 6 * t**2)
    plucked = sum(np.sin(k * phase) / k for k in range(1, 18)) * np.exp(-12 * (t % 0.25))
    forward, backward = (extended_features(speech(s)) for s in (plucked, plucked[::-1]))
    assert forward["ext_shape_attack_f1"] > 0.5 and backward["ext_shape_attack_f1"] < -0.5
    assert forward["ext_melody_declination"] < -0.95 < 0.95 < backward["ext_melody_declination"]
    assert np.exp(forward["ext_timing_syllable_length"]) == pytest.approx(25, abs=1)


def test_rate_and_envelope_measures_of_a_steady_beat():
    slow, fast = (
        established_features(speech(modulated_tone(hz, vibrato_hz=0.1))) for hz in (2.5, 5)
    )
    assert (slow["est_speech_rate"], fast["est_speech_rate"]) == pytest.approx((2.5, 5), rel=0.1)
    assert fast["est_envelope_centroid_hz"] == pytest.approx(5, abs=0.2)
    assert slow["est_envelope_ratio"] > 5 and fast["est_envelope_ratio"] < 0.2


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 30_000), st.integers(0, 30_000), st.sampled_from([0, 1e-3, 1]))
def test_sparse_sound_gives_numbers_or_nan(start, size, noise):
    sound = white_noise(2) * noise
    sound[[0, -1]] += 1  # so that it is never silent
    sound[start:][:size] += modulated_tone(duration_s=2)[start:][:size]
    loaded = speech(sound, trim_silence=False)
    assert not np.isinf(
        [*extended_features(loaded).values(), *established_features(loaded).values()]
    ).any()


def test_interval_measures_from_a_phone_tier_equal_those_worked_by_hand(tmp_path):
    lengths = {
        "s": 0.06,
        "t": 0.04,
        "a": 0.1,
        "n": 0.05,
        "i": 0.12,
        "u": 0.08,
        "": 0.5,
        "k": 0.15,
        "o": 0.3,
    }
    edges = 1 + np.cumsum([0, *lengths.values()])
    path = save(tmp_path / "g/s/a.wav")
    annotate(path.with_suffix(".TextGrid"), 5, phones=list(zip(edges, edges[1:], lengths)))
    row = rhythmlab.extract_features(tmp_path, sets="established").iloc[0]
    by_hand = {  # vowels of 100, 200 and 300 ms; consonants of 100, 50 and 150 ms
        "percent_v": 100 * 600 / 900,
        "delta_v_ms": 100,
        "delta_c_ms": 50,
        "varco_v": 50,
        "varco_c": 50,
        "npvi_v": 100 * (100 / 150 + 100 / 250) / 2,
        "rpvi_c_ms": 75,
        "speech_rate": 4 / 1.4,
        "articulation_rate": 4 / 0.9,
        "pause_mean_s": 0.5,
    }
    assert {name: row[f"est_{name}"] for name in by_hand} == pytest.approx(by_hand)


def test_the_tables_of_one_sound_hold_its_features():
    sound = speech(talk(8))
    features = extended_features(sound)
    tilt_db = tempo_spectra(sound).set_index("rate_hz")["tilt"]
    assert 10 ** (tilt_db["4–6"] / 10) == pytest.approx(np.exp(features["ext_tempo_tilt_6hz"]))
    levels = mean_syllable(sound).set_index("offset_ms")["f1"]
    assert levels[-30] == pytest.approx(features["ext_shape_before_f1"])
    coupling = voicing_coupling(sound).set_index("delay_ms")["high"]
    assert coupling[0] == pytest.approx(features["ext_coupling_voiced_high"], abs=1e-5)
    lead = coupling[-30] - coupling[30]
    assert lead == pytest.approx(features["ext_coupling_lead_voicing_high"], abs=1e-5)


def test_contours_keep_the_times_in_the_file_unless_pauses_are_shortened():
    samples = np.concatenate([talk(2), np.zeros(16_000), talk(2)])
    sound = rhythmlab.load(samples, rate=16_000, start_s=0.5)
    whole = band_contours(sound, shorten_pauses=False)
    assert set(whole.query("2 < time_s < 3")["kind"]) == {"gap"}
    assert len(whole) - len(band_contours(sound)) == pytest.approx(100 - 14, abs=2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("step", [band_contours, tempo_spectra, mean_syllable, voicing_coupling])
def test_a_very_short_sound_gives_a_table_or_is_refused(step):
    for duration_s in (0.03, 0.05, 0.12, 0.25, 0.5):
        for make in (modulated_tone, white_noise):
            try:
                assert len(step(speech(make(duration_s=duration_s)))) > 0
            except Unusable as cause:
                assert cause.kind == Cause.TOO_SHORT and duration_s < 0.5
    with pytest.raises(RhythmlabError, match="Speech"):
        step(white_noise(1))
