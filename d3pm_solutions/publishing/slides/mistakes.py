"""A short deck of a class's commonest mistakes.

Only counts come from the marks. The cases, the wrong results and the words are the catalogue's, so
no slide can hold a student's name, code or output.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

import numpy as np

from course.checking.calling import LocalAnswer
from course.checking.faults import find_fault
from course.checking.suite import Case, Suite
from course.checking.verdict import arguments_as_text, as_text
from course.language import speaking
from course.markup import diagnosis
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.authoring import Exercise
from d3pm_solutions.common.messages import _
from d3pm_solutions.common.prose import as_tex, to_html
from d3pm_solutions.exams import shelf, tutorials
from d3pm_solutions.exams.filling import as_answer
from d3pm_solutions.grading.policy.totals import Standing
from d3pm_solutions.grading.results import Mark
from d3pm_solutions.publishing.rendering import render
from d3pm_solutions.publishing.slides.decks import Shown

_MOST = 5
_MINUTES_EACH = 2


@dataclass(frozen=True)
class _Made:
    """One mistake: the marks of those who made it, and the language that each was told it in."""

    marks: list[tuple[Mark, str]]

    @property
    def mark(self) -> Mark:
        return self.marks[0][0]


@dataclass(frozen=True)
class _Example:
    """What a slide shows of a mistake. The case and the explanation are HTML."""

    subject: str
    case: str
    told: str
    working: str = ""  # Markdown, for the notes


def slides(assignment: Assignment, table: Sequence[Standing], language: str) -> list[Shown]:
    """Empty if no mistake has been named."""
    graded = [each for each in table if each.total is not None]
    made: dict[tuple[str, str, str], _Made] = {}
    for student, mark in ((each, line.mark) for each in graded for line in each.lines):
        if mark.mistake:
            key = mark.notebook, mark.cell, mark.mistake
            made.setdefault(key, _Made([])).marks.append((mark, student.language))
    ranked = sorted(made.values(), key=lambda each: -len(each.marks))
    shown: list[Shown] = []
    unshown = Counter[str]()
    with speaking(language):
        for each in ranked:
            if not (example := next(_examples(assignment, graded, each), None)):
                unshown[each.mark.name] += len(each.marks)
            elif len(shown) < _MOST:
                shown.append(_slide(len(shown) + 1, example, len(each.marks), len(graded)))
        title = render("slides/mistakes_title.html", name=assignment.name, graded=len(graded))
        notes = render("slides/mistakes_notes.html", unshown=unshown.most_common())
    return [Shown("title", 1, title, notes), *shown] if shown else []


def _slide(number: int, example: _Example, count: int, graded: int) -> Shown:
    body = render("slides/mistake.html", example=example, count=count, graded=graded)
    task = _(
        "Give pairs a minute to work out what was done, and take one guess. The next key shows "
        "this explanation:"
    )
    notes = f"{to_html(task)}<p><i>{example.told}</i></p>{to_html(example.working, as_tex)}"
    return Shown(f"mistake-{number}", _MINUTES_EACH, body, notes)


def _examples(assignment: Assignment, graded: list[Standing], made: _Made) -> Iterator[_Example]:
    """None for a graded question, whose explanation would give its key to those who are late."""
    if version := next((each.version for each in graded if each.version), None):
        kind = version.questions[int(made.mark.cell) - 1].kind
        yield from _in_an_exam(assignment.course.root, kind, made.mark)
        return
    masters = (master for master in assignment.masters if master.name == made.mark.notebook)
    tests = (cell for m in masters for cell in m.graded if cell.grade_id == made.mark.cell)
    for test, name in ((each, name) for each in tests for name in each.judged):
        exercise, suite = test.library.load(name), test.library.visible_suite(name)
        if not (isinstance(exercise, Exercise) and suite):
            continue
        if told := exercise.explanations().get(made.mark.mistake or ""):
            yield _Example(name, _smallest_case(exercise, suite, made), diagnosis(_(told)))


def _smallest_case(exercise: Exercise, suite: Suite, made: _Made) -> str:
    """A mistake that has no function, or stands for any fault in one place, has no wrong result."""
    forms = [m for m in exercise.mistakes if m.id == made.mark.mistake and not m.confined]
    for case, form in ((case, form) for case in suite.cases for form in forms):
        if fault := find_fault(suite, case, LocalAnswer(form.function).run(case.call)):
            wrong, right = (x if x is None else as_text(x) for x in (fault.yours, fault.expected))
            is_visible = wrong != right and case.random_shape is None
            return _as_html(case, fault.sentence, *((wrong, right) if is_visible else ()))
    for case in (case for case in suite.cases if _was_shown(case, made)):
        return _as_html(case, right=None if case.random_shape else as_text(case.expected))
    return ""


def _was_shown(case: Case, made: _Made) -> bool:
    """Whether somebody's feedback has this case as the smallest that fails."""
    for mark, language in made.marks:
        with speaking(language):
            if f"\n{indent(arguments_as_text(case.call), '    ')}\n" in f"{mark.message}\n":
                return True
    return False


def _as_html(
    case: Case, sentence: str = "", wrong: str | None = None, right: str | None = None
) -> str:
    """The sentence is for a fault that the numbers do not show."""
    sentence = "" if wrong else diagnosis(sentence.partition("\n    ")[0])
    arguments = arguments_as_text(case.call)
    return render("slides/case.html", given=arguments, sentence=sentence, wrong=wrong, right=right)


def _in_an_exam(root: Path, kind: str, mark: Mark) -> Iterator[_Example]:
    """With numbers of its own, since those of a version would point to the student who sat it."""
    if entry := shelf.entries(root).get(kind):
        with entry.blamed():
            for question in tutorials.examples(kind, entry.kind, np.random.default_rng(0)):
                for wrong in (each for each in question.wrong if each.mistake == mark.mistake):
                    case = render(
                        "slides/question.html",
                        text=to_html(question.text, as_tex),
                        options=[to_html(each, as_tex, inline=True) for each in question.options],
                        wrong=as_answer(wrong.answer),
                        right=as_answer(question.answer),
                    )
                    told = to_html(wrong.told, as_tex, inline=True)
                    title = _("Question {number}").format(number=mark.cell)
                    yield _Example(title, case, told, question.working)
