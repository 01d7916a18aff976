"""Sound as it is recorded, and as it gets damaged."""

import av
import numpy as np
import pytest
import soxr
from conftest import save, talk
from scipy.signal import correlate

import rhythmlab as rl
from rhythmlab.corpus.audio import duration_s, outline, read_clip, read_spans, whole_recording
from rhythmlab.corpus.decoders import Seekable
from rhythmlab.errors import Cause, Unusable
from rhythmlab.settings import DEFAULTS

SOUND = np.round(talk() * 2**15) / 2**15


def encode(path, codec, *, video=0, starts_s=(0,), rate=48_000, **options):
    """`SOUND` from each of the `starts_s`, beside `video` seconds of pictures."""
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        stream.cctx.bit_rate = 96_000
        packets = []
        if video:
            pictures = file.add_stream("mpeg4", rate=1, width=32, height=32)
            for second in range(video):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                picture.pts = second
                packets += pictures.encode(picture)
            packets += pictures.encode()
        samples = soxr.resample(SOUND, 16_000, rate)
        for number, start_s in enumerate(starts_s):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = rate, number * len(samples)
            own = stream.encode(frame) + (stream.encode() if start_s == starts_s[-1] else [])
            for packet in own:
                shift = round((start_s - 5 * number) / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
            packets += own
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


@pytest.mark.parametrize(
    "name, samples, options",
    [
        ("a.WAV", SOUND, {"subtype": "PCM_24"}),
        ("a.wav", SOUND, {"format": "RF64"}),
        ("a.flac", SOUND, {}),
        ("a.mp3", SOUND, {"format": "WAV"}),
        ("a.wav", SOUND * 2**15, {"subtype": "FLOAT"}),
        ("a.wav", np.c_[SOUND, -SOUND], {}),
        ("a.wav", np.c_[0 * SOUND + 0.9, SOUND], {}),
    ],
)
def test_lossless_forms_give_the_same_samples(tmp_path, name, samples, options):
    found = read_clip(save(tmp_path / name, samples, **options)).resampled()
    np.testing.assert_allclose(found / found.max(), SOUND / SOUND.max(), atol=1e-4)


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_a_wave_file_whose_length_was_never_written_is_read_whole(tmp_path, size):
    content = save(tmp_path / "a.wav", SOUND).read_bytes()
    (tmp_path / "a.wav").write_bytes(content[:40] + size.to_bytes(4, "little") + content[44:])
    assert read_clip(tmp_path / "a.wav").end_s == 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name, codec, options",
    [
        ("a.mp3", "mp3", {}),
        ("a.mp3", "mp3", {"write_xing": "0"}),
        ("a.m4a", "aac", {}),
        ("a.opus", "libopus", {}),
        ("a.webm", "libopus", {}),
        ("a.mp4", "aac", {"video": 1}),
    ],
)
def test_compressed_forms_are_read_whole(tmp_path, name, codec, options):
    path = encode(tmp_path / name, codec, **options)
    assert read_clip(path).end_s == pytest.approx(5, abs=0.07)
    assert outline(path, 4).is_long and not outline(path, 6).is_long
    assert [clip.end_s for clip in whole_recording(path)] == [pytest.approx(5, abs=0.07)]
    first, second = read_spans(path, [(1, 3), (2, 4)])
    np.testing.assert_array_equal(first.recorded[48_000:], second.recorded[:48_000])


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.m4a", "a.webm"])
def test_a_truncated_file_is_never_read_short(tmp_path, name):
    codec = {"a.m4a": "aac", "a.webm": "libopus", "a.mp3": "mp3"}.get(name)
    path = encode(tmp_path / name, codec) if codec else save(tmp_path / name, SOUND)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(Unusable, match="truncated|damaged"):
        read_clip(path)


@pytest.mark.parametrize(
    "samples, span, cause",
    [
        (np.r_[SOUND, np.nan], (0, None), "not numbers"),
        (SOUND[:0], (0, None), "no samples"),
        (SOUND, (1, 7), "after the end"),
        (SOUND, (6, 7), "after the end"),
    ],
)
def test_causes(tmp_path, samples, span, cause):
    with pytest.raises(Unusable, match=cause):
        read_clip(save(tmp_path / "a.wav", samples, subtype="FLOAT"), span)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg"])
def test_the_limit_on_length_counts_the_sound_that_is_there(tmp_path, name):
    spans = [(0, None), (0, 2), (0, 2.001), (3, None), (4, 60)]
    whole, at_limit, just_over, last, past_end = read_spans(
        save(tmp_path / name, SOUND), spans, longest_s=2
    )
    assert whole.kind == just_over.kind == Cause.TOO_LONG
    assert (at_limit.end_s, last.end_s) == (2, 5)
    assert past_end.kind == Cause.PAST_THE_END


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_span_of_known_length_is_refused_before_it_is_read(tmp_path, monkeypatch, name):
    monkeypatch.setattr(Seekable, "read", lambda *_: pytest.fail("samples were read"))
    with pytest.raises(Unusable, match="too long: an utterance may last up to 2 s"):
        read_clip(save(tmp_path / name, SOUND), longest_s=2)


