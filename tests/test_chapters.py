"""Notebooks in JupyterLab, and runs that choose, skip or fail."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from conftest import save, talk

import rhythmlab as rl
from rhythmlab.book import chapters
from rhythmlab.bundle import NOTEBOOKS


@pytest.fixture
def corpus(tmp_path):
    """Two groups of one speaker, which allows no test."""
    for seed, name in enumerate(["A/ann/1", "A/ann/2", "B/ben/1", "B/ben/2"]):
        save(tmp_path / f"recordings/{name}.wav", talk(6, seed))
    return tmp_path / "recordings"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]


def in_jupyter(path, *edits):
    """Execute a notebook as JupyterLab does: in its own folder, with no parameters and no run."""
    text = path.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    copy = path.with_name("mine.ipynb")
    copy.write_text(text)
    folders = {name: str(path.parent / "jupyter") for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")}
    command = [sys.executable, "-m", "jupyter", "execute", "--inplace", copy.name]
    tools = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    subprocess.run(command, cwd=path.parent, env=os.environ | folders | tools, check=True)
    return nbformat.read(copy, 4)


def test_a_published_notebook_runs_in_jupyter_and_follows_its_numbers(corpus, tmp_path):
    rl.run(corpus, tmp_path / "out", notebooks="3")
    path = tmp_path / "out/notebooks/03_spectrograms.ipynb"
    published = nbformat.read(path, 4)
    mine = in_jupyter(path, ("WINDOW_S = 3", "WINDOW_S = 1"))
    assert "data:audio" not in str(mine) + str(published)
    assert "data:audio" in str(in_jupyter(path, ("listen(speech)", "listen(speech, embed=True)")))
    assert "In 4 utterances" in str(mine) and "The two differ" not in str(mine)
    same = [a == b for a, b in zip(pictures(published), pictures(mine), strict=True)]
    assert same == [True, True, False, True]


def test_chosen_notebooks_run_skip_with_a_reason_and_repeat_to_the_byte(corpus, tmp_path, command):
    for name in ("one", "two"):
        status, said = command(
            "run", corpus, "-o", tmp_path / name, "--notebooks", "4-6", "--no-cache"
        )
        assert status == 0 and "Skipped the end of notebook 06: there is no test" in said
    out = tmp_path / "one"
    assert [path.name[:2] for path in sorted(out.glob("notebooks/*"))] == ["04", "05", "06"]
    assert "Skipped from here on" in (out / "notebooks/06_mixed_models.ipynb").read_text()
    report = (out / "report.html").read_text()
    assert "With one speaker in a group" in report and "REML" not in report
    assert (out / "figures/figure1_method.pdf").exists() and not (out / "tables/anova.csv").exists()
    assert contents(out) == contents(tmp_path / "two")


def test_a_notebook_that_fails_leaves_the_last_results(corpus, tmp_path, command, monkeypatch):
    arguments = ("run", corpus, "-o", tmp_path / "out", "--notebooks", "1")
    assert command(*arguments)[0] == 0
    before = contents(tmp_path / "out")
    (tmp_path / "book").mkdir()
    source = shutil.copy(NOTEBOOKS / "01_inventory.py", tmp_path / "book")
    with open(source, "a") as file:
        file.write("\n# %%\n1 / 0\n")
    monkeypatch.setattr(chapters, "NOTEBOOKS", tmp_path / "book")
    status, said = command(*arguments, "--set", "trim_db=20")
    assert status == 1 and "Notebook 01_inventory failed: ZeroDivisionError" in said
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("text", ["0", "99", "3-1", "1,,2", "one", "1-2,5-4"])
def test_a_wrong_choice_of_notebooks_is_refused(corpus, tmp_path, command, text):
    status, said = command("run", corpus, "-o", tmp_path / "out", "--notebooks", text)
    assert status == 1 and "must be like 1-8,12" in said


def test_a_chapter_that_the_corpus_cannot_supply_is_refused(corpus, tmp_path, command):
    status, said = command("run", corpus, "-o", tmp_path / "out", "--notebooks", "1, 12")
    assert status == 1 and "--detect" in said


@pytest.mark.parametrize(
    "plain, library, words",
    [
        ([1, float("nan")], [1.05, float("nan")], "agree, to within 0.1"),
        ([1, 2], [1, 2.2], "differ by up to 0.2"),
        ([1, float("nan")], [1, 2], "which values are blank"),
        ([1, 1], [1], "differ in shape"),
    ],
)
def test_a_page_says_whether_two_results_agree(corpus, capsys, plain, library, words):
    _, page = rl.open_chapter(corpus)
    page.agree(plain, library, within=0.1)
    assert words in capsys.readouterr().out
