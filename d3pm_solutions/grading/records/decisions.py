"""What an instructor has decided by command: reviews that are settled, and students who dropped."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.intake.identity import same_people
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import storage
from d3pm_solutions.grading.results import Note


@dataclass(frozen=True)
class _Settled:
    work: str = ""  # the digest of the files that the decision was about
    accepted: tuple[str, ...] = ()  # the notes' texts
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Dropped:
    people: list[Enrolled] = field(default_factory=list)


def settle(assignment: Assignment, key: str, work: str, notes: list[Note], remark: str) -> None:
    before = _settled(assignment, key, work)
    accepted = (*before.accepted, *(note.text for note in notes))
    storage.save(_path(assignment, key), _Settled(work, accepted, (*before.remarks, remark)))


def with_settled(assignment: Assignment, key: str, work: str, notes: list[Note]) -> list[Note]:
    """The notes, of which those that were accepted for this very work are now `settled`."""
    decided = _settled(assignment, key, work)
    notes = [replace(n, status="settled") if n.text in decided.accepted else n for n in notes]
    return notes + [Note("settled", f"settled: {remark}") for remark in decided.remarks if remark]


def dropped(course: Course) -> list[Enrolled]:
    return (storage.load(course.state / "dropped.json", _Dropped) or _Dropped()).people


def keep_dropped(course: Course, people: list[Enrolled]) -> None:
    storage.save(course.state / "dropped.json", _Dropped(people))


def who_dropped(course: Course, people: list[Enrolled]) -> set[int]:
    """Indices into `people`."""
    gone = dropped(course)
    named = set(same_people(people, gone, ids_hold=False))
    return named | {at for at, person in enumerate(people) if person in gone}


def _settled(assignment: Assignment, key: str, work: str) -> _Settled:
    decided = storage.load(_path(assignment, key), _Settled)
    return decided if decided and decided.work == work else _Settled()


def _path(assignment: Assignment, key: str) -> Path:
    return assignment.state / "settled" / f"{quote(key, safe='')}.json"
