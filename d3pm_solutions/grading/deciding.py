"""`d3pm settle` and `d3pm drop`: an instructor's decisions about one student."""

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading import classroom
from d3pm_solutions.grading.intake.identity import is_same_name, same_people
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import backup, decisions, gradebook, settings
from d3pm_solutions.grading.records.standings import Standing, standings


def settle(assignment: Assignment, student: str, remark: str) -> str:
    """Accepts the reviews that the last run reported, for the work that it graded."""
    with settings.locked(assignment.course):
        found = _matches(assignment, student)
        if len({each.decision_key for each in found}) != 1:
            table = assignment.report("grades", ".csv").name
            raise InputError(
                f"{student!r} is not one student of {assignment.name}. "
                f"Give an id from {table}, or another --assignment"
            )
        standing = found[0]
        if not (notes := standing.open_notes):
            return f"{standing.student} has no open review in {assignment.name}."
        decisions.settle(assignment, standing.decision_key, standing.work, notes, remark)
        classroom.write_reports(assignment)
    return "\n".join([f"Settled for {standing.student}:", *(f"  {note.text}" for note in notes)])


def drop(course: Course, assignments: list[Assignment], student: str, undo: bool) -> str:
    """Takes someone whom these assignments know out of all reports. Their files and marks stay."""
    with settings.locked(course):
        matches = [_matches(assignment, student) for assignment in assignments]
        if not (found := [each.person for its in matches for each in its]):
            raise InputError(f"{student!r} is not a student's id, number or name in this course")
        person, gone = max(found, key=lambda each: bool(each.number)), decisions.dropped(course)
        if max(map(len, matches)) > 1 or not all(_is_same(person, each) for each in found):
            raise InputError(
                f"{student!r} is more than one person. Give a student number, or an id and the "
                "--assignment whose table has it"
            )
        others = [each for each in gone if not _is_same(each, person)]
        decisions.keep_dropped(course, others if undo else [*others, person])
        for each in filter(Assignment.students, course.assignments):
            classroom.write_reports(each)
    who = f"{person.name} ({person.number or person.id})".strip()
    return f"{who} is back in the course." if undo else f"Dropped {who}. --undo brings them back."


def _is_same(a: Enrolled, b: Enrolled) -> bool:
    return a == b or bool(same_people([a], [b], ids_hold=False))


def _matches(assignment: Assignment, student: str) -> list[Standing]:
    """By the id in the table, or else by student number, name or a group's submission."""
    with gradebook.opened(assignment.course) as book:
        backup.require_whole(assignment.course, book)
        found = standings(assignment, book, settings.read_roster(assignment), dropped_too=True)
    return (
        [each for each in found if each.student == student]
        or [each for each in found if each.person.number.casefold() == student.casefold() != ""]
        or [each for each in found if is_same_name(each.person.name, student)]
        or [each for each in found if each.submission == student != ""]
    )
