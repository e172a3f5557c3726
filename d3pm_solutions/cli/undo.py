"""`d3pm undo`: takes back a slip."""

from pathlib import Path

import typer

from d3pm_solutions.cli.options import CourseFolder


def undo(course: CourseFolder = Path()) -> None:
    """Take back the last command that changed the record. Files and typed marks are kept."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading.commands import decide

    typer.echo(decide.undo(Course.at(course)))
