"""One record a student: their result, and what it was computed from. A rerun resumes from these."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.api import Gradebook

from course.errors import InputError
from course.files import write
from d3pm_solutions import material
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.identity import names_agree, owners
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.isolation.view import KIT, SOLUTIONS
from d3pm_solutions.grading.marking.workers import Graded
from d3pm_solutions.grading.records import arrivals, collecting, gradebook, lateness, storage
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.records.settings import Settings, read_settings
from d3pm_solutions.grading.results import UNCONFINED, Result


@dataclass(frozen=True)
class Record:
    fingerprint: str  # of the masters, the checks and the settings
    seed: int
    result: Result
    ever_handed_in: tuple[str, ...]
    outdated: tuple[Key, ...]  # answers that changed after a person had marked them
    work: str = ""  # the digest of the student's files


def waiting(
    assignment: Assignment, students: list[str], settings: Settings, force: bool, confined: bool
) -> dict[str, tuple[str, str]]:
    """Those whose work or checks have changed since their record, with the digests of both.

    Work that was graded unconfined is graded again as soon as there is a sandbox.
    """
    checks = _checks_digest(assignment, settings)
    digests = {student: (_work_digest(assignment, student), checks) for student in students}
    return {
        s: new
        for s, new in digests.items()
        if force or not _is_current(assignment, s, new, confined)
    }


def _checks_digest(assignment: Assignment, settings: Settings) -> str:
    """Of the masters' code, the files beside them, the settings, the grader and the kit."""
    cells = [cell for master in assignment.masters for cell in master.cells if cell.role != "prose"]
    masters = [
        [m.name for m in assignment.masters],
        [(c.id, c.source, c.released, c.nbgrader) for c in cells],
    ]
    files = {name: data for master in assignment.masters for name, data in master.files.items()}
    digest = hashlib.sha256(repr(sorted(files.items())).encode())
    digest.update(repr((settings.seed, settings.limits, settings.encoding, masters)).encode())
    kit = (path for path in KIT.rglob("*") if path.suffix in material.KIT_SUFFIXES)
    code = [*SOLUTIONS.rglob("*.py"), *kit]
    for path in sorted([*code, *material.ROOT.glob("translations/*/messages.po")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _work_digest(assignment: Assignment, student: str) -> str:
    try:
        return collecting.digest(assignment.submitted(student))
    except InputError as error:  # too many files, which the student's result will say
        return str(error)


def read(assignment: Assignment, student: str) -> Record | None:
    return storage.load(
        _path(assignment, student), Record, "Delete it to have that student regraded"
    )


def recorded(assignment: Assignment) -> list[str]:
    """The students who have a record."""
    return [path.stem for path in sorted(assignment.state.glob("results/*.json"))]


def _is_current(
    assignment: Assignment, student: str, digests: tuple[str, str], confined: bool
) -> bool:
    record = read(assignment, student)
    if record is None or (record.work, record.fingerprint) != digests:
        return False
    if confined and UNCONFINED in record.result.notes:
        return False
    names = {mark.notebook for mark in record.result.marks}
    return all((assignment.autograded(student) / f"{name}.ipynb").is_file() for name in names)


def enter(
    assignment: Assignment, book: Gradebook, graded: Graded, seed: int, digests: tuple[str, str]
) -> None:
    """The record is written last, so that after a kill before that the student is graded again."""
    student, result, folder = graded.student, graded.result, assignment.autograded(graded.student)
    assert result is not None
    before = read(assignment, student)
    if before:  # from here on the files are no longer those that it describes
        storage.save(_path(assignment, student), replace(before, fingerprint=""))
    for name, text in graded.notebooks.items():
        write(folder / f"{name}.ipynb", text.encode())
    for path in folder.glob("*.ipynb"):
        if path.stem not in graded.notebooks:  # its master has been deleted
            path.unlink()
    changed = _changed(before.result, result) if before else set()
    outdated = {
        *gradebook.save(book, assignment.name, student, result, changed),
        *(before.outdated if before else ()),
    }
    if before:
        same = {name for name, _work in before.result.works.items() & result.works.items()}
        lateness.keep_unchanged(assignment, book.find_submission(assignment.name, student), same)
    ever = {*result.handed_in, *(before.ever_handed_in if before else ())}
    work, checks = digests
    record = Record(checks, seed, result, tuple(sorted(ever)), tuple(sorted(outdated)), work)
    storage.save(_path(assignment, student), record)


def _changed(old: Result, new: Result) -> set[Key]:
    """The answers that a person's mark may no longer fit, since the student has changed them."""
    before = {gradebook.key(mark): mark for mark in old.marks}
    doubted = {cell for note in new.notes for cell in note.cells}
    edited = {name for name, digest in old.works.items() if new.works.get(name) != digest}
    return {
        key
        for mark in new.marks
        if (was := before.get(key := gradebook.key(mark)))
        if was.answer != mark.answer
        or (mark.notebook in edited and (key in doubted or was.points != mark.points))
    }


def update_gradebook(
    assignment: Assignment, book: Gradebook, students: list[str], roster: list[Enrolled]
) -> None:
    """Enters the students' recorded marks and names, and the penalties that are now due."""
    names, rate = arrivals.names(assignment), read_settings(assignment).late_penalty
    whose = owners(roster, names, assignment.name)
    elsewhere = {other.name: arrivals.names(other) for other in assignment.others}
    for student in students:
        if record := read(assignment, student):
            gradebook.save(book, assignment.name, student, record.result)
            submission, its = book.find_submission(assignment.name, student), whose[student]
            named = [row.group if its.is_group else row.name for row in its.rows]
            name = next(filter(None, [*named, names[student]]), "")
            gradebook.name(submission.student, name)
            # nbgrader has one name for an id, and Moodle may give it to someone else each week.
            weeks = {week: each.get(student, "") for week, each in elsewhere.items()}
            if not all(names_agree(names[student], other) for other in weeks.values()):
                weeks = dict(sorted((weeks | {assignment.name: names[student]}).items()))
                label = "; ".join(f"{week}: {each}" for week, each in weeks.items() if each)
                submission.student.last_name, submission.student.first_name = label, ""
            lateness.charge(assignment, submission, its.rows, rate)
            book.db.commit()


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.state / "results" / f"{student}.json"
