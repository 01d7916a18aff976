"""Executing notebooks releases the kernels' sockets and event loops."""

import gc
import warnings

from rhythmlab.book.kernels import execute_all
from rhythmlab.book.workspace import Workspace


def test_executing_a_notebook_leaks_no_resources(tmp_path):
    source = tmp_path / "example.py"
    source.write_text("# %%\nprint(6 * 7)\n")
    workspace = Workspace(tmp_path / "results")
    workspace.create()
    gc.collect()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        execute_all([source], workspace, {}, 1)
        gc.collect()
    assert "42" in (workspace.root / "notebooks/example.ipynb").read_text()
    assert [str(item.message) for item in caught if item.category is ResourceWarning] == []
