"""Phone labels in each alphabet, and the tiers that hold them."""

from pathlib import Path

import pytest
from conftest import annotate, save, talk
from hypothesis import given
from hypothesis import strategies as st

import rhythmlab as rl
from rhythmlab.corpus import phones
from rhythmlab.corpus.aligners import with_speakers
from rhythmlab.corpus.alphabets import _ARPABET, ARPABET_VOWELS
from rhythmlab.corpus.phone_finding import phone_tiers
from rhythmlab.corpus.tiers import Interval, Tier
from rhythmlab.segments.turns import turns


def in_a_row(labels, start_s=0.5, step_s=0.1):
    times = [round(start_s + step_s * n, 6) for n in range(len(labels) + 1)]
    return [Interval(*item) for item in zip(times, times[1:], labels)]


@pytest.mark.parametrize(
    "place, ipa, sampa, trigraphs",
    [
        ("labial", "p b ɓ pʼ bʱ", "p b b_< p_> b_t", r"b\^H \b^ p\ap"),
        ("dental", "t̪ d̪ t̪ʰ", "t_d d_d t_d_h", r"t\Nv d\Nv\^H"),
        ("alveolar", "t d ɗ tː tt ⁿd", "t d d_< t: t_h", r"\d^ t\^h t\:f"),
        ("retroflex", "ʈ ɖ ᶑ ṭ", "t` d` t`_h", r"\t. \d."),
        ("palatal", "c ɟ ʄ", r"c J\ J\_<", r"\j- \j^"),
        ("velar", "k g ɡ ɠ kʷʰ", "k g g_< k_w", r"\gs \g^ k\^w"),
        ("labial-velar", "k͡p ɡ͡b", "kp gb", r"k\lip"),
        ("uvular", "q ɢ ʛ", r"q G\ G\_<", r"\gc \G^"),
        (
            "other",
            "ç č t͡ʃ ʔ ǃ ŋ̩ ndʒ tɕh rr ŋǃ ttʃ",
            r"C tS t_S ? J G T 4 r\ O\ n=",
            r"\sh \ng \c, \?g \tS",
        ),
        ("vowel", "ˈãː a55 ɑɹ w͡a ᵻ ɿ", r'@ { 9 2: aI E:6 "a a_35 @` I\ o~', r"\ae \o/ a\~^ \'1\as"),
    ],
)
def test_each_alphabet_has_the_same_sounds(place, ipa, sampa, trigraphs):
    for labels, alphabet in ((ipa, "ipa"), (sampa, "sampa"), (trigraphs, "ipa")):
        kinds = {label: phones.kind(label, alphabet) for label in labels.split()}
        assert kinds == dict.fromkeys(labels.split(), place)


def test_all_of_arpabet():
    kinds = {code: phones.kind(code.upper(), "arpabet") for code in _ARPABET}
    assert {code for code, kind in kinds.items() if kind == "vowel"} == ARPABET_VOWELS
    assert {code for code, kind in kinds.items() if kind in phones.PLACES} == set("pbtdkg")
    assert phones.NO_PHONE not in kinds.values()
    assert phones.is_nucleus("EN", "arpabet") and phones.is_glide("Y", "arpabet")


@pytest.mark.parametrize(
    "label", ["noise", "xxx", "<laugh>", "ka", "ಕ", "☃", r"\zz", "unk", "lg", "ns", "@@", "brk"]
)
def test_an_unknown_label_is_no_phone_in_any_alphabet(label):
    assert {phones.kind(label, name) for name in ("ipa", "sampa", "arpabet")} == {phones.NO_PHONE}


@given(st.text(max_size=6), st.sampled_from(["ipa", "sampa", "arpabet", "paper", "cv"]))
def test_no_label_is_a_crash(label, alphabet):
    assert phones.is_nucleus(label, alphabet) <= (phones.kind(label, alphabet) != phones.NO_PHONE)


def test_each_tier_gets_the_alphabet_that_explains_it():
    tiers = ["p a t", "p @ T", "P AA T IY", "ʈ a", "c v", "th aa", "dh ax h#"]
    found = phones.alphabets_of([set(t.split()) for t in tiers], list("aabbcdd"), "auto")
    assert found == ["sampa", "sampa", "arpabet", "ipa", "cv", "arpabet", "arpabet"]


@pytest.mark.parametrize(
    "name", ["Kannada", "Portuguese", "Cantonese", "Tone - phones", "phones_kan", "MAU"]
)
def test_names_are_matched_as_words(name):
    tiers = [Tier(other, in_a_row(list("pati"))) for other in ("ORT-MAU", "KAN-MAU", "tones", name)]
    assert [tier.name for tier in phone_tiers(tiers, "", Path("a"))] == [name]


