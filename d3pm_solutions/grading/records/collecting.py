"""Copies a download into the course's `submitted/`, and keeps whatever it replaces."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment, unit
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.contents import EXCHANGE_FILES
from d3pm_solutions.grading.intake.identity import Owners, names_agree, owners
from d3pm_solutions.grading.intake.layouts import Clues, Submission, read_download
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.intake.sheets import squeezed
from d3pm_solutions.grading.records import arrivals, lateness, resubmission, times
from d3pm_solutions.grading.records.arrivals import Arrival
from d3pm_solutions.grading.results import Note

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200


def collect(
    source: Path,
    assignment: Assignment,
    before: list[Enrolled],
    roster: list[Enrolled],
    student: str | None = None,
    encoding: str = "",
) -> list[str]:
    """Returns the students for whom it is older than what is here.

    `before` is the roster of the earlier hand-ins.
    """
    course = assignment.course
    submitted = course.root / course.nbgrader.submitted_directory
    if source.resolve() == submitted.resolve() and source.is_dir():
        collected = {each for other in course.assignments for each in other.students()}
        found = (path.name for path in source.iterdir() if not files.is_litter(path.name))
        arrivals.keep_strays(assignment, source.name, [], [n for n in found if n not in collected])
        return []
    if course.root.is_relative_to(source.resolve()) or submitted in source.resolve().parents:
        raise InputError(f"{source} overlaps the course directory. Name a download, or {submitted}")
    names = arrivals.names(assignment)
    known = (text for row in roster for text in (row.id, row.number, row.name))
    clues = Clues(
        assignment.name,
        {path.stem for a in (*course.assignments, *unit().assignments) for path in a.master_paths},
        set(map(squeezed, known)) - {""},
        partial(resubmission.masters_in, assignment.masters),
    )
    whose, now = (owners(each, names, assignment.name) for each in (before, roster))
    download = read_download(source, clues, student and _folder_of(student, roster, now), encoding)
    for each in download.submissions:
        if not names_agree(each.name, names.get(each.student, "")) and each.lms == "moodle":
            raise InputError(
                f"{source} has {each.name} as {each.student}, which in {assignment.name} is "
                f"{names[each.student]}. Is it another assignment's download? Give --assignment"
            )
    students = [each.student for each in download.submissions]
    arrivals.keep_strays(assignment, source.name, students, download.strays)
    taken, old = set[str](), []
    groups = {squeezed(row.group) for row in roster} - {""}
    for each in download.submissions:
        # Canvas files a group's work under any one member, and not always the same.
        is_group = each.lms == "canvas" and squeezed(each.name) in groups
        known = (s for s, name in names.items() if is_group and name == each.name)
        folder = _unused(next(known, safe_name(each.student)), taken)
        its = whose[folder].rows if folder in whose else []
        if not _take(each, folder, assignment, its, is_latest=bool(student)):
            old.append(folder)
    return old


def _folder_of(student: str, roster: list[Enrolled], whose: dict[str, Owners]) -> str:
    """Where the work of someone goes, given their id in the table or their student number."""
    if student in whose and not whose[student].is_group:
        return student
    for row in (row for row in roster if student in (row.id, row.number)):
        if theirs := [folder for folder, its in whose.items() if row in its.rows]:
            return theirs[0]
        if student in whose:
            raise InputError(f"{student} is also the id of a group's work. Give a student number")
    return student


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


def _take(
    submission: Submission,
    student: str,
    assignment: Assignment,
    its: list[Enrolled],
    is_latest: bool,
) -> bool:
    """False if this hand-in is older than the one that is here, whose notebooks then stay."""
    staging, home = assignment.state / "arriving", assignment.submitted(student)
    notes = _stage(submission, staging)
    last, kept = arrivals.read(assignment, student), assignment.state / "replaced" / student
    new = Arrival(
        submission.name or last.name,
        submission.late,
        tuple(notes),
        digest(staging),
        submission.lms or last.lms,
        submission.attachments or last.attachments,
        # The first release kept the folders of earlier hand-ins, but not their digests.
        last.superseded or tuple(map(digest, sorted(kept.glob("*")))),
        sender=submission.student if submission.attachments else last.sender,
        dated=max((file.dated for file in submission.files), default=""),
        late_is_one_day=False,
    )
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
    elif new.digest in (last.digest, digest(home)):
        # The same files again undo nothing that the instructor has mended, and are no later.
        late = last.late and new.late if last.digest else new.late
        new = replace(new, late=late, notes=last.notes, earlier=last.earlier)
        new = replace(new, late_is_one_day=last.late and last.late_is_one_day)
        arrivals.keep(assignment, student, replace(new, least_days_late=last.least_days_late))
        shutil.rmtree(staging)
        return True
    elif not is_latest and _is_older(submission, staging, new, last, home):
        if new.digest not in new.superseded:  # it may have notebooks that the later one lacks
            carried, same = resubmission.carry_over(staging, home, assignment.masters)
            when, _notes = lateness.of_folder(staging, submission.late)
            earlier = dict.fromkeys(sorted(carried | same), when) | last.earlier
            superseded = (*new.superseded, new.digest)
            arrivals.keep(
                assignment, student, replace(last, superseded=superseded, earlier=earlier)
            )
        shutil.rmtree(staging)
        return False
    else:
        when, _notes = lateness.latest(assignment, student, its)
        if when.days_late is not None and last.least_days_late is not None:
            when = replace(when, days_late=min(when.days_late, last.least_days_late))
        is_empty = not resubmission.masters_in(assignment.masters, files.in_folder(staging))
        carried, same = resubmission.carry_over(home, staging, assignment.masters)
        if carried:
            text = f"from an earlier hand-in: {', '.join(sorted(carried))}"
            notes.append(
                Note("review", f"{text}. The latest has none") if is_empty else Note("ok", text)
            )
        is_in_order = is_latest or submission.attachments or (staging / "timestamp.txt").exists()
        if "" < new.dated < last.dated and not is_in_order:
            doubt = (
                f"these files are dated {new.dated}, and replaced newer ones, of {last.dated}. "
                f"To go back, grade those with --student {student}"
            )
            notes.append(Note("review", doubt))
        earlier = {name: last.earlier.get(name, when) for name in sorted(carried | same)}
        superseded = (*new.superseded, last.digest or digest(home))
        new = replace(new, notes=tuple(notes), superseded=superseded, earlier=earlier)
        kept.mkdir(parents=True, exist_ok=True)
        shutil.move(home, next(p for n in count(1) if not (p := kept / str(n)).exists()))
    shutil.move(staging, home)
    arrivals.keep(assignment, student, new)
    return True


def _stage(submission: Submission, staging: Path) -> list[Note]:
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    notes = [Note("review", submission.doubt)] if submission.doubt else []
    for path, file in _placed(submission):
        try:
            write(staging / path, file.read())
        except InputError as error:
            is_work = file.path.suffix.lower() in (".ipynb", ".zip", "")
            notes.append(
                Note("unreadable" if is_work else "review", f"{file.path} cannot be read: {error}")
            )
    return notes


def _is_older(
    submission: Submission, staging: Path, new: Arrival, last: Arrival, home: Path
) -> bool:
    """By Canvas's attachment ids, which only grow, or by timestamps, or by having been here."""
    if (
        submission.attachments
        and last.attachments
        and max(submission.attachments) != max(last.attachments)
    ):
        return max(submission.attachments) < max(last.attachments)
    with suppress(InputError):
        if (now := times.of_submission(staging)) and (then := times.of_submission(home)):
            return now < then
    return new.digest in new.superseded


def _placed(submission: Submission) -> Iterator[tuple[PurePosixPath, files.File]]:
    """Each file with a path that every system can hold, and that no other file has."""
    paths = [PurePosixPath(*map(safe_name, file.path.parts)) for file in submission.files]
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    if submission.lms:  # there, a timestamp.txt could only be the student's own
        taken |= set(EXCHANGE_FILES)
    for path, file in zip(paths, submission.files, strict=True):
        yield PurePosixPath(_unused(str(path), taken)), file


def safe_name(name: str) -> str:
    """One that every system can give to a file."""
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
