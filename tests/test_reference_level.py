"""A knock does not set the level by which simulated speech is trimmed."""

import numpy as np
import pytest
from conftest import ONE_SPEAKER, save, speech, talk

import rhythmlab as rl
from rhythmlab.acoustics.frames import block_power
from rhythmlab.acoustics.reference_level import find_trim_bounds

RATE = 16_000
TIMES_S = np.arange(RATE // 4) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIMES_S))
KNOCKS = {
    "click": np.array([1.0, -1.0]),
    "thump": np.sin(2 * np.pi * 120 * TIMES_S) * np.exp(-TIMES_S / 0.02),
    "rattle": NOISE * np.exp(-TIMES_S / 0.015),
    "burst": NOISE[: RATE // 6],
}


def pad_with_noise(samples):
    padded = np.pad(samples, 2 * RATE)
    return padded + np.random.default_rng(1).normal(0, 1e-3 * samples.std(), len(padded))


def add_knocks(samples, kind, excess_db, times_s):
    knock = np.pad(KNOCKS[kind], (0, 400))
    gain = np.sqrt(block_power(samples, 400).max() / block_power(knock, 400).max())
    mixed = samples.copy()
    for time_s in times_s:
        mixed[round(time_s * RATE) :][: len(knock)] += gain * 10 ** (excess_db / 20) * knock
    return mixed


@pytest.mark.parametrize("kind", KNOCKS)
@pytest.mark.parametrize("excess_db", [20, 30, 50])
@pytest.mark.parametrize("times_s", [[6], [0.5], [0.5, 6, 13]])
def test_knocks_leave_the_trimmed_bounds_unchanged(kind, excess_db, times_s):
    samples = pad_with_noise(talk(10))
    clean, knocked = speech(samples), speech(add_knocks(samples, kind, excess_db, times_s))
    assert (knocked.start_s, knocked.duration_s) == pytest.approx(
        (clean.start_s, clean.duration_s), abs=0.03
    )


@pytest.mark.parametrize("seed", range(20))
def test_without_a_transient_the_reference_is_the_loudest_window(seed):
    samples = pad_with_noise(talk(0.5 + seed / 2, seed))
    power = np.convolve(block_power(samples, 80), np.ones(5), "valid")
    loud = np.flatnonzero(power >= power.max() / 1000)
    assert find_trim_bounds(samples, 30) == (80 * loud[0], 80 * (loud[-1] + 5))


def test_a_knock_sets_no_other_level():
    samples = pad_with_noise(talk(10))
    clean, knocked = (
        rl.measure(speech(sound), "mfcc,recording").iloc[0]
        for sound in (samples, add_knocks(samples, "click", 30, [6]))
    )
    for name in ("mfcc_1_mean", "mfcc_2_mean", "rec_level", "rec_noise"):
        assert knocked[name] == pytest.approx(clean[name], abs=1.5)


def test_a_knock_does_not_trim_a_narrative(tmp_path):
    story = rl.datasets.simulated_story(duration_s=28)
    sounds = [story, add_knocks(story, "burst", 40, [14])]
    clean, knocked = (
        rl.narratives(save(tmp_path / "a.wav", sound, subtype="FLOAT"), settings=ONE_SPEAKER)
        for sound in sounds
    )
    assert knocked["duration_s"][0] == pytest.approx(clean["duration_s"][0], abs=0.1)


@pytest.mark.parametrize(
    "kind, excesses_db",
    [("rattle", range(30, 0, -4)), ("rattle", [30] * 14), ("burst", [30] * 4)],
    ids=["bounce", "claps", "slams"],
)
def test_a_series_of_knocks_does_not_trim_the_speech(kind, excesses_db):
    samples = pad_with_noise(talk(14))
    knocked = samples.copy()
    for index, excess_db in enumerate(excesses_db):
        knocked += add_knocks(samples, kind, excess_db, [5 + 0.45 * index]) - samples
    assert speech(knocked).duration_s == pytest.approx(speech(samples).duration_s, abs=0.1)


def test_a_knock_does_not_reduce_the_voicing():
    samples = pad_with_noise(talk(10))
    clean, knocked = (
        speech(sound).f0 > 0 for sound in (samples, add_knocks(samples, "rattle", 50, [6]))
    )
    assert knocked.mean() == pytest.approx(clean.mean(), abs=0.02)
