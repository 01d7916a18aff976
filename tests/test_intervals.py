"""Vowels, consonants and pauses: found in simulated sound, read from labels, and corrected."""

import numpy as np
import pandas as pd
import pytest
from conftest import annotate, save, speech, talk
from hypothesis import given, settings
from hypothesis import strategies as st

import rhythmlab as rl
from rhythmlab.acoustics import network
from rhythmlab.acoustics.kinds import CONSONANT, PAUSE, VOWEL, frame_kinds, kind_runs
from rhythmlab.bundle import NETWORK_WEIGHTS
from rhythmlab.corpus.textgrid import parse_textgrid
from rhythmlab.datasets.signals import white_noise


def words(snr_db=60):
    """Three pairs of syllables, which start at 0.5, 1.5 and 2.5 s, in steady noise."""
    sound = np.zeros(56_000)
    for index in range(3):
        rng = np.random.default_rng(index)
        word = np.concatenate([rl.datasets.syllable(vot_s, rng=rng) for vot_s in (0.06, 0.03)])
        sound[8000 + 16_000 * index :][: len(word)] = word
    noise = white_noise(3.5)
    return sound + noise / noise.std() * sound.std() * 10 ** (-snr_db / 20)


def kind_at(found, time_s):
    return found.query("start_s <= @time_s < end_s")["kind"].item()


@pytest.mark.parametrize("snr_db", [60, 15])
def test_noise_in_a_pause_is_no_consonant(snr_db):
    found = rl.intervals(speech(words(snr_db)))
    for start_s in (0.5, 1.5, 2.5):
        kinds = [kind_at(found, start_s + delay_s) for delay_s in (-0.2, 0.21, 0.36, 0.48, 0.8)]
        assert kinds == ["pause", "vowel", "consonant", "vowel", "pause"]
    first_vowels = found.query("kind == 'vowel'")["start_s"][::2]
    np.testing.assert_allclose(first_vowels, [0.66, 1.66, 2.66], atol=0.021)


def test_noise_hardly_changes_the_measures():
    clean, noisy = (rl.measure(speech(words(snr_db)), "established").iloc[0] for snr_db in (60, 15))
    assert clean["est_pause_share"] > 0.3 and noisy["est_delta_c_ms"] < 80
    assert noisy["est_pause_share"] == pytest.approx(clean["est_pause_share"], abs=0.06)


def test_noise_alone_is_a_pause():
    assert rl.intervals(speech(white_noise(2)))["kind"].tolist() == ["pause"]


def test_times_are_those_of_the_file_and_leave_no_gap(tmp_path):
    found = rl.intervals(rl.load(save(tmp_path / "a.wav", words()), start_s=1.2, end_s=2.3))
    assert (found["start_s"].iloc[0], found["end_s"].iloc[-1]) == (1.2, 2.3)
    assert found["start_s"][1:].tolist() == found["end_s"][:-1].tolist()
    assert kind_at(found, 1.71) == "vowel"


@given(st.floats(-60, 20), st.floats(-1, 1))
def test_gain_and_offset_change_nothing(gain_db, offset):
    sound = words()[:24_000]
    changed = 10 ** (gain_db / 20) * (sound + offset)
    np.testing.assert_allclose(
        *(network.manner_probabilities([s]) for s in (sound, changed)), atol=0.02
    )


@settings(max_examples=8)
@given(st.lists(st.integers(0, 640_100), max_size=5))
def test_a_long_sound_may_come_in_any_blocks(cuts):
    sound = np.resize(words().astype(np.float32), 640_100)
    found = network.manner_probabilities(np.split(sound, sorted(cuts)))
    assert found.shape == (4000, len(network.MANNERS))
    vowels = found[:, network.VOWEL] > 0.5
    assert (vowels[350:] == vowels[:-350]).mean() > 0.99  # the sound repeats after 3.5 s


