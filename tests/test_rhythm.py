import math

import librosa
import numpy as np
import pytest
import soxr
from agreement import agreement
from conftest import speech, talk
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import median_filter
from scipy.signal import find_peaks, hilbert

import rhythmlab as rl
from rhythmlab.acoustics import f0_range
from rhythmlab.acoustics.frames import running_median
from rhythmlab.acoustics.mel import mel_filters
from rhythmlab.acoustics.mfcc import mfcc_statistics
from rhythmlab.acoustics.pitch import f0_track
from rhythmlab.corpus.audio import Clip
from rhythmlab.datasets.signals import modulated_tone, white_noise
from rhythmlab.rhythm.dct import dct_coefficients
from rhythmlab.rhythm.hilbert import analytic_power
from rhythmlab.rhythm.paper import paper_features
from rhythmlab.rhythm.rformants import variances
from rhythmlab.rhythm.spectrogram import Spectrogram, lf_spectrogram
from rhythmlab.settings import DEFAULTS

seeds = st.integers(0, 10_000)


def picture(seed, frames=7, bins=12):
    magnitude = np.random.default_rng(seed).uniform(0, 1, (frames, bins)) ** 4
    return Spectrogram(magnitude, np.arange(frames), np.arange(1, bins + 1) / 3, DEFAULTS)


def trajectories(spectrogram):
    return rl.rformants(spectrogram).drop(columns="time_s").to_numpy()


def values(samples):
    return np.array(list(paper_features(speech(samples))[0].values()))


@pytest.mark.parametrize("window_s", [3, 4, 5])
def test_a_modulated_tone_has_its_first_rformant_at_its_rate(window_s):
    tone = speech(modulated_tone(4, vibrato_hz=2))
    for envelope, rate_hz in ((rl.am_envelope(tone), 4), (rl.fm_envelope(tone), 2)):
        tracks = trajectories(lf_spectrogram(envelope, window_s))
        assert tracks[:, 0] == pytest.approx(np.full(50, rate_hz))
        assert variances(tracks)[0] == pytest.approx(0)


def test_noise_has_a_large_variance():
    assert rl.rhythm.envelope_features(rl.am_envelope(speech(white_noise())))["am_var_rf1"] > 2


@given(seeds, st.integers(2, 9), st.integers(2, 9))
def test_dct_is_equation_1(seed, m, n):
    spectrogram = picture(seed, m, n)
    expected = []
    for time_index, frequency_index in ((0, 0), (0, 1), (1, 0), (1, 1)):
        total = 0
        for a in range(m):
            for b in range(n):
                total += (
                    math.log10(max(spectrogram.magnitude[a, b], 1e-4))
                    * math.cos(math.pi * time_index * (2 * a + 1) / (2 * m))
                    * math.cos(math.pi * frequency_index * (2 * b + 1) / (2 * n))
                )
        omegas = [1 if index else 1 / math.sqrt(2) for index in (time_index, frequency_index)]
        expected.append(2 * math.prod(omegas) / math.sqrt(n * m) * total)
    assert dct_coefficients(spectrogram) == pytest.approx(expected)


@given(seeds, st.integers(3, 30))
def test_rformants_are_the_ranked_local_maxima(seed, bins):
    spectrogram = picture(seed, bins=bins)
    for spectrum, track in zip(spectrogram.magnitude, trajectories(spectrogram)):
        peaks = sorted(find_peaks(spectrum)[0], key=lambda peak: -spectrum[peak])[:6]
        expected = [(peak + 1) / 3 for peak in peaks] + [np.nan] * (6 - len(peaks))
        np.testing.assert_allclose(track, expected)


def test_a_missing_rank_is_left_out_of_the_variance():
    tracks = np.array([[1, 2, np.nan], [3, np.nan, np.nan], [5, 4, np.nan]])
    np.testing.assert_allclose(variances(tracks), [8 / 3, 1, np.nan])


