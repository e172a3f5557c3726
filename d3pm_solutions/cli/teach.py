"""`d3pm teach`: what a lecturer and a tutor take into the room."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from d3pm_solutions.cli.options import CourseOrUnit, Paper


def teach(
    folder: Annotated[Path, Argument(metavar="DIR", help="For its files.")],
    assignment: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="What to prepare. Repeat it for more.", show_default="every part"
        ),
    ] = None,
    lang: Annotated[str | None, Option(help="en or zh-TW.", show_default="the course's")] = None,
    paper: Annotated[Paper, Option(help="The size of a sheet.")] = Paper.a4,
    course: CourseOrUnit = None,
) -> None:
    """Write each notebook's slides and tutorial, the reader, and a deck of the class's mistakes."""
    from d3pm_solutions.publishing import tools

    tools.require("teach")
    from d3pm_solutions.cli.finding import course_of
    from d3pm_solutions.publishing.teaching import build

    opened, warn = course_of(course), partial(echo, err=True)
    build(opened, folder, assignment or [], lang or opened.language, paper.value, echo, warn)
    echo(
        f"Wrote {folder}. Open a file of slides/ in a browser, and press S for your notes.\n"
        "Students may have reader.pdf and the tutorials, but not a file that ends in -key.pdf."
    )
