"""Works out whose each file of a download is. A layout that leaves that in doubt is refused."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.grading.intake import canvas, files, moodle
from d3pm_solutions.grading.intake.files import File
from d3pm_solutions.grading.intake.sheets import squeezed

_WORK = (".ipynb", ".zip")
_NOT_READ = {  # each of these has a name for every attempt, and not for every student
    "Blackboard": re.compile(r"_attempt_\d{4}-\d\d-\d\d"),
    "Brightspace": re.compile(r"^\d+-\d+ - .+ - .*\d{4}"),
}
_LIKE_A_NUMBER = re.compile(r"[A-Za-z]\d{2,}|[A-Za-z]{0,3}\d{5,}")
_PIECE = (
    r"(?:week|wk|hw|homework|assignment|lab|part|unit|notebooks?|作業|週)[ _-]*\d*|第.{1,3}[週周]"
)
_LOOSE = "the notebook was in no student's folder, so its name is the id"
_ADVICE = (
    "Put each student's files in a folder that has their id as its name. "
    "For one student's work, add --student ID"
)


@dataclass
class Submission:
    student: str
    name: str = ""
    lms: str = ""  # "canvas", "moodle" or none
    late: bool = False  # Canvas says so in the file name, without saying by how much
    doubt: str = ""  # why the id may be wrong
    attachments: dict[int, str] = field(default_factory=dict)  # Canvas's ids, and the files' names
    files: list[File] = field(default_factory=list)


@dataclass(frozen=True)
class Download:
    submissions: list[Submission]
    strays: list[str]  # files that are nobody's


@dataclass(frozen=True)
class Clues:
    """What helps to tell a student's folder from any other."""

    assignment: str
    notebooks: Collection[str] = ()  # the masters' names, in any assignment
    people: Collection[str] = ()  # the ids, numbers and names that the course knows, squeezed
    masters_in: Callable[[list[File]], set[str]] = lambda _files: set()

    def is_piece_of_work(self, folder: str) -> bool:
        """Whether a folder is named as a student would name a part of their work."""
        again = r"(?:-[a-z]{2}-[A-Z]{2}|-en)?(?:[ _-]*(?:\(\d+\)|v?\d|copy|old|new|final|main))?"
        pattern = rf"{_PIECE}|(?:my-)?(?:d3pm|{re.escape(self.assignment)}){again}"
        is_named_so = re.fullmatch(pattern, folder, re.IGNORECASE) or folder in self.notebooks
        return bool(is_named_so) and squeezed(folder) not in self.people


def read_download(
    source: Path, clues: Clues, student: str | None = None, encoding: str = ""
) -> Download:
    """With `student`, all of it is that student's, and it may be a single notebook."""
    if not source.exists():
        raise InputError(f"{source} does not exist")
    try:
        if student and source.is_file():
            own = File(
                PurePosixPath(source.name), 0, lambda: files.read_from_disk(source.resolve())
            )
            return Download([Submission(student, files=[own])], [])
        listing = files.in_folder if source.is_dir() else files.in_zip
        listed = listing(source, encoding=encoding)
        if student:
            return Download([Submission(student, files=listed)], [])
        return _of_a_class(listed, source, clues)
    except InputError as error:
        raise InputError(f"{source} is refused: {error}") from error


def _of_a_class(listed: list[File], source: Path, clues: Clues) -> Download:
    strays: list[str] = []
    top = source
    while True:
        strays += [str(file.path) for file in listed if _owner(file, clues)[0] is None]
        listed = [file for file in listed if _owner(file, clues)[0]]
        if not _is_wrapped(listed, source, clues):
            break
        top /= listed[0].path.parts[0]
        listed = [_below(file) for file in listed]

    # nbgrader's layout is student/assignment/, and may hold other assignments.
    name = clues.assignment
    by_assignment = {f.path.parts[0] for f in listed if f.path.parts[1:-1][:1] == (name,)}
    students: dict[str, Submission] = {}
    for file in listed:
        owner, inside = _owner(file, clues)
        assert owner
        if file.path.parts[0] in by_assignment and not owner.lms:
            if inside.parts[0] == name and len(inside.parts) > 1:
                inside = inside.relative_to(name)
            elif _is_collected(listed, file):
                strays.append(str(file.path))
                continue
        if files.ESCAPED.search(owner.student + owner.name):
            raise InputError(
                f"the name {file.path.parts[0]!r} is not in Unicode. Zip the files again with "
                f"UTF-8 names, or {files.ENCODING_CURE}"
            )
        submission = students.setdefault(owner.student, owner)
        if owner.lms and owner.name != submission.name:
            raise InputError(f"{submission.name} and {owner.name} have one id, {owner.student}")
        submission.late |= owner.late
        submission.attachments |= owner.attachments
        submission.files.append(replace(file, path=inside))
    for submission in students.values():
        _look_for_others(submission, clues)
    if unclear := _nobodys(list(students.values()), clues):
        if len(unclear) == len(students):
            raise InputError(f"it is not clear whose {unclear[0].student!r} is. {_ADVICE}")
        strays += [students.pop(each.student).student for each in unclear]
    if not students:
        raise InputError("it holds no submissions: no notebook, zip or folder of a student")
    # A folder with nothing in it is a student too.
    for folder in filter(Path.is_dir, top.iterdir() if top.is_dir() else ()):
        owner, _inside = _owner(File(PurePosixPath(folder.name, "nothing"), 0, bytes), clues)
        if owner and not files.is_litter(folder.name) and not files.in_folder(folder):
            students.setdefault(owner.student, owner)
    return Download([students[student] for student in sorted(students)], strays)