def test_odd_frames_short_silences_and_clicks_are_tidied_away():
    manners = [network.PAUSE, network.NASAL, network.VOWEL]
    frames = [0] * 20 + [1] * 3 + [0] * 20 + [2] * 9 + [1] + [2] * 9 + [0] * 5 + [2] * 9 + [0] * 12
    probabilities = np.eye(len(network.MANNERS))[np.take(manners, frames)]
    assert kind_runs(frame_kinds(probabilities)) == [
        (0, 43, PAUSE),
        (43, 62, VOWEL),
        (62, 67, CONSONANT),
        (67, 76, VOWEL),
        (76, 88, PAUSE),
    ]


def test_the_weights_are_small():
    assert NETWORK_WEIGHTS.stat().st_size < 1_000_000


def test_every_set_but_the_papers_leaves_the_same_pause_out():
    noise = 0.02 * np.random.default_rng(0).normal(size=400_000) * talk().std() / 0.1
    tables = []
    for pause_s in (1, 4):
        sound = np.concatenate([talk(4), np.zeros(16_000 * pause_s), talk(4, seed=1)])
        sets = "mfcc,extended,established,recording"
        tables.append(rl.measure(speech(sound + noise[: len(sound)]), sets).iloc[0])
    short, long = tables
    for name in ("mfcc_1_mean", "ext_timing_voiced_share", "est_percent_v", "rec_level"):
        assert long[name] == pytest.approx(short[name], rel=0.04), name
    assert long["est_pause_share"] > short["est_pause_share"] + 0.15


@pytest.mark.parametrize(
    "sets, refused_at_s, measured_at_s",
    [
        ("paper", 3, 4),
        ("extended", 0.8, 1.3),
        ("mfcc,recording", 0.08, 0.3),
        ("established", 0, 0.08),
    ],
)
def test_each_set_asks_only_for_the_length_that_it_needs(sets, refused_at_s, measured_at_s):
    def first(duration_s):
        return speech(talk()[2500:][: round(16_000 * duration_s)], trim_silence=False)

    assert rl.measure(first(measured_at_s), sets)["window_s"].tolist() == [3]
    if refused_at_s:
        with pytest.raises(rl.Unusable, match=f"needed by the set '{sets.split(',')[0]}'"):
            rl.measure(first(refused_at_s), sets)


def test_noise_is_not_measured_whatever_the_set():
    with pytest.raises(rl.Unusable, match="unvoiced"):
        rl.measure(speech(white_noise(2)), "established")


@pytest.mark.parametrize(
    "labels, label_set, percent_v, syllables",
    [
        ("k a j t", "ipa", 50, 1),  # after its vowel, a glide is vocalic
        ("k j a t", "ipa", 25, 1),
        ("k a w a", "ipa", 50, 2),  # between vowels, it is not
        ("i̯ a u̯ t", "ipa", 50, 1),
        ("k r̩ k a", "ipa", 50, 2),
        ("k ŋ̍ k y", "ipa", 50, 2),
        ("k n= a j", "sampa", 75, 2),
        ("b aa y t", "arpabet", 50, 1),
        ("B AH1 T EN", "arpabet", 50, 2),
    ],
)
def test_glides_and_syllabic_consonants(tmp_path, labels, label_set, percent_v, syllables):
    path = save(tmp_path / "a.wav", talk(1))
    phones = [(n / 10, (n + 1) / 10, label) for n, label in enumerate(labels.split(), start=1)]
    annotate(path.with_suffix(".TextGrid"), 1, phones=phones)
    row = rl.measure(rl.load(path), "established", settings={"phone_labels": label_set}).iloc[0]
    assert row["est_percent_v"] == pytest.approx(percent_v)
    assert row["est_speech_rate"] == pytest.approx(syllables / 0.4)


def test_a_beat_below_one_and_a_half_hertz_counts_as_stress():
    tone = speech(rl.datasets.modulated_tone(1.2, vibrato_hz=0))
    assert rl.measure(tone, "established")["est_envelope_centroid_hz"][0] < 1.6


