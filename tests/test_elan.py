"""Which annotation goes with which sound, and where its utterances lie."""

import cProfile
from contextlib import suppress

import pytest
from conftest import ONE_SPEAKER, annotate, long_talk, save, talk, utterances

import rhythmlab as rl
from rhythmlab.corpus.elan import parse_elan
from rhythmlab.corpus.layouts import list_recordings
from rhythmlab.corpus.utterance_tiers import utterance_tiers
from rhythmlab.errors import Unusable


def tier(name, items, **attributes):
    """Items are (first slot, last slot, text), or (id above, text). Slot tN is at N seconds."""
    body = ""
    for number, (*place, text) in enumerate(items):
        if len(place) == 2:
            tag, link = "ALIGNABLE", 'TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"'.format(*place)
        else:
            tag, link = "REF", f'ANNOTATION_REF="{place[0]}"'
        body += (
            f'<ANNOTATION><{tag}_ANNOTATION ANNOTATION_ID="{name}{number}" {link}>'
            f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{tag}_ANNOTATION></ANNOTATION>"
        )
    extra = "".join(f' {key.upper()}="{value}"' for key, value in attributes.items())
    return f'<TIER TIER_ID="{name}"{extra}>{body}</TIER>'


def eaf(path, *tiers, links=()):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(52))
    slots += "".join(f'<TIME_SLOT TIME_SLOT_ID="t{name}"/>' for name in "xyz")
    media = "".join(f"<MEDIA_DESCRIPTOR {link}/>" for link in links)
    body = f"<HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>")
    return path


ONE = tier("text", [(1, 7, "one")])


def causes(corpus):
    excluded = rl.check(corpus, settings=ONE_SPEAKER).attrs["exclusions"]
    return {row["file"]: row["cause"] for row in excluded}


@pytest.mark.parametrize(
    "name, link",
    [
        ("g/s/session.eaf", 'MEDIA_URL="file:///D:/trip/My%20Story.WAV"'),
        ("g/s/session.eaf", 'MEDIA_URL="file:///D:/trip/my story.mp3"'),
        ("texts/session.eaf", 'MEDIA_URL="x" RELATIVE_MEDIA_URL="../g/s/my story.wav"'),
        ("texts/session.eaf", r'MEDIA_URL="file:///D:\old\g\s\my story.wav"'),
        ("g/s/my story.eaf", 'MEDIA_URL="file:///D:/trip/ZOOM0001.WAV"'),
        ("g/s/my_story.eaf", ""),
        ("g/s/b.eaf", 'MEDIA_URL="file:///D:/trip/my story.wav"'),
    ],
)
def test_links_are_followed(tmp_path, story, name, link):
    save(tmp_path / "g/s/my story.wav", story)
    save(tmp_path / "g/s/b.wav", talk(5, 1))
    save(tmp_path / "g/t/ZOOM0001.WAV", talk(5, 2))
    eaf(tmp_path / name, ONE, links=[link])
    assert utterances(tmp_path) == [["s", 0, 5], ["s", 1, 7], ["t", 0, 5]]


def test_a_dead_link_never_leads_to_another_speaker(tmp_path):
    save(tmp_path / "g/ann/ZOOM0001.WAV", talk(8))
    save(tmp_path / "g/bob/story.wav", talk(8, 1))
    eaf(tmp_path / "g/bob/texts/session.eaf", ONE, links=['MEDIA_URL="file:///E:/ZOOM0001.WAV"'])
    assert list(causes(tmp_path)) == ["g/bob/texts/session.eaf"]


def test_two_speakers_under_one_tier_need_a_choice(tmp_path, story):
    shared = tier("a", [(1, 7, "1"), (9, 14, "2")])
    ann = tier("tx@ann", [("a0", "x")], parent_ref="a", participant="ann")
    bob = tier("tx@bob", [("a1", "y")], parent_ref="a", participant="bob")
    eaf(save(tmp_path / "g/s/a.wav", story).with_suffix(".eaf"), shared, ann, bob)
    with pytest.raises(rl.RhythmlabError, match="several tiers.*'tx@ann'.*'tx@bob'"):
        utterances(tmp_path)


