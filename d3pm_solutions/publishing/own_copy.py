"""A self-learner's own copy of an edition. Nothing that they have typed is ever replaced."""

from collections import Counter
from pathlib import Path

from nbgrader.utils import is_grade, is_solution

from course.errors import InputError
from course.files import write
from course.language import ENGLISH
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.parsing import read_notebook


def language_of(folder: Path) -> str:
    """That of most of its notebooks."""
    spoken = Counter(filter(None, map(_language, sorted(folder.glob("*.ipynb")))))
    return spoken.most_common(1)[0][0] if spoken else ENGLISH


def place(assignment: Assignment, original: Path, folder: Path, language: str) -> Path | None:
    """Puts one file of an edition in the folder, and returns its path if it wrote one.

    An untouched file in another language is replaced. A worked notebook gets a copy beside it.
    """
    target = folder / original.name
    others = (each for each in assignment.course.languages if each != language)
    editions = [assignment.edition(each) / original.name for each in others]
    if target.exists() and not any(_text(target) == _text(e) for e in editions if e.exists()):
        if _language(target) in ("", language):
            return None
        target = target.with_suffix(f".{language}.ipynb")
        if target.exists():
            return None
    elif target.exists() and _text(target) == _text(original):
        return None
    write(target, original.read_bytes())
    return target


def is_finished(assignment: Assignment, folder: Path) -> bool:
    """Whether every exercise that carries marks has been attempted there, as far as is saved."""
    for path in assignment.master_paths:
        asked = read_notebook(path).cells
        if any(map(is_grade, asked)):
            try:
                cells = read_notebook(folder / path.name).cells
            except (InputError, OSError):
                return False
            if any(is_solution(c) and "raise NotImplementedError" in c.source for c in cells):
                return False
    return True


def _language(path: Path) -> str:
    try:
        return read_notebook(path).metadata.d3pm.language
    except (InputError, AttributeError):
        return ""


def _text(path: Path) -> object:
    """Without a notebook's outputs, which running it changes."""
    try:
        return [cell.source for cell in read_notebook(path).cells if cell.source]
    except InputError:
        return path.read_bytes()
