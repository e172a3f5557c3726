"""A student's feedback page: one file that needs no network, in the language they worked in."""

from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from course.language import speaking
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.assignment.translations import translation_of
from d3pm_solutions.grading.records.gradebook import key
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports import wording
from d3pm_solutions.grading.reports.pages import render
from d3pm_solutions.grading.results import Mark
from d3pm_solutions.messages import _


@dataclass(frozen=True)
class _Item:
    mark: Mark
    score: float | None
    by_hand: bool
    comments: list[str]
    model_answer: str
    is_code: bool

    @property
    def look(self) -> str:
        """A status, for the sign and the colour. A person's score overrules the check's verdict."""
        if not self.by_hand:
            return self.mark.status
        score = self.score or 0
        return "passed" if score >= self.mark.max else "written" if score else "wrong"

    @property
    def words(self) -> str:
        return _("marked by your instructor") if self.by_hand else wording.standing(self.mark)


def page(standing: Standing, body: Markup) -> str:
    with speaking(language := standing.result.language):
        return render("feedback.html.j2", language=language, body=body)


def body(standing: Standing, assignment: Assignment) -> Markup:
    """What is on the page. The class report holds it too."""
    by_name, left = {master.name: master for master in assignment.masters}, dict(standing.comments)
    language, notebooks = standing.result.language, []
    for name, marks in groupby(standing.result.marks, lambda mark: mark.notebook):
        master, items = by_name[name], []
        for mark, cell in zip(marks, master.graded, strict=True):
            # The formgrader takes a comment on the answer cell, and the mark on its test.
            cells = [mark.cell, *(home.grade_id for home in master.subjects(cell).values())]
            comments = [left.pop((name, each)) for each in cells if (name, each) in left]
            score = standing.scores[key(mark)]
            by_hand = key(mark) in standing.by_hand and (not mark.automatic or score != mark.points)
            is_shown = by_hand and cell.role == "written"
            model = _model_answer(assignment, master, cell, language) if is_shown else ""
            items.append(_Item(mark, score, by_hand, comments, model, cell.is_code))
        notebooks.append((name, items))
    with speaking(language):
        html = render(
            "feedback_body.html.j2",
            standing=standing,
            assignment=assignment.name,
            notebooks=notebooks,
            out_of=sum(mark.max for mark in standing.result.marks),
            other_comments=list(left.values()),
        )
    return Markup(html)


def _model_answer(assignment: Assignment, master: Master, cell: MasterCell, language: str) -> str:
    current = translation_of(assignment, f"{master.name}.ipynb", language).current()
    text = master.without_delimiters(
        master.without_scheme(current.get(cell.id, cell.source))
    ).strip()
    return f"```\n{text}\n```" if cell.is_code else text
