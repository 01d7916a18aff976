"""Stop consonants, against synthetic syllables whose answers are known."""

from itertools import product

import numpy as np
import pytest
from conftest import annotate, save, speech
from hypothesis import given
from hypothesis import strategies as st

import rhythmlab
from rhythmlab.acoustics.frames import frames, magnitudes
from rhythmlab.corpus import audio, phones
from rhythmlab.datasets.signals import VOWELS, resonated, voice_source, vowel, white_noise
from rhythmlab.datasets.simulated_stops import CLOSURE_S, syllable
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.segments.detected_tokens import _consonant_and_vowel
from rhythmlab.stops import spectral
from rhythmlab.stops.detection import syllables
from rhythmlab.stops.excitation import excitation, residuals
from rhythmlab.stops.formants import track
from rhythmlab.stops.token_features import TRACKS, frame_tracks
from rhythmlab.stops.tokens import Marks, locate

VOTS = (0.06, -0.07, 0.025)


@pytest.fixture
def recording(tmp_path):
    """Syllables whose closures start at 0.5, 1 and 1.5 s, and where their vowels start and end."""
    sound = white_noise(2.2) / 300
    bounds = []
    for index, vot_s in enumerate(VOTS, 1):
        made = syllable(vot_s, rng=np.random.default_rng(index))
        sound[index * 8000 :][: len(made)] = made
        bounds.append(
            (index / 2, index / 2 + CLOSURE_S + max(vot_s, 0.012), index / 2 + len(made) / 16_000)
        )
    return save(tmp_path / "corpus/g/s/a.wav", sound), bounds


def tokens(path, out=None, **settings):
    return rhythmlab.extract_stops(path.parents[2], out, settings=settings).query("region == 'cv'")


def label(path, bounds, stops, vowel="a"):
    intervals = []
    for (start_s, vowel_s, end_s), stop in zip(bounds, stops):
        intervals += [(start_s, vowel_s, stop), (vowel_s, end_s, vowel)]
    annotate(path.with_suffix(".TextGrid"), 2.2, phones=intervals)


def test_formants_of_synthetic_vowels():
    errors = [
        np.nanmean(track(vowel(voice_source(np.full(3200, f0)), made)), axis=0) / made - 1
        for made, f0 in product([*VOWELS.values(), (530, 1840, 2480)], range(100, 231, 10))
    ]
    assert (np.median(np.abs(errors), axis=0) < 0.05).all() and np.abs(errors).max() < 0.25


def test_spectral_measures_of_known_spectra():
    line, other, flat, silent = spectra = np.zeros((4, 161))
    line[20], other[100], flat[:] = 3, 1, 2
    np.testing.assert_allclose(spectral.centroid(spectra), [1000, 5000, 4000, np.nan])
    np.testing.assert_allclose(spectral.rolloff(spectra), [1000, 5000, 7200, np.nan])
    np.testing.assert_allclose(spectral.entropy(spectra), [0, 0, np.log2(10), np.nan], atol=1e-9)
    np.testing.assert_allclose(spectral.flux(spectra), [np.nan, 2, 160 / 161, np.nan])
    tone = magnitudes(np.sin(np.arange(3200) * np.pi / 4), 320, 160)
    np.testing.assert_allclose(spectral.centroid(tone), 2000, rtol=1e-6)


def test_the_residual_is_the_source():
    noise = white_noise(0.2)
    pulses = np.zeros(3200)
    pulses[::128] = 1
    found = residuals(frames(resonated(noise, [(900, 200), (2400, 300)]), 320, 160))
    assert np.corrcoef(found.ravel(), frames(noise, 320, 160)[:, 16:].ravel())[0, 1] > 0.9
    kurtosis = [
        np.exp(excitation(frames(vowel(s, VOWELS["a"]), 320, 160))[:, 1].mean())
        for s in (noise, pulses)
    ]
    assert kurtosis[0] == pytest.approx(3, abs=0.7) and kurtosis[1] > 20


