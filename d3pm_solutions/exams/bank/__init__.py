"""The unit's kinds of question: a folder for each notebook, and there a module for each kind.

A module defines `question`. A folder's `FORMULAS` are its notebook's lines of the formula sheet,
and its `DISCUSSION` ends that notebook's tutorial. `SHOWS_HOMEWORK` says that its formulas or
workings hold something that the notebook asks students to find.
"""

from functools import cache
from importlib import import_module
from pathlib import Path

from d3pm_solutions.exams.kinds import Discussion, Kind


@cache
def homes() -> dict[str, str]:
    """Each kind's notebook, in teaching order. Nothing is imported, since some kinds need torch."""
    paths = sorted(Path(__file__).parent.glob("nb*/[!_.]*.py"))
    return {path.stem: path.parent.name.removeprefix("nb") for path in paths}


def notebooks() -> list[str]:
    """Those that have questions, in teaching order."""
    return list(dict.fromkeys(homes().values()))


def load(name: str) -> Kind:
    return import_module(f"{__name__}.nb{homes()[name]}.{name}").question


def formulas(notebook: str) -> list[str]:
    """In English."""
    return import_module(f"{__name__}.nb{notebook}").FORMULAS


def discussion(notebook: str) -> Discussion:
    return import_module(f"{__name__}.nb{notebook}").DISCUSSION


def shows_homework(notebook: str) -> bool:
    return getattr(import_module(f"{__name__}.nb{notebook}"), "SHOWS_HOMEWORK", False)
