"""The class report: marks by exercise, the commonest mistakes, and who needs a look."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from d3pm_solutions.grading.records.gradebook import Key, key
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports.pages import render
from d3pm_solutions.grading.results import Note

_MISTAKES_SHOWN = 15
_STRAYS_SHOWN = 10


@dataclass
class _Exercise:
    notebook: str
    name: str
    max: float
    scores: list[float] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Student:
    id: str
    name: str
    status: str
    total: float | None
    notes: tuple[Note, ...]
    link: str


class Overview:
    """Is given one student at a time, and keeps only what the report shows."""

    def __init__(self, strays: list[str], warning: str) -> None:
        self._strays, self._warning = strays, warning
        self._students: list[_Student] = []
        self._exercises: dict[Key, _Exercise] = {}
        self._mistakes: Counter[tuple[str, str, str]] = Counter()
        self._to_mark = 0

    def add(self, standing: Standing, feedback: Path) -> None:
        counts = bool(standing.result.handed_in)
        link = quote(feedback.as_posix()) if standing.seed is not None else ""
        self._students.append(
            _Student(
                standing.student,
                standing.name,
                standing.status,
                standing.total,
                standing.notes,
                link,
            )
        )
        self._to_mark += standing.to_mark
        for mark in standing.result.marks:
            exercise = self._exercises.setdefault(
                key(mark), _Exercise(mark.notebook, mark.name, mark.max)
            )
            if counts:
                exercise.statuses[mark.status] += 1
                exercise.scores += [s for s in [standing.scores[key(mark)]] if s is not None]
            if mark.mistake:
                self._mistakes[mark.name, mark.mistake, mark.explanation] += 1

    def summary(self) -> str:
        counts = Counter(student.status for student in self._students)
        order = ("ok", "repaired", "review", "unreadable")
        statuses = ", ".join(f"{counts[status]} {status}" for status in order if counts[status])
        lines = [f"Students: {len(self._students)} ({statuses})"]
        if self._to_mark:
            lines.append(f"Written answers to mark in the formgrader: {self._to_mark}")
        if self._strays:
            shown = ", ".join(map(repr, self._strays[:_STRAYS_SHOWN]))
            more = "; the class report lists all" if self._strays[_STRAYS_SHOWN:] else ""
            lines.append(f"Not graded, since they belong to no student: {shown}{more}")
        return "\n".join(lines)

    def page(self) -> str:
        totals = [student.total for student in self._students if student.total is not None]
        return render(
            "class_report.html.j2",
            students=self._students,
            graded=len(totals),
            median=statistics.median(totals or [0]),
            out_of=sum(exercise.max for exercise in self._exercises.values()),
            exercises=list(self._exercises.values()),
            mistakes=self._mistakes.most_common(_MISTAKES_SHOWN),
            to_mark=self._to_mark,
            strays=self._strays,
            warning=self._warning,
        )
