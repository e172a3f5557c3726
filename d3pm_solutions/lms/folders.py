"""Works out whose each file of a download is. A layout that leaves that in doubt is refused."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.files import File
from d3pm_solutions.lms.people import Sender
from d3pm_solutions.lms.sheets import squeezed
from d3pm_solutions.lms.systems import ADVICE, sender_of

_WORK = (".ipynb", ".zip")
_LIKE_A_NUMBER = re.compile(r"[A-Za-z]\d{2,}|[A-Za-z]{0,3}\d{5,}")
_PIECE = (
    r"(?:week|wk|hw|homework|assignment|lab|part|unit|notebooks?|作業|週)[ _-]*\d*|第.{1,3}[週周]"
)
_LOOSE = "the notebook was in no student's folder, so its name is the id"


@dataclass
class Parcel:
    """One sender's files."""

    sender: Sender
    files: list[File] = field(default_factory=list)


@dataclass(frozen=True)
class Download:
    parcels: list[Parcel]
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
        listing = files.in_folder if source.is_dir() else files.in_zip
        if not student:
            return _of_a_class(listing(source, encoding=encoding), source, clues)
        ids = set()
        with suppress(InputError):  # it may be a notebook, or damaged, which marking will say
            senders = [sender_of(file.path, clues.people) for file in listing(source)]
            ids = {each[0].id for each in senders if each and len(each[0].id) > 1}
        if len(ids) > 1:
            raise InputError("it has several students' work, so leave out --student")
        listed = files.in_folder(source, encoding) if source.is_dir() else [files.single(source)]
        return Download([Parcel(Sender(student), listed)], [])
    except InputError as error:
        raise InputError(f"{source} is refused: {error}") from error


def _of_a_class(listed: list[File], source: Path, clues: Clues) -> Download:
    strays, top = list[str](), source
    while True:
        owned = [(file, *_owner(file, clues)) for file in listed]
        strays += [str(file.path) for file, sender, _inside in owned if not sender]
        listed = [file for file, sender, _inside in owned if sender]
        if not _is_wrapped(listed, source, clues):
            break
        top /= listed[0].path.parts[0]
        listed = list(map(_below, listed))

    # nbgrader's layout is student/assignment/, and may hold other assignments that it collected.
    name = clues.assignment
    by_assignment = {f.path.parts[0] for f in listed if f.path.parts[1:-1][:1] == (name,)}
    collected = {f.path.parts[:2] for f in listed if f.path.parts[2:] == ("timestamp.txt",)}
    parcels: dict[str, Parcel] = {}
    for file, sender, inside in (each for each in owned if each[1]):
        assert sender
        if file.path.parts[0] in by_assignment and not sender.lms:
            if inside.parts[0] == name and inside.parts[1:]:
                inside = inside.relative_to(name)
            elif file.path.parts[:2] in collected:
                strays.append(str(file.path))
                continue
        if files.ESCAPED.search(sender.id + sender.name):
            raise InputError(
                f"the name {file.path.parts[0]!r} is not in Unicode. Zip the files again with "
                f"UTF-8 names, or {files.ENCODING_CURE}"
            )
        parcel = parcels.setdefault(sender.id, Parcel(sender))
        parcel.sender = _merged(parcel.sender, sender)
        parcel.files.append(replace(file, path=inside))
    for parcel in parcels.values():
        _look_for_others(parcel, clues)
    if unclear := _nobodys(list(parcels.values()), clues):
        if len(unclear) == len(parcels):
            raise InputError(f"it is not clear whose {unclear[0]!r} is. {ADVICE}")
        strays += [parcels.pop(each).sender.id for each in unclear]
    if not parcels:
        raise InputError("it holds no submissions: no notebook, zip or folder of a student")
    # A folder with nothing in it is a student too.
    for folder in filter(Path.is_dir, top.iterdir() if top.is_dir() else ()):
        sender, _inside = _owner(File(PurePosixPath(folder.name, "nothing"), 0, bytes), clues)
        if sender and not files.is_litter(folder.name) and not files.in_folder(folder):
            parcels.setdefault(sender.id, Parcel(sender))
    return Download([parcels[student] for student in sorted(parcels)], strays)


