"""Marks one copy of one notebook, trying a second reading where the student left two."""

import re
from dataclasses import dataclass, replace

from d3pm_solutions.grading.isolation.launchers import Launcher
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.masters import MasterCell
from d3pm_solutions.grading.repair.cell_syntax import written_module
from d3pm_solutions.grading.repair.programs import program
from d3pm_solutions.grading.repair.timeline import Timeline, subjects
from d3pm_solutions.grading.repair.written import written_answer
from d3pm_solutions.grading.results import Mark, Note
from d3pm_solutions.grading.testing import SOLUTIONS, peeking, run_test, unattempted
from d3pm_solutions.grading.workbench import Workbench
from d3pm_solutions.messages import _

MAX_SHOWN = 20_000  # characters of one answer
_RUNS_NOTEBOOK = re.compile(r"^[ \t]*%run .*\.ipynb", re.MULTILINE)


@dataclass(frozen=True)
class Conditions:
    """What is the same for every student."""

    launcher: Launcher
    limits: Limits
    seed: int


@dataclass(frozen=True)
class Marked:
    marks: list[Mark]
    notes: list[Note]
    counted: dict[str, int]  # for each answer, the cell that was marked


def mark_notebook(timeline: Timeline, modules: dict[str, str], conditions: Conditions) -> Marked:
    """`modules` are the student's own `.py` files, which their notebook may import."""
    counted = {name: found.at for name, found in timeline.definitions.items()}
    marks, notes = [], _how_found(timeline)
    modules = _imported(timeline, modules)
    own_code = [step.statement.form for step in timeline.steps if step.own]
    if any(SOLUTIONS in text for text in (*own_code, *modules.values())):
        notes.append(peeking())
    files = {f"{name}.py": text.encode() for name, text in modules.items()} | timeline.master.files
    torch = any("torch" in step.statement.modules for step in timeline.steps)
    torch |= any("import torch" in text for text in modules.values())
    bench = Workbench(conditions.launcher, conditions.limits, conditions.seed, torch, files)
    try:
        for cell in timeline.master.graded:
            if cell.role == "test":
                mark, found = _test(bench, timeline, cell, counted, conditions)
            else:
                mark, found = _for_a_person(timeline, cell)
            marks.append(mark)
            notes += found
    finally:
        bench.close()
    code = (cell.cell.source for cell in timeline.cells if cell.cell.is_code)
    if any(mark.status == "error" for mark in marks) and any(map(_RUNS_NOTEBOOK.search, code)):
        notes.append(Note("review", "an answer fails, and its `%run` of a notebook was not obeyed"))
    return Marked(marks, list(dict.fromkeys(notes)), counted)


def _test(
    bench: Workbench,
    timeline: Timeline,
    test: MasterCell,
    counted: dict[str, int],
    conditions: Conditions,
) -> tuple[Mark, list[Note]]:
    """If the second reading of the notebook is the one that is marked, `counted` is updated."""
    about = subjects(test, timeline.master)
    homes = [at for name in about for at in timeline.places_of(timeline.master.answers[name])]
    tried = [s for at in homes for s in timeline.cells[at].own_statements if not s.blank]
    answered = any(name in counted for name in about)
    if not timeline.cells or (
        about and not answered and all(s.kind in ("import", "display") for s in tried)
    ):
        return unattempted(timeline.master, test), []

    first = program(timeline, test, counted, "needed")
    mark, notes = run_test(bench, timeline, test, first, conditions.limits, conditions.seed)
    thorough = program(timeline, test, counted, "thorough")
    if mark.points < mark.max and thorough.steps != first.steps:
        again = run_test(bench, timeline, test, thorough, conditions.limits, conditions.seed)
        mark, notes = again if again[0].points > mark.points else (mark, notes)
    if about and not answered and any(statement.kind == "function" for statement in tried):
        notes.append(Note("review", f"{test.name}: its cell defines a function of another name"))

    definitions = timeline.definitions
    rivals = {n: at for n in about if n in definitions and (at := definitions[n].rival) is not None}
    second = program(timeline, test, counted | rivals, "whole")
    if second.steps != first.steps and (rivals or mark.points < mark.max):
        other, more = run_test(bench, timeline, test, second, conditions.limits, conditions.seed)
        if other.points != mark.points:
            doubt = (
                f"{test.name} or its helper is defined twice, and the two earn {mark.points:g} and "
                f"{other.points:g}. The higher was given"
            )
            if other.points > mark.points:
                mark, notes = other, more
                counted |= rivals
            told = _(
                "`{name}`, or a function that it calls, is defined more than once, and only one "
                "version passes. Keep the version that you mean, and delete the other."
            )
            notes.append(Note("review", doubt, told.format(name=test.name)))
    shown = sorted({counted[name] for name in about if name in counted}) or homes[-1:]
    answer = "\n\n".join(timeline.cells[at].cell.source for at in shown)
    return replace(mark, answer=answer[:MAX_SHOWN]), notes


def _for_a_person(timeline: Timeline, cell: MasterCell) -> tuple[Mark, list[Note]]:
    text, notes = written_answer(timeline, cell) if cell.role == "written" else ("", [])
    waits = bool(text or notes) or (cell.role == "task" and bool(timeline.cells))
    status = "written" if waits else "unattempted"
    master = timeline.master.name
    return Mark(
        master, cell.grade_id, cell.name, False, 0, cell.points, status, answer=text[:MAX_SHOWN]
    ), notes


def _how_found(timeline: Timeline) -> list[Note]:
    found: dict[str, list[str]] = {}
    for name, definition in timeline.definitions.items():
        moved = timeline.cells[definition.at].original is not timeline.master.answers[name]
        if moved or len(definition.versions) > 1:
            how = "found by name" if len(definition.versions) == 1 else "defined more than once"
            found.setdefault(how, []).append(f"{name} (cell {definition.at + 1})")
    return [Note("repaired", f"answers {how}: {', '.join(names)}") for how, names in found.items()]


def _imported(timeline: Timeline, modules: dict[str, str]) -> dict[str, str]:
    """Those of the student's modules that the notebook imports, directly or through another."""
    written = (written_module(cell.cell.source) for cell in timeline.cells if cell.cell.is_code)
    modules = modules | dict(filter(None, written))
    wanted = [name for step in timeline.steps for name in step.statement.modules]
    found: dict[str, str] = {}
    while wanted:
        name = wanted.pop()
        for path in [p for p in modules if p.partition("/")[0] == name and p not in found]:
            found[path] = modules[path]
            wanted += re.findall(r"(?m)^[ \t]*(?:from|import) +(\w+)", modules[path])
    return found
