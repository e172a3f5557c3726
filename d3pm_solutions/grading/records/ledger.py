"""One record a student: their result, and what it was computed from. A rerun resumes from these."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from nbgrader.api import Gradebook

import course as kit
from course.errors import InputError
from d3pm_solutions import material
from d3pm_solutions.grading.isolation.bubblewrap import SOLUTIONS, why_unavailable
from d3pm_solutions.grading.records import collecting, gradebook, storage
from d3pm_solutions.grading.records.course_directory import Course, Settings
from d3pm_solutions.grading.records.gradebook import Key
from d3pm_solutions.grading.results import Result
from d3pm_solutions.grading.workers import Finished


@dataclass(frozen=True)
class Record:
    fingerprint: str
    seed: int
    result: Result
    ever_handed_in: tuple[str, ...]
    outdated: tuple[Key, ...]  # answers that changed after a person had marked them


def checks_digest(course: Course, settings: Settings) -> str:
    """Changes with anything but a student's work that could change a result."""
    digest = hashlib.sha256(collecting.digest(course.source).encode())
    digest.update(repr((settings.seed, settings.limits, not why_unavailable())).encode())
    code = [*SOLUTIONS.rglob("*.py"), *Path(kit.__file__).with_name("checking").glob("*.py")]
    for path in sorted([*code, *material.ROOT.glob("translations/*/messages.po")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def fingerprint(course: Course, student: str, checks: str) -> str:
    try:
        work = collecting.digest(course.submitted(student))
    except InputError as error:  # too many files, which the student's result will say
        work = str(error)
    return hashlib.sha256((checks + work).encode()).hexdigest()


def read(course: Course, student: str) -> Record | None:
    saved = storage.read_json(_path(course, student))
    if not saved:
        return None
    outdated = tuple((notebook, cell) for notebook, cell in saved["outdated"])
    result = Result.from_json(saved["result"])
    return Record(
        saved["fingerprint"], saved["seed"], result, tuple(saved["ever_handed_in"]), outdated
    )


def is_current(course: Course, student: str, wanted: str) -> bool:
    record = read(course, student)
    if record is None or record.fingerprint != wanted:
        return False
    names = {mark.notebook for mark in record.result.marks}
    return all((course.autograded(student) / f"{name}.ipynb").is_file() for name in names)


def enter(course: Course, book: Gradebook, finished: Finished, seed: int, fingerprint: str) -> None:
    """The record is written last, so that after a kill before that the student is graded again."""
    student, result = finished.student, finished.result
    before = read(course, student)
    answers = {gradebook.key(m): m.answer for m in before.result.marks} if before else {}
    changed = [k for m in result.marks if answers.get(k := gradebook.key(m), m.answer) != m.answer]
    if before:  # from here on the files are no longer those that it describes
        storage.write_json(_path(course, student), {**asdict(before), "fingerprint": ""})
    for name, text in finished.notebooks.items():
        storage.write(course.autograded(student) / f"{name}.ipynb", text.encode())
    outdated = {
        *gradebook.save(book, student, result, changed),
        *(before.outdated if before else ()),
    }
    ever = {*result.handed_in, *(before.ever_handed_in if before else ())}
    fingerprint = "" if finished.failed else fingerprint
    record = Record(fingerprint, seed, result, tuple(sorted(ever)), tuple(sorted(outdated)))
    storage.write_json(_path(course, student), asdict(record))


def _path(course: Course, student: str) -> Path:
    return course.state / "results" / f"{student}.json"
