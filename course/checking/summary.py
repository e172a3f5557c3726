"""`progress`: how each of a notebook's exercises stands."""

import shutil

from course import generated_files
from course.checking import cards, notebook
from course.errors import unknown
from course.language import N_, _
from course.markup import to_html

_STANDINGS = {
    "passed": N_("passed"),
    "noted": N_("answered; marked when the notebook is graded"),
    "unattempted": N_("waiting"),
    "wrong": N_("not right yet"),
    "error": N_("raises an error"),
    "timeout": N_("runs out of time"),
    "not run": N_("unknown: its cell has not been run since the kernel started"),
    "written": N_(
        "unknown: this summary cannot see a written answer, so make sure that it is there"
    ),
}

_edited_marks: dict[str, dict[str, float]] = {}


def progress(notebook: str) -> None:
    """Checks each of a notebook's exercises as it is now defined, and shows how they stand."""
    notebooks = generated_files.read("notebooks") | _edited_marks
    if notebook not in notebooks:
        raise unknown(notebook, notebooks)
    standings = {name: _standing(name) for name in notebooks[notebook]}
    lines = [_("**Your progress**")]
    for name, points in notebooks[notebook].items():
        sign = cards.LOOKS[standings[name]][0] if standings[name] in cards.LOOKS else "?"
        marks = _("marks: {points}").format(points=points) if points else _("not marked")
        lines.append(f"{sign} `{name}` ({marks}): {_(_STANDINGS[standings[name]])}")
    if shutil.which("d3pm") and any(notebooks[notebook].values()):  # a handout comes without it
        sentence = _("For your marks, save this notebook and run `{command}` in a terminal.")
        lines.append(sentence.format(command=f"d3pm check {notebook}.ipynb"))
    left = set(standings.values()) - {"passed", "noted"}
    look = "passed" if not left else "noted" if left == {"written"} else "unattempted"
    cards.show(cards.card(look, "<br>".join(map(to_html, lines))), "\n".join(lines))


def use_marks(notebook: str, marks: dict[str, float]) -> None:
    """Gives `progress` the exercises and marks of a notebook that an instructor has edited."""
    _edited_marks[notebook] = marks


def _standing(name: str) -> str:
    if name not in generated_files.names("checks"):
        return "written"
    return notebook.standing(name) or "not run"
