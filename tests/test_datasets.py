import io
import os
import tarfile
from compression import zstd

import numpy as np
import pytest

from rhythmlab.datasets import debian, dubs, signals, simulated, simulated_stops, store
from rhythmlab.errors import RhythmlabError, Unavailable
from rhythmlab.settings import DEFAULTS


def package(path, language, compression):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz" if compression == "xz" else "w") as archive:
        for name in ("1", "T2", "VB3", "BJ4", "S1", "D67", "D68", "B61", "L9"):
            info = tarfile.TarInfo(f"./usr/share/scummvm/drascula/{language}/{name}.ALS")
            info.size = 64 + 11_025 * (5 if name == "L9" else 6)
            archive.addfile(info, io.BytesIO(b"\x81" * info.size))
    body = data.getvalue() if compression == "xz" else zstd.compress(data.getvalue())
    parts = [
        ("debian-binary", b"2.0\n"),
        ("control.tar", b"odd"),
        (f"data.tar.{compression}", body),
    ]
    content = b"!<arch>\n"
    for name, part in parts:
        content += f"{name:<48}{len(part):<10}`\n".encode() + part
        if len(part) % 2 == 1:
            content += b"\n"
    path.write_bytes(content)
    return path


def test_dubs_from_packages_that_the_user_brings(tmp_path, monkeypatch):
    given = [
        package(tmp_path / "drascula.deb", "en", "xz"),
        package(tmp_path / "drascula-es.deb", "es", "zst"),
    ]
    with pytest.raises(Unavailable, match="SHA-256"):
        list(dubs.recordings(tmp_path, DEFAULTS))
    monkeypatch.setattr(dubs, "SHA256", dubs.checksum(dubs.chosen_clips(given)))
    found = list(dubs.recordings(tmp_path, DEFAULTS))
    speakers = [recording.rows[0]["speaker"] for recording in found]
    assert speakers == ["hero", "BJ", "D", "T", "VB", "hero", "BJ", "D", "T+VB", "T+VB"]
    np.testing.assert_array_equal(found[0].samples, np.full(6 * 11_025, 256))


def test_without_apt_the_way_to_get_dubs_is_said(command, tmp_path, monkeypatch):
    monkeypatch.setattr(debian.shutil, "which", lambda name: None)
    status, said = command("run", "dubs", "-o", tmp_path)
    assert status == 3
    assert os.environ["RHYTHMLAB_DATA"] in said and "debian_mirror" in said


def test_the_simulation_has_the_papers_design_and_is_seeded():
    groups = simulated.DESIGN.values()
    assert (sum(len(g.genders) for g in groups), sum(g.utterances for g in groups)) == (19, 408)
    np.testing.assert_array_equal(*(next(simulated.recordings()).samples for _ in range(2)))


def test_a_corpus_is_made_once(tmp_path, monkeypatch):
    monkeypatch.setenv("RHYTHMLAB_DATA", str(tmp_path))
    for name in list(store.DATASETS):
        once = [simulated_stops.recordings(genders="F", tokens=1)]
        monkeypatch.setitem(store.DATASETS, name, lambda settings, once=once: once.pop())
        assert store.obtain(name, DEFAULTS).exists()
        assert store.obtain(name, DEFAULTS).exists()


def test_a_sound_that_cannot_be_made_is_explained():
    with pytest.raises(RhythmlabError, match="F1, F2 and F3"):
        signals.synthetic_vowel((700, 1200))
    with pytest.raises(RhythmlabError, match="between 0 and"):
        signals.synthetic_vowel((700, 1200, 2500), f0_hz=0)
    with pytest.raises(RhythmlabError, match="duration_s"):
        simulated.simulated_speech(0.1)
    with pytest.raises(RhythmlabError, match="a, i, o, u"):
        simulated_stops.syllable(0.05, quality="e")
