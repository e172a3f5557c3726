"""Warns of the unit's demonstrations that cannot do their job without answering an earlier task."""

from collections.abc import Iterable, Sequence

from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.assignment.parts import PARTS

# By notebook and function. The tests make each answer from its function, and have it judged.
GIVEAWAYS = {
    (notebook, function): exercises
    for part in PARTS.values()
    for notebook, functions in part.gives_away.items()
    for function, exercises in functions.items()
}


def given_away(course: Course, masters: Iterable[Master]) -> list[str]:
    """One line for each of these notebooks that shows the answer to one of the course's tasks."""
    lines = []
    for master in masters:
        code = "\n".join(cell.released for cell in master.cells if cell.is_code)
        for function in functions_in(master.name, code):
            lines += _told(course, master.name, function, GIVEAWAYS[master.name, function])
    return lines


def functions_in(notebook: str, code: str) -> list[str]:
    """Those of a notebook's telling functions that this code defines."""
    return [name for home, name in GIVEAWAYS if home == notebook and f"def {name}(" in code]


def _told(course: Course, notebook: str, function: str, exercises: Sequence[str]) -> list[str]:
    graded = {
        f"{cell.name} in {master.name}": cell.points
        for assignment in course.assignments
        if not assignment.needs_stock_nbgrader
        for master in assignment.masters
        for cell in master.graded
        if cell.name in exercises
    }
    line = (
        f"{notebook} gives away {' and '.join(graded)}, for {sum(graded.values()):g} marks: its "
        f"`{function}` is all but the answer. Let students have it only after that work is due."
    )
    return [line] if graded else []
