"""The frame of every command: open the record, observe, change it once, and write the reports."""

import shlex
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

import sqlalchemy as sql
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.policy.lateness import Plugin
from d3pm_solutions.grading.policy.standings import standings
from d3pm_solutions.grading.policy.totals import Standing
from d3pm_solutions.grading.record import (
    formgrader,
    gradebook,
    journal,
    migration,
    observing,
    safekeeping,
)
from d3pm_solutions.grading.record.facts import COURSE, Deadline, HandIn, Marking, Outbox, Scheme
from d3pm_solutions.grading.reports import changes, writing
from d3pm_solutions.grading.results import Note

Tables = dict[str, list[Standing]]  # by assignment

_LOST = Note(
    "review",
    "the gradebook was lost, and this is graded from submitted/ alone. "
    "Check its lateness, any earlier hand-ins, and any marks by hand",
)


@contextmanager
def transaction(course: Course, new_gradebook: bool = False) -> Iterator["Transaction"]:
    """Nothing that counts is changed until its `commit`."""
    with safekeeping.locked(course):
        for tries_left in (2, 1, 0):  # with the gradebook, with its copy, and with neither
            try:
                opened = Transaction(course, is_anew=not tries_left)
                break
            except safekeeping.Lost:
                if not new_gradebook or not tries_left:
                    raise
                safekeeping.set_aside(course)
        yield opened


def refreshed(course: Course) -> Tables:
    """For nbgrader's commands, which may run on a course that d3pm has never graded."""
    if not course.state.exists():
        return {}
    with transaction(course) as change:
        change.observe()
        return change.commit()


