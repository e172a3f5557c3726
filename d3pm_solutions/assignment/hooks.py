"""Adds a step to one of nbgrader's converters, and leaves an instructor's own hooks alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging import Logger
from typing import Any

from nbgrader.converters import NbGraderException

from course.errors import InputError


@contextmanager
def refusing(log: Logger) -> Iterator[None]:
    """Ends one of nbgrader's commands on bad input, in the way that it ends on its own errors."""
    try:
        yield
    except InputError as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from error


def after_each_folder(converter: Any, step: Callable[[str], None]) -> None:
    """Calls `step` with the student's id, once nbgrader has written their folder."""
    set_permissions = converter.set_permissions

    def finish(assignment: str, student: str) -> None:
        step(student)
        set_permissions(assignment, student)

    converter.set_permissions = finish
