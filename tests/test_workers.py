"""The cache, workers that die, the cluster, and the limits."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ONE_SPEAKER, save, talk
from distributed import LocalCluster

import rhythmlab
from rhythmlab import limits
from rhythmlab.corpus import audio
from rhythmlab.datasets import simulated_story
from rhythmlab.execution import cache
from rhythmlab.execution.tasks import Task, for_each_file
from rhythmlab.execution.workers import Resources, run_jobs
from rhythmlab.measurement import sets
from rhythmlab.segments import clips
from rhythmlab.segments.contours import contour_of


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """With an empty cache, the names of the files that this process decodes."""
    monkeypatch.setenv("RHYTHMLAB_CACHE", str(tmp_path / "cache"))
    names, real = [], audio.open_decoder
    monkeypatch.setattr(audio, "open_decoder", lambda path: names.append(path.name) or real(path))
    for seed, name in enumerate("ab"):
        save(tmp_path / f"c/g/s/{name}.wav", talk(seed=seed))
    return names


def test_the_cache_follows_content_settings_and_code(opened, tmp_path, monkeypatch):
    def decoded(**settings):
        opened.clear()
        return rhythmlab.extract_features(tmp_path / "c", settings=settings), set(opened)

    first, _ = decoded()
    again, names = decoded(alpha=0.01, seed=3)
    assert again.equals(first) and not names
    assert decoded(steps=20)[1] == {"a.wav", "b.wav"}
    before = (path := tmp_path / "c/g/s/a.wav").stat()
    os.utime(save(path, talk(seed=5)), ns=(before.st_atime_ns, before.st_mtime_ns))
    changed, names = decoded()
    assert names == {"a.wav"} and not changed.equals(first)
    for entry in cache.folder().rglob("*.measured"):
        entry.write_bytes(entry.read_bytes()[:-9] + b"damaged!!")
    mended, names = decoded()
    assert mended.equals(changed) and len(names) == 2
    monkeypatch.setattr(cache, "code_digest", lambda: "edited")
    assert len(decoded()[1]) == 2


@pytest.mark.parametrize(
    "file, discards",
    [
        ("rhythm/hilbert.py", True),
        ("corpus/decoders.py", True),
        ("measurement/sets.py", True),
        ("cli.py", False),
        ("settings.py", False),
        ("commands/extraction.py", False),
        ("book/report.py", False),
        ("book/report.html", False),
        ("inference/svm.py", False),
    ],
)
def test_only_an_edit_of_measuring_code_discards_the_cache(file, discards, tmp_path, monkeypatch):
    copy = shutil.copytree(cache.PACKAGE, tmp_path / "p", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(cache, "PACKAGE", copy)
    before = cache.code_digest.__wrapped__()
    (copy / file).write_bytes((copy / file).read_bytes() + b"\n")
    assert (cache.code_digest.__wrapped__() != before) == discards


def test_an_interrupted_run_resumes(opened, tmp_path, monkeypatch):
    real = sets.SETS["paper"]

    def until_b(speech):
        if opened[-1] == "b.wav":
            raise KeyboardInterrupt
        return real(speech)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(sets.SETS, "paper", until_b)
        rhythmlab.extract_features(tmp_path / "c")
    opened.clear()
    assert len(rhythmlab.extract_features(tmp_path / "c")) == 4 and opened == ["b.wav"]


def test_the_cache_can_be_seen_and_cleared(opened, tmp_path, command):
    rhythmlab.extract_features(tmp_path / "c")
    (mine := cache.folder() / "notes.txt").write_text("mine")
    assert "4 entries" in command("cache")[1]
    assert command("cache", "--clear")[0] == 0 and "0 entries" in command("cache")[1]
    assert mine.exists()


def test_only_a_job_that_keeps_killing_workers_is_given_up(tmp_path):
    def work(folder, job):
        if job == 7 or (job == 3 and not (folder / "once").exists()):
            (folder / ("once" if job == 3 else "always")).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return job * job

    results = dict(run_jobs(partial(work, tmp_path), range(12), Resources(2), here=False))
    assert str(results.pop(7)).startswith("crashed")
    assert results == {job: job * job for job in range(12) if job != 7}


def test_a_cluster_gives_the_same_table_though_a_worker_dies(small_corpus, tmp_path):
    (tmp_path / "dies.py").write_text(
        "import os, pathlib\n"
        "from rhythmlab.measurement import sets\n"
        f"mark = pathlib.Path({str(tmp_path / 'died')!r})\n"
        "def once(*arguments, real=sets.speech_of):\n"
        "    if not mark.exists():\n"
        "        mark.touch()\n"
        "        os._exit(9)\n"
        "    return real(*arguments)\n"
        "sets.speech_of = once\n"
    )
    options = {"sets": "paper,mfcc,extended", "cache": False}
    private = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, preload=[str(tmp_path / "dies.py")], **private
    ) as cluster:
        found = rhythmlab.extract_features(
            small_corpus, scheduler=cluster.scheduler_address, **options
        )
    assert (tmp_path / "died").exists()
    pd.testing.assert_frame_equal(
        found, rhythmlab.extract_features(small_corpus, jobs=1, **options), check_exact=True
    )


def test_each_command_gives_the_same_through_a_cluster(tmp_path):
    for n in range(4):
        save(tmp_path / f"in/g{n % 2}/s{n}/a.wav", talk(5, n))
    story = save(tmp_path / "story.wav", simulated_story(duration_s=32))

    def results(name, **options):
        options |= {"cache": False, "settings": ONE_SPEAKER}
        out = tmp_path / name / "f.csv"
        tables = [
            rhythmlab.identify(tmp_path / "in", story, **options),
            rhythmlab.narratives(story, **options),
            rhythmlab.extract_features(story, out, sets="established", intervals=True, **options),
        ]
        drafts = [path.read_text() for path in sorted(out.parent.glob("annotations/*.TextGrid"))]
        return [table.to_csv() for table in tables] + drafts

    private = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(n_workers=1, threads_per_worker=1, **private) as cluster:
        found = results("far", scheduler=cluster.scheduler_address)
    assert len(found) == 5 and found == results("near", jobs=1)


def too_long(folder):
    save(folder / "a.flac", np.zeros(8000 * 3600, np.int16), 8000)
    return "a.flac,g,s,0,3600\n"


def too_many(folder):
    return "a.wav,g,s,,\n" * (limits.TABLE_ROWS + 100)


def too_large(folder):
    with Path(save(folder / "a.wav")).with_suffix(".TextGrid").open("wb") as file:
        file.truncate(40 * limits.ANNOTATION_BYTES)
    return "a.wav,g,s,,\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")
@pytest.mark.parametrize(
    "make, words", [(too_long, "300 s"), (too_many, "5,000,000"), (too_large, "50 MB")]
)
def test_input_past_a_limit_is_refused_within_caps(make, words, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    (tmp_path / "m.csv").write_text("file,group,speaker,start_s,end_s\n" + make(tmp_path))
    command = [sys.executable, "-m", "rhythmlab", "features", "m.csv", "-o", "f.csv"]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr


def test_a_file_that_changes_during_a_run_is_never_cached(opened, tmp_path, monkeypatch):
    path = tmp_path / "c/g/s/a.wav"
    original, status = path.read_bytes(), path.stat()
    expected = rhythmlab.extract_features(tmp_path / "c", cache=False)
    real_read_spans = clips.read_spans

    def replace_and_read(*arguments, **options):
        os.utime(save(path, talk(seed=5)), ns=(status.st_atime_ns, status.st_mtime_ns))
        return real_read_spans(*arguments, **options)

    with (
        monkeypatch.context() as patch,
        pytest.raises(rhythmlab.RhythmlabError, match="a.wav changed"),
    ):
        patch.setattr(clips, "read_spans", replace_and_read)
        rhythmlab.extract_features(tmp_path / "c")
    path.write_bytes(original)
    pd.testing.assert_frame_equal(rhythmlab.extract_features(tmp_path / "c"), expected)


@pytest.mark.parametrize("use_cache", [True, False])
@pytest.mark.parametrize(
    "change, message", [(Path.unlink, "cannot read it"), (save, "another copy")]
)
def test_a_worker_that_sees_another_file_stops_the_command(tmp_path, use_cache, change, message):
    path = save(tmp_path / "a.wav", talk(seed=3))
    private = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **private
    ) as cluster:
        resources = Resources(cache=use_cache, scheduler=cluster.scheduler_address)
        resources.digest(path)
        change(path)  # the worker's view now differs from the client's
        with pytest.raises(rhythmlab.RhythmlabError, match=message):
            for_each_file(Task("contours", contour_of), [(path, ())], resources)


def test_a_cluster_whose_workers_all_die_times_out(monkeypatch):
    monkeypatch.setattr("rhythmlab.execution.cluster._REPLACEMENT_TIMEOUT_S", 0.5)
    private = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **private
    ) as cluster:
        results = run_jobs(
            abs, range(200), Resources(scheduler=cluster.scheduler_address), here=False
        )
        next(results)
        cluster.scale(0)
        with pytest.raises(rhythmlab.RhythmlabError, match="no workers"):
            list(results)
