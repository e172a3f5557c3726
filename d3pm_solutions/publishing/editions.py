"""Builds one language's edition of an assignment from its masters."""

from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.parsing import preprocessed, read_notebook
from d3pm_solutions.publishing import prose
from d3pm_solutions.publishing.student_edition import for_students


def edition(assignment: Assignment, language: str, embed_kit: bool = False) -> dict[str, bytes]:
    """The edition's files, by their paths within its folder."""
    if language not in (known := assignment.course.languages):
        raise InputError(f"no language {language!r}; choose from {', '.join(known)}")
    files = dict(assignment.files)
    for path in prose.originals(assignment):
        if path.suffix == ".ipynb":
            files[path.name] = _student_notebook(assignment, path, language, embed_kit)
        elif texts := prose.Translation(assignment, path, language).texts():
            files[path.name] = f"{texts[prose.PAGE]}\n".encode()
    return files


def _student_notebook(
    assignment: Assignment, master: Path, language: str, embed_kit: bool
) -> bytes:
    # A release leaves the gradebook alone.
    steps = [step for step in GenerateAssignment.preprocessors.default() if step is not SaveCells]
    nb = preprocessed(read_notebook(master), master, steps, assignment.course.config)
    return (
        f"{nbformat.writes(for_students(nb, assignment, master, language, embed_kit))}\n".encode()
    )
