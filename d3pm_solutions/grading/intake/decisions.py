"""Enters an instructor's decisions about one student in the record."""

from dataclasses import replace

from course.errors import InputError
from d3pm_solutions.grading.policy.identity import is_same_name, same_people, who_dropped
from d3pm_solutions.grading.policy.totals import Standing
from d3pm_solutions.grading.record.facts import COURSE, Dropped, Roster, Settled
from d3pm_solutions.grading.record.journal import Record
from d3pm_solutions.grading.results import Note
from d3pm_solutions.lms.people import Enrolled


def matches(table: list[Standing], student: str) -> list[Standing]:
    """By the id in the table, or else by student number, name or a group's submission."""
    return (
        [each for each in table if each.student == student]
        or [each for each in table if each.person.number.casefold() == student.casefold() != ""]
        or [each for each in table if is_same_name(each.person.name, student)]
        or [each for each in table if each.submission == student != ""]
    )


def person_in(tables: list[list[Standing]], student: str) -> Enrolled:
    found = [matches(table, student) for table in tables]
    if not (people := [each.person for its in found for each in its]):
        raise InputError(f"{student!r} is not a student's id, number or name in this course")
    person = max(people, key=lambda each: bool(each.number))
    if max(map(len, found)) > 1 or not all(who_dropped([person], [each]) for each in people):
        raise InputError(
            f"{student!r} is more than one person. Give a student number, or an id and the "
            "--assignment whose table has it"
        )
    return person


def settle(record: Record, assignment: str, standing: Standing, remark: str) -> list[Note]:
    """Returns the notes that it accepts."""
    if standing.awaits:
        raise InputError(f"{standing.student} cannot be settled yet: {standing.awaits.text}")
    old = record.get(Settled, assignment, standing.decision_key)
    old = old if old.files == standing.files else Settled()
    if notes := standing.open_notes:
        accepted = (*old.accepted, *(note.text for note in notes))
        new = Settled(standing.files, accepted, (*old.remarks, remark))
        record.put(assignment, new, standing.decision_key)
    return notes


def drop(record: Record, person: Enrolled, undo: bool) -> None:
    gone = record.get(Dropped, COURSE).people
    others = tuple(each for each in gone if not who_dropped([each], [person]))
    if undo == (others != gone):
        record.put(COURSE, Dropped(others if undo else (*others, person)))


def excuse(record: Record, assignment: str, people: list[Enrolled]) -> None:
    """Marks them as excused on the roster, and adds any who are not on it."""
    roster = record.get(Roster, assignment)
    rows, pairs = list(roster.people), same_people(people, list(roster.people), ids_hold=True)
    for at in pairs.values():
        rows[at] = replace(rows[at], excused=True, excused_by="")
    rows += [person for at, person in enumerate(people) if at not in pairs]
    record.put(assignment, replace(roster, people=tuple(rows)))
