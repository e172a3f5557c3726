"""Where a student stands: their result, with a person's marks, the roster and lateness added."""

import math
from dataclasses import dataclass, field, replace

from nbgrader import api

from course.language import ENGLISH
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.roster import Enrolled, find
from d3pm_solutions.grading.records import collecting, gradebook, lateness, ledger
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.results import Mark, Note, Result, Status, status_of


@dataclass(frozen=True)
class Standing:
    student: str
    name: str
    number: str
    result: Result
    notes: tuple[Note, ...]
    scores: dict[Key, float | None]  # None while a person has yet to mark it; empty with no work
    comments: dict[Key, str] = field(default_factory=dict)
    submitted_at: str = ""
    days_late: int = 0
    penalty: float = 0
    seed: int | None = None

    @property
    def status(self) -> Status:
        return status_of(self.notes)

    @property
    def auto_total(self) -> float:
        return sum(mark.points for mark in self.result.marks if mark.automatic)

    @property
    def total(self) -> float | None:
        """None where nothing was marked, which must not be mistaken for a real 0."""
        earned = sum(score or 0 for score in self.scores.values())
        return earned - self.penalty if earned or self.result.handed_in else None

    @property
    def to_mark(self) -> int:
        return sum(score is None for score in self.scores.values())


def standing(
    assignment: Assignment, book: api.Gradebook, student: str, roster: list[Enrolled]
) -> Standing:
    """Reads the records and the gradebook, and writes nothing."""
    record, arrival = ledger.read(assignment, student), collecting.arrival(assignment, student)
    enrolled = find(roster, student, arrival.name)
    name, number = (
        (enrolled.name if enrolled else "") or arrival.name,
        enrolled.number if enrolled else "",
    )
    if record is None:
        return Standing(student, name, number, _no_result(assignment), arrival.notes, {})
    submission = book.find_submission(assignment.name, student)
    grades = gradebook.entries(book, assignment.name, student)
    seconds, about_lateness = lateness.seconds_late(assignment, submission, enrolled)
    notes = [*arrival.notes, *record.result.notes, *about_lateness]
    if roster and not enrolled:
        notes.append(Note("review", "not on the roster"))
    graded = {notebook for notebook, _cell in grades}
    if gone := sorted(graded & set(record.ever_handed_in) - set(record.result.handed_in)):
        notes.append(
            Note("review", f"an earlier submission had {', '.join(gone)}, and this one does not")
        )
    notes += [
        Note("review", f"{key[1]} has changed since it was marked by hand")
        for key in record.outdated
        if key in grades and grades[key].needs_manual_grade and grades[key].manual_score is not None
    ]
    comments = gradebook.entries(book, assignment.name, student, api.Comment)
    return Standing(
        student,
        name,
        number,
        _as_the_masters_stand(record.result, assignment),
        tuple(notes),
        {
            key: None if grade.manual_score is None and grade.auto_score is None else grade.score
            for key, grade in grades.items()
        },
        {key: each.manual_comment for key, each in comments.items() if each.manual_comment},
        f"{submission.timestamp:%Y-%m-%d %H:%M:%S} UTC" if submission.timestamp else "",
        math.ceil(seconds / lateness.DAY),
        sum(notebook.late_submission_penalty or 0 for notebook in submission.notebooks),
        record.seed,
    )


def absent(assignment: Assignment, enrolled: Enrolled) -> Standing:
    notes = (Note("review", "no submission: on the roster, but handed in nothing"),)
    return Standing(enrolled.id, enrolled.name, enrolled.number, _no_result(assignment), notes, {})


def not_graded(fault: str) -> Note:
    return Note("review", f"NOT GRADED, as the grader failed ({fault}). Any earlier marks stand")


def _no_result(assignment: Assignment) -> Result:
    marks = (
        Mark(
            master.name,
            cell.grade_id,
            cell.name,
            cell.role == "test",
            0,
            cell.points,
            "unattempted",
        )
        for master in assignment.masters
        for cell in master.graded
    )
    return Result(ENGLISH, tuple(marks), (), ())


def _as_the_masters_stand(result: Result, assignment: Assignment) -> Result:
    """A result is older than the masters if the grader has failed on that student since."""
    known = {gradebook.key(mark): mark for mark in result.marks}
    marks = (known.get(gradebook.key(blank), blank) for blank in _no_result(assignment).marks)
    return replace(result, marks=tuple(marks))
