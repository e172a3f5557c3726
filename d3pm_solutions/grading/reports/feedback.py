"""A student's feedback page: one file that needs no network, in the language they worked in."""

from dataclasses import dataclass
from itertools import groupby

from course.language import speaking
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.grading.records.gradebook import key
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports.pages import render
from d3pm_solutions.grading.results import Mark


@dataclass(frozen=True)
class _Item:
    mark: Mark
    score: float | None
    comments: list[str]


def page(standing: Standing, masters: list[Master]) -> str:
    by_name, left = {master.name: master for master in masters}, dict(standing.comments)
    notebooks = []
    for name, marks in groupby(standing.result.marks, lambda mark: mark.notebook):
        items = []
        for mark in marks:
            cells = _commented_cells(by_name[name], mark)
            comments = [left.pop((name, cell)) for cell in cells if (name, cell) in left]
            items.append(_Item(mark, standing.scores[key(mark)], comments))
        notebooks.append((name, items))
    with speaking(standing.result.language):
        return render(
            "feedback.html.j2",
            standing=standing,
            notebooks=notebooks,
            out_of=sum(mark.max for mark in standing.result.marks),
            other_comments=list(left.values()),
        )


def _commented_cells(master: Master, mark: Mark) -> list[str]:
    """The formgrader takes a comment on the answer cell, and the mark on its test."""
    cell = next(cell for cell in master.graded if cell.grade_id == mark.cell)
    return [mark.cell, *(master.answers[name].grade_id for name in master.subjects(cell))]
