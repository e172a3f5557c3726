"""What a notebook calls: `check`, `hint`, `solved` and `progress`."""

import os
import platform
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from course import generated_files
from course.checking import cards, stored
from course.checking.calling import LocalAnswer
from course.checking.examining import examine, read_choice
from course.checking.verdict import Verdict
from course.errors import InputError
from course.language import N_, _
from course.markup import to_html

_STANDINGS = {
    "passed": N_("passed"),
    "noted": N_("answered; marked when the notebook is graded"),
    "unattempted": N_("waiting"),
    "wrong": N_("not right yet"),
    "error": N_("raises an error"),
    "timeout": N_("runs out of time"),
}

_latest: dict[str, tuple[Callable[..., Any], Verdict]] = {}
_edited_marks: dict[str, dict[str, float]] = {}
_hints_shown: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """Fails a cell. The diagnosis is on the page already, so IPython shows it as one line."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def check(name: str, answer: Callable[..., Any]) -> None:
    """Runs an exercise's visible check, and shows the result.

    A wrong answer fails the cell. A blank one does so only under nbgrader, so that an untouched
    notebook runs to its end.
    """
    verdict = _verdict(name, answer)
    _latest[name] = answer, verdict
    if _look(name, verdict) == "noted":
        _show(cards.card("noted", to_html(verdict.summary)), verdict.summary)
    else:
        hinted = verdict.status != "passed" and stored.record(name)["hints"]
        footer = _('For a hint, run `hint("{name}")` in a new cell.') if hinted else ""
        card = cards.verdict_card(verdict, footer.format(name=name))
        _show(card + _versions(), verdict.message)
    if verdict.status == "passed" or (verdict.status == "unattempted" and not under_nbgrader()):
        return
    if under_nbgrader():  # `nbgrader validate` shows errors only
        raise CheckFailed(verdict.message)
    raise CheckFailed(_("{name} does not pass yet: see above.").format(name=name))


def hint(name: str | Callable[..., Any]) -> None:
    """Shows an exercise's hints: one more of them each time that it is called."""
    name = name if isinstance(name, str) else name.__name__
    hints = stored.record(name)["hints"]
    _hints_shown[name] += 1
    lines = [
        _("**Hint {number} of {total}.** {hint}").format(number=i, total=len(hints), hint=_(text))
        for i, text in enumerate(hints[: _hints_shown[name]], start=1)
    ]
    if _hints_shown[name] < len(hints):
        lines.append(_("Run this cell again for the next hint."))
    lines = lines or [_("There are no hints for this one. Read the section above it again.")]
    _show(cards.card("noted", "<br>".join(map(to_html, lines))), "\n".join(lines))


def solved(*answers: Callable[..., Any]) -> bool:
    """Whether these answers pass, so that a demonstration can use them. If not, it says so.

    No mark depends on a demonstration, so this is always False under nbgrader.
    """
    if under_nbgrader():
        return False
    waiting = [f"`{name}`" for name, passes in map(_passes, answers) if not passes]
    if waiting:
        note = _("This cell needs {names}. Run it again once the check passes.")
        note = note.format(names=", ".join(waiting))
        _show(cards.card("unattempted", to_html(note)), note)
    return not waiting


def progress(notebook: str) -> None:
    """Shows where each of a notebook's exercises stood at its latest check."""
    notebooks = generated_files.read("notebooks") | _edited_marks
    if notebook not in notebooks:
        raise InputError(f"no notebook is called {notebook!r}; there are {', '.join(notebooks)}")
    rows = []
    for name, points in notebooks[notebook].items():
        if name not in generated_files.names("checks"):
            look, standing = "noted", _("written; marked by a person")
        else:
            look = _look(name, _latest[name][1]) if name in _latest else "unattempted"
            standing = _(_STANDINGS[look])
        marks = _("marks: {points}").format(points=points) if points else _("not marked")
        rows.append((look, f"{cards.LOOKS[look][0]} `{name}` ({marks}): {standing}"))
    done = all(look in ("passed", "noted") for look, _line in rows)
    lines = [_("**Your progress, as of each exercise's latest check**"), *(row[1] for row in rows)]
    body = "<br>".join(map(to_html, lines))
    _show(cards.card("passed" if done else "unattempted", body), "\n".join(lines))


def use_marks(notebook: str, marks: dict[str, float]) -> None:
    """Gives `progress` the exercises and marks of a notebook that an instructor has edited."""
    _edited_marks[notebook] = marks


def _verdict(name: str, answer: Callable[..., Any]) -> Verdict:
    suite = stored.find_suite(name)
    if suite:
        return examine(LocalAnswer(answer), suite, stored.find_suite)
    choice = read_choice(LocalAnswer(answer), name, stored.record(name)["options"])
    if isinstance(choice, Verdict):
        return choice
    sentence = _("You chose {letter}. Whether that is right is decided when this is graded.")
    return Verdict("passed", sentence.format(letter=choice))


def _look(name: str, verdict: Verdict) -> str:
    """The kit has no quiz's key, so an answered quiz must not look like a pass."""
    is_quiz = "options" in stored.record(name)
    return "noted" if is_quiz and verdict.status == "passed" else verdict.status


def _passes(answer: Callable[..., Any]) -> tuple[str, bool]:
    for name, (checked, verdict) in _latest.items():
        if checked is answer:
            return name, verdict.status == "passed"
    return answer.__name__, _verdict(answer.__name__, answer).status == "passed"


def _versions() -> str:
    """Unseen, but saved with the notebook, for when an answer passes here and fails in grading."""
    libraries = {"NumPy": sys.modules["numpy"], "PyTorch": sys.modules.get("torch")}
    loaded = (f"{name} {module.__version__}" for name, module in libraries.items() if module)
    versions = ", ".join([f"Python {platform.python_version()}", *loaded])
    return f'<span data-d3pm-versions="{versions}"></span>'


def under_nbgrader() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def _show(html: str, text: str) -> None:
    from IPython.display import display  # not at the top: training runs without IPython

    display({"text/html": html, "text/plain": text}, raw=True)
