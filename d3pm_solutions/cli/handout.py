"""`d3pm handout`: what students receive."""

from pathlib import Path
from typing import Annotated

import typer

from d3pm_solutions import material


def handout(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The zip to write.")],
    lang: Annotated[
        str | None, typer.Option(help="en or zh-TW.", show_default="the course's language")
    ] = None,
    colab: Annotated[
        bool, typer.Option("--colab", help="Make each notebook one self-contained file.")
    ] = False,
) -> None:
    """Write the students' zip, from this folder's masters, or else from the unit's own."""
    from d3pm_solutions.publishing.editions import Course
    from d3pm_solutions.publishing.handout import write_handout

    own = bool(material.masters(Path.cwd()))
    course = Course.at(Path.cwd() if own else material.ROOT)
    write_handout(course, file, lang or course.language, colab)
    typer.echo(f"Wrote {file}, from {'source/d3pm' if own else 'the unit as it was installed'}.")
