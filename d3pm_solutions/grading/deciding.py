"""`d3pm settle` and `d3pm drop`: an instructor's decisions about one student."""

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading import classroom
from d3pm_solutions.grading.intake.identity import is_same_name, same_people
from d3pm_solutions.grading.records import backup, decisions, gradebook, settings
from d3pm_solutions.grading.records.standings import Standing, standings


def settle(assignment: Assignment, student: str, remark: str) -> str:
    """Accepts the reviews that the last run reported, for the work that it graded."""
    with settings.locked(assignment.course):
        standing = _find(assignment, student)
        if not (notes := standing.open_notes):
            return f"{standing.student} has no open review in {assignment.name}."
        decisions.settle(assignment, standing.decision_key, standing.work, notes, remark)
        classroom.write_reports(assignment)
    return "\n".join([f"Settled for {standing.student}:", *(f"  {note.text}" for note in notes)])


def drop(assignment: Assignment, student: str, undo: bool) -> str:
    """Takes a student out of every assignment's reports. Their files and marks are kept."""
    course = assignment.course
    with settings.locked(course):
        person, gone = _find(assignment, student).person, decisions.dropped(course)
        same = same_people([person], gone, ids_hold=False).values()
        others = [each for at, each in enumerate(gone) if at not in same and each != person]
        decisions.keep_dropped(course, others if undo else [*others, person])
        for each in filter(Assignment.students, course.assignments):
            classroom.write_reports(each)
    who = f"{person.name} ({person.number or person.id})".strip()
    return f"{who} is back in the course." if undo else f"Dropped {who}. --undo brings them back."


def _find(assignment: Assignment, student: str) -> Standing:
    """By the id in the table, or else by student number, name or a group's submission."""
    with gradebook.opened(assignment.course) as book:
        backup.require_whole(assignment.course, book)
        found = standings(assignment, book, settings.read_roster(assignment), dropped_too=True)
    for matches in (
        [each for each in found if each.student == student],
        [each for each in found if each.person.number.casefold() == student.casefold() != ""],
        [each for each in found if is_same_name(each.person.name, student)],
        [each for each in found if each.submission == student != ""][:1],
    ):
        if len(matches) == 1:
            return matches[0]
    table = assignment.report("grades", ".csv").name
    raise InputError(
        f"{student!r} is not one student of {assignment.name}. Give an id from {table}"
    )
