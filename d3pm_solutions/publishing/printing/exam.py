"""An exam on paper: `papers.pdf` for the students, and `keys.pdf` for whoever marks."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from course.language import speaking
from d3pm_solutions.common.messages import _
from d3pm_solutions.exams.papers import Exam, Question, Version
from d3pm_solutions.publishing.printing import questions
from d3pm_solutions.publishing.printing.markup import to_typst
from d3pm_solutions.publishing.printing.typesetting import pdf, settings

_FORMULAS_ON_A_PAGE = 24  # in small type, on either size of paper and in every language


def pdfs(exam: Exam, title: str) -> dict[str, bytes]:
    with speaking(exam.language):
        content = {
            **settings(title, exam.paper),
            "words": _words(exam),
            "formulas": list(map(to_typst, exam.formulas)),
            "small-formulas": 16 < len(exam.formulas) <= _FORMULAS_ON_A_PAGE,
            "versions": list(map(_version, exam.versions)),
        }
    with ThreadPoolExecutor(2) as threads:
        names = ("papers", "keys")
        files = threads.map(lambda name: pdf(name, content), names)
        return {f"{name}.pdf": file for name, file in zip(names, files, strict=True)}


def _words(exam: Exam) -> dict[str, Any]:
    forms = {question.form for question in exam.outline}
    rules = [
        _("You need only a pen. No calculator, phone or notes."),
        _("Work in the space below each question. Other students have other numbers."),
    ]
    if "number" in forms:
        rules.append(
            _(
                "Where a number is asked for, only the box is marked. Write a fraction, such as "
                "5/12, or a decimal with three places if it does not end sooner."
            )
        )
    if "choice" in forms:
        rules.append(_("Where there are options, write one letter in the box."))
    if "open" in forms:
        rules.append(_("Where there is no box, your reasoning is marked. Write it out."))
    if len(exam.formulas) > _FORMULAS_ON_A_PAGE:
        rules.append(_("The formula sheet is on the back of this page, and on the page after it."))
    elif exam.formulas:
        rules.append(_("The formula sheet is on the back of this page."))
    summary = _("{minutes} minutes · {marks} marks")
    return {
        "course": _("Discrete diffusion"),
        "summary": summary.format(minutes=f"{exam.minutes:g}", marks=f"{exam.points:g}"),
        "rules": rules,
        "name": _("Name"),
        "number": _("Student number"),
        "version": _("Version"),
        "question": _("Question"),
        "marks": _("Marks"),
        "earned": _("Earned"),
        "total": _("Total"),
        "answer": _("Answer"),
        "formulas": _("Formula sheet"),
        "spare": _("This page is for rough work. It is not marked."),
        "end": _("End of the paper"),
        "key": _("Worked solutions"),
        "rubric": _("One mark for each point"),
        "wrong": _("Wrong answers, and what lies behind them"),
    }


def _version(version: Version) -> dict[str, Any]:
    asked = list(map(_question, version.questions))
    return {"version": version.version, "code": version.code, "questions": asked}


def _question(question: Question) -> dict[str, Any]:
    worth = _("1 mark") if question.points == 1 else _("{marks} marks")
    return questions.content(question) | {
        "box": _("Answer {number}").format(number=question.number),
        "points": f"{question.points:g}",
        "worth": f"({worth.format(marks=f'{question.points:g}')})",
    }
