"""The files of every hand-in, which never change, and their copies in submitted/."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbgrader.utils import rmtree

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading import times
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.files import File
from d3pm_solutions.grading.results import Note


@dataclass(frozen=True)
class Bundle:
    """Those of somebody's files that can be read, with notes on the rest."""

    files: list[File]
    digest: str
    timestamp: datetime | None = None  # from nbgrader's exchange
    notes: tuple[Note, ...] = ()


def bundle(listed: Iterable[File]) -> Bundle:
    whole, readable, notes, timestamp = hashlib.sha256(), [], [], None
    for file in sorted(listed, key=lambda each: each.path.parts):
        try:
            whole.update(str(file.path).encode() + hashlib.sha256(data := file.read()).digest())
            readable.append(file)
        except InputError as error:
            is_work = file.path.suffix.lower() in (".ipynb", ".zip", "")
            fault = f"{file.path} cannot be read: {error}"
            notes.append(Note("unreadable" if is_work else "review", fault))
            continue
        try:
            timestamp = times.stamped(data) if str(file.path) == "timestamp.txt" else timestamp
        except InputError as error:
            notes.append(
                Note("review", f"timestamp.txt cannot be read, so lateness is unknown: {error}")
            )
    return Bundle(readable, whole.hexdigest(), timestamp, tuple(notes))


def of_folder(folder: Path, encoding: str = "") -> Bundle:
    try:
        return bundle(files.in_folder(folder, encoding))
    except InputError as error:
        return replace(bundle([]), notes=(Note("unreadable", str(error)),))


def path(assignment: Assignment, submission: str, digest: str) -> Path:
    return assignment.course.state / "hand-ins" / assignment.name / submission / digest[:12]


def is_kept(assignment: Assignment, submission: str, digest: str) -> bool:
    folder = path(assignment, submission, digest)
    return folder.is_dir() and of_folder(folder).digest == digest


def keep(assignment: Assignment, submission: str, handed_in: Bundle, anew: bool = False) -> None:
    if not (folder := path(assignment, submission, handed_in.digest)).is_dir() or anew:
        replace_folder(folder, handed_in.files)


def replace_folder(folder: Path, listed: list[File] | None) -> None:
    """With None, it is removed. A kill leaves the old folder, the new one or none, and no mix."""
    new, old = (folder.with_name(f".~{folder.name}.{each}") for each in ("new", "old"))
    for leftover in filter(Path.exists, (new, old)):
        rmtree(str(leftover))
    if listed is not None:
        new.mkdir(parents=True)
        for file in listed:
            write(new / file.path, file.read())
    if folder.exists():
        folder.rename(old)
        rmtree(str(old))
    if listed is not None:
        new.rename(folder)
    else:
        with suppress(OSError):
            folder.parent.rmdir()
