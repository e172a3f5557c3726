"""Says which of a master's cells each of a student's cells is, or is a copy of."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from d3pm_solutions.grading.intake.notebook_file import Cell, Notebook
from d3pm_solutions.grading.masters import Master, MasterCell
from d3pm_solutions.grading.repair.statements import Statement, statements
from d3pm_solutions.grading.results import Note

_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Matched:
    cell: Cell
    original: MasterCell | None  # None for a cell that the student added

    @property
    def role(self) -> str:
        return self.original.role if self.original else "added"

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.cell.source) if self.cell.is_code else ()

    @cached_property
    def own_statements(self) -> list[Statement]:
        ours = self.original.forms if self.original else ()
        return [statement for statement in self.statements if statement.form not in ours]


def match(notebook: Notebook, master: Master) -> list[Matched]:
    """The student's cells in their order, without those that `d3pm release` put in."""
    by_grade_id = {cell.grade_id: cell for cell in master.cells if cell.grade_id}
    by_id = {cell.id: cell for cell in master.cells}
    by_text = _by_text(master)
    supplied = set(map(squeezed, master.added_by_release))
    matched = []
    for cell in notebook.cells:
        if cell.is_setup or squeezed(cell.source) in supplied:
            continue
        original = (
            by_grade_id.get(cell.grade_id)
            or next((by_id[each] for each in cell.ids if each in by_id), None)
            or by_text.get(squeezed(cell.source))
        )
        if original and original.role == "answer" and not cell.is_code:
            cell = replace(cell, is_code=True, source=_FENCE.sub("", cell.source))
        matched.append(Matched(cell, original))
    # A bare `check(…)` cell stands for its test only where the test itself was not recognised.
    lost = [
        c for c in master.cells if c.role == "test" and all(m.original is not c for m in matched)
    ]
    return [m if m.original else Matched(m.cell, _test_in(m, lost)) for m in matched]


def repairs(notebook: Notebook, master: Master, matched: list[Matched]) -> list[Note]:
    """What had to be put right about the cells that the master supplies."""
    found: dict[str, list[str]] = {}
    answer_at = -1
    for original in master.cells:
        places = [i for i, m in enumerate(matched) if m.original is original]
        copies = [matched[i] for i in places]
        faults = {
            "copied more than once": bool(original.nbgrader) and len(copies) > 1,
            "without nbgrader's metadata, and recognised otherwise": any(
                m.cell.grade_id != original.grade_id for m in copies if original.nbgrader
            ),
        }
        if original.role == "answer":
            answer_at = places[0] if places else -1
            faults["turned into text, and read as code"] = any(
                m.cell not in notebook.cells for m in copies
            )
        if original.role in ("test", "locked"):
            faults["missing, and restored"] = not copies
            faults["edited, and restored"] = any(_is_overridden(m, original) for m in copies)
        if original.role == "test":
            faults["moved above the answer, and put back"] = bool(places) and places[-1] < answer_at
        for fault in (fault for fault, present in faults.items() if present):
            found.setdefault(fault, []).append(original.grade_id)
    return [Note("repaired", f"cells {fault}: {', '.join(ids)}") for fault, ids in found.items()]


def squeezed(text: str) -> str:
    return "".join(text.split())


def _is_overridden(copy: Matched, original: MasterCell) -> bool:
    """Adding to a locked cell needs no repair. Taking from it does, as does editing a test."""
    theirs = {statement.form for statement in copy.statements}
    lost = any(statement.form not in theirs for statement in statements(original.released))
    return lost or (original.role == "test" and bool(copy.own_statements))


def _by_text(master: Master) -> dict[str, MasterCell]:
    texts: dict[str, MasterCell] = {}
    for cell in master.cells:
        translated = [edition.get(cell.id, "") for edition in master.translations.values()]
        # A model answer is not looked for: a student's answer may be the very same.
        full = [] if cell.role in ("answer", "written") else [cell.source]
        texts |= {squeezed(text): cell for text in (cell.released, *full, *translated) if text}
    return texts


def _test_in(added: Matched, tests: list[MasterCell]) -> MasterCell | None:
    forms = {statement.form for statement in added.statements}
    if any(statement.kind == "function" for statement in added.statements):
        return None
    checks = ((t, f"check({e!r}, {name})") for t in tests for e, name in t.judged.items())
    return next((test for test, check in checks if check in forms), None)