@given(st.integers(15, 100) | st.integers(-90, -40), st.sampled_from("aiou"), st.booleans())
def test_release_and_vot(vot_ms, quality, with_closure):
    sound = syllable(vot_ms / 1000, quality=quality)
    token = locate(sound if with_closure else sound[1600:], Marks(0, whole_file=True))
    assert token.offset_s == pytest.approx(CLOSURE_S if with_closure else 0, abs=0.005)
    assert token.vot_s == pytest.approx(
        vot_ms / 1000 if with_closure or vot_ms > 0 else 0.012, abs=0.01
    )


@pytest.mark.parametrize(
    "label_set, expected",
    [
        (
            "ipa",
            {
                "t̪ʰ": "dental",
                "ɖ": "retroflex",
                "ɡ": "velar",
                "tː": "alveolar",
                "t͡s": "other",
                "tʃ": "other",
                "ç": "other",
                "ˈãː": "vowel",
                "bh": "labial",
            },
        ),
        ("paper", {"T": "retroflex", "t": "dental", "k": "velar", "o": "vowel"}),
        (
            "arpabet",
            {
                "T": "alveolar",
                "AH0": "vowel",
                "TH": "other",
                "q": "other",
                "bcl": "closure",
                "en": "other",
            },
        ),
        ("sampa", {"T": "other", "t`": "retroflex", "@": "vowel", "k_h": "velar"}),
    ],
)
def test_labels(label_set, expected):
    assert {name: phones.kind(name, label_set) for name in expected} == expected


def test_a_phone_tier_with_closures_inside_its_stops(recording):
    label(*recording, "kgʈ")
    found = tokens(recording[0])
    assert list(found["place"]) == ["velar", "velar", "retroflex"]
    np.testing.assert_allclose(found["start_s"], [0.6, 1.1, 1.6], atol=0.005)
    np.testing.assert_allclose(found["vot_s"], VOTS, atol=0.008)


def test_capital_letters_need_a_label_set(recording):
    label(*recording, "kTD")
    with pytest.raises(RhythmlabError, match="phone_labels=paper"):
        tokens(recording[0])
    assert list(tokens(recording[0], phone_labels="paper")["place"][1:]) == ["retroflex"] * 2
    label(*recording, "KTD", "AA1")
    assert list(tokens(recording[0])["place"][1:]) == ["alveolar"] * 2


def test_timit_labels_are_taken_as_they_are(recording):
    recording[0].with_suffix(".PHN").write_text(
        "0 8000 h#\n8000 9616 kcl\n9616 10560 k\n10560 12000 aa\n12000 35200 h#\n"
    )
    table = rhythmlab.extract_stops(recording[0].parents[2]).set_index("region")
    assert table[["start_s", "end_s"]].values.tolist() == [
        [0.601, 0.75],
        [0.601, 0.66],
        [0.66, 0.75],
    ]
    assert list(table["f1_mean"].isna()) == [False, True, False]
    assert table["f1_mean"]["vowel"] == pytest.approx(730, rel=0.1)


def test_detected_tokens_can_be_corrected(recording, tmp_path):
    with pytest.raises(RhythmlabError, match="--detect"):
        tokens(recording[0])
    found = tokens(recording[0], tmp_path / "f.csv", detect=True)
    np.testing.assert_allclose(found["start_s"], [0.6, 1.1, 1.6], atol=0.005)
    np.testing.assert_allclose(found["end_s"], [end for *_, end in recording[1]], atol=0.025)
    grid = tmp_path / "annotations/a.tokens.TextGrid"
    corrected = grid.read_text().replace('"CV"', '"ka"', 1).replace('"CV"', '""', 1)
    grid.write_text(corrected)
    again = tokens(recording[0], tmp_path / "f.csv", detect=True)
    assert again[["consonant", "vowel", "place"]].values.tolist() == [
        ["k", "a", "velar"],
        ["", "", ""],
    ]
    assert grid.read_text() == corrected


