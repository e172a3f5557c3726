"""Copies a download into the course's `submitted/`, keeping whatever it replaces."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.contents import EXCHANGE_FILES
from d3pm_solutions.grading.intake.layouts import Submission, read_download
from d3pm_solutions.grading.records import storage
from d3pm_solutions.grading.results import Note

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200


@dataclass(frozen=True)
class Arrival:
    """What the download said about a student, beyond their files."""

    name: str = ""
    late: bool = False
    notes: tuple[Note, ...] = ()
    digest: str = ""


def arrival(assignment: Assignment, student: str) -> Arrival:
    saved = storage.read_json(assignment.state / "arrivals" / f"{student}.json")
    return Arrival(**{**saved, "notes": tuple(Note(**note) for note in saved.get("notes", ()))})


def collect(source: Path, assignment: Assignment) -> list[str]:
    """Returns the files that belong to no student."""
    course = assignment.course
    submitted = course.root / course.nbgrader.submitted_directory
    if source.resolve() == submitted.resolve() and source.is_dir():
        collected = set(assignment.students())
        names = (path.name for path in source.iterdir() if not files.is_litter(path.name))
        return sorted(name for name in names if name not in collected)
    if course.root.is_relative_to(source.resolve()) or submitted in source.resolve().parents:
        raise InputError(f"{source} overlaps the course directory. Name a download, or {submitted}")
    download = read_download(source, assignment.name)
    taken: set[str] = set()
    for submission in download.submissions:
        _copy(submission, _unused(_safe(submission.student), taken), assignment)
    return download.strays


def digest(folder: Path) -> str:
    """Changes whenever a file below `folder` is added, renamed or edited."""
    whole = hashlib.sha256()
    for file in files.in_folder(folder):
        try:
            data = file.read()
        except InputError as error:
            data = str(error).encode()
        whole.update(str(file.path).encode() + hashlib.sha256(data).digest())
    return whole.hexdigest()


def _copy(submission: Submission, student: str, assignment: Assignment) -> None:
    staging, home = assignment.state / "arriving", assignment.submitted(student)
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    notes = []
    if submission.guessed:
        notes.append(
            Note("review", "the notebook was in no student's folder, so its name is the id")
        )
    for path, file in _placed(submission):
        try:
            write(staging / path, file.read())
        except InputError as error:
            is_work = file.path.suffix.lower() in (".ipynb", ".zip", "")
            notes.append(
                Note("unreadable" if is_work else "review", f"{file.path} cannot be read: {error}")
            )
    found = Arrival(submission.name, submission.late, tuple(notes), digest(staging))
    # The same download again must not undo what the instructor has mended since.
    if home.exists() and found.digest in (arrival(assignment, student).digest, digest(home)):
        shutil.rmtree(staging)
    else:
        if home.exists():
            earlier = assignment.state / "replaced" / student
            earlier.mkdir(parents=True, exist_ok=True)
            shutil.move(home, next(p for n in count(1) if not (p := earlier / str(n)).exists()))
        home.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging, home)
    storage.write_json(assignment.state / "arrivals" / f"{student}.json", asdict(found))


def _placed(submission: Submission) -> Iterator[tuple[PurePosixPath, files.File]]:
    """Each file with a path that every system can hold, and that no other file has."""
    paths = [PurePosixPath(*map(_safe, file.path.parts)) for file in submission.files]
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    if submission.from_lms:  # there, a timestamp.txt could only be the student's own
        taken |= set(EXCHANGE_FILES)
    for path, file in zip(paths, submission.files, strict=True):
        yield PurePosixPath(_unused(str(path), taken)), file


def _safe(name: str) -> str:
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*\[\]]', "_", name).strip().rstrip(". ")
    name = name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    return f"_{name}" if not name or name.startswith(".") or _RESERVED.match(name) else name


def _unused(name: str, taken: set[str]) -> str:
    """macOS and Windows do not tell names apart by case."""
    suffix = PurePosixPath(name).suffix
    stem = name.removesuffix(suffix)
    numbered = (f"{stem} ({n}){suffix}" for n in count(2))
    while name.casefold() in taken:
        name = next(numbered)
    taken.add(name.casefold())
    return name