class Transaction:
    """`before` is the record as the last command left it, and `record` is as this one will."""

    def __init__(self, course: Course, is_anew: bool) -> None:
        self.course, self._notes, self.undone = course, (_LOST,) * is_anew, -1
        self._assignments: dict[str, Assignment] = {}
        self._observed: list[str] = []
        self._folders: dict[str, dict[str, str]] = {}  # the digests of what is in submitted/
        self.lines: list[str] = []  # for the instructor
        with safekeeping.connected(course) as database:
            safekeeping.require_whole(course, database)
            self.before, self.last = journal.load(database), journal.last_command(database)
            is_new = not journal.revision(database)
        if is_new and migration.old_files(course):
            self._migrate(is_anew)
        elif is_new and any(course.root.glob("class-report*.html")) and not is_anew:
            raise safekeeping.Lost(course, "has lost the record of what was graded")
        migration.tidy(course)
        self.record = self.before.copy()

    def assignment(self, name: str) -> Assignment:
        return self._assignments.setdefault(name, Assignment(self.course, name))

    @cached_property
    def _plugin(self) -> Plugin | None:
        """An instructor's own late policy in nbgrader's configuration, if there is one."""
        config = self.course.config
        plugin = AssignLatePenalties(config=config).plugin_class(config=config)
        is_idle = type(plugin) is LateSubmissionPlugin and plugin.penalty_method == "none"
        return None if is_idle else plugin.late_submission_penalty

    def standings(self, name: str) -> list[Standing]:
        if name in self._tables_before and self.record.agrees(self.before, name):
            return self._tables_before[name]
        return standings(self.record, name, self._plugin)

    def tables(self) -> Tables:
        return {name: self.standings(name) for name in sorted(self.record.having(HandIn))}

    @cached_property
    def _tables_before(self) -> Tables:
        return {a: standings(self.before, a, self._plugin) for a in self.before.having(HandIn)}

    @property
    def said(self) -> list[str]:
        """For a command that may have been expected to change a total."""
        return self.lines + ["No total changed."] * all("Totals" not in each for each in self.lines)

    def take_back(self) -> None:
        """Leaves the last command out of the record. It comes before `observe`."""
        assert self.last
        with safekeeping.connected(self.course) as database:
            self.record, self.undone = journal.load(database, self.last.id), self.last.id

    def observe(
        self, graded: str = "", reassigned: str = "", without: Collection[str] = ()
    ) -> None:
        """Takes in what people and nbgrader have changed, in these and all graded assignments."""
        record, before = self.record, self.before
        if graded and not before.every(HandIn, graded):
            self.course.assignment(graded)  # which refuses an unknown name
        moved = (
            a for a in before.having(Deadline) if before.get(Deadline, a) != record.get(Deadline, a)
        )
        self._observed = sorted({*before.having(HandIn), *moved, graded, reassigned} - {""})
        for name in self._observed:
            assignment = self.assignment(name)
            record.observe(name, observing.scheme_of(assignment, before.get(Scheme, name)))
            if name == graded or before.every(HandIn, name):
                self._folders[name] = observing.submitted(record, before, assignment, self._notes)
        with safekeeping.connected(self.course) as database:
            if sql.inspect(database).has_table("grade"):
                self._observe_gradebook(database, self._tables_before)
        for name in self._observed:
            observing.require_graded_masters(record, before, name, without, name == reassigned)

    def commit(self, rewrite: str = "", line: str = "") -> Tables:
        """Saves the record, and writes the reports that have changed and those of `rewrite`."""
        record, course, left = self.record, self.course, self.before.get(Outbox, COURSE)
        line = line or shlex.join(["d3pm", *sys.argv[1:]]).encode(errors="replace").decode()
        with safekeeping.connected(course, create=True) as database:
            journal.begin(database)
            # Marks may have been typed while the students' code ran.
            shown = {a: [*t, *self._tables_before.get(a, [])] for a, t in self.tables().items()}
            self._observe_gradebook(database, shown)
            tables = self.tables()
            outbox = self._outbox(left, tables, rewrite)
            is_changed = bool(record.observed or record.done) or self.undone >= 0
            if is_changed:
                record.observe(COURSE, outbox)
            journal.save(database, record, line, self.undone)
            rows = sql.text("SELECT total_changes()") if database.dialect.name == "sqlite" else None
            count = rows is not None and database.scalar(rows)
            self._mirror(database, tables, outbox)
            if is_changed or rows is None or database.scalar(rows) != count:
                database.commit()
        try:
            safekeeping.keep_a_copy(course)
            writing.write(course, record, tables, outbox.folders, self.assignment)
        except OSError as error:
            advice = (
                "If it is open in Excel, close it. Then"
                if isinstance(error, PermissionError)
                else "Once that is mended,"
            )
            raise InputError(
                f"{error.filename}: {error.strerror}. The command is recorded, but its reports are "
                f"not all written. {advice} give the same command again"
            ) from error
        if record.every(Outbox, COURSE):
            record.forget(Outbox, COURSE)
            with safekeeping.connected(course) as database:
                journal.save(database, record)
                database.commit()
        self.lines += outbox.lines
        return tables

    def _outbox(self, left: Outbox, tables: Tables, rewrite: str) -> Outbox:
        record, before, folders, lines = self.record, self.before, {}, list(left.lines)
        for name in sorted({*tables, *self._tables_before, *left.folders}):
            then, now = self._tables_before.get(name, []), tables.get(name, [])
            if name in (rewrite, *left.folders) or not record.agrees(before, name):
                seen = self._folders.get(name, {})
                is_edited = record.get(Scheme, name) != before.get(Scheme, name)
                stale = writing.stale_folders(self.assignment(name), then, now, seen, is_edited)
                folders[name] = {s: seen.get(s, "") for s in (*stale, *left.folders.get(name, ()))}
                lines += changes.between(name, then, now)
        return Outbox(folders, tuple(lines), left.is_undo or self.undone >= 0)

    def _observe_gradebook(self, database: sql.Connection, shown: Tables) -> None:
        for name in self._observed:
            formgrader.observe(database, self.record, self.before, name, shown.get(name, []))

    def _mirror(self, database: sql.Connection, tables: Tables, outbox: Outbox) -> None:
        course_id = self.course.nbgrader.course_id or "default_course"
        for name in self._observed:
            is_ours = self.record.every(Marking, name) or self.before.every(Marking, name)
            if is_ours or not gradebook.has_submissions(database, name):  # or else it is nbgrader's
                masters, deadline = self.assignment(name).masters, self.record.get(Deadline, name)
                cells = {m.name: [cell for cell in m.cells if cell.nbgrader] for m in masters}
                gradebook.mirror(database, course_id, name, cells, deadline, tables.get(name, []))
        gradebook.name_students(
            database,
            tables,
            {s for a in outbox.folders.values() for s in a} if self.undone >= 0 else set(),
        )

    def _migrate(self, is_anew: bool) -> None:
        record = migration.migrated(self.course, self._notes)
        with safekeeping.connected(self.course) as database:
            lost = [a for a in record.having(Marking) if not gradebook.has_submissions(database, a)]
        if lost and not is_anew:
            raise safekeeping.Lost(self.course, f"has lost the work graded for {lost[0]}")
        with safekeeping.connected(self.course, create=True) as database:
            migration.back_up(self.course)
            journal.begin(database)
            for name in record.having(Scheme):
                formgrader.observe(database, record, record.copy(), name, standings(record, name))
            journal.save(database, record)
            database.commit()
        safekeeping.keep_a_copy(self.course)
        self.before, backup = record, self.course.state / migration.BACKUP
        self.lines.append(
            f"The course's records are now in the gradebook. The old ones are in {backup}."
        )
