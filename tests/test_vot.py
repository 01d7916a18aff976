"""Lead and lag: measured in synthetic syllables, corrected in TextGrids, and compared by kind."""

import numpy as np
import pandas as pd
import pytest
from conftest import save, speech
from hypothesis import given
from hypothesis import strategies as st

import rhythmlab as rl
from rhythmlab.corpus.textgrid import as_textgrid, parse_textgrid
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.datasets.signals import white_noise
from rhythmlab.datasets.simulated_stops import syllable
from rhythmlab.stops.tokens import Marks, locate

RELEASE_S = 0.4


def after_silence(sound):
    """The syllable's release then lies at `RELEASE_S`."""
    return np.concatenate([white_noise(0.3) / 300, sound])


def voiced_aspirate(lead_s, lag_s):
    return np.concatenate([syllable(-lead_s)[:1600], syllable(lag_s)[1600:]])


@given(st.integers(40, 90), st.integers(20, 100))
def test_a_voiced_aspirate_has_both_a_lead_and_a_lag(lead_ms, lag_ms):
    token = rl.stops.find_token(
        speech(after_silence(voiced_aspirate(lead_ms / 1000, lag_ms / 1000)))
    )
    assert (token.lead_s, token.lag_s) == pytest.approx((lead_ms / 1000, lag_ms / 1000), abs=0.01)
    assert token.vot_s == -token.lead_s


@pytest.mark.parametrize("mains_hz", [50, 60, 49.9, 100, 120])
@pytest.mark.parametrize("amplitude", [0.005, 0.03])
@pytest.mark.parametrize("vot_s", [0.02, 0.06, -0.07])
def test_hum_is_no_voicing_and_hides_none(mains_hz, amplitude, vot_s):
    sound = after_silence(syllable(vot_s))
    times = np.arange(len(sound)) / 16_000
    hum = amplitude * sum(np.sin(2 * np.pi * mains_hz * n * times + n) / n for n in (1, 2, 3))
    for first in (0, 4800):  # with the silence, and with the closure alone
        marks = Marks(0.3 - first / 16_000, vowel_s=RELEASE_S + max(vot_s, 0.012) - first / 16_000)
        if first == 0 or vot_s > 0:
            assert locate((sound + hum)[first:], marks).vot_s == pytest.approx(vot_s, abs=0.01)


@pytest.mark.parametrize("vot_s", [0.06, 0.03, -0.07])
@pytest.mark.parametrize("noise", [0, 0.004])
def test_a_labelled_stop_without_a_burst_is_measured(vot_s, noise):
    sound = after_silence(syllable(vot_s, strength=0))
    sound += np.random.default_rng(0).normal(0, noise, len(sound))
    token = locate(sound, Marks(0.3, vowel_s=RELEASE_S + max(vot_s, 0.012)))
    assert token.vot_s == pytest.approx(vot_s, abs=0.015)
    from_a_manifest = locate(sound, Marks(0.3))
    assert from_a_manifest.vot_s == pytest.approx(vot_s, abs=0.015)


def test_voicing_in_the_phone_before_is_no_lead():
    sound = after_silence(syllable(-0.1))
    token = locate(sound, Marks(0.35, vowel_s=0.412, closure_s=0.35))
    assert token.lead_s == pytest.approx(0.05, abs=0.005)


@pytest.fixture
def detected(tmp_path):
    """Gives the tokens of /ga/ and /ka/, released at 0.4 and 1.4 s. And their TextGrid."""
    sound = white_noise(2) / 300
    for start, vot_s in [(4800, -0.08), (20_800, 0.06)]:
        made = syllable(vot_s)
        sound[start : start + len(made)] = made
    path = save(tmp_path / "a.wav", sound)

    def tokens():
        return rl.extract_stops(path, tmp_path / "f.csv", detect=True).query("region == 'cv'")

    return tokens, tmp_path / "annotations/a.tokens.TextGrid"


def correct(grid, points):
    tiers = [Tier("tokens", [Interval(0.4, 0.53, "CV"), Interval(1.4, 1.58, "CV")])]
    if points is not None:
        marks = [Interval(time_s, time_s, label) for time_s, label in points]
        tiers.append(Tier("voicing", marks, of_points=True))
    grid.write_bytes(as_textgrid(tiers, 2))


def test_the_draft_marks_where_voicing_starts(detected):
    tokens, grid = detected
    np.testing.assert_allclose(tokens()[["lead_s", "lag_s"]], [[0.08, 0.012], [0, 0.06]], atol=0.01)
    _, points = parse_textgrid(grid.read_bytes(), points=True)
    assert [mark.label for mark in points.intervals] == ["prevoicing", "voicing", "voicing"]
    times_s = [mark.start_s for mark in points.intervals]
    np.testing.assert_allclose(times_s, [0.32, 0.412, 1.46], atol=0.01)


