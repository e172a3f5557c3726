"""`d3pm explain`: where a student's totals come from."""

from pathlib import Path

import typer

from d3pm_solutions.cli.options import CourseFolder, OneAssignment, Student


def explain(
    student: Student, assignment: OneAssignment = None, course: CourseFolder = Path()
) -> None:
    """Show each of a student's totals as a sum: the hand-ins, the marks and any penalty."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading.commands import decide

    typer.echo(decide.explain(Course.at(course), assignment, student))
