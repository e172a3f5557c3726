"""Works out whose each file of a download is: Canvas, Moodle, nbgrader, or a folder a student."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.files import File

_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
_CANVAS_FILE = r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_(?:\d+_)?(?P<file>.+)")
_CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_?LATE|_late)?_(?P<id>\d+)" + _CANVAS_FILE)
_WORK = (".ipynb", ".zip")


@dataclass
class Submission:
    student: str
    name: str = ""
    late: bool = False  # Canvas says so in the file name, without saying by how much
    from_lms: bool = False
    guessed: bool = False  # a loose notebook, whose name was taken for the student's
    files: list[File] = field(default_factory=list)


@dataclass(frozen=True)
class Download:
    submissions: list[Submission]
    strays: list[str]  # files that are nobody's


def read_download(source: Path, assignment: str) -> Download:
    if not source.exists():
        raise InputError(f"{source} does not exist")
    try:
        listed = files.in_folder(source) if source.is_dir() else files.in_zip(source)
    except InputError as error:
        raise InputError(f"{source} is refused: {error}") from error
    strays: list[str] = []
    top = source
    while True:
        strays += [str(file.path) for file in listed if _owner(file)[0] is None]
        listed = [file for file in listed if _owner(file)[0]]
        if not _is_wrapped(listed, source, assignment):
            break
        top /= listed[0].path.parts[0]
        listed = [_below(file) for file in listed]

    # nbgrader's layout is student/assignment/, and may hold other assignments.
    by_assignment = {f.path.parts[0] for f in listed if f.path.parts[1:-1][:1] == (assignment,)}
    students: dict[str, Submission] = {}
    for file in listed:
        owner, inside = _owner(file)
        assert owner
        if file.path.parts[0] in by_assignment and not owner.from_lms:
            if inside.parts[0] == assignment and len(inside.parts) > 1:
                inside = inside.relative_to(assignment)
            elif _is_collected(listed, file):
                strays.append(str(file.path))
                continue
        submission = students.setdefault(owner.student, owner)
        submission.late |= owner.late
        submission.files.append(replace(file, path=inside))
    if not students:
        raise InputError(f"{source} holds no submissions: no notebook, zip or folder of a student")
    # A folder with nothing in it is a student too.
    for folder in filter(Path.is_dir, top.iterdir() if top.is_dir() else ()):
        owner, _inside = _owner(File(PurePosixPath(folder.name, "nothing"), 0, bytes))
        if owner and not files.is_litter(folder.name) and not files.in_folder(folder):
            students.setdefault(owner.student, owner)
    return Download([students[student] for student in sorted(students)], strays)


def _owner(file: File) -> tuple[Submission | None, PurePosixPath]:
    """Whose a file is, and its path within their work."""
    first, *rest = file.path.parts
    if found := _lms_name(first, is_file=not rest):
        fields = found.groupdict()
        name, late = fields.get("name", ""), bool(fields.get("late"))
        inside = PurePosixPath(*rest) if rest else PurePosixPath(fields["file"] or first)
        return Submission(fields["id"], name, late, from_lms=True), inside
    if rest:
        return Submission(first), PurePosixPath(*rest)
    suffix = file.path.suffix.lower()
    if suffix in _WORK:
        return Submission(file.path.stem, guessed=suffix != ".zip"), file.path
    return None, file.path


def _lms_name(name: str, is_file: bool) -> re.Match[str] | None:
    patterns = (_MOODLE, _CANVAS_ANONYMOUS, _CANVAS) if is_file else (_MOODLE,)
    return next(filter(None, (pattern.fullmatch(name) for pattern in patterns)), None)


def _is_collected(listed: list[File], file: File) -> bool:
    """Whether the file is in a folder that nbgrader's exchange collected for another assignment."""
    stamp = PurePosixPath(*file.path.parts[:2], "timestamp.txt")
    return any(other.path == stamp for other in listed)


def _is_wrapped(listed: list[File], source: Path, assignment: str) -> bool:
    """Whether the whole class is inside one folder, as opposed to the class being one student."""
    tops = {file.path.parts[0] for file in listed}
    if len(tops) != 1 or any(len(file.path.parts) == 1 for file in listed):
        return False
    (top,) = tops
    if _lms_name(top, is_file=False):
        return False
    inner = [_below(file).path for file in listed]
    if top.lower() in ("submitted", "submissions"):
        return True
    named = [_lms_name(path.parts[0], is_file=len(path.parts) == 1) for path in inner]
    if 2 * sum(map(bool, named)) > len(named):
        return True
    owners = {path.parts[0] for path in inner if len(path.parts) > 1 or path.suffix == ".zip"}
    has_own_work = any(len(path.parts) == 1 and path.suffix == ".ipynb" for path in inner)
    if has_own_work or any(owner.startswith(assignment) for owner in owners):
        return False
    return (
        len(owners) > 1
        or any(path.parts[1:2] in (("submitted",), (assignment,)) for path in inner)
        or (source.is_file() and top == source.stem and bool(owners))
    )


def _below(file: File) -> File:
    return replace(file, path=PurePosixPath(*file.path.parts[1:]))
