"""A notebook's code in the order that it would run, and where in it each answer is defined."""

from dataclasses import dataclass
from functools import cached_property

from d3pm_solutions.grading.masters import Master, MasterCell
from d3pm_solutions.grading.repair.matching import Matched, squeezed
from d3pm_solutions.grading.repair.statements import Statement, statements


@dataclass(frozen=True, eq=False)
class Step:
    statement: Statement
    at: float  # the index of the student's cell; a restored cell lies between two
    own: bool  # whether the student wrote it
    locked: bool = False


@dataclass(frozen=True)
class Definition:
    """The cell whose definition of a name counts, and one that might have been meant instead."""

    at: int
    rival: int | None
    versions: tuple[int, ...]


@dataclass(frozen=True)
class Timeline:
    master: Master
    cells: list[Matched]

    @cached_property
    def steps(self) -> list[Step]:
        steps, previous = [], -1.0
        for original in self.master.cells:
            places = self.places_of(original)
            previous = places[0] if places else previous + 0.001
            if original.role == "locked":
                steps += [Step(s, previous, False, True) for s in statements(original.source)]
        for at, cell in enumerate(self.cells):
            ours = cell.original.forms if cell.original else ()
            steps += [Step(s, at, s.form not in ours) for s in _kept(cell)]
        return sorted(steps, key=lambda step: step.at)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """Only of the names that have been answered."""
        found = {name: self._definition(name) for name in self.master.answers}
        return {name: definition for name, definition in found.items() if definition}

    def places_of(self, original: MasterCell) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell.original is original]

    def tested_at(self, tests: list[MasterCell], after: int) -> float:
        """Where the student would have run a test: its own cell, or above the next exercise."""
        if own := [at for test in tests for at in self.places_of(test) if at > after]:
            return min(own)
        for at in range(after + 1, len(self.cells)):
            cell = self.cells[at]
            if cell.role in ("answer", "test") and cell.original is not self.cells[after].original:
                return at - 0.5
        return len(self.cells)

    def is_own_prose(self, at: int) -> bool:
        """Whether a cell is text that the student added, or prose of ours that they wrote on in."""
        matched = self.cells[at]
        if matched.cell.is_code or matched.role not in ("added", "prose"):
            return False
        if matched.original is None:
            return True
        editions = [each.get(matched.original.id, "") for each in self.master.translations.values()]
        ours, text = (
            map(squeezed, [matched.original.released, *editions]),
            squeezed(matched.cell.source),
        )
        return len(text) > 20 + max(map(len, ours))

    def binding(self, name: str, at: int) -> Statement | None:
        """The last statement in a cell with which the student gives `name` a meaning."""
        own = self.cells[at].own_statements
        return next(
            (s for s in reversed(own) if name in s.binds and not s.blank and not s.trial), None
        )

    def _definition(self, name: str) -> Definition | None:
        original = self.master.answers[name]
        bindings = {at: s for at in range(len(self.cells)) if (s := self.binding(name, at))}
        copies = [at for at in bindings if self.cells[at].original is original]
        retyped = [at for at, s in bindings.items() if s.kind in ("function", "broken")]
        versions = sorted({*copies, *retyped}) or list(bindings)
        if not versions:
            return None
        tests = [test for test in self.master.cells if name in subjects(test, self.master)]
        last_test = max((at for test in tests for at in self.places_of(test)), default=-1)
        anchor = (copies or [at for at in versions if at < last_test] or versions)[-1]
        counts = max(at for at in versions if at < self.tested_at(tests, anchor))
        rival = versions[-1] if versions[-1] != counts else None
        if rival is None and bindings[counts].error:
            # A cell that does not compile leaves the definition before it in force.
            rival = max((at for at in versions if not bindings[at].error), default=None)
        return Definition(counts, rival, tuple(versions))


def subjects(test: MasterCell, master: Master) -> list[str]:
    """The answers that a test cell is about: those that it names, or else those just above it."""
    if test.role != "test":
        return []
    named = {*test.judged.values(), *(name for s in test.own_tests for name in s.reads)}
    above = [cell for cell in master.cells[: master.cells.index(test)] if cell.answers]
    return [name for name in master.answers if name in named] or [
        n for c in above[-1:] for n in c.answers
    ]


def _kept(cell: Matched) -> list[Statement]:
    if cell.original is None or cell.role not in ("locked", "test"):
        return list(cell.statements)
    if cell.role == "test":
        # An earlier test may make what an instructor's later test uses. Its hidden part is ours.
        ours = [s for s in cell.original.own_tests if s.binds and "d3pm_solutions" not in s.modules]
        return [*cell.own_statements, *ours]
    fixed = {name for s in statements(cell.original.source) for name in s.binds}
    return [s for s in cell.own_statements if not (s.binds and s.binds <= fixed)]
