"""`d3pm drop`: a student has left the course."""

from pathlib import Path
from typing import Annotated

import typer

from d3pm_solutions.cli.options import CourseFolder, OneAssignment, Student


def drop(
    student: Student,
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
    assignment: OneAssignment = None,
    course: CourseFolder = Path(),
) -> None:
    """Take a student out of every assignment's tables. Their files and marks are kept."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading.commands import decide

    typer.echo(decide.drop(Course.at(course), assignment, student, undo))