def _merged(first: Sender, second: Sender) -> Sender:
    """What two files with one id say together. If either is late, the whole is."""
    if second.lms and second.name != first.name:
        raise InputError(f"{first.name} and {second.name} have one id, {first.id}")
    report = second.report if second.report and second.report.doubt else first.report
    return replace(first, report=report, attachments=first.attachments | second.attachments)


def _owner(file: File, clues: Clues) -> tuple[Sender | None, PurePosixPath]:
    """Whose a file is, and its path within their work."""
    first, *rest = file.path.parts
    if found := sender_of(file.path, clues.people):
        return found
    if rest:
        return Sender(first), PurePosixPath(*rest)
    if (suffix := file.path.suffix.lower()) not in _WORK:
        return None, file.path
    is_known = suffix == ".zip" or squeezed(file.path.stem) in clues.people
    return Sender(file.path.stem, doubt="" if is_known else _LOOSE), file.path


def _look_for_others(parcel: Parcel, clues: Clues) -> None:
    """A folder such as `Section A` holds students, and is none itself."""

    def is_student(name: str) -> bool:
        return squeezed(name) in clues.people or bool(_LIKE_A_NUMBER.fullmatch(name))

    if parcel.sender.lms or is_student(folder := parcel.sender.id):
        return
    work = (file.path for file in parcel.files if file.path.suffix.lower() in _WORK)
    names = {path.parts[0] if path.parts[1:] else path.stem for path in work}
    inside = sorted(name for name in names if is_student(name) and name not in folder)
    if len(inside) > 1:
        raise InputError(
            f"{folder!r} holds {inside[0]} and {inside[1]}, who seem to be students. "
            "Grade each such folder by itself, or add --student ID if it is one student's"
        )
    if inside:
        doubt = f"this may be the work of {inside[0]}, whose name is inside the folder"
        parcel.sender = replace(parcel.sender, doubt=doubt)


def _nobodys(parcels: list[Parcel], clues: Clues) -> list[str]:
    """The ids that are the name of a piece of work, and not of a person."""
    loose = {each.sender.id: each.files for each in parcels if each.sender.doubt == _LOOSE}
    # Loose notebooks are a student each only if they are all the same notebook of the unit.
    is_mixed = len(set().union(*map(clues.masters_in, loose.values()))) > 1
    return [
        name
        for name in (each.sender.id for each in parcels if not each.sender.lms)
        if clues.is_piece_of_work(name)
        or (name in loose and (is_mixed or any(each in name for each in clues.notebooks)))
    ]


def _is_wrapped(listed: list[File], source: Path, clues: Clues) -> bool:
    """Whether the whole class is inside one folder, as opposed to the class being one student."""
    tops = {file.path.parts[0] for file in listed}
    if len(tops) != 1 or any(len(file.path.parts) == 1 for file in listed):
        return False
    (top,) = tops
    if sender_of(listed[0].path, clues.people) or squeezed(top) in clues.people:
        return False
    inner = list(map(_below, listed))
    senders = [_owner(file, clues)[0] for file in inner]
    is_of_an_lms = 2 * sum(bool(each and each.lms) for each in senders) > len(senders)
    if is_of_an_lms or re.search(r"(?i)(^|[ _-])(submitted|submissions)$", top):
        return True
    if any(file.path.suffix == ".ipynb" and not file.path.parts[1:] for file in inner):
        return False
    folders: dict[str, list[File]] = {}
    for file, sender in zip(inner, senders, strict=True):
        if sender:
            folders.setdefault(sender.id, []).append(file)
    if any(squeezed(folder) in clues.people for folder in folders):
        return True
    if any(map(clues.is_piece_of_work, folders)):
        return False
    counts = Counter(n for each in list(folders.values())[:10] for n in clues.masters_in(each))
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
