"""What grading finds out about one student. All of it is plain data, and is stored as JSON."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

Status = Literal["ok", "repaired", "review", "unreadable"]
_MILDEST_FIRST: tuple[Status, ...] = ("ok", "repaired", "review", "unreadable")


@dataclass(frozen=True)
class Note:
    """One thing that the instructor is told. `told` is what the student is told of it, if any."""

    status: Status
    text: str
    told: str = ""


def status_of(notes: Iterable[Note]) -> Status:
    return max((note.status for note in notes), key=_MILDEST_FIRST.index, default="ok")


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

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["language"],
            tuple(Mark(**{**mark, "remarks": tuple(mark["remarks"])}) for mark in data["marks"]),
            tuple(Note(**note) for note in data["notes"]),
            tuple(data["handed_in"]),
        )
