"""What goes back to an LMS, and what each LMS's sheet must be able to do with it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass

from d3pm_solutions.lms.people import Enrolled, Sender
from d3pm_solutions.lms.sheets import Sheet


@dataclass(frozen=True)
class Feedback:
    """On one submission. It names no person, since an LMS may give it to a whole group."""

    sender: Sender
    rows: list[Enrolled]  # whose work it is, in the sheet
    is_group: bool
    html: Callable[[], str]
    markdown: Callable[[], str]


class GradeSheet(Sheet, ABC):
    """A sheet that its LMS takes back. `at` is always the column for the marks."""

    @abstractmethod
    def marks_column(self, assignment: str, others: Collection[str], title: str | None) -> int:
        """The one with this `title`, or else the assignment's. Raises InputError if in doubt."""

    @abstractmethod
    def maximum(self, at: int) -> float | None: ...

    @abstractmethod
    def filled_in(self, at: int, marks: dict[int, float]) -> str:
        """A sheet with the rows on these lines and no others, since a blank erases a mark."""

    @abstractmethod
    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        """By their names in the zip. Empty if the LMS would take none."""

    def why_skipped(self, line: int, at: int, mark: float) -> str:
        """Why the importer would pass over this mark. Empty if it takes it."""
        return ""

    def cautions(self, charged: list[str], unplaced: list[Sender]) -> list[str]:
        """What to know before importing, given who has a late penalty and whose work has no row."""
        return []
