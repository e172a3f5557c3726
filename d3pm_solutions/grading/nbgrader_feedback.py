"""Makes `nbgrader generate_feedback` write all that the exchange needs, and lose nothing."""

import secrets
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.converters import NbGraderException

from course.files import write
from course.language import ENGLISH, speaking
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.hooks import after_each_folder
from d3pm_solutions.assignment.parsing import read_notebook
from d3pm_solutions.grading.records import gradebook, ledger
from d3pm_solutions.grading.reports.pages import render


class FeedbackWriter(HTMLExporter):
    """Its parent is nbgrader's `GenerateFeedback`, which has just listed the notebooks."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        assignment = Assignment.converted_by(converter)
        if not ledger.recorded(assignment):
            return
        with gradebook.opened(assignment.course) as book:
            notebooks = book.find_assignment(assignment.name).notebooks
            known = {each.name: {cell.name for cell in each.source_cells} for each in notebooks}
        # nbgrader deletes a student's feedback if it meets a notebook or a cell that it has lost.
        for paths in converter.assignments.values():
            paths[:] = [path for path in paths if Path(path).stem in known]
            for path in map(Path, paths):
                marks = (cell.metadata.get("nbgrader") for cell in read_notebook(path).cells)
                if not {each["grade_id"] for each in marks if each} <= known[path.stem]:
                    message = f"{path.stem} has changed since it was graded. Run `d3pm grade` first"
                    self.log.error("%s", message)
                    raise NbGraderException(message)
        after_each_folder(converter, lambda student: _complete(assignment, student))


def _complete(assignment: Assignment, student: str) -> None:
    """Assignment List shows nothing until each submitted notebook has a page of its name."""
    folder, record = assignment.feedback(student).with_suffix(""), ledger.read(assignment, student)
    graded = [master.name for master in assignment.masters if master.graded]
    with speaking(record.result.language if record else ENGLISH):
        page = render("no_marks.html.j2", notebooks=graded).encode()
    for notebook in assignment.submitted(student).glob("*.ipynb"):
        if notebook.stem not in graded:
            write(folder / f"{notebook.stem}.html", page)
    # Without these, `release_feedback` stops at a student whose work came by another route.
    for name, text in (("timestamp.txt", ""), ("submission_secret.txt", secrets.token_hex())):
        if not (folder / name).exists():
            write(folder / name, text.encode())
