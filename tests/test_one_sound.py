"""The functions for one sound, and users' own feature sets."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import soxr
from conftest import annotate, save, speech, talk
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import rhythmlab as rl
from rhythmlab.errors import Cause
from rhythmlab.measurement.sets import SETS

WHOLE = {"trim_silence": False}


@pytest.fixture
def corpus(tmp_path):
    for seed, name in enumerate("ab"):
        save(tmp_path / f"c/g/s/{name}.wav", talk(5 + seed, seed))
    return tmp_path / "c"


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100, 48_000.0])
def test_a_beat_has_its_rate_at_any_sample_rate(rate):
    tone = rl.load(rl.datasets.modulated_tone(4, rate=rate), rate=rate)
    assert tone.duration_s == 10
    assert set(rl.rformants(rl.lf_spectrogram(rl.am_envelope(tone)))["rf1_hz"]) == {4}


def test_every_form_of_one_sound_gives_the_same_samples(tmp_path):
    whole = (talk() * 2**15).astype(np.int16)
    path = save(tmp_path / "a.wav", whole)
    expected = rl.load(str(path), start_s=1, end_s=4).samples
    stereo = np.column_stack([whole // 9, whole])
    for sound in (path, whole, whole / 7, whole.tolist(), stereo, stereo.T):
        found = rl.load(sound, rate=16_000, start_s=1, end_s=4).samples
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"sound": talk()}, "needs its sample rate"),
        ({"sound": talk(), "rate": 44.1}, "from 4000 to"),
        ({"sound": talk(), "rate": 16_000, "end_s": 9}, "after the end"),
        ({"sound": talk(), "rate": 16_000, "start_s": 3, "end_s": 2}, "before the end"),
        ({"sound": talk(), "rate": 16_000, "start_s": np.nan}, "0 or more"),
        ({"sound": [], "rate": 16_000}, "no samples"),
        ({"sound": np.zeros(9000), "rate": 16_000}, "silent"),
        ({"sound": [1, np.nan] * 900, "rate": 16_000}, "not numbers"),
        ({"sound": np.ones((900, 900)), "rate": 16_000}, r"shape \(900, 900\)"),
        ({"sound": (talk(), 16_000)}, "array of real numbers"),
        ({"sound": talk(), "rate": "16000"}, "rate must be one number"),
        ({"sound": "a.wav", "start_s": "0:01"}, "start_s must be one number"),
        ({"sound": "."}, "is a folder"),
        ({"sound": None}, "array of real numbers"),
        ({"sound": "absent.wav"}, "absent.wav: file not found"),
        ({"sound": talk(), "rate": 16_000, "settings": "windows=3"}, "must be a dictionary"),
    ],
)
def test_what_cannot_be_loaded_is_explained(arguments, message):
    with pytest.raises(rl.RhythmlabError, match=message):
        rl.load(**arguments)


def test_a_large_offset_does_not_defeat_the_trimming():
    quiet = np.zeros(22_050)
    sound = np.concatenate([quiet, rl.datasets.modulated_tone(duration_s=2, rate=22_050), quiet])
    unsigned = (128 + 40 * sound).round().astype(np.uint8)
    assert rl.load(unsigned, rate=22_050).duration_s == pytest.approx(2, abs=0.05)


def test_a_rate_that_contradicts_the_file_is_refused(tmp_path):
    with pytest.raises(rl.RhythmlabError, match="has a rate of 16000 Hz"):
        rl.load(save(tmp_path / "a.wav"), rate=44_100)


def test_a_story_loads_whole_but_is_no_utterance(tmp_path):
    story = rl.load(save(tmp_path / "a.wav", np.tile(talk(), 62)), settings=WHOLE)
    assert rl.am_envelope(story).duration_s == 310
    with pytest.raises(rl.Unusable, match="a.wav: too long"):
        rl.measure(story)


def test_times_are_those_of_the_file(tmp_path):
    sound = np.zeros(10 * 16_000)
    sound[3 * 16_000 : 8 * 16_000] = rl.datasets.modulated_tone(1, duration_s=5)  # loud at 3.25 s
    loaded = rl.load(save(tmp_path / "a.wav", sound), start_s=2)
    envelope = rl.am_envelope(loaded)
    gram = rl.lf_spectrogram(envelope, window_s=2)
    assert (loaded.times[0], envelope.times[-1]) == pytest.approx((3, 8), abs=0.03)
    first_beat = envelope.part(3, 4)
    assert first_beat.times[first_beat.values.argmax()] == pytest.approx(3.25, abs=0.03)
    assert gram.times[[0, -1]] == pytest.approx([4, 7], abs=0.03)
    assert gram.magnitude.shape == (len(gram.times), len(gram.frequencies))
    assert list(rl.rformants(gram)["time_s"]) == list(gram.times)


@pytest.mark.filterwarnings("error")
@given(st.integers(1, 12_000))
def test_a_sound_of_any_length_gives_a_result_or_says_that_it_is_too_short(size):
    steps = [
        rl.measure,
        rl.acoustics.mfccs,
        rl.fm_envelope,
        lambda word: rl.lf_spectrum(rl.am_envelope(word)),
        lambda word: rl.lf_spectrogram(rl.am_envelope(word)),
        rl.rhythm.band_contours,
        rl.rhythm.tempo_spectra,
        rl.stops.frame_measures,
        partial(rl.rhythm.altered_envelopes, trim_s=0.1, bump_height=3),
    ]
    samples = rl.datasets.modulated_tone(duration_s=1)[: size + 1]
    if len(samples) >= 480:
        assert len(rl.am_envelope(speech(samples)).values) >= 2
    for step in steps:
        try:
            assert step(speech(samples)) is not None
        except rl.Unusable as cause:
            assert cause.kind in (Cause.TOO_SHORT, Cause.UNVOICED)


def test_a_step_given_the_wrong_thing_names_the_right_one():
    loaded = speech(talk())
    for step, given_, wanted in [
        (rl.am_envelope, talk(), "load"),
        (rl.measure, "a.wav", "load"),
        (rl.lf_spectrogram, loaded, "am_envelope"),
        (rl.rformants, rl.am_envelope(loaded), "lf_spectrogram"),
    ]:
        with pytest.raises(rl.RhythmlabError, match=f"that {wanted}"):
            step(given_)


def test_each_result_shows_itself_and_draws_on_given_axes():
    loaded = speech(talk())
    envelope = rl.fm_envelope(loaded)
    for result in (loaded, envelope, rl.lf_spectrum(envelope), rl.lf_spectrogram(envelope)):
        axes = Figure().subplots()
        assert (
            result.plot(ax=axes, label="mine") is axes
            and axes.has_data()
            and "(" in axes.get_xlabel()
        )
        assert axes.get_children()[0].get_label() == "mine"
        assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "changes", [{"trim_db": 8}, {"f0_min_hz": 180, "f0_max_hz": 600}, {"windows": np.arange(2, 4)}]
)
def test_a_setting_works_alike_early_or_late_and_as_a_dictionary_or_whole(changes):
    plain, early = speech(talk(8)), speech(talk(8), **changes)
    before = rl.measure(plain)
    for settings in (changes, early.settings):
        pd.testing.assert_frame_equal(rl.measure(plain, settings=settings), rl.measure(early))
    assert not before.equals(rl.measure(early)) and before.equals(rl.measure(plain))


def test_a_setting_that_comes_too_late_is_refused():
    envelope = rl.am_envelope(speech(talk()))
    with pytest.raises(rl.RhythmlabError, match="too late to change am_smoothing_s"):
        rl.lf_spectrogram(envelope, settings={"am_smoothing_s": 0.1})


@pytest.mark.parametrize("labelled", [False, True])
def test_measure_gives_the_rows_of_features_for_a_single_file(tmp_path, command, labelled):
    path = save(tmp_path / "a.wav", soxr.resample(talk(6), 16_000, 44_100), 44_100)
    if labelled:
        phones = [(1 + n / 10, 1.1 + n / 10, "ka"[n % 2]) for n in range(30)]
        annotate(path.with_suffix(".TextGrid"), 6, phones=phones)
    assert command("features", path, "-o", tmp_path / "f.csv", "--sets", ",".join(SETS))[0] == 0
    table, found = rl.read_table(tmp_path / "f.csv"), rl.measure(rl.load(path), list(SETS))
    assert table[["file", "group", "speaker"]].values.tolist() == [["a.wav", "ungrouped", "a"]] * 3
    expected = table.drop(columns=["file", "group", "speaker", "gender"])
    pd.testing.assert_frame_equal(found, expected, rtol=1e-8)
    assert (found["est_percent_v"][0] == pytest.approx(50)) == labelled


def test_stops_of_a_single_file(tmp_path):
    quiet = rl.datasets.white_noise(0.5) / 300
    path = save(tmp_path / "ka.wav", np.concatenate([quiet, rl.datasets.syllable(0.06), quiet]))
    assert rl.extract_stops(str(path), detect=True)["vot_s"][0] == pytest.approx(0.06, abs=0.01)


def test_an_own_function_never_gets_the_result_of_another(corpus):
    factor = [1]
    functions = [lambda s: {"x": 1}, lambda s: {"x": 2}, lambda s: {"x": 3 * factor[0]}]
    found = [rl.extract_features(corpus, sets=["paper", f], jobs=2)["x"][0] for f in functions]
    factor[0] = 5
    found.append(rl.extract_features(corpus, sets=functions[-1])["x"][0])
    assert found == [1, 2, 3, 15]


def test_own_columns_go_by_name(corpus):
    def untidy(sound):
        if sound.duration_s < 5.2:
            return {"a": 1, "b, c": np.float32(2), "blank": np.ma.masked}
        return {"d": True, "b, c": 2, "a": 1, "blank": None}

    table = rl.extract_features(corpus, sets=[untidy]).query("window_s == 3")
    expected = [[1, 2, np.nan, np.nan], [1, 2, np.nan, 1]]
    np.testing.assert_array_equal(table[["a", "b, c", "blank", "d"]], expected)


def test_an_own_function_cannot_disturb_the_others(corpus):
    def silencing(sound):
        sound.samples[:] = 0
        return {}

    def peak(sound):
        return {"peak": np.abs(sound.samples).max()}

    table = rl.extract_features(corpus, sets=[silencing, "paper", peak])
    assert set(table["peak"]) == {1}
    pd.testing.assert_frame_equal(table.drop(columns="peak"), rl.extract_features(corpus))


def test_an_own_function_can_exclude_an_utterance(corpus, tmp_path):
    def long_window(sound):
        return rl.rformants(rl.lf_spectrogram(rl.am_envelope(sound), window_s=5)).mean()

    table = rl.extract_features(corpus, tmp_path / "f.csv", sets=long_window)
    assert set(table["file"]) == {"g/s/b.wav"} and table["rf1_hz"].notna().all()
    assert "a window of 5 s needs 5.5 s" in (tmp_path / "f.exclusions.csv").read_text()


@pytest.mark.parametrize(
    "sets, message",
    [
        ([lambda s: 1.5], "a.wav .* must return a dictionary"),
        ([lambda s: {"x": s.f0}], "a.wav .* one finite number"),
        ([lambda s: {"x": "high"}], "one finite number"),
        ([lambda s: {"x": np.inf}], "one finite number"),
        ([lambda s: {1: 1}], "must be text"),
        ([lambda s: {"Speaker": 1}], "name is taken"),
        (["paper", lambda s: {"am_dct1": 1}], "name is taken"),
        ([lambda s: {"x": 1}, lambda s: {"x": 2}], "name is taken"),
        ([{"x": 1}], "name or a function"),
    ],
)
def test_a_faulty_own_function_is_explained(corpus, sets, message):
    with pytest.raises(rl.RhythmlabError, match=message):
        rl.extract_features(corpus, sets=sets)


def test_an_error_in_an_own_function_names_the_sound(corpus):
    with pytest.raises(ZeroDivisionError, match="For g/s/a.wav"):
        rl.extract_features(corpus, sets=lambda s: {"x": 1 / 0})
