"""Guards the marks that people entered, which only nbgrader's gradebook holds."""

import sqlite3
from contextlib import closing
from itertools import count

from nbgrader import api

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.records import gradebook, ledger, settings


def keep_a_copy(course: Course, book: api.Gradebook) -> None:
    """Of a gradebook in SQLite. A database server has its own backups."""
    if book.engine.name == "sqlite" and book.engine.url.database:
        with closing(sqlite3.connect(book.engine.url.database)) as database:
            write(course.state / gradebook.COPY, database.serialize())


def require_whole(course: Course, book: api.Gradebook, start_anew: bool = False) -> None:
    """Refuses a gradebook that knows nothing of work that was graded, unless told to start anew."""
    query = book.db.query(api.Assignment.name).join(api.SubmittedAssignment)
    present = {name for (name,) in query.distinct()}
    lost = [
        a
        for a in course.assignments
        if a.name not in present and {*ledger.recorded(a)} & {*a.students()}
    ]
    if lost and not start_anew:
        copy = course.state / gradebook.COPY
        how = f"Copy {copy}, from the last run, over it" if copy.exists() else "Restore it"
        raise InputError(
            f"the gradebook has lost the work graded for {lost[0].name}, and any marks entered by "
            f"hand. {how}, or go on without those marks: d3pm grade --new-gradebook"
        )
    if lost:
        _set_aside(course, lost)
    for assignment in lost:
        gradebook.follow_masters(book, assignment)
        students = assignment.students()
        ledger.update_gradebook(assignment, book, students, settings.read_roster(assignment))


def _set_aside(course: Course, lost: list[Assignment]) -> None:
    """What still shows the lost marks is about to be overwritten."""
    folder = next(p for n in count(1) if not (p := course.state / f"lost-gradebook-{n}").exists())
    for path in (course.state / gradebook.COPY, *(each.report("grades", ".csv") for each in lost)):
        if path.exists():
            write(folder / path.name, path.read_bytes())