def _owner(file: File, clues: Clues) -> tuple[Submission | None, PurePosixPath]:
    """Whose a file is, and its path within their work."""
    first, *rest = file.path.parts
    if found := moodle.FILE.fullmatch(first):
        inside = PurePosixPath(*rest) if rest else PurePosixPath(found["file"] or first)
        return Submission(
            found["id"], moodle.real_name(found["name"], found["id"]), "moodle"
        ), inside
    for system, sign in _NOT_READ.items():
        if sign.search(first):
            raise InputError(
                f"it is laid out as {system} does, which d3pm does not read. {_ADVICE}"
            )
    if rest:
        return Submission(first), PurePosixPath(*rest)
    if readings := canvas.readings(first):
        read, unsure = canvas.choose(readings, clues.people)
        doubt = f"the id may be {readings[0].user}; a roster would decide" if unsure else ""
        attachments = {read.attachment: read.file} if read.attachment else {}
        owner = Submission(read.user, read.name, "canvas", read.late, doubt, attachments)
        return owner, PurePosixPath(read.file)
    suffix = file.path.suffix.lower()
    if suffix not in _WORK:
        return None, file.path
    is_known = suffix == ".zip" or squeezed(file.path.stem) in clues.people
    doubt = "" if is_known else _LOOSE
    return Submission(file.path.stem, doubt=doubt), file.path


def _look_for_others(submission: Submission, clues: Clues) -> None:
    """A folder such as `Section A` holds students, and is none itself."""

    def is_student(name: str) -> bool:
        return squeezed(name) in clues.people or bool(_LIKE_A_NUMBER.fullmatch(name))

    if submission.lms or is_student(submission.student):
        return
    work = (file.path for file in submission.files if file.path.suffix.lower() in _WORK)
    names = {path.parts[0] if path.parts[1:] else path.stem for path in work}
    inside = sorted(n for n in names if is_student(n) and n not in submission.student)
    if len(inside) > 1:
        raise InputError(
            f"{submission.student!r} holds {inside[0]} and {inside[1]}, who seem to be students. "
            "Grade each such folder by itself, or add --student ID if it is one student's"
        )
    if inside:
        submission.doubt = f"this may be the work of {inside[0]}, whose name is inside the folder"


def _nobodys(found: list[Submission], clues: Clues) -> list[Submission]:
    """Those whose id is the name of a piece of work, and not of a person."""
    plain = [each for each in found if not each.lms]
    loose = [each for each in plain if each.doubt == _LOOSE]
    # Loose notebooks are a student each only if they are all the same notebook of the unit.
    is_mixed = len(clues.masters_in([file for each in loose for file in each.files])) > 1
    return [
        each
        for each in plain
        if clues.is_piece_of_work(each.student)
        or (each in loose and (is_mixed or any(name in each.student for name in clues.notebooks)))
    ]


def _is_collected(listed: list[File], file: File) -> bool:
    """Whether the file is in a folder that nbgrader's exchange collected for another assignment."""
    stamp = PurePosixPath(*file.path.parts[:2], "timestamp.txt")
    return any(other.path == stamp for other in listed)


def _is_wrapped(listed: list[File], source: Path, clues: Clues) -> bool:
    """Whether the whole class is inside one folder, as opposed to the class being one student."""
    tops = {file.path.parts[0] for file in listed}
    if len(tops) != 1 or any(len(file.path.parts) == 1 for file in listed):
        return False
    (top,) = tops
    if moodle.FILE.fullmatch(top) or squeezed(top) in clues.people:
        return False
    inner = [_below(file) for file in listed]
    owners = [_owner(file, clues)[0] for file in inner]
    if re.search(r"(?i)(^|[ _-])(submitted|submissions)$", top):
        return True
    if 2 * sum(bool(owner and owner.lms) for owner in owners) > len(owners):
        return True
    folders: dict[str, list[File]] = {}
    for file, owner in zip(inner, owners, strict=True):
        if owner and file.path.suffix == ".ipynb" and len(file.path.parts) == 1:
            return False
        if owner:
            folders.setdefault(owner.student, []).append(file)
    if any(squeezed(folder) in clues.people for folder in folders):
        return True
    if any(map(clues.is_piece_of_work, folders)):
        return False
    counts = Counter(
        name for each in list(folders.values())[:10] for name in clues.masters_in(each)
    )
    if len(folders) > 1 and len(counts) > 1 and max(counts.values()) == 1:
        raise InputError(
            f"{top} may be one student or a class, since no two of its folders have the same "
            "notebook. For one student, add --student ID. For a class, give a --roster"
        )
    return (
        len(folders) > 1
        or any(file.path.parts[1:2] in (("submitted",), (clues.assignment,)) for file in inner)
        or (source.is_file() and top == source.stem and bool(folders))
    )


def _below(file: File) -> File:
    return replace(file, path=PurePosixPath(*file.path.parts[1:]))
