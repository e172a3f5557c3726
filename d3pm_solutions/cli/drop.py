"""`d3pm drop`: a student has left the course."""

from pathlib import Path
from typing import Annotated

import typer

from d3pm_solutions.cli.options import CourseFolder, Student


def drop(
    student: Student,
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one whose table has this id.")
    ] = None,
    course: CourseFolder = Path(),
) -> None:
    """Take a student out of every assignment's tables. Their files and marks are kept."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading import deciding

    found = Course.at(course)
    graded = [each for each in found.assignments if each.students()]
    searched = [found.assignment(assignment)] if assignment else graded
    typer.echo(deciding.drop(found, searched, student, undo))
