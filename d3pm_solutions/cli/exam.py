"""`d3pm exam`: a supervised exam, in which every version has other numbers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from course.errors import InputError
from course.language import require_language
from d3pm_solutions.cli.options import CourseOrUnit, Paper

_STYLES = {"hand": "work by hand", "bug": "find the bug", "explain": "predict or explain"}


def exam(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="NAME WHAT...",
            help="Its name, and then notebooks to draw from (03) or kinds of question (posterior).",
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For its files.")] = None,
    versions: Annotated[
        int | None, Option(min=1, max=2000, show_default="one a student, or 4 with no roster")
    ] = None,
    minutes: Annotated[
        int | None, Option(min=1, max=600, help="Its length.", show_default="50, for notebooks")
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**63 - 1, help="The same seed gives the same exam.")
    ] = None,
    lang: Annotated[str | None, Option(help="en or zh-TW.", show_default="the course's")] = None,
    paper: Annotated[Paper | None, Option(help="The size of a sheet.", show_default="a4")] = None,
    listing: Annotated[bool, Option("--list", help="Show the kinds of question.")] = False,
    practice: Annotated[
        bool, Option("--practice", help="One fresh paper and its key, with no NAME or course.")
    ] = False,
    course: CourseOrUnit = None,
) -> None:
    """Make an exam: papers, keys, a sheet for the answers, and quizzes for Moodle and Canvas."""
    root = course or (Path() if Path("nbgrader_config.py").is_file() else None)
    if listing:
        return echo("\n".join(_listed(root)))
    from d3pm_solutions.publishing import tools

    tools.require("exam")
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading.commands.exam import Options, practice_paper, set_exam

    if lang:
        require_language(lang)
    options = Options(versions, minutes, seed, lang, paper and paper.value)
    if practice:
        return echo(practice_paper(root, words or [], out, options))
    if not (words and out):
        raise InputError(
            "give a name and a folder, as in: d3pm exam midterm 01 02 03 --out midterm"
        )
    return echo(set_exam(Course.at(course or Path()), words[0], words[1:], out, options))


def _listed(root: Path | None) -> list[str]:
    from d3pm_solutions.exams import shelf

    rows = [("kind", "notebook", "marks", "minutes", "asks to")] + [
        (
            e.name,
            e.notebook or "-",
            f"{e.kind.points:g}",
            f"{e.kind.minutes:g}",
            _STYLES[e.kind.style],
        )
        for e in shelf.entries(root).values()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
