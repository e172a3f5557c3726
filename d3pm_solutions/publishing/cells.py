"""What an edition, the website and the reader need to know of a student's cells."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course import quizzes
from d3pm_solutions.assignment.masters import Master

TEXT_STUB = "YOUR ANSWER HERE"

_QUIZ_CALL = re.compile(r"""widgets\.quiz\(["']([^"']+)["']\)""")
_WIDGET_CALL = re.compile(r"widgets\.\w+\([^()]*\)")
# In a pause: "Save the notebook. When you come back, choose Run → …".
_ABOUT_MENUS = re.compile(r"(?<=[.。])[^.。；\n]*[.。；][^.。\n]*Run →[^.。\n]*[.。]")


def titled(cells: list[NotebookNode], notebook: str) -> list[NotebookNode]:
    """With the notebook's name in front, unless they begin with a title."""
    if cells and cells[0].cell_type == "markdown" and cells[0].source.lstrip().startswith("# "):
        return cells
    return [new_markdown_cell(f"# `{notebook}`"), *cells]


def without_menus(cell: NotebookNode) -> str:
    return _ABOUT_MENUS.sub("", cell.source) if cell.id == "pause" else cell.source


def is_a_widget(cell: NotebookNode) -> bool:
    """Whether its code only shows one, and so is not worth reading."""
    return bool(_WIDGET_CALL.fullmatch(cell.source.strip()))


def quiz_in(cell: NotebookNode, master: Master) -> quizzes.Quiz | None:
    """The practice question that the cell shows, if that is all that it does."""
    if cell.cell_type != "code" or not (call := _QUIZ_CALL.fullmatch(cell.source.strip())):
        return None
    return (quizzes.shipped() | master.library.own_quizzes)[call[1]]
