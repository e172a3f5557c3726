"""A question of the bank, as `questions.typ` takes it."""

from string import ascii_uppercase
from typing import Any

from d3pm_solutions.common.messages import _
from d3pm_solutions.exams.filling import as_answer
from d3pm_solutions.exams.papers import Question
from d3pm_solutions.publishing.printing.markup import to_typst


def content(question: Question) -> dict[str, Any]:
    """In the current language. The caller adds `worth`, which stands opposite its title."""
    options = zip(ascii_uppercase, map(to_typst, question.options), strict=False)
    return {
        "number": question.number,
        "title": _("Question {number}").format(number=question.number),
        "form": question.form,
        "minutes": question.minutes,
        "text": to_typst(question.text),
        "options": list(options),
        "answer": _shown(question.answer),
        "working": to_typst(question.working),
        "rubric": list(map(to_typst, question.rubric)),
        "wrong": [(_shown(each.answer), to_typst(each.told)) for each in question.wrong],
    }


def _shown(answer: float | str | None) -> str:
    return as_answer(answer).replace("-", "−")
