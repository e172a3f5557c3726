"""`d3pm solution`: the worked answer, for someone who learns alone."""

import re
from typing import Annotated

import typer

from course.errors import InputError
from course.language import ENGLISH, require_language
from d3pm_solutions import material

_DELIMITER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)


def solution(
    name: Annotated[str, typer.Argument(help="An exercise, such as posterior.")],
    lang: Annotated[str, typer.Option(help="The language of a written answer.")] = ENGLISH,
) -> None:
    """Show an exercise's worked answer, or a written question's model answer."""
    from rich.console import Console
    from rich.syntax import Syntax

    from d3pm_solutions.publishing import prose
    from d3pm_solutions.publishing.files import read_notebook

    require_language(lang)
    answers = {
        cell.metadata.nbgrader.grade_id: (master, cell)
        for master in material.masters()
        for cell in read_notebook(master).cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }
    if name not in answers:
        raise InputError(f"no exercise is called {name!r}; there are {', '.join(answers)}")
    master, cell = answers[name]
    written = cell.cell_type == "markdown"
    source = prose.translate(master, lang)[cell.id] if written and lang != ENGLISH else cell.source
    text, console = _DELIMITER.sub("", source).strip(), Console()
    if console.is_terminal and not written:
        console.print(Syntax(text, "python", theme="ansi_dark", word_wrap=True))
    else:
        typer.echo(text)
