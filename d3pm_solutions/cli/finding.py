"""Finds the course for a command that also works outside a course directory."""

from pathlib import Path

from d3pm_solutions.assignment.course_directory import Course, is_course, unit


def course_of(folder: Path | None) -> Course:
    """The one that is named, or that this folder is, or else the unit as it was installed."""
    return unit() if folder is None and not is_course(Path()) else Course.at(folder or Path())
