"""Where each student stands: their result, with people's marks and decisions. It writes nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbgrader import api

from course.language import ENGLISH
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.identity import Owners, owners
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import arrivals, decisions, gradebook, lateness, ledger
from d3pm_solutions.grading.records.collecting import safe_name
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.records.settings import read_settings
from d3pm_solutions.grading.results import Mark, Note, Result, Status, status_of


@dataclass(frozen=True)
class Standing:
    """One row of the table. The members of a group have a row each, and one submission."""

    student: str
    person: Enrolled
    submission: str  # the id of its folder in submitted/; empty if nothing was handed in
    result: Result
    notes: tuple[Note, ...]
    scores: dict[Key, float | None] = field(default_factory=dict)  # None until a person marks it
    by_hand: frozenset[Key] = frozenset()
    comments: dict[Key, str] = field(default_factory=dict)
    submitted_at: str = ""
    days_late: int = 0
    penalty: float = 0
    seed: int | None = None  # None until it is graded
    work: str = ""  # the digest of the files that were graded

    @property
    def status(self) -> Status:
        return status_of(self.notes)

    @property
    def open_notes(self) -> list[Note]:
        return [note for note in self.notes if note.status in ("review", "unreadable")]

    @property
    def auto_total(self) -> float:
        return sum(mark.points for mark in self.result.marks if mark.automatic)

    @property
    def total(self) -> float | None:
        """None where nothing was marked, which must not be mistaken for a real 0."""
        if self.person.excused or not (self.by_hand or self.result.handed_in):
            return None
        return sum(score or 0 for score in self.scores.values()) - self.penalty

    @property
    def to_mark(self) -> int:
        return sum(score is None for score in self.scores.values())

    @property
    def decision_key(self) -> str:
        return self.submission or f"absent/{self.student}"


def standings(
    assignment: Assignment, book: api.Gradebook, roster: list[Enrolled], dropped_too: bool = False
) -> list[Standing]:
    """Everyone who handed in, and then everyone else on the roster."""
    whose = owners(roster, arrivals.names(assignment), assignment.name)
    found = [
        each
        for student, its in whose.items()
        for each in _for_each_owner(of_submission(assignment, book, student, its), its, assignment)
    ]
    present = {row for its in whose.values() for row in (*its.rows, *its.maybe)}
    found += [_absent(assignment, row) for row in roster if row not in present]
    gone = (
        set()
        if dropped_too
        else decisions.who_dropped(assignment.course, [s.person for s in found])
    )
    return [
        _decided(assignment, each) for at, each in enumerate(_told_apart(found)) if at not in gone
    ]


def of_submission(
    assignment: Assignment, book: api.Gradebook, student: str, its: Owners
) -> Standing:
    """Before it is shared among a group, and before decisions are applied."""
    record, arrival = ledger.read(assignment, student), arrivals.read(assignment, student)
    person = Enrolled(student, name=arrival.name, temporary_id=arrival.lms == "moodle")
    notes = [*its.notes, *arrival.notes]
    if record is None:
        return Standing(student, person, student, _no_result(assignment), tuple(notes))
    submission = book.find_submission(assignment.name, student)
    grades = gradebook.entries(book, assignment.name, student)
    comments = gradebook.entries(book, assignment.name, student, api.Comment)
    rate = read_settings(assignment).late_penalty
    seconds, about_lateness = lateness.seconds_late(assignment, submission, its.rows, rate)
    by_hand = {key for key, grade in grades.items() if grade.manual_score is not None}
    confirmed = {key for key in by_hand if not grades[key].needs_manual_grade}
    notes += [
        replace(note, status="settled") if confirmed.intersection(note.cells) else note
        for note in record.result.notes
    ]
    notes += [*about_lateness, *_about_the_past(record, grades, by_hand - confirmed)]
    return Standing(
        student,
        person,
        student,
        _as_the_masters_stand(record.result, assignment),
        tuple(notes),
        {
            key: grade.score if key in by_hand or grade.auto_score is not None else None
            for key, grade in grades.items()
        },
        frozenset(by_hand),
        {key: each.manual_comment for key, each in comments.items() if each.manual_comment},
        f"{submission.timestamp:%Y-%m-%d %H:%M:%S} UTC" if submission.timestamp else "",
        math.ceil(max(seconds.values()) / lateness.DAY),
        sum(notebook.late_submission_penalty or 0 for notebook in submission.notebooks),
        record.seed,
        record.work,
    )


def not_graded(fault: str) -> Note:
    return Note("review", f"NOT GRADED, as the grader failed ({fault}). Any earlier marks stand")


def _about_the_past(
    record: ledger.Record, grades: dict[Key, api.Grade], unconfirmed: set[Key]
) -> Iterator[Note]:
    """Where the work or the masters have changed under what was entered earlier."""
    graded = {notebook for notebook, _cell in grades}
    if gone := sorted(graded & set(record.ever_handed_in) - set(record.result.handed_in)):
        yield Note("review", f"an earlier submission had {', '.join(gone)}, and this one does not")
    for _notebook, cell in sorted(unconfirmed.intersection(record.outdated)):
        yield Note("review", f"{cell} has changed since it was marked by hand")
    for (_notebook, cell), grade in grades.items():
        if grade.manual_score is not None and grade.manual_score > grade.max_score:
            scores = f"{grade.manual_score:g} by hand, above its maximum of {grade.max_score:g}"
            yield Note("review", f"{cell} was given {scores}")


def _for_each_owner(standing: Standing, its: Owners, assignment: Assignment) -> Iterator[Standing]:
    came_as = standing.person
    if not its.rows:  # its id may be `<assignment>-<user>`, from GitHub Classroom
        yield replace(
            standing, person=replace(came_as, id=came_as.id.removeprefix(f"{assignment.name}-"))
        )
    for row in its.rows:
        if its.is_group:
            note = Note("ok", f"group work of {row.group}, marked as {standing.submission}")
            yield _shared(standing, row, note)
        else:
            yield replace(standing, person=replace(row, name=row.name or came_as.name))
    for row in its.maybe:
        text = f"{row.id} handed in nothing, and has the marks of group-mate {standing.student}"
        yield _shared(standing, row, Note("review", text))


def _shared(standing: Standing, row: Enrolled, note: Note) -> Standing:
    return replace(standing, student=safe_name(row.id), person=row, notes=(*standing.notes, note))


def _absent(assignment: Assignment, row: Enrolled) -> Standing:
    notes = (Note("review", "no submission: on the roster, but handed in nothing"),)
    return Standing(
        safe_name(row.id), row, "", _no_result(assignment), () if row.excused else notes
    )


def _told_apart(found: list[Standing]) -> Iterator[Standing]:
    """A roster's id may be that of somebody else's submission. No two rows share one."""
    taken = {each.student for each in found if each.student == each.submission}
    for each in found:
        clashes = each.student != each.submission and each.student in taken
        yield replace(each, student=f"roster-{each.student}") if clashes else each


def _decided(assignment: Assignment, standing: Standing) -> Standing:
    notes, person = list(standing.notes), standing.person
    if person.excused_by and standing.submission:
        notes.append(Note("review", f"handed in, but is excused by EX under {person.excused_by!r}"))
    elif person.excused:
        notes.append(Note("ok", "excused"))
    notes = decisions.with_settled(assignment, standing.decision_key, standing.work, notes)
    return replace(standing, notes=tuple(notes))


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