def test_media_that_one_file_links_are_one_recording(tmp_path, story):
    save(tmp_path / "g/s/camera.mp4", long_talk(seed=30), format="WAV")
    save(tmp_path / "g/s/lapel.wav", story)
    links = ['MEDIA_URL="camera.mp4"', 'MEDIA_URL="lapel.wav" TIME_ORIGIN="2000"']
    eaf(tmp_path / "g/s/session.eaf", ONE, links=links)
    assert utterances(tmp_path) == [["s", 3, 9]]
    assert "lapel.wav is used" in causes(tmp_path)["g/s/camera.mp4"]


def test_namesakes_are_one_take_only_if_they_sound_alike(tmp_path):
    for name, seed in (("wav/a.wav", 0), ("mp3/a.mp3", 0), ("b.wav", 1), ("b.mp3", 2)):
        save(tmp_path / "g/s" / name, talk(5, seed))
    assert list(causes(tmp_path)) == ["g/s/mp3/a.mp3"]
    annotate(tmp_path / "g/s/b.TextGrid", text=[(0, 4, "x")])
    assert causes(tmp_path)["g/s/b.wav"].startswith("ambiguous: b.TextGrid could belong to")


def test_an_annotation_that_is_not_used_is_listed(tmp_path, story):
    save(tmp_path / "g/s/a.wav", story)
    eaf(tmp_path / "g/s/a (final).eaf", ONE)
    annotate(tmp_path / "g/s/a.TextGrid", words=[(1, 1.3, "w")])
    (tmp_path / "g/s/a.trs").write_text("<Trans/>")
    found = causes(tmp_path)
    assert "no recording beside it" in found["g/s/a (final).eaf"]
    assert "cut as if it had none" in found["g/s/a.TextGrid"] and "not read" in found["g/s/a.trs"]


@pytest.mark.parametrize(
    "tiers, expected",
    [
        ([tier("a", [(1, "x", "p"), ("x", "y", "q"), ("y", 7, "r"), (9, 14, "s")])], [1, 7, 9, 14]),
        (
            [
                tier("title", [(0, 50, "t")]),
                tier("b", [(1, 7, "x"), (9, 14, "y")], parent_ref="title"),
            ],
            [1, 7, 9, 14],
        ),
        (
            [tier("a", [(0, 20, "")])]
            + [tier(name, [(1, 7, "x")], parent_ref="a") for name in ("translation", "b")],
            [1, 7],
        ),
        (
            [
                tier("a", [(1, 7, ""), (9, 14, "\xa0"), (15, 20, "")]),
                tier("b", [("a0", "x"), ("a1", "y")], parent_ref="a"),
                tier("background", [("a2", "a dog")], parent_ref="a"),
            ],
            [1, 7, 9, 14],
        ),
        (
            [
                tier("paragraph", [(1, 14, "1")]),
                tier("b", [(1, 7, "x"), (9, 14, "y")], parent_ref="paragraph"),
                tier("FieldNotes", [(20, 30, "rain")]),
            ],
            [1, 7, 9, 14],
        ),
        (
            [
                tier("a", [(1, 7, "001"), (9, 14, "002")]),
                tier("tx", [("a0", "x"), ("a1", "%ignore%")], parent_ref="a"),
            ],
            [1, 7],
        ),
    ],
    ids=["slots", "title", "translation", "remarks", "paragraph", "ignored below"],
)
def test_where_utterances_lie(tmp_path, story, tiers, expected):
    eaf(save(tmp_path / "g/s/a.wav", story).with_suffix(".eaf"), *tiers)
    assert [time for _, *times in utterances(tmp_path) for time in times] == expected


def test_annotations_without_times_are_listed(tmp_path, story):
    path = save(tmp_path / "g/s/a.wav", story).with_suffix(".eaf")
    eaf(path, tier("a", [(1, 7, "p"), ("x", "y", "q"), (9, "z", "r")]))
    assert causes(tmp_path) == {
        "g/s/a.eaf": "no times: 2 annotations on 'a', never aligned with the sound"
    }
    eaf(path, tier("a", [("x", "y", "q")]))
    with pytest.raises(rl.RhythmlabError, match="have not been aligned"):
        utterances(tmp_path)