@pytest.fixture
def drafted(tmp_path, command):
    """Measures a corpus of one recording with its options, and gives the row. And the draft."""
    save(tmp_path / "corpus/g/s/a.wav", words())

    def measure(*options):
        out = tmp_path / "f.csv"
        _, said = command(
            "features", tmp_path / "corpus", "-o", out, "--sets=established", *options
        )
        return rl.read_table(out).iloc[0], said

    return measure, tmp_path / "annotations/a.intervals.TextGrid"


def test_the_draft_holds_what_is_measured(drafted):
    measure, grid = drafted
    plain, _ = measure()
    assert not grid.exists()
    pd.testing.assert_series_equal(measure("--intervals")[0], plain)
    (tier,) = parse_textgrid(grid.read_bytes())
    phones = [(start_s, end_s, label == "vowel") for start_s, end_s, label in tier.labelled()]
    assert rl.rhythm.interval_measures(phones)["percent_v"] == pytest.approx(plain["est_percent_v"])


@pytest.mark.parametrize("options", [["--intervals"], []])
def test_corrections_are_used_and_kept(drafted, options):
    measure, grid = drafted
    measure("--intervals")
    corrected = [
        (0.5, 0.6, "C"),
        (0.6, 0.9, " Vowel"),
        (0.9, 1.5, "pause"),
        (1.5, 1.6, "consonant"),
    ]
    content = annotate(grid, 3.5, renamed=corrected).read_bytes()
    row, said = measure(*options)
    assert (row["est_percent_v"], row["est_delta_c_ms"]) == pytest.approx((60, 0))
    assert "Your corrections to the intervals of 1 utterance" in said
    assert grid.read_bytes() == content


@pytest.mark.parametrize(
    "intervals, problem",
    [
        ([(0.5, 0.6, "vowle")], "a.intervals.TextGrid has the label 'vowle' at 0.500 s"),
        ([], "no vowel or consonant in your corrected TextGrid"),
    ],
)
def test_a_correction_that_cannot_be_used_is_named(drafted, intervals, problem):
    measure, grid = drafted
    measure("--intervals")
    annotate(grid, 3.5, intervals=intervals)
    assert problem in measure()[1]


def test_people_who_overlap_get_a_tier_each(tmp_path):
    save(tmp_path / "a.wav", words())
    (tmp_path / "m.csv").write_text(
        "file,group,speaker,start,end\na.wav,g,P,0,2.2\na.wav,g,Q,1.2,3.4"
    )
    before = rl.extract_features(
        tmp_path / "m.csv", tmp_path / "f.csv", sets="established", intervals=True
    )
    grid = tmp_path / "annotations/a.intervals.TextGrid"
    assert [tier.name for tier in parse_textgrid(grid.read_bytes())] == [
        "P - intervals",
        "Q - intervals",
    ]
    grid.write_text(grid.read_text().replace('"vowel"', '"consonant"', 1))
    after = rl.extract_features(tmp_path / "m.csv", tmp_path / "f.csv", sets="established")
    assert after["est_percent_v"][0] < before["est_percent_v"][0] - 5
    assert after["est_percent_v"][1] == pytest.approx(before["est_percent_v"][1])


def test_a_study_takes_its_established_measures_from_short_utterances_too(tmp_path):
    for name, duration_s in [("a", 2), ("b", 5)]:
        save(tmp_path / f"g/s/{name}.wav", talk(duration_s))
    study, _ = rl.open_chapter(tmp_path)
    assert (list(study.table["file"]), list(study.established["file"])) == (
        ["b.wav"],
        ["a.wav", "b.wav"],
    )
    assert study.established["est_percent_v"].notna().all()


def test_show_draws_the_intervals(tmp_path, command):
    figure = rl.show(save(tmp_path / "story.wav"))
    assert figure.axes[-1].get_legend_handles_labels()[1] == ["vowel", "consonant"]
    word = save(tmp_path / "word.wav", words()[:24_000])
    assert "add --intervals" in command("show", word, "-o", tmp_path / "word.png")[1]
    assert command("show", word, "-o", tmp_path / "word.png", "--intervals")[0] == 0


