"""`d3pm assign`: an assignment from some of the course's notebooks."""

from pathlib import Path
from typing import Annotated

import typer

from d3pm_solutions.cli.options import CourseFolder, Due


def assign(
    name: Annotated[str, typer.Argument(help="The assignment's name, such as week1.")],
    notebooks: Annotated[
        list[str], typer.Argument(metavar="NOTEBOOK...", help="As 03 or 03_posterior.")
    ],
    due: Due = None,
    course: CourseFolder = Path(),
) -> None:
    """Make an assignment from some notebooks. An edit to their masters reaches it."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading import assigning
    from d3pm_solutions.publishing.release import release_editions

    assignment = assigning.assign(Course.at(course), name, notebooks, due)
    report = release_editions([assignment])
    for line in (*report.warnings, *report.untranslated):
        typer.echo(line, err=True)
    names = ", ".join(master.name for master in assignment.masters)
    typer.echo(f"{name} has {names}, for {assignment.points:g} marks.")
    typer.echo(f"To hand it out: d3pm handout {name}.zip --assignment {name}")
