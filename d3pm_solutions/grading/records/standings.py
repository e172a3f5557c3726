"""Where a student stands: their result, with a person's marks, the roster and lateness added."""

import math
from dataclasses import dataclass, field

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from course.errors import InputError
from d3pm_solutions.grading.intake.contents import EXCHANGE_FILES
from d3pm_solutions.grading.intake.files import read_from_disk
from d3pm_solutions.grading.intake.roster import Enrolled, find
from d3pm_solutions.grading.records import collecting, gradebook, ledger, storage, times
from d3pm_solutions.grading.records.course_directory import Course, Settings
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.results import Note, Result, Status, status_of
from d3pm_solutions.material import ASSIGNMENT

_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Standing:
    student: str
    name: str
    number: str
    result: Result
    notes: tuple[Note, ...]
    scores: dict[Key, float | None]  # None while a person has yet to mark it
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
    def total(self) -> float:
        return sum(score or 0 for score in self.scores.values()) - self.penalty

    @property
    def to_mark(self) -> int:
        return sum(score is None for score in self.scores.values())


def settle(
    course: Course, book: api.Gradebook, student: str, settings: Settings, roster: list[Enrolled]
) -> Standing:
    """Also brings the gradebook's timestamp and late penalty up to date, for `nbgrader export`."""
    record = ledger.read(course, student)
    assert record is not None
    gradebook.save(book, student, record.result)
    arrival = collecting.arrival(course, student)
    enrolled = find(roster, student, arrival.name)
    submission, grades = book.find_submission(ASSIGNMENT, student), gradebook.entries(book, student)
    notes = [*arrival.notes, *record.result.notes, *_stamp(course, student, submission)]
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
    if enrolled and enrolled.days_late is not None:
        seconds = enrolled.days_late * _DAY
    elif arrival.late and not (submission.timestamp and submission.duedate):
        seconds = _DAY
        notes.append(Note("ok", "Canvas marks this as late, without a time; counted as one day"))
    else:
        seconds = submission.total_seconds_late if submission.assignment.duedate else 0
    scores = {
        key: None if grade.manual_score is None and grade.auto_score is None else grade.score
        for key, grade in grades.items()
    }
    comments = gradebook.entries(book, student, api.Comment)
    standing = Standing(
        student,
        (enrolled.name if enrolled else "") or arrival.name,
        enrolled.number if enrolled else "",
        record.result,
        tuple(notes),
        scores,
        {
            key: comment.manual_comment
            for key, comment in comments.items()
            if comment.manual_comment
        },
        f"{submission.timestamp:%Y-%m-%d %H:%M:%S} UTC" if submission.timestamp else "",
        math.ceil(seconds / _DAY),
        _charge(course, submission, seconds, settings),
        record.seed,
    )
    book.db.commit()
    return standing


def absent(enrolled: Enrolled, blank: Result) -> Standing:
    scores: dict[Key, float | None] = {gradebook.key(mark): 0 for mark in blank.marks}
    notes = (Note("review", "no submission: on the roster, but handed in nothing"),)
    return Standing(enrolled.id, enrolled.name, enrolled.number, blank, notes, scores)


def _stamp(course: Course, student: str, submission: api.SubmittedAssignment) -> list[Note]:
    """Reads the exchange's timestamp, and passes its files on to where nbgrader looks for them."""
    submission.timestamp = None
    for name in EXCHANGE_FILES:
        source, copy = course.submitted(student) / name, course.autograded(student) / name
        try:
            data = read_from_disk(source) if source.exists() else b""
            if name == "timestamp.txt" and data.strip():
                submission.timestamp = times.to_utc(
                    data.decode("utf-8-sig", "replace"), need_zone=False
                )
        except InputError as error:
            return [Note("review", f"{name} cannot be read, so lateness is unknown: {error}")]
        if data:
            storage.write(copy, data)
        else:
            copy.unlink(missing_ok=True)
    return []


def _charge(
    course: Course, submission: api.SubmittedAssignment, seconds: float, settings: Settings
) -> float:
    """By our policy if one is set, and otherwise by the plugin that nbgrader is configured with."""
    share = min(1, math.ceil(seconds / _DAY) * settings.late_penalty / 100)
    for notebook in submission.notebooks:
        penalty = share * notebook.score if share else None
        if seconds and not settings.late_penalty:
            plugin = AssignLatePenalties(parent=course.nbgrader).plugin_class(
                parent=course.nbgrader
            )
            penalty = plugin.late_submission_penalty(submission.student_id, notebook.score, seconds)
        notebook.late_submission_penalty = penalty and min(max(penalty, 0), notebook.score)
    return sum(notebook.late_submission_penalty or 0 for notebook in submission.notebooks)
