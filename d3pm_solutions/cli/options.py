"""The options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from course.text import codec

OWN_FOLDER = Path("my-d3pm")  # where `d3pm learn` puts the notebooks

AssignmentName = Annotated[str, Option("--assignment", metavar="NAME", help="The assignment.")]
OneAssignment = Annotated[
    str | None, Option("--assignment", metavar="NAME", help="Look only in this one's table.")
]
CourseFolder = Annotated[
    Path, Option("--course", metavar="DIR", help="The course directory, from `d3pm init`.")
]
CourseOrUnit = Annotated[
    Path | None,
    Option("--course", metavar="DIR", help="Use this course's masters, not the unit's own."),
]
Due = Annotated[str | None, Option("--due", help="With its zone: '2027-03-01 23:59 +08:00'.")]
Encoding = Annotated[
    str,
    Option(
        "--encoding",
        metavar="NAME",
        callback=lambda name: name and codec(name) and name,
        help="Of any text or file name that is not Unicode, such as big5 or gbk.",
    ),
]
Unconfined = Annotated[
    bool,
    Option("--unconfined", help="Run students' code as you, with no sandbox, for this command."),
]
Student = Annotated[str, Argument(help="Their id in the table, student number or name.")]


class Paper(StrEnum):
    a4 = "a4"
    letter = "us-letter"
