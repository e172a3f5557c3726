"""`d3pm add`: one of the unit's assignments, for a course that was made without it."""

from pathlib import Path
from typing import Annotated

import typer

from d3pm_solutions.cli.options import CourseFolder


def add(
    name: Annotated[str, typer.Argument(help="The unit's assignment, such as beyond.")],
    course: CourseFolder = Path(),
) -> None:
    """Copy one of the unit's assignments into a course. Its other work is left as it is."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading import assigning
    from d3pm_solutions.publishing.release import release_editions

    assignment = assigning.add(Course.at(course), name)
    release_editions([assignment])
    names = ", ".join(master.name for master in assignment.masters)
    typer.echo(f"{name} has {names}, for {assignment.points:g} marks.")
    typer.echo(f"To hand it out: d3pm handout {name}.zip --assignment {name}")
