"""Turns a student's cells into the steps to run, with each of the master's tests in its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.assignment.statements import statements
from d3pm_solutions.grading.repair.cells import Matched, copies_of, holds


@dataclass(frozen=True, eq=False)
class Step:
    """Code to run or, with `is_test`, the moment to judge the test cell `original`."""

    code: str = ""
    original: MasterCell | None = None
    cell: Matched | None = None  # None for what the grader put in
    is_test: bool = False

    @property
    def is_own(self) -> bool:
        """Whether it comes from a cell that the student wrote in."""
        return bool(self.cell and self.cell.own) and not self.is_test


def run_order(master: Master, cells: list[Matched]) -> list[Step]:
    """The notebook from the top, with tests and locked cells as the master has them."""
    skipped = {*_needless_demonstrations(master, cells), *_blank_copies(cells)}
    lost = [test for test in master.cells if test.role == "test" and not copies_of(test, cells)]
    steps = [s for c in cells if c.statements and c not in skipped for s in _steps_of(c, lost)]
    for original in master.cells:
        if original.role == "locked" and not any(
            c.original is original or holds(c, original) for c in cells
        ):
            earlier = master.cells[: master.cells.index(original)]
            at = max((i + 1 for i, step in enumerate(steps) if step.original in earlier), default=0)
            steps.insert(at, Step(original.source, original))
        elif original.role == "test":
            _place_test(master, original, steps)
    if any(re.search(r"\bsolved *\(", step.code) for step in steps):
        # `solved` goes by the latest visible check, which otherwise nothing needs.
        steps = [each for step in steps for each in (step, *_visible_check(step))]
    return steps


def one_by_one(steps: list[Step]) -> list[Step]:
    """The same, with each of the student's statements as a step, and without stubs."""

    def cut(step: Step) -> list[Step]:
        kept = (statement for statement in statements(step.code) if not statement.is_stub)
        return [Step(statement.text, step.original, step.cell) for statement in kept]

    return [
        each for step in steps for each in (cut(step) if step.cell and not step.is_test else [step])
    ]


def _steps_of(cell: Matched, lost: list[MasterCell]) -> Iterator[Step]:
    """Cuts a cell where it holds a test: its own, or a lost one that was merged into it."""
    original = cell.original
    tests = [original] if original and original.role == "test" else []
    tests += [test for test in lost if statements(test.released) and holds(cell, test)]
    lines: list[str] = []
    for statement in cell.statements if tests else ():
        test = next((test for test in tests if statement.form in test.forms), None)
        if test is None or (statement.is_import and cell.own):
            lines.append(statement.text)
            continue
        if lines:
            yield Step("\n".join(lines), original, cell)
        yield Step(original=test, cell=cell, is_test=True)
        lines = []
    if lines or not tests:
        yield Step("\n".join(lines) or cell.cell.source, original, cell)
    if (
        original
        and original.role == "test"
        and not any(s.form in original.forms for s in cell.statements)
    ):
        yield Step(original=original, cell=cell, is_test=True)
    if (
        original
        and original.role == "locked"
        and not (holds(cell, original) and original.released == original.source)
    ):
        yield Step(original.source, original)


def _place_test(master: Master, test: MasterCell, steps: list[Step]) -> None:
    """Leaves one step for a test: below its answer, where the student had it if that is known."""
    homes = {master.answers[name] for name in master.subjects(test)}
    firsts = [next((i for i, s in enumerate(steps) if s.original is h), -1) for h in homes]
    answer_at = max(firsts, default=-1)
    copies = [step for step in steps if step.is_test and step.original is test]
    below = [step for step in copies if steps.index(step) > answer_at]
    # Of several copies, the one with the master's cell id is the test. Failing that, the last is.
    kept = max(
        reversed(below), key=lambda s: bool(s.cell and test.id in s.cell.cell.ids), default=None
    )
    if kept is None:
        later = [c for c in master.cells[master.cells.index(test) + 1 :] if c.nbgrader]
        nexts = (i for i, step in enumerate(steps) if i > answer_at and step.original in later)
        steps.insert(next(nexts, len(steps)), Step(original=test, is_test=True))
    steps[:] = [step for step in steps if step is kept or step not in copies]


def _visible_check(step: Step) -> list[Step]:
    test = step.original
    if not (step.is_test and test):
        return []
    return [Step(f"check({name!r}, {function})", test) for name, function in test.judged.items()]


def _blank_copies(cells: list[Matched]) -> list[Matched]:
    """The unanswered copies of an answer cell that has an answered copy too."""
    answered = {cell.original for cell in cells if cell.role == "answer" and cell.own}
    return [cell for cell in cells if cell.original in answered and not cell.own]


def _needless_demonstrations(master: Master, cells: list[Matched]) -> list[Matched]:
    """The unit's own unedited demonstrations, unless other code uses a name that they set."""
    ours = [
        cell
        for cell in cells
        if cell.original
        and cell.original.id in master.shipped_ids
        and cell.role == "demonstration"
        and not cell.own
    ]
    others = [s for cell in cells if cell not in ours for s in cell.statements]
    others += [
        s for c in master.cells if c.role in ("locked", "test") for s in statements(c.source)
    ]
    bound = {name for cell in ours for statement in cell.statements for name in statement.binds}
    return [] if any(statement.names & bound for statement in others) else ours
