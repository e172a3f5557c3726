"""Writes the notebook that the formgrader shows: the master, the student's cells, and the verdicts.

It holds no hidden test and no solution, and `nbgrader generate_feedback` hands back all but the
rubrics. Of the student's saved output, it has only the plots that a master asks to show.
"""

import json
from typing import Any

from course.language import ENGLISH
from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.grading.intake.notebook_file import Notebook
from d3pm_solutions.grading.policy.totals import Part
from d3pm_solutions.grading.repair.cells import Matched, copies_of
from d3pm_solutions.grading.repair.copies import Copy
from d3pm_solutions.grading.repair.written_answers import is_own_prose
from d3pm_solutions.grading.reports.pages import inert
from d3pm_solutions.grading.results import Mark

MAX_CELL_SHOWN = 20_000
MAX_ADDED_SHOWN = 300_000
MAX_PLOTS, MAX_PLOT_SIZE = 8, 3_000_000

RUBRIC = "rubric"  # the tag of a cell that only the marker sees


def rebuild(master: Master, copies: list[Copy], part: Part, with_rubric: bool) -> str:
    """`copies` are those of this master in the hand-in that counts."""
    paths, language = part.result.paths.values(), part.result.language
    marked = [each for each in copies if each.notebook.path in paths] or copies
    copy = marked[0] if marked else Copy(Notebook("", ()), master)
    by_cell = {line.mark.cell: line.mark for line in part.lines}
    shown = {cell.id: _in_place_of(cell, copy) for cell in master.cells}
    added, cells = _added(copy, set(shown.values())), []
    cells += added.get("", [])
    for original in master.cells:
        mark, theirs = by_cell.get(original.grade_id), shown[original.id]
        source = original.released
        if original.role == "written" and mark and mark.answer:
            source = mark.answer if original.is_code else inert(mark.answer)
        elif theirs:
            source = theirs.cell.source[:MAX_CELL_SHOWN]
        elif original.role == "prose" and language != ENGLISH:
            source = master.editions.get(language, {}).get(original.id, source)
        cell = _cell(original.id, original.is_code, source)
        if original.nbgrader:
            cell["metadata"]["nbgrader"] = original.nbgrader
        if mark and mark.automatic:
            cell["outputs"] = _outputs(mark)
        elif original.shows_plots:
            cell["outputs"] = _plots(original, copy)
        cells.append(cell)
        if with_rubric and mark and (scheme := master.scheme_in(original.source)):
            rubric = _cell(f"rubric-{len(cells)}", False, f"**For the marker only.**\n\n{scheme}")
            cells.append(rubric | {"metadata": {"tags": [RUBRIC]}})
        cells += added.get(original.id, [])
    metadata = {"kernelspec": master.kernelspec} if master.kernelspec else {}
    metadata |= {
        "language_info": {"name": "python"},
        "d3pm": {"format": 1, "notebook": master.name, "language": language},
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False)


def _in_place_of(original: MasterCell, copy: Copy) -> Matched | None:
    """The student's cell that is shown in place of one of the master's."""
    if original.role not in ("answer", "demonstration"):
        return None
    cells = [each for each in copies_of(original, copy.cells) if each.cell.is_code]
    return max(cells, key=lambda each: bool(each.own), default=None)


def _added(copy: Copy, placed: set[Matched | None]) -> dict[str, list[dict[str, Any]]]:
    """The student's other cells, under the id of the master's cell that they follow."""
    added: dict[str, list[dict[str, Any]]] = {}
    anchor, room = "", MAX_ADDED_SHOWN
    for at, matched in enumerate(copy.cells):
        if matched.original and (matched in placed or matched.role != "answer"):
            anchor = matched.original.id
        is_code, source = matched.cell.is_code, matched.cell.source
        if matched.role in ("locked", "test", "setup"):
            source = "\n".join(statement.text for statement in matched.own)
        elif not is_code and not is_own_prose(copy.master, matched):
            continue
        source = source[: min(room, MAX_CELL_SHOWN)]
        if source.strip() and matched not in placed:
            room -= len(source)
            cell = _cell(f"student-{at + 1}", is_code, source if is_code else inert(source))
            added.setdefault(anchor, []).append(cell)
    return added


def _plots(original: MasterCell, copy: Copy) -> list[dict[str, Any]]:
    """The pictures saved under a cell, and under the cells that the student added just below it."""
    pictures: list[str] = []
    anchor = None
    for matched in copy.cells:
        anchor = matched.original or anchor
        pictures += matched.cell.pictures if anchor is original else ()
    shown = [each for each in pictures if len(each) <= MAX_PLOT_SIZE][:MAX_PLOTS]
    note = (
        f"Plots that the student saved here: {len(pictures)}. The grader did not draw them again."
    )
    if len(shown) < len(pictures) or not pictures:
        note += " For anything that is missing, see their notebook in submitted/."
    sized = {"image/png": {"width": 600}}
    return [
        {"output_type": "stream", "name": "stdout", "text": note},
        *(
            {"output_type": "display_data", "data": {"image/png": p}, "metadata": sized}
            for p in shown
        ),
    ]


def _cell(cell_id: str, is_code: bool, source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {
        "id": cell_id,
        "cell_type": "markdown",
        "metadata": {},
        "source": source,
    }
    return cell | {"cell_type": "code", "execution_count": None, "outputs": []} if is_code else cell


def _outputs(mark: Mark) -> list[dict[str, Any]]:
    """From these, nbgrader's own rules would give the same mark."""
    card = {"text/html": mark.card, "text/plain": mark.message}
    outputs: list[dict[str, Any]] = [{"output_type": "display_data", "data": card, "metadata": {}}]
    if mark.remarks:
        outputs.append({"output_type": "stream", "name": "stdout", "text": "\n".join(mark.remarks)})
    if 0 < mark.points < mark.max:
        data = {"text/plain": repr(mark.points)}
        outputs.append(
            {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None}
        )
    elif mark.status != "passed":
        error = {"ename": "CheckFailed", "evalue": mark.status, "traceback": [f"0 / {mark.max:g}"]}
        outputs.append({"output_type": "error", **error})
    return outputs
