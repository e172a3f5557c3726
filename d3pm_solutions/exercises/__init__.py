"""One module an exercise, named after it, and holding its definition as `exercise`."""

import pkgutil
from functools import cache
from importlib import import_module

from course.errors import InputError
from d3pm_solutions.definition import Exercise, Quiz


@cache
def names() -> tuple[str, ...]:
    """Every exercise's name. Nothing is imported for this, since some definitions need torch."""
    return tuple(m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_"))


def load(name: str) -> Exercise | Quiz:
    if name not in names():
        raise InputError(f"no exercise is called {name!r}; there are {', '.join(names())}")
    return import_module(f"{__name__}.{name}").exercise
