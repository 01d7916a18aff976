"""Executing the notebooks with papermill, so that the same input gives the same bytes."""

import asyncio
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from rhythmlab.book.workspace import BUILD_VARIABLE, CHAPTER_VARIABLE, Workspace
from rhythmlab.errors import RhythmlabError, Skipped
from rhythmlab.formats.typeset import html_text
from rhythmlab.settings import ONE_THREAD

log = logging.getLogger("rhythmlab")
_SETUP_TAG = "rhythmlab-setup"
_UNPUBLISHED_TAGS = {_SETUP_TAG, "papermill-error-cell-tag"}
# What outlives a reset is the imported libraries. Frozen, they are not searched for garbage again.
_AFRESH = "%reset -f\nimport gc; gc.freeze(); gc.set_threshold(200_000); del gc"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_MAX_SOCKET_ROOT_BYTES = 70  # a socket's whole path may have 103 bytes on macOS, and 107 on Linux


class _Kernel(AsyncKernelManager):
    """This very Python, whatever kernels the user has registered.

    One serves several notebooks in turn, since importing the libraries takes longer than most do.
    """

    def __init__(self, workspace: Workspace, scratch: str) -> None:
        # Sockets in a private folder cannot collide with another run's, as ports can.
        super().__init__(transport="ipc", ip=f"{scratch}/k", connection_file=f"{scratch}/k.json")
        ours = {BUILD_VARIABLE: str(workspace.root), "IPYTHONDIR": scratch}
        self.place = {"cwd": workspace.root / "notebooks", "env": os.environ | ONE_THREAD | ours}
        self.clients: list[Any] = []
        self.event_loop: asyncio.AbstractEventLoop | None = None

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[*command, "--HistoryManager.enabled=False"], **_KERNEL)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self.event_loop = asyncio.get_running_loop()  # created for this thread, and left open
        await super().start_kernel(**options | self.place | {"extra_arguments": []})

    def client(self, **options: Any) -> Any:
        """papermill leaves open the clients of a kernel that it was lent, so they are listed."""
        self.clients.append(super().client(**options))
        return self.clients[-1]

    def close_clients(self) -> None:
        while self.clients:
            self.clients.pop().stop_channels()

    def kill(self) -> None:
        process = getattr(self.provisioner, "process", None)
        if process:
            process.kill()
            process.wait()

    def close(self) -> None:
        """Release the sockets and the event loop. The thread that used the kernel must have ended."""
        self.context.destroy(linger=0)
        if self.event_loop:
            self.event_loop.close()


def _tidy_outputs(cell: NotebookNode, name: str, warned: dict[str, str]) -> str:
    """Move a cell's warnings to `warned`. Returns the reason if the notebook was skipped here."""
    kept, reason = [], ""
    for output in cell.outputs:
        if output.output_type == "error" and output.ename == Skipped.__name__:
            reason = output.evalue
            note = {"text/html": f"<p><b>Skipped from here on:</b> {html_text(reason)}</p>"}
            kept.append(nbformat.v4.new_output("display_data", note))
        elif output.output_type == "error":
            raise RhythmlabError(f"Notebook {name} failed: {output.ename}: {output.evalue}")
        elif output.get("name") == "stderr":
            warned.setdefault(output.text.strip(), name)
        else:
            kept.append(output)
    cell.outputs = kept
    return reason


def _tidied(notebook: NotebookNode, name: str, warned: dict[str, str]) -> tuple[NotebookNode, str]:
    """Without timings, ids, paths and warnings, and the reason if its end was skipped."""
    cells = [cell for cell in notebook.cells if _UNPUBLISHED_TAGS.isdisjoint(cell.metadata["tags"])]
    executed, skipped = 0, ""
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata["tags"] else {}
        if cell.get("execution_count"):
            # The kernel counts on from the notebook before, so the numbers are given anew.
            executed += 1
            cell.execution_count = executed
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = executed
            skipped = _tidy_outputs(cell, name, warned)
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL}), skipped


def _execute(
    source: Path,
    workspace: Workspace,
    parameters: Mapping[str, Any],
    kernel: _Kernel,
    warned: dict[str, str],
) -> str:
    """Execute one notebook into the workspace. Returns the reason if its end was skipped."""
    target = workspace.root / "notebooks" / f"{source.stem}.ipynb"
    notebook = jupytext.read(source)
    notebook.metadata = {"kernelspec": _KERNEL}
    afresh = f"{_AFRESH}\n%env {CHAPTER_VARIABLE}={source.stem}"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(afresh, metadata={"tags": [_SETUP_TAG]}))
    nbformat.write(notebook, target)
    path_template = str(target).replace("{", "{{").replace("}", "}}")  # papermill formats paths
    try:
        papermill.execute_notebook(
            path_template,
            path_template,
            dict(parameters),
            km=kernel,
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
        )
    except papermill.PapermillExecutionError:
        pass  # the error is read from the notebook
    except DeadKernelError:
        raise RhythmlabError(f"Notebook {source.stem} was killed. Is memory short?") from None
    finally:
        kernel.close_clients()
    notebook, skipped = _tidied(nbformat.read(target, 4), source.stem, warned)
    nbformat.write(notebook, target)
    return skipped


def _choose_socket_root() -> str:
    """Return a temporary directory whose path leaves room for the kernels' Unix sockets."""
    root = tempfile.gettempdir()
    return root if len(os.fsencode(root)) <= _MAX_SOCKET_ROOT_BYTES else "/tmp"


def execute_all(
    sources: Sequence[Path], workspace: Workspace, parameters: Mapping[str, Any], processes: int
) -> dict[str, str]:
    """Execute the notebooks, several at a time. Returns why each that stopped early did so."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    kernels: dict[int, _Kernel] = {}  # one for each thread
    warned: dict[str, str] = {}  # each different warning, with a notebook that gave it

    def execute(source: Path) -> str:
        thread = threading.get_ident()
        if thread not in kernels:
            kernels[thread] = _Kernel(workspace, tempfile.mkdtemp(dir=scratch))
            cleanup.callback(kernels[thread].close)
        return _execute(source, workspace, parameters, kernels[thread], warned)

    with (
        tempfile.TemporaryDirectory(dir=_choose_socket_root()) as scratch,
        ExitStack() as cleanup,  # exits after the pool has joined its threads
        ThreadPoolExecutor(processes) as pool,
    ):
        # The later notebooks take longest, so they start first.
        futures = {source: pool.submit(execute, source) for source in reversed(sources)}
        finished = as_completed(futures.values())
        try:
            for future in tqdm(
                finished, desc="notebooks", total=len(futures), leave=False, disable=None, unit=""
            ):
                future.result()  # the first failure stops the run
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for kernel in list(kernels.values()):
                kernel.kill()
    for warning, name in warned.items():
        log.warning(f"{name}: {warning}")
    reasons = {source.stem: futures[source].result() for source in sources}
    return {name: reason for name, reason in reasons.items() if reason}