@pytest.mark.parametrize(
    "label, expected",
    [("tʃ  a", ("tʃ", "a")), ("kʰa", ("kʰ", "a")), ("k.a", ("k", "a")), ("ab c d", ("", ""))],
)
def test_a_corrected_label_is_split_only_where_it_plainly_has_two_phones(label, expected):
    assert _consonant_and_vowel(label, "ipa") == expected


def test_a_file_is_decoded_once_and_a_short_token_is_listed(recording, tmp_path, monkeypatch):
    rows = [f"{recording[0]},g,s,k,a,{a},{c}" for a, _, c in [*recording[1], (0.6, 0, 0.62)]]
    (tmp_path / "m.csv").write_text(
        "\n".join(["file,group,speaker,consonant,vowel,start_s,end_s", *rows])
    )
    opened, real = [], audio.open_decoder
    monkeypatch.setattr(audio, "open_decoder", lambda path: opened.append(path) or real(path))
    table = rhythmlab.extract_stops(tmp_path / "m.csv", tmp_path / "f.csv", cache=False)
    assert len(opened) == 2 and len(table) == 9  # for its header, and for all its tokens
    assert list(table.columns[6:11]) == ["consonant", "vowel", "region", "vot_s", "f1_mean"]
    assert "0.6,0.62,g,s,too short" in (tmp_path / "f.exclusions.csv").read_text()


def test_digital_silence_is_not_measured():
    sound = np.concatenate(
        [np.full(640, 0.01), vowel(voice_source(np.full(1600, 120)), VOWELS["a"])]
    )
    tracks = frame_tracks(sound)
    assert np.isnan(tracks[:3]).all() and np.isfinite(tracks[6:]).all()


def test_what_is_far_too_faint_to_be_speech_is_no_token():
    sound = np.concatenate([syllable(0.06), np.zeros(4000), syllable(0.06) / 300, np.zeros(4000)])
    found = syllables(sound)
    assert [release for release, *_ in found] == [pytest.approx(100, abs=5)]


def test_a_click_some_time_before_a_vowel_is_no_token():
    sound = syllable(0.09)
    sound[1650:3040] = 0
    assert 100 not in [round(release, -1) for release, *_ in syllables(sound)]


@pytest.mark.parametrize("vot_s", VOTS)
def test_one_syllable_step_by_step(vot_s):
    token = rhythmlab.stops.find_token(speech(syllable(vot_s)))
    assert (token.offset_s, token.vot_s) == pytest.approx((CLOSURE_S, vot_s), abs=0.008)
    formants = rhythmlab.stops.formant_tracks(token)
    first_frame_starts_ms = formants["time_ms"][0] - 10
    assert 0 <= first_frame_starts_ms - token.vowel / 16 < 10
    assert formants["f2_hz"].median() == pytest.approx(1200, rel=0.1)


def test_frame_measures_follow_the_settings():
    noise = speech(white_noise(1))
    table = rhythmlab.stops.frame_measures(noise, settings={"rolloff_share": 0.5})
    assert list(table) == ["time_s", *TRACKS]
    assert table["time_s"][:2].tolist() == pytest.approx([0.01, 0.02])
    assert table["rolloff"].mean() == pytest.approx(4000, rel=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("duration_ms", [30, 40, 60, 100])
def test_a_very_short_sound_is_measured_or_refused(duration_ms):
    for samples in (white_noise(), syllable(0.015)[1600:], syllable(0.015)[2400:]):
        short = speech(samples[: duration_ms * 16])
        assert len(rhythmlab.stops.frame_measures(short)) > 0
        try:
            token = rhythmlab.stops.find_token(short)
        except Unusable as cause:
            assert cause.kind == Cause.TOO_SHORT
            continue
        formants = rhythmlab.stops.formant_tracks(token)
        rhythmlab.plots.token_gallery({"short": token}, {"short": formants})