def test_the_channel_can_be_chosen(tmp_path):
    path = save(tmp_path / "a.wav", np.c_[SOUND / 8, SOUND])
    left = read_clip(path, settings=DEFAULTS.changed({"channel": "left"}))
    assert left.recorded.std() == pytest.approx(SOUND.std() / 8, rel=0.01)
    with pytest.raises(Unusable, match="no channel 3"):
        read_clip(path, settings=DEFAULTS.changed({"channel": 3}))


def lag_s(path, around_s):
    """Where the sound's second second lies in the file, near `around_s`."""
    found = read_clip(path, (around_s - 0.5, around_s + 1.5)).resampled()
    return around_s - 0.5 + np.argmax(correlate(found, SOUND[16_000:32_000], "valid")) / 16_000


@pytest.mark.parametrize(
    "name, codec, video",
    [
        ("a.mp4", "aac", 16),
        ("a.mkv", "flac", 16),
        ("a.mka", "flac", 0),
        ("a.webm", "libopus", 0),
        ("a.wmv", "wmav2", 16),
    ],
)
def test_a_late_start_and_a_gap_keep_their_time(tmp_path, name, codec, video):
    path = encode(tmp_path / name, codec, video=video, starts_s=(2, 9))
    assert [lag_s(path, 3), lag_s(path, 10)] == pytest.approx([3, 10], abs=0.05)
    assert duration_s(path) == pytest.approx(14, abs=0.1)


@pytest.mark.parametrize("name, codec", [("a.mkv", "flac"), ("a.wmv", "wmav2"), ("a.avi", "mp3")])
def test_a_picture_may_outlast_its_sound_but_not_be_cut(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, video=12)
    assert read_clip(path).end_s == pytest.approx(5, abs=0.1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    with pytest.raises(Unusable, match="truncated|damaged"):
        read_clip(path)


def test_lost_bytes_are_no_gap(tmp_path):
    path = encode(tmp_path / "a.mka", "flac", cluster_time_limit="500")
    content = path.read_bytes()
    middle = len(content) // 2
    path.write_bytes(content[:middle] + bytes(30_000) + content[middle + 30_000 :])
    with pytest.raises(Unusable, match="damaged"):
        read_clip(path)


@pytest.mark.parametrize("rate", [48_000, 22_050])
def test_two_mp3s_joined(tmp_path, rate):
    parts = [encode(tmp_path / "a.mp3", "mp3"), encode(tmp_path / "b.mp3", "mp3", rate=rate)]
    path = tmp_path / "joined.mp3"
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert [read_clip(path).end_s, duration_s(path)] == pytest.approx([10, 10], abs=0.12)
    assert outline(path, 8).is_long


@pytest.mark.parametrize("kind", ["NIST", "W64", "CAF", "AU"])
def test_formats_that_a_decoder_would_read_short(tmp_path, kind):
    path = save(tmp_path / "a.snd", np.c_[SOUND, SOUND], format=kind)
    assert read_clip(path).end_s == 5
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(Unusable, match="truncated: only 99%"):
        read_clip(path)


def test_eight_channels(tmp_path):
    channels = np.zeros((len(SOUND), 8))
    channels[:, 7] = SOUND
    found = read_clip(save(tmp_path / "a.w64", channels)).recorded
    np.testing.assert_allclose(found, SOUND, atol=1e-4)


@pytest.mark.parametrize(
    "name, codec",
    [
        ("a.opus", "libopus"),
        ("a.mp4", "libopus"),
        ("a.ogg", "flac"),
        ("a.wma", "wmav2"),
        ("a.wv", "wavpack"),
        ("a.mts", "mp2"),
        ("a.m2ts", "ac3"),
    ],
)
def test_zeroed_bytes_are_damage(tmp_path, name, codec):
    path = encode(tmp_path / name, codec)
    assert read_clip(path).end_s == pytest.approx(5, abs=0.1)
    content, rng = path.read_bytes(), np.random.default_rng(0)
    for size in (1000, 4096, 20_000):
        for start in rng.integers(len(content) // 10, len(content) * 9 // 10 - size, 3):
            path.write_bytes(content[:start] + bytes(size) + content[start + size :])
            with pytest.raises(Unusable) as error:
                read_clip(path)
            assert error.value.kind == Cause.DAMAGED


@pytest.mark.parametrize("name", ["a.mts", "a.m2ts", "a.mpg"])
def test_a_stream_cut_within_a_packet_is_truncated(tmp_path, name):
    path = encode(tmp_path / name, "mp2")
    path.write_bytes(path.read_bytes()[:-10_001])
    with pytest.raises(Unusable) as error:
        read_clip(path)
    assert error.value.kind == Cause.DAMAGED


def test_a_huge_time_lies_past_the_end(tmp_path):
    path = save(tmp_path / "a.wav", SOUND)
    assert {c.kind for c in read_spans(path, [(0, 1e308), (1e308, None)])} == {Cause.PAST_THE_END}
    (tmp_path / "m.csv").write_text("file,group,speaker,end_s\na.wav,g,s,1e308")
    with pytest.raises(rl.RhythmlabError, match="m.csv, line 2: end_s is 1e.308"):
        rl.extract_features(tmp_path / "m.csv")
    with pytest.raises(rl.RhythmlabError, match="limit"):
        rl.load(SOUND, 16_000, end_s=1e308)