@pytest.fixture
def measure_rows(tmp_path):
    """Measure manifest rows (speaker, start, end) of one recording, with intervals as TextGrids."""
    save(tmp_path / "a.wav", talk(8))

    def measure(*rows):
        lines = [f"a.wav,g,{speaker},{start_s},{end_s}" for speaker, start_s, end_s in rows]
        (tmp_path / "m.csv").write_text("\n".join(["file,group,speaker,start,end", *lines]))
        return rl.extract_features(
            tmp_path / "m.csv", tmp_path / "f.csv", sets="established", intervals=True
        )

    return measure, tmp_path / "annotations/a.intervals.TextGrid"


def mark_as_edited(path):
    path.write_text(path.read_text().replace('"vowel"', '"V"'))


@pytest.mark.parametrize("new_row", [("P", 0, 8), ("P", 1.5, 6.5)])
def test_corrected_intervals_must_cover_a_changed_utterance(measure_rows, new_row):
    measure, grid = measure_rows
    measure(("P", 0, 3), ("P", 5, 7))
    mark_as_edited(grid)
    with pytest.raises(
        rl.RhythmlabError, match=r"a.intervals.TextGrid has no intervals .* at [23]\."
    ):
        measure(new_row)
    assert len(measure(("P", 0.5, 2.5))) == 1


def test_speech_after_the_last_corrected_interval_is_no_pause(measure_rows):
    measure, grid = measure_rows
    expected = measure(("P", 0, 8))["est_speech_rate"][0]
    (tier,) = parse_textgrid(grid.read_bytes())
    annotate(grid, 8, intervals=tier.within(0, 5).labelled())
    assert measure(("P", 0, 8))["est_speech_rate"][0] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("new_rows", [[("Q", 1, 4)], [("P", 0, 8), ("Q", 1, 4)]])
def test_another_speakers_intervals_are_never_used(measure_rows, new_rows):
    measure, grid = measure_rows
    measure(("P", 0, 8))
    mark_as_edited(grid)
    with pytest.raises(rl.RhythmlabError, match="no tier for the speaker 'Q'"):
        measure(*new_rows)
    assert measure(("renamed", 0, 8))["speaker"][0] == "renamed"


def test_the_only_remaining_tier_stays_with_its_speaker(measure_rows):
    measure, grid = measure_rows
    measure(("P", 0, 8), ("Q", 1, 4))
    annotate(grid, 8, **{"P - intervals": parse_textgrid(grid.read_bytes())[0].labelled()})
    with pytest.raises(rl.RhythmlabError, match="no tier for the speaker 'Q'"):
        measure(("Q", 1, 4))


def test_a_moved_boundary_is_a_correction_even_without_the_index(measure_rows):
    measure, grid = measure_rows
    before = measure(("P", 0, 8))["est_percent_v"][0]
    intervals = parse_textgrid(grid.read_bytes())[0].labelled()
    index = next(i for i, interval in enumerate(intervals) if interval.label == "vowel")
    boundary_s = intervals[index].end_s - 0.02
    intervals[index] = intervals[index]._replace(end_s=boundary_s)
    annotate(grid, 8, intervals=intervals)
    grid.with_name("rhythmlab-index.intervals.json").unlink()
    assert measure(("P", 0, 8))["est_percent_v"][0] < before


def test_unedited_intervals_of_other_cuts_are_ambiguous_without_the_index(measure_rows):
    measure, grid = measure_rows
    measure(("P", 0, 8))
    grid.with_name("rhythmlab-index.intervals.json").unlink()
    with pytest.raises(rl.RhythmlabError, match="could be corrected, or unedited"):
        measure(("P", 0, 2.5), ("P", 2.5, 5), ("P", 5, 8))
