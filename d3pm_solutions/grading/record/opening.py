"""Reads a course's record: after a migration if it is old, and after a restore if that is asked."""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sql

from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.grading.policy.standings import standings
from d3pm_solutions.grading.record import formgrader, gradebook, journal, migration, safekeeping
from d3pm_solutions.grading.record.facts import Marking, Scheme
from d3pm_solutions.grading.record.journal import Record
from d3pm_solutions.grading.record.safekeeping import Lost
from d3pm_solutions.grading.results import Note

_LOST = Note(
    "review",
    "the gradebook was lost, and this is graded from submitted/ alone. "
    "Check its lateness, any earlier hand-ins, and any marks by hand",
)


@dataclass(frozen=True)
class Opened:
    record: Record
    last: sql.Row[Any] | None  # the command that `undo` would take back
    lines: tuple[str, ...] = ()  # for the instructor
    doubts: tuple[Note, ...] = ()  # on all that is in submitted/, if the record starts anew


def opened(course: Course, new_gradebook: bool) -> Opened:
    try:
        return _read(course)
    except Lost:
        if not new_gradebook:
            raise
    folder = safekeeping.set_aside(course)
    try:
        safekeeping.restore(course)
        found, said = _read(course), "was restored from its copy"
    except Lost:
        safekeeping.start_anew(course, folder)
        found, said = _read(course, (_LOST,)), "was started anew"
    line = f"The gradebook {said}. What was there, and the old tables, are in {folder}."
    return replace(found, lines=(line, *found.lines))


def _read(course: Course, doubts: tuple[Note, ...] = ()) -> Opened:
    with safekeeping.connected(course) as database:
        safekeeping.require_whole(course, database)
        found = Opened(journal.load(database), journal.last_command(database), doubts=doubts)
        is_new = not journal.revision(database)
    if is_new and migration.old_files(course):
        backup = course.state / migration.BACKUP
        line = f"The course's records are now in the gradebook. The old ones are in {backup}."
        found = Opened(_migrated(course, doubts), None, (line,))
    elif is_new and any(course.root.glob("class-report*.html")) and not doubts:
        raise Lost(course, "has lost the record of what was graded")
    migration.tidy(course)
    return found


def _migrated(course: Course, doubts: tuple[Note, ...]) -> Record:
    record = migration.migrated(course, doubts)
    with safekeeping.connected(course) as database:
        lost = [a for a in record.having(Marking) if not gradebook.has_submissions(database, a)]
    if lost and not doubts:
        raise Lost(course, f"has lost the work graded for {lost[0]}")
    with safekeeping.connected(course, create=True) as database:
        migration.back_up(course)
        journal.begin(database)
        for name in record.having(Scheme):
            formgrader.observe(database, record, record.copy(), name, standings(record, name))
        journal.save(database, record)
        database.commit()
    safekeeping.keep_a_copy(course)
    return record
