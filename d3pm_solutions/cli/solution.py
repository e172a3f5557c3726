"""`d3pm solution`: the worked answer, for someone who learns alone."""

from typing import Annotated

import typer

from course.errors import unknown
from course.language import ENGLISH, require_language


def solution(
    name: Annotated[str, typer.Argument(help="An exercise, such as posterior.")],
    lang: Annotated[str, typer.Option(help="The language of a written answer.")] = ENGLISH,
) -> None:
    """Show an exercise's worked answer, or a written question's model answer."""
    from rich.console import Console
    from rich.syntax import Syntax

    from d3pm_solutions.assignment.course_directory import unit
    from d3pm_solutions.assignment.translations import translation_of

    require_language(lang)
    answers = {
        cell.grade_id: (assignment, master, cell)
        for assignment in unit().assignments
        for master in assignment.masters
        for cell in master.cells
        if cell.role in ("answer", "written")
    }
    if name not in answers:
        raise unknown(name, answers)
    assignment, master, cell = answers[name]
    written = not cell.is_code
    translation = translation_of(assignment, f"{master.name}.ipynb", lang)
    source = translation.texts().get(cell.id, cell.source) if written else cell.source
    text, console = master.without_delimiters(source).strip(), Console()
    if console.is_terminal and not written:
        console.print(Syntax(text, "python", theme="ansi_dark", word_wrap=True))
    else:
        typer.echo(text)
