"""A notebook's tutorial on paper: the students' sheet, and the tutor's key."""

from itertools import accumulate
from typing import Any

from d3pm_solutions.common.messages import _
from d3pm_solutions.exams import bank, tutorials
from d3pm_solutions.exams.tutorials import Task
from d3pm_solutions.publishing.printing import questions
from d3pm_solutions.publishing.printing.markup import to_typst
from d3pm_solutions.publishing.printing.typesetting import pdf, settings

FOLDER = "tutorials"

_MINUTES_TO_DISCUSS = 8
_HARDER_FROM = (0, 3.5, 5)  # an exam's minutes, for one star, two and three


def pdfs(notebook: str, subject: str, paper: str) -> dict[str, bytes]:
    """By file name, in the current language. Empty if the bank has nothing on this notebook."""
    if not (tasks := tutorials.tasks(notebook)):
        return {}
    discussion, is_late = bank.discussion(notebook), bank.shows_homework(notebook)
    printed = list(map(_question, tasks))
    content = {
        "subject": subject,
        "words": _words(tasks, is_late),
        "formulas": [] if is_late else [to_typst(_(line)) for line in bank.formulas(notebook)],
        "questions": printed,
        "discussion": {"text": to_typst(_(discussion.text)), "aim": to_typst(_(discussion.aim))},
        "plan": _plan(tasks, printed),
    }
    names = {
        "sheet": (f"{notebook}.pdf", _("Tutorial")),
        "sheet_key": (f"{notebook}-key.pdf", _("Tutor's key")),
    }
    return {
        file: pdf(
            template, content | settings(f"{kind} · {subject}", paper) | {"kind": kind}, tagged=True
        )
        for template, (file, kind) in names.items()
    }


def _words(tasks: list[Task], is_late: bool) -> dict[str, str]:
    opening = _(
        "About {minutes} minutes of pencil work, from easier to harder, and then a question to "
        "talk about. You need no calculator. Nothing here is marked."
    )
    late = _(
        "Hold this tutorial after the notebook is due. Its workings show formulas or proofs that "
        "the homework asks students to find."
    )
    short = _("If time is short, leave out a question that is marked “again” or “looking back”.")
    return {
        "course": _("Discrete diffusion"),
        "opening": opening.format(minutes=sum(task.minutes for task in tasks)),
        "late": late if is_late else "",
        "formulas": _("Formula sheet"),
        "discussion": _("For discussion"),
        "aim": _("What to bring out"),
        "plan": _("Plan"),
        "minutes": _("Minutes"),
        "doing": _("What happens"),
        "short": short if any(task.role != "new" for task in tasks) else "",
        "key": _("Worked solutions"),
        "answer": _("Answer"),
        "rubric": _("A full answer has each of these"),
        "wrong": _("Wrong answers to expect, and what to say"),
    }


def _question(task: Task) -> dict[str, Any]:
    stars = sum(task.question.minutes >= least for least in _HARDER_FROM)
    level = "★" * stars + "☆" * (len(_HARDER_FROM) - stars)
    label = {"review": _("looking back"), "new": level, "again": f"{_('again')} · {level}"}
    content = questions.content(task.question)
    return content | {
        "worth": f"{label[task.role]} · {_('{minutes} min').format(minutes=task.minutes)}",
        "minutes": task.minutes,
        "wrong": [*content["wrong"], *(("•", to_typst(each)) for each in task.pitfalls)],
    }


def _plan(tasks: list[Task], printed: list[dict[str, Any]]) -> list[tuple[str, str, str, str]]:
    """For each stretch: its minutes, its question, what happens, and the answer."""
    rows = []
    for task, shown in zip(tasks, printed, strict=True):
        is_open = task.question.form == "open"
        if task.role != "new":
            doing = _("Alone, with no help. Take the answers by a show of hands.")
        elif is_open:
            doing = _("In pairs. Then one pair writes it on the board.")
        else:
            doing = _("Alone, and then with a neighbour. Collect the answers before you give one.")
        rows.append((task.minutes + 1 + is_open, shown["title"], doing, shown["answer"]))
    talk = _("In threes, and then as a room.")
    rows.append((_MINUTES_TO_DISCUSS, _("For discussion"), talk, ""))
    ends = accumulate(minutes for minutes, *_rest in rows)
    return [(f"{end - row[0]}–{end}", *row[1:]) for row, end in zip(rows, ends, strict=True)]