def test_two_versions_of_one_speech_are_not_two_speakers():
    def participants(second_start_s):
        first = Tier("auto - phones", in_a_row(list("pati")))
        second = Tier("mine - phones", in_a_row(list("pati"), second_start_s))
        return [tier.participant for tier in with_speakers([first, second])]

    assert participants(0.51) == ["", ""] and participants(2) == ["auto", "mine"]


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=1, max_size=200))
def test_turns_hold_all_of_one_speakers_words_and_none_of_anothers(plan):
    words, time_s = {True: [], False: []}, 0
    for pause, is_own in [(0, True), *plan]:
        words[is_own].append(Interval(time_s + pause / 20, time_s + pause / 20 + 0.5, "w"))
        time_s = words[is_own][-1].end_s
    found = turns(words[True], words[False], 5)

    def is_held(word):
        return any(turn.start_s <= word.start_s < turn.end_s for turn in found)

    assert all(map(is_held, words[True])) and not any(map(is_held, words[False]))
    assert max(turn.end_s - turn.start_s for turn in found) <= 7.5


def established(tmp_path, labels, **settings):
    sound = save(tmp_path / "g/s/a.wav", talk(5))
    annotate(sound.with_suffix(".TextGrid"), 5, phones=in_a_row(labels))
    return rl.extract_features(tmp_path, sets="established", settings=settings).iloc[0]


def test_labels_that_no_alphabet_explains_stop_the_run(tmp_path):
    labels = [*"pata", "laugh", "laugh", "<cough>", *"kita"]
    with pytest.raises(rl.RhythmlabError, match="a.TextGrid, tier 'phones'.*'<cough>' and 'laugh'"):
        established(tmp_path, labels)
    for command in (rl.check, rl.extract_stops):
        with pytest.raises(rl.RhythmlabError, match="non_speech"):
            command(tmp_path)
    row = established(tmp_path, labels, non_speech="laugh,<*>")
    assert row[["est_percent_v", "est_pause_share"]].tolist() == pytest.approx([50, 3 / 11])
    assert established(tmp_path, labels, phone_labels="none")["est_percent_v"] != 50
    with pytest.raises(rl.RhythmlabError, match="the alphabet ipa, .* lacks '@'"):
        established(tmp_path, list("p@ta"), phone_labels="ipa")


def test_an_unknown_word_is_neither_a_pause_nor_a_consonant(tmp_path):
    row = established(tmp_path, [*"pata", *["spn"] * 4, *"kita"])
    columns = ["est_percent_v", "est_delta_c_ms", "est_pause_share", "est_speech_rate"]
    assert row[columns].tolist() == pytest.approx([50, 0, 0, 5], abs=1e-6)


def two_speakers(folder, pattern, second_start_s=5.5, **others):
    """Ann's %V is 50, and Bob's is 75."""
    tiers = dict(others)
    for name, labels, start_s in (("ann", "pata" * 10, 0.5), ("bob", "kiai" * 10, second_start_s)):
        tiers[pattern.format(name, "words")] = [(start_s, start_s + 4, "w")]
        tiers[pattern.format(name, "phones")] = in_a_row(labels, start_s)
    annotate(save(folder / "a.wav", talk(10)).with_suffix(".TextGrid"), 10, **tiers)


def percent_v(corpus):
    table = rl.extract_features(corpus, sets="established")
    return dict(zip(table["speaker"], table["est_percent_v"].round()))


@pytest.mark.parametrize("pattern", ["{0} - {1}", "{1}@{0}", "{0}_{1}", "{1}_{0}", "{0} {1}"])
def test_speakers_are_found_in_tier_names(tmp_path, pattern):
    two_speakers(tmp_path / "g/talk", pattern, sentence=[(0, 10, "both")])
    assert percent_v(tmp_path) == {"ann": 50, "bob": 75}


def test_pseudonyms_get_their_own_phones(tmp_path):
    two_speakers(tmp_path, "{} - {}")
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("file,group,speaker,start,end\na.wav,g,P1,0,5\na.wav,g,P2,5,10\n")
    assert percent_v(manifest) == {"P1": 50, "P2": 75}
    two_speakers(tmp_path, "{} - {}", second_start_s=1)
    manifest.write_text("file,group,speaker,tier\na.wav,g,P1,ann - words\na.wav,g,P2,bob - words\n")
    assert percent_v(manifest) == {"P1": 50, "P2": 75}
