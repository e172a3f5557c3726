"""What an assignment remembers from run to run, and the lock that keeps two runs apart.

An assignment that is graded for the first time starts from the one that was set last.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.records import last_table, storage

_FILE, _COPY = "settings.json", "settings-copy.json"
_ROSTER, _ROSTER_COPY = "roster.json", "roster-copy.json"


@dataclass(frozen=True)
class Settings:
    """Shared with plain `nbgrader autograde`."""

    seed: int
    limits: Limits
    late_penalty: float  # per cent of the marks earned, for each day or part of one
    encoding: str = ""  # of the notebooks and inner zips in submitted/ that are not in Unicode


@dataclass(frozen=True)
class _Roster:
    students: list[Enrolled]


def read_settings(assignment: Assignment, late_penalty: float | None = None) -> Settings:
    """A file that was deleted is restored from its copy. `late_penalty` replaces the stored one."""
    path, copy = assignment.state / _FILE, assignment.state / _COPY
    again = "to restore the last good one" if copy.exists() else "and give --late-penalty again"
    kept = storage.load(path, Settings, f"Mend it, or delete it {again}")
    if not (kept := kept or storage.load(copy, Settings)):
        was_charged = {*last_table.column(assignment, "late_penalty").values()} - {"0"}
        if late_penalty is None and (was_charged or any(assignment.state.glob("results/*.json"))):
            raise InputError(
                f"{path} is missing, and with it the late penalty. "
                "Restore it, or give --late-penalty again (0 for none)"
            )
        latest = _latest(assignment.course, _FILE)
        kept = (latest and storage.load(latest, Settings)) or Settings(0, Limits(), 0)
        kept = replace(kept, seed=secrets.randbits(32), encoding="")
    return kept if late_penalty is None else replace(kept, late_penalty=late_penalty)


def keep_settings(assignment: Assignment, settings: Settings) -> None:
    for name in (_FILE, _COPY):
        storage.save(assignment.state / name, settings)


def read_roster(assignment: Assignment) -> list[Enrolled]:
    """Another assignment's roster gives the people, without what held only for that assignment."""
    advice = "Delete it, and give --roster again"
    for name in (_ROSTER, _ROSTER_COPY):
        if own := storage.load(assignment.state / name, _Roster, advice):
            return own.students
    latest = _latest(assignment.course, _ROSTER)
    other = (latest and storage.load(latest, _Roster, advice)) or _Roster([])
    return [
        Enrolled(
            (row.number or row.email or row.name or row.id) if row.temporary_id else row.id,
            row.number,
            row.name,
            email=row.email,
            temporary_id=row.temporary_id,
        )
        for row in other.students
    ]


def keep_roster(assignment: Assignment, roster: list[Enrolled]) -> None:
    for name in (_ROSTER, _ROSTER_COPY) if roster else ():
        storage.save(assignment.state / name, _Roster(roster))


def _latest(course: Course, name: str) -> Path | None:
    paths = (each.state / name for each in course.assignments)
    return max(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime, default=None)


@contextmanager
def locked(course: Course) -> Iterator[None]:
    """The system releases this lock when its process ends, however that happens."""
    course.state.mkdir(exist_ok=True)
    lock = filelock.FileLock(course.state / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(
            f"another run is already grading {course.root}. Wait for it to end, then try again"
        ) from error
    try:
        yield
    finally:
        lock.release()
