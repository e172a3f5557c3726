"""One record a student: their result, and what it was computed from. A rerun resumes from these."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from nbgrader.api import Gradebook

import course as kit
from course.errors import InputError
from course.files import write
from d3pm_solutions import material
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.roster import Enrolled, find
from d3pm_solutions.grading.isolation.bubblewrap import SOLUTIONS, why_unavailable
from d3pm_solutions.grading.marking.workers import Graded
from d3pm_solutions.grading.records import collecting, gradebook, lateness, storage
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.records.settings import Settings
from d3pm_solutions.grading.results import Result


@dataclass(frozen=True)
class Record:
    fingerprint: str
    seed: int
    result: Result
    ever_handed_in: tuple[str, ...]
    outdated: tuple[Key, ...]  # answers that changed after a person had marked them


def waiting(
    assignment: Assignment, students: list[str], settings: Settings, force: bool
) -> dict[str, str]:
    """Those whose work or checks have changed since their record, with their new fingerprints."""
    checks = _checks_digest(assignment, settings)
    prints = {student: _fingerprint(assignment, student, checks) for student in students}
    return {s: new for s, new in prints.items() if force or not _is_current(assignment, s, new)}


def _checks_digest(assignment: Assignment, settings: Settings) -> str:
    """Changes with anything but a student's work that could change a result."""
    digest = hashlib.sha256(collecting.digest(assignment.source).encode())
    released = [cell.released for master in assignment.masters for cell in master.cells]
    digest.update(repr((settings.seed, settings.limits, not why_unavailable(), released)).encode())
    code = [*SOLUTIONS.rglob("*.py"), *Path(kit.__file__).with_name("checking").glob("*.py")]
    for path in sorted([*code, *material.ROOT.glob("translations/*/messages.po")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _fingerprint(assignment: Assignment, student: str, checks: str) -> str:
    try:
        work = collecting.digest(assignment.submitted(student))
    except InputError as error:  # too many files, which the student's result will say
        work = str(error)
    return hashlib.sha256((checks + work).encode()).hexdigest()


def read(assignment: Assignment, student: str) -> Record | None:
    saved = storage.read_json(_path(assignment, student))
    if not saved:
        return None
    outdated = tuple((notebook, cell) for notebook, cell in saved["outdated"])
    result = Result.from_json(saved["result"])
    return Record(
        saved["fingerprint"], saved["seed"], result, tuple(saved["ever_handed_in"]), outdated
    )


def _is_current(assignment: Assignment, student: str, wanted: str) -> bool:
    record = read(assignment, student)
    if record is None or record.fingerprint != wanted:
        return False
    names = {mark.notebook for mark in record.result.marks}
    return all((assignment.autograded(student) / f"{name}.ipynb").is_file() for name in names)


def enter(
    assignment: Assignment, book: Gradebook, graded: Graded, seed: int, fingerprint: str
) -> None:
    """The record is written last, so that after a kill before that the student is graded again."""
    student, result = graded.student, graded.result
    assert result is not None
    before = read(assignment, student)
    answers = {gradebook.key(m): m.answer for m in before.result.marks} if before else {}
    changed = [k for m in result.marks if answers.get(k := gradebook.key(m), m.answer) != m.answer]
    if before:  # from here on the files are no longer those that it describes
        storage.write_json(_path(assignment, student), {**asdict(before), "fingerprint": ""})
    for name, text in graded.notebooks.items():
        write(assignment.autograded(student) / f"{name}.ipynb", text.encode())
    outdated = {
        *gradebook.save(book, assignment.name, student, result, changed),
        *(before.outdated if before else ()),
    }
    ever = {*result.handed_in, *(before.ever_handed_in if before else ())}
    record = Record(fingerprint, seed, result, tuple(sorted(ever)), tuple(sorted(outdated)))
    storage.write_json(_path(assignment, student), asdict(record))


def update_gradebook(
    assignment: Assignment,
    book: Gradebook,
    student: str,
    settings: Settings,
    roster: list[Enrolled],
) -> None:
    """Enters a student's recorded marks, and the penalty that is due on them as they now stand."""
    if record := read(assignment, student):
        gradebook.save(book, assignment.name, student, record.result)
        enrolled = find(roster, student, collecting.arrival(assignment, student).name)
        submission = book.find_submission(assignment.name, student)
        lateness.charge(assignment, submission, enrolled, settings.late_penalty)
        book.db.commit()


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.state / "results" / f"{student}.json"
