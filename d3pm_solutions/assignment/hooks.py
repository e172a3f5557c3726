"""Adds a step to one of nbgrader's converters, and leaves an instructor's own hooks alone."""

from collections.abc import Callable
from typing import Any


def after_each_folder(converter: Any, step: Callable[[str], None]) -> None:
    """Calls `step` with the student's id, once nbgrader has written their folder."""
    set_permissions = converter.set_permissions

    def finish(assignment: str, student: str) -> None:
        step(student)
        set_permissions(assignment, student)

    converter.set_permissions = finish
