"""Finds the assignment for a command that also works outside a course directory."""

from pathlib import Path

from d3pm_solutions.assignment.course_directory import Assignment, Course, is_course, unit


def assignment_of(course: Path | None, name: str) -> Assignment:
    """That of the course that is named, or that this folder is, or else the unit's own."""
    if course is None and not is_course(Path()):
        return unit().assignment(name)
    return Course.at(course or Path()).assignment(name)