@pytest.mark.parametrize(
    "points, expected, within",
    [
        (
            [(0.2755, "prevoicing"), (0.43, "voicing"), (1.48, "voicing")],
            [0.1245, 0.03, 0, 0.08],
            0,
        ),
        ([(0.43, "voicing"), (1.35, "Prevoicing "), (1.48, "voicing")], [0, 0.03, 0.05, 0.08], 0),
        ([(0.9, "prevoicing"), (1.0, "voicing")], [0.08, 0.012, 0, 0.06], 0.01),  # of no token
        (None, [0.08, 0.012, 0, 0.06], 0.01),  # as in format 1
    ],
)
def test_corrected_marks_give_the_lead_and_the_lag(detected, points, expected, within):
    tokens, grid = detected
    tokens()
    correct(grid, points)
    np.testing.assert_allclose(tokens()[["lead_s", "lag_s"]].values.ravel(), expected, atol=within)


@pytest.mark.parametrize(
    "points, problem",
    [
        ([(0.43, "voicing"), (0.45, "voicing")], "2 points"),
        ([(0.43, "")], "label the point at 0.430 s"),
        ([(0.35, "voicing")], "comes before the release"),
        ([(0.41, "prevoicing"), (0.43, "voicing")], "comes after the release"),
    ],
)
def test_unclear_marks_are_named(detected, points, problem):
    tokens, grid = detected
    tokens()
    correct(grid, points)
    with pytest.raises(
        rl.RhythmlabError, match=f"a.tokens.TextGrid: the token at 0.400 s.*{problem}"
    ):
        tokens()


def simulated_tokens(share_of_k=(0.5, 0.5), longer_k_s=0.0):
    """Two groups of 8 speakers, with /k/ of 60 ms and /g/ of −80 ms. B's /k/ may be longer."""
    rng = np.random.default_rng(1)
    rows = []
    for group, share, extra_s in zip("AB", share_of_k, (0, longer_k_s)):
        for speaker in range(8):
            own_s = rng.normal(0, 0.003)
            for is_k in rng.random(60) < share:
                vot_s = (0.06 + extra_s if is_k else -0.08) + own_s + rng.normal(0, 0.005)
                rows.append((group, str(speaker), "F", "k" if is_k else "g", "velar", vot_s))
    return pd.DataFrame(rows, columns=["group", "speaker", "gender", "consonant", "place", "vot_s"])


def differing(tokens):
    contrasts = rl.inference.starred_contrasts(rl.inference.vot_effects(tokens))
    return contrasts.query("significant == '*'").set_index("feature")["estimate"].to_dict()


def test_a_difference_in_the_mix_of_stops_is_no_difference_in_vot():
    tokens = simulated_tokens(share_of_k=(0.7, 0.4))
    assert differing(tokens) == {}
    shares = {"lead: percent": -30, "long lag: percent": 30}
    assert differing(tokens.assign(consonant="")) == pytest.approx(shares, abs=6)


def test_a_longer_lag_is_found_in_its_own_kind():
    tokens = simulated_tokens(longer_k_s=0.02)
    assert differing(tokens) == pytest.approx({"/k/: lag_ms": -20}, abs=4)
    assert differing(tokens.assign(consonant="")) == pytest.approx({"long lag: lag_ms": -20}, abs=4)


def test_the_stats_command_does_not_pool_either(tmp_path):
    simulated_tokens(share_of_k=(0.7, 0.4)).to_csv(tmp_path / "t.csv", index=False)
    contrasts = rl.stats(tmp_path / "t.csv", "vot").contrasts
    assert contrasts["feature"].tolist() == ["/g/: vot_s", "/k/: vot_s"]
    assert contrasts["estimate"].abs().max() < 0.005


def test_spellings_of_one_consonant_are_one_kind_and_others_are_not():
    consonants = ["k", "k", "K", "ɡ", "g", "g", "kʰ", "t", "T"]
    places = ["velar"] * 7 + ["dental", "retroflex"]
    tokens = pd.DataFrame({"consonant": consonants, "place": places, "vot_s": 0.02})
    kinds = ["/k/", "/k/", "/k/", "/g/", "/g/", "/g/", "/kʰ/", "/t/", "/T/"]
    assert rl.inference.with_vot(tokens)["kind"].tolist() == kinds


def test_the_figure_hides_no_token():
    tokens = simulated_tokens()
    tokens.loc[:1, ["consonant", "vot_s"]] = [["k", 0.9], ["k", np.nan]]
    figure = rl.plots.vot_strips(rl.inference.with_vot(tokens), ["A", "B"])
    dots = [line for axes in figure.axes for line in axes.lines if line.get_marker() == "o"]
    assert sum(np.isfinite(line.get_xdata()).sum() for line in dots) == len(tokens) - 1
    assert figure.axes[1].get_xlim()[1] > 900 and "1 without VOT" in figure.axes[1].get_title(
        "left"
    )