@given(seeds, st.integers(0, 10), st.integers(1, 5))
def test_running_median(seed, half, hop):
    x = np.random.default_rng(seed).normal(size=53)
    expected = median_filter(x, 2 * half + 1, mode="nearest")[::hop]
    np.testing.assert_array_equal(running_median(x, 2 * half + 1, hop), expected)


@given(st.floats(60, 7500), st.integers(4000, 9000))
def test_analytic_power_is_the_hilbert_transform(hz, size):
    x = (np.hanning(size) * np.sin(2 * np.pi * hz * np.arange(size) / 16_000)).astype(np.float32)
    np.testing.assert_allclose(np.sqrt(analytic_power(x)), np.abs(hilbert(x))[::2], atol=0.02)


def test_fm_gaps_lie_at_the_median(monkeypatch):
    f0 = np.repeat([100.0, 0, 120, 0, 150], 6)
    monkeypatch.setattr(f0_range, "f0_track", lambda *_, **__: f0)
    found = rl.fm_envelope(speech(modulated_tone(duration_s=0.3))).values
    np.testing.assert_array_equal(found, np.repeat([-20, 0, 0, 0, 30], 6))


@pytest.mark.parametrize("gain", [1e-3, 0.3, 30_000])
def test_gain_and_dc_do_not_matter(gain):
    assert values(gain * (talk(8) + 0.1)) == pytest.approx(values(talk(8)), abs=0.02)


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000, 96_000])
def test_sample_rate_does_not_matter(rate):
    clip = Clip(soxr.resample(talk(8), 16_000, rate), rate, 0)
    assert values(clip.resampled()) == pytest.approx(values(talk(8)), abs=0.1)


def test_silence_at_the_ends_is_trimmed():
    tone = modulated_tone(duration_s=4)
    loaded = speech(np.concatenate([np.zeros(16_000), tone, np.zeros(8000)]) + 0.2)
    assert (loaded.start_s, loaded.duration_s) == pytest.approx((1, 4), abs=0.05)


@pytest.mark.parametrize("duration_s, windows", [(3.49, []), (3.5, [3]), (5.4, [3, 4])])
def test_a_window_needs_half_a_second_to_spare(duration_s, windows):
    assert speech(modulated_tone(duration_s=duration_s)).windows == windows


def test_pitch_is_right_and_has_no_memory():
    first = f0_track(talk())
    f0_track(talk(seed=1)[:20_001])
    np.testing.assert_array_equal(f0_track(talk()), first)
    assert np.median(f0_track(modulated_tone())) == pytest.approx(150, abs=2)


@pytest.mark.parametrize("bands", [13, 26, 40])
def test_mel_filters_equal_librosa(bands):
    expected = librosa.filters.mel(sr=16_000, n_fft=320, n_mels=bands).T
    np.testing.assert_allclose(mel_filters(bands), expected, rtol=1e-6, atol=1e-12)


def test_mfcc_statistics_equal_librosa():
    loaded = speech(talk())
    frames = {"y": loaded.samples, "hop_length": 160, "center": False}
    static = librosa.feature.mfcc(
        **frames, sr=16_000, n_mfcc=13, n_fft=320, n_mels=26, window="hamming"
    )
    deltas = [librosa.feature.delta(static, order=order, mode="nearest") for order in (1, 2)]
    rms = librosa.feature.rms(**frames, frame_length=320)[0]
    kept = np.vstack([static, *deltas])[:, rms >= rms.max() * 10**-1.5]
    found = list(mfcc_statistics(loaded).values())
    assert len(found) == 78
    assert found == pytest.approx([*kept.mean(axis=1), *kept.std(axis=1)], abs=1e-3)


def test_features_follow_the_plain_recipe(small_corpus):
    found = agreement(sorted(small_corpus.parent.rglob("*.wav"))[::2])
    assert found.filter(like="dct", axis=0)["r"].min() > 0.995
    assert found.filter(like="var", axis=0)["r"].min() > 0.93
    assert found["sd_ratio"].to_numpy() == pytest.approx(1, abs=0.15)
