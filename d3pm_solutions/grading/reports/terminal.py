"""What `d3pm check` prints: the marks, the diagnoses, and what to do next."""

import json
import textwrap
from itertools import groupby

from course.language import speaking
from d3pm_solutions.assignment import DEFAULT, PART_TWO
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.reports.wording import SIGNS, number, standing
from d3pm_solutions.grading.results import Mark, Result
from d3pm_solutions.messages import _


def as_json(result: Result, seed: int) -> str:
    def entries(automatic: bool) -> dict[str, object]:
        marks = [mark for mark in result.marks if mark.automatic == automatic]
        names = [mark.name for mark in marks]
        return {
            mark.name if names.count(mark.name) == 1 else f"{mark.notebook}/{mark.cell}": {
                "points": mark.points,
                "max": mark.max,
                "status": mark.status,
                "mistake": mark.mistake,
                "message": "\n".join([mark.message, *mark.remarks]),
            }
            for mark in marks
        }

    notes = [note.text for note in result.notes if note.status != "ok"]
    content = {"format": 1, "exercises": entries(True), "written": entries(False)}
    return json.dumps({**content, "notes": notes, "seed": seed}, indent=2)


def as_text(result: Result, assignment: Assignment) -> str:
    with speaking(result.language):
        if not result.marks:
            return _("This notebook carries no marks. Its own checks tell you how you are doing.")
        width = max(len(mark.name) for mark in result.marks)
        lines = []
        for notebook, group in groupby(result.marks, lambda mark: mark.notebook):
            marks = list(group)
            lines.append(f"{notebook}  {_fraction(marks)}")
            if notebook in result.handed_in:
                lines += [line for mark in marks for line in _lines(mark, width)]
            else:
                lines.append("  " + _("This notebook was not found."))
        lines += dict.fromkeys(note.told for note in result.notes if note.told)
        total = _("Automatic marks: {marks}").format(marks=_fraction(list(result.marks)))
        lines += ["", total, _next(result, assignment.name)]
        earned = sum(
            mark.max for mark in result.marks if not mark.automatic or mark.status == "passed"
        )
        has_more = (
            assignment.name == DEFAULT and Assignment(assignment.course, PART_TWO).master_paths
        )
        if has_more and earned == assignment.points:
            lines.append(
                _(
                    "Part two comes next. `d3pm learn --assignment beyond` opens it, and "
                    "`d3pm check --assignment beyond` marks it."
                )
            )
        return "\n".join(lines)


def _lines(mark: Mark, width: int) -> list[str]:
    earned = number(mark.points) if mark.automatic else "–"
    score = f"{earned}/{number(mark.max)}"
    line = f"  {SIGNS[mark.status]} {mark.name:<{width}}  {score}  {standing(mark)}"
    details = [mark.message] if mark.status in ("wrong", "error", "timeout") else []
    return [line, *(textwrap.indent(text, " " * 6) for text in (*details, *mark.remarks))]


def _fraction(marks: list[Mark]) -> str:
    automatic = [mark for mark in marks if mark.automatic]
    return f"{number(sum(m.points for m in automatic))}/{number(sum(m.max for m in automatic))}"


def _next(result: Result, assignment: str) -> str:
    written = [mark for mark in result.marks if not mark.automatic]
    mark = next((m for m in result.marks if m.automatic and m.status != "passed"), None)
    if mark and mark.notebook not in result.handed_in:
        sentence = _("Next: work through {notebook}. `{learn}` fetches any notebook that you lack.")
    elif mark and mark.status == "unattempted":
        sentence = _("Next: answer `{name}` in {notebook}, and save the notebook.")
    elif mark and mark.name.startswith("quiz_"):
        sentence = _("Next: think again about `{name}` in {notebook}.")
    elif mark:
        sentence = _(
            'Next: mend `{name}` in {notebook}. There, `hint("{name}")` gives a hint. '
            "If you are still stuck, `d3pm solution {name}` shows the worked answer."
        )
    elif written:
        mark = written[0]
        sentence = _(
            "You have every automatic mark. Once you have written `{name}` in {notebook}, "
            "compare it with `d3pm solution {name}`."
        )
    else:
        return _("You have every mark here. Well done.")
    learn = "d3pm learn" + ("" if assignment == DEFAULT else f" --assignment {assignment}")
    return sentence.format(name=mark.name, notebook=f"{mark.notebook}.ipynb", learn=learn)
