"""Runs a student's notebook with the master's functions in it, for what its demonstrations show.

Only those outputs leave this module: no source, no traceback, and nothing from an answer or a test.
"""

import ast
import copy
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.assignment.statements import statements

_SECONDS_A_CELL = 900

_OPENING = """
import course, d3pm_solutions.publishing.demonstrations.playback
d3pm_solutions.publishing.demonstrations.playback.replace_widgets()
course.use_language({language!r})
course.use_exercises({exercises!r})
course.solved = lambda *answers: _d3pm_solved
"""
_USES_A_RECORDING = re.compile(r"\.(replay|recorded\w*)\(")
_SHOWN = ("text/html", "image/png", "image/jpeg", "image/svg+xml", "text/latex", "text/markdown")
_SHORTEST_SECRET = 20  # a shorter line, such as `return x`, gives nothing away


@dataclass
class SolvedRun:
    outputs: dict[str, list[NotebookNode]] = field(default_factory=dict)  # by cell id
    warnings: list[str] = field(default_factory=list)


class _OwnPython(AsyncKernelManager):
    """The kernel called python3 may be that of another environment."""

    kernel_spec = KernelSpec(
        argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        language="python",
    )


def run(edition: NotebookNode, master: Master, language: str) -> SolvedRun:
    released = {cell.id for cell in edition.cells}
    cells = [c for c in master.cells if c.is_code and c.id in released and c.role != "test"]
    opening = _OPENING.format(language=language, exercises=master.library.packed)
    nb = new_notebook(cells=[new_code_cell(opening), *_steps(cells)])
    _execute(nb, master)
    solved, secrets = SolvedRun(), _solution_lines(master)
    shown = {cell.id for cell in cells if cell.role in ("demonstration", "locked")}
    for cell in (cell for cell in nb.cells if cell.id in shown):
        outputs = [each for output in cell.outputs for each in _for_a_page(output)]
        text = unescape("\n".join(map(_text, outputs)))
        if errors := [output.ename for output in cell.outputs if output.output_type == "error"]:
            fault = f"raises {errors[0]}"
        elif any(line in text for line in secrets):
            fault = "shows a solution"
        else:
            solved.outputs[cell.id] = outputs
            continue
        solved.warnings.append(f"{master.name}: the cell {cell.id} {fault}, so it has no output")
    return solved


def _steps(cells: list[MasterCell]) -> Iterator[NotebookNode]:
    """A cell that can show a recorded run does: `solved` is False there, and for what uses it."""
    recorded: set[str] = set()
    for cell in cells:
        source = cell.source if _may_be_solved(cell) else cell.released
        parts = statements(source)
        is_recorded = _USES_A_RECORDING.search(source) or any(s.names & recorded for s in parts)
        if is_recorded:
            recorded.update(name for statement in parts for name in statement.binds)
        yield new_code_cell(f"_d3pm_solved = {not is_recorded}")
        yield NotebookNode(new_code_cell(source), id=cell.id)


def _may_be_solved(cell: MasterCell) -> bool:
    """Whether it asks only for classes, and for functions of some input.

    A letter, a number or a design is its own value, which any output could give away.
    """
    nodes = ast.parse(cell.python).body if cell.answers else []
    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    functions = {f.name for f in nodes if isinstance(f, ast.FunctionDef) and ast.unparse(f.args)}
    return bool(cell.answers) and cell.answers.keys() <= classes | functions


def _execute(nb: NotebookNode, master: Master) -> None:
    started: list[str] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in master.files.items():
            write(Path(folder, name), content)
        client = NotebookClient(
            nb,
            kernel_manager_class=_OwnPython,
            timeout=_SECONDS_A_CELL,
            allow_errors=True,
            coalesce_streams=True,
            store_widget_state=False,
            shutdown_kernel="immediate",
            resources={"metadata": {"path": folder}},
            on_cell_execute=lambda cell, cell_index: started.append(cell.id),
        )
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}  # kernels run side by side
        try:
            client.execute(env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        except (CellTimeoutError, DeadKernelError) as error:
            slow = f"takes over {_SECONDS_A_CELL} seconds"
            fault = slow if isinstance(error, CellTimeoutError) else "kills the kernel"
            raise InputError(f"{master.name}: the cell {started[-1]} {fault}") from None


def _for_a_page(output: NotebookNode) -> Iterator[NotebookNode]:
    """Leaves out warnings, which quote source, and whatever needs a kernel."""
    if output.get("name") == "stdout":
        yield output
    elif "data" in output and not any("widget" in kind for kind in output.data):
        shown = copy.copy(output)
        shown.data = {k: v for k, v in output.data.items() if k in (*_SHOWN, "text/plain") and v}
        if shown.data:
            yield shown


def _text(output: NotebookNode) -> str:
    texts = (text for kind, text in output.get("data", {}).items() if kind.startswith("text/"))
    return re.sub(r"</?span[^>]*>", "", "\n".join([output.get("text", ""), *texts]))


def _solution_lines(master: Master) -> set[str]:
    handed_out = "\n".join(cell.released for cell in master.cells)
    lines = (line.strip() for cell in master.cells for line in cell.source.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_SECRET and line not in handed_out}
