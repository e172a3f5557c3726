"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

AssignmentName = Annotated[str, Option("--assignment", metavar="NAME", help="The assignment.")]
CourseFolder = Annotated[
    Path, Option("--course", metavar="DIR", help="The course directory, from `d3pm init`.")
]
CourseOrUnit = Annotated[
    Path | None,
    Option("--course", metavar="DIR", help="Use this course's masters, not the unit's own."),
]
