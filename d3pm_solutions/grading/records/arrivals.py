"""What the downloads said about a student, beyond their files."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.records import storage
from d3pm_solutions.grading.results import Note


@dataclass(frozen=True)
class When:
    """What is known of when something was handed in, best evidence first."""

    days_late: float | None = None  # by the roster
    timestamp: str = ""  # the exchange's, in UTC
    late: bool = False  # Canvas's word

    @property
    def time(self) -> datetime | None:
        return datetime.fromisoformat(self.timestamp) if self.timestamp else None


@dataclass(frozen=True)
class Arrival:
    """Of the latest hand-in, apart from `superseded` and `earlier`."""

    name: str = ""
    late: bool = False
    notes: tuple[Note, ...] = ()
    digest: str = ""
    lms: str = ""
    attachments: dict[int, str] = field(default_factory=dict)  # Canvas's ids, and the files' names
    superseded: tuple[str, ...] = ()  # the digests of earlier hand-ins
    earlier: dict[str, When] = field(default_factory=dict)  # the notebooks that are from those
    sender: str = ""  # the id that the attachments are from: a group's may change
    least_days_late: float | None = None  # by the rosters that have since been replaced
    dated: str = ""  # the newest date on its files
    late_is_one_day: bool = True  # formats 1 and 2 charged Canvas's LATE so, and their totals stand


@dataclass(frozen=True)
class _Download:
    name: str
    students: list[str]
    strays: list[str]


@dataclass(frozen=True)
class _Strays:
    downloads: list[_Download] = field(default_factory=list)


def read(assignment: Assignment, student: str) -> Arrival:
    return storage.load(_path(assignment, student), Arrival) or Arrival()


def keep(assignment: Assignment, student: str, arrival: Arrival) -> None:
    storage.save(_path(assignment, student), arrival)


def names(assignment: Assignment) -> dict[str, str]:
    """Each submission's id, with the name that it came under."""
    return {student: read(assignment, student).name for student in assignment.students()}


def strays(assignment: Assignment) -> list[str]:
    """The files that belonged to no student."""
    return list(dict.fromkeys(path for each in _with_strays(assignment) for path in each.strays))


def keep_strays(assignment: Assignment, name: str, students: list[str], found: list[str]) -> None:
    """A list stands until a download of that name, with all of its students, is graded again."""
    others = [
        each
        for each in _with_strays(assignment)
        if each.name != name or not {*each.students} <= {*students}
    ]
    new = [_Download(name, students, found)] if found else []
    storage.save(assignment.state / "strays.json", _Strays([*others, *new]))


def _with_strays(assignment: Assignment) -> list[_Download]:
    return (storage.load(assignment.state / "strays.json", _Strays) or _Strays()).downloads


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.state / "arrivals" / f"{student}.json"
