"""Keeps the masters' solutions out of what goes to students, and says what was kept back."""

from pathlib import Path

from nbformat import NotebookNode

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.parsing import read_notebook

_IF_MEANT = (
    "If students are meant to have it, add its name to `c.StudentEdition.give_away = [...]` "
    "in nbgrader_config.py."
)


def lines(assignment: Assignment) -> list[str]:
    """One for each file beside the masters that students do not get."""
    return [
        f"Kept back {name}, which holds {secret}. {_IF_MEANT}"
        for name, secret in assignment.kept_back.items()
    ]


def require_no_answer(assignment: Assignment, name: str, nb: NotebookNode) -> None:
    """Refuses a student's notebook with an answer in it, such as a solved copy of a master."""
    if secret := _in_notebook(assignment, name, nb):
        raise InputError(
            f"students' copy of {name} would hold {secret}. Take that out, or move the notebook "
            f"out of {assignment.source}. {_IF_MEANT}"
        )


def leaks_in(assignment: Assignment, folder: Path) -> dict[Path, str]:
    """Each file of a released folder that holds a secret, with the secret's name."""
    masters, leaks = {path.name for path in assignment.master_paths}, {}
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        name = path.relative_to(folder).as_posix()
        if name in masters:
            leaks[path] = _in_notebook(assignment, name, read_notebook(path))
        else:
            leaks[path] = assignment.course.secret_in(name, path.read_bytes())
    return {path: secret for path, secret in leaks.items() if secret}


def _in_notebook(assignment: Assignment, name: str, nb: NotebookNode) -> str:
    course = assignment.course
    sources = (cell.source for cell in nb.cells)
    return "" if name in course.given_away else course.secrets.in_notebook(sources)