def test_an_id_that_leaves_the_times_open_is_refused(tmp_path):
    tiers = [tier("a", [(1, 7, ""), (9, 14, "")]), tier("b", [("a0", "x")], parent_ref="a")]
    text = eaf(tmp_path / "a.eaf", *tiers).read_text()
    for old, new in (('"a1"', '"a0"'), ('ID="t9"', 'ID="t1"')):
        with pytest.raises(Unusable, match="have the id '(a0|t1)'"):
            parse_elan(text.replace(old, new).encode(), "a.wav")


@pytest.mark.parametrize(
    "participant, expected",
    [(name, ["s", "t"]) for name in ("CHI", "?", "unknown", "Speaker 1", "A", "XXX", "P1", "GRM")]
    + [("Ann", ["Ann", "Ann"]), ("P07", ["P07", "P07"])],
)
def test_only_a_name_joins_two_folders(tmp_path, participant, expected):
    for seed, speaker in enumerate("st"):
        path = save(tmp_path / f"g/{speaker}/a.wav", talk(5, seed)).with_suffix(".eaf")
        eaf(path, tier("text", [(0, 5, "x")], participant=participant))
    assert [row[0] for row in utterances(tmp_path)] == expected


def test_roles_in_one_recording_stay_apart(tmp_path):
    for seed, speaker in enumerate("st"):
        path = save(tmp_path / f"g/{speaker}/a.wav", talk(10, seed)).with_suffix(".eaf")
        child = tier("a", [(0, 5, "x")], participant="CHI")
        eaf(path, child, tier("b", [(5, 10, "x")], participant="MOT"))
    speakers = [row[0] for row in utterances(tmp_path, tier="*")]
    assert speakers == ["s CHI", "s MOT", "t CHI", "t MOT"]


@pytest.mark.parametrize(
    "start_s, end_s, expected",
    [(2, 22, [1, 7]), (0, 20.4, [3, 9]), (0, 10, [3, 9]), (2, 12, [3, 9]), (0, 22, None)],
)
def test_a_textgrid_is_laid_on_its_sound(tmp_path, story, start_s, end_s, expected):
    path = save(tmp_path / "g/s/a.wav", story[: 20 * 16_000]).with_suffix(".TextGrid")
    path.write_text(
        f'"ooTextFile" "TextGrid" {start_s} {end_s} <exists> 1 "IntervalTier" "text" '
        f'{start_s} {end_s} 3 {start_s} 3 "" 3 9 "x" 9 {end_s} ""'
    )
    if expected:
        assert utterances(tmp_path) == [["s", *expected]]
    else:
        with pytest.raises(rl.RhythmlabError, match="spans 0–22 s, but the sound ends at 20.00"):
            utterances(tmp_path)


def test_an_unreadable_phone_tier_is_listed_where_the_manifest_has_the_times(tmp_path):
    sound = save(tmp_path / "a.wav")
    sound.with_suffix(".TextGrid").write_text("junk")
    (tmp_path / "manifest.csv").write_text("file,group,speaker,end\na.wav,g,s,5\n")
    assert list_recordings(tmp_path).utterances[0].annotations
    assert "is not a TextGrid" in causes(tmp_path)["a.TextGrid"]
    with pytest.raises(rl.Unusable, match="is not a TextGrid"):
        rl.measure(rl.load(sound), "established")


def test_a_huge_time_makes_the_annotation_unreadable(tmp_path):
    content = eaf(tmp_path / "a.eaf", ONE).read_bytes().replace(b'"7000"', b'"%s"' % (b"9" * 400))
    with pytest.raises(Unusable, match="beyond the limit"):
        parse_elan(content, "a.wav")


@pytest.mark.parametrize("attributes", [{}, {"parent_ref": "text"}])
def test_the_work_grows_linearly_with_the_tier_count(tmp_path, attributes):
    def count_calls(tier_count):
        others = [tier(f"t{n}", [(1, 4, "x")], **attributes) for n in range(tier_count)]
        content = eaf(tmp_path / "a.eaf", ONE, *others).read_bytes()
        with cProfile.Profile() as profile, suppress(rl.RhythmlabError):
            utterance_tiers(parse_elan(content, "a.wav"), "", tmp_path)
        return sum(entry.callcount for entry in profile.getstats())

    assert count_calls(400) < 5 * count_calls(100)
