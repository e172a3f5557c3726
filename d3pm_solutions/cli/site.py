"""`d3pm site`: the course as a website."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from course.markup import quoted
from d3pm_solutions.cli.options import CourseOrUnit


def site(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier site.")
    ],
    assignment: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="What to publish. Repeat it for more.",
            show_default="the first part; outside a course directory, every part",
        ),
    ] = None,
    course: CourseOrUnit = None,
) -> None:
    """Build a static website, from this folder's masters, or else from the unit's own."""
    from d3pm_solutions.publishing import tools

    tools.require("site")
    from d3pm_solutions.cli.finding import course_of
    from d3pm_solutions.publishing.site.building import build

    build(course_of(course), folder, assignment or [], typer.echo, partial(typer.echo, err=True))
    typer.echo(f"Wrote {folder}. To try it: python -m http.server --directory {quoted(folder)}")
