"""What grading finds out about one student. All of it is plain data, which the record keeps."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

Status = Literal["ok", "repaired", "settled", "review", "unreadable"]
STATUSES: tuple[Status, ...] = get_args(Status)  # the mildest first


@dataclass(frozen=True)
class Note:
    """One thing that the instructor is told. `told` is what the student is told of it, if any."""

    status: Status
    text: str
    told: str = ""
    cells: tuple[tuple[str, str], ...] = ()  # a score by hand for one of these settles a review
    notebook: str = ""  # empty if it is about the whole hand-in


UNCONFINED = Note("ok", "graded unconfined, with no sandbox, as the instructor chose")


def about(marks: Iterable["Mark"], notes: Iterable[Note]) -> list[Note]:
    """The notes, with each review tied to these marks."""
    cells = tuple((mark.notebook, mark.cell) for mark in marks)
    return [replace(note, cells=cells) if note.status == "review" else note for note in notes]


def status_of(notes: Iterable[Note]) -> Status:
    return max((note.status for note in notes), key=STATUSES.index, default="ok")


@dataclass(frozen=True)
class Mark:
    """The result of one graded cell. Its status is a verdict's, or "written" if a person marks."""

    notebook: str
    cell: str
    name: str
    automatic: bool
    points: float
    max: float
    status: str
    mistake: str | None = None
    explanation: str = ""  # of that mistake, in English, for the class report
    message: str = ""
    card: str = ""  # the message as HTML, which the grader wrote and escaped
    answer: str = ""  # the student's own code or text
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    language: str
    marks: tuple[Mark, ...]
    notes: tuple[Note, ...]
    handed_in: tuple[str, ...]  # the notebooks that could be read
    works: dict[str, str] = field(default_factory=dict)  # a digest of what was typed, if anything
    paths: dict[str, str] = field(default_factory=dict)  # of the copy that was marked for each
