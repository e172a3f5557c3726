"""A page's practice questions, as data for `practice.js`: every text, number and card is in it."""

import html
import json

from course.checking import cards
from d3pm_solutions.common.messages import _
from d3pm_solutions.common.prose import as_tex, to_html
from d3pm_solutions.exams import practice
from d3pm_solutions.exams.papers import Question

FOLDER = "practice"


def pools_of(notebook: str) -> bytes:
    """JSON in the current language. Empty if the exam bank has nothing on this notebook."""
    if not (pools := practice.pools(notebook)):
        return b""
    sentences = {
        "right": ("passed", _("That is right.")),
        "named": ("wrong", _("That is not right.")),
        "wrong": ("wrong", _("That is not right. Go through it again, or open the working.")),
        "number": ("remark", _("Type a number, such as 0.25 or 1/4.")),
        "choice": ("remark", _("Choose one of the options.")),
    }
    content = {
        "cards": {
            key: cards.card(look, html.escape(text)) for key, (look, text) in sentences.items()
        },
        "pools": [list(map(_question, pool)) for pool in pools],
    }
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()


def _question(question: Question) -> dict[str, object]:
    return {
        "kind": question.kind,
        "given": question.given,
        "text": to_html(question.text, as_tex),
        "options": [to_html(option, as_tex, inline=True) for option in question.options],
        "answer": question.answer,
        "tolerance": question.tolerance,
        "wrong": [[w.answer, to_html(w.told, as_tex, inline=True)] for w in question.wrong],
        "working": to_html(question.working, as_tex),
    }
