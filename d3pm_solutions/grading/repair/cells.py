"""Says which of a master's cells each of a student's cells is, or is a copy of."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.assignment.statements import Statement, statements
from d3pm_solutions.grading.intake.notebook_file import Cell, Notebook
from d3pm_solutions.grading.results import Note

_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Matched:
    cell: Cell
    original: MasterCell | None  # None for a cell that the student added

    @property
    def role(self) -> str:
        return self.original.role if self.original else "setup" if self.cell.is_setup else "added"

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.cell.source) if self.cell.is_code else ()

    @cached_property
    def own(self) -> list[Statement]:
        """The statements that the student wrote, apart from stubs."""
        ours = self.original.forms if self.original else ()
        theirs = (s for s in self.statements if s.form not in ours and not s.is_stub)
        return [s for s in theirs if not (self.cell.is_setup and _sets_up(s))]

    def defines(self, name: str) -> bool:
        """Whether the student's text has a `def` of this name, whether or not it would run."""
        return any(re.search(rf"(?m)^\s*def\s+{name}\b", s.text) for s in self.own)


def match(notebook: Notebook, master: Master) -> list[Matched]:
    """By nbgrader's metadata, then by id, then by text, and for an answer by the name defined."""
    by_grade_id = {cell.grade_id: cell for cell in master.cells if cell.grade_id}
    by_id = {cell.id: cell for cell in master.cells}
    by_text = _by_text(master)
    quizzes = (texts[i] for texts in master.editions.values() for i in texts.keys() - by_id.keys())
    added_by_release = set(map(squeezed, quizzes))
    matched = []
    for cell in notebook.cells:
        if squeezed(cell.source) in added_by_release:
            continue
        original = (
            by_grade_id.get(cell.grade_id)
            or next((by_id[each] for each in cell.ids if each in by_id), None)
            or by_text.get(squeezed(cell.source))
        )
        matched.append(Matched(cell, original))
    for at, each in enumerate(matched):
        if each.original and each.role == "answer" and not each.cell.is_code:
            # Beside a version that runs, an answer that was turned into text has been put aside.
            live = (
                m for m in matched if m.original is each.original or m.defines(each.original.name)
            )
            if not any(m.own for m in live):
                code = replace(each.cell, is_code=True, source=_FENCE.sub("", each.cell.source))
                matched[at] = Matched(code, each.original)
    for name, original in ((name, cell) for cell in master.cells for name in cell.answers):
        if all(each.original is not original for each in matched):
            found = [i for i, m in enumerate(matched) if m.role == "added" and m.defines(name)]
            for at in found[:1]:
                matched[at] = Matched(matched[at].cell, original)
    return matched


def copies_of(original: MasterCell, cells: list[Matched]) -> list[Matched]:
    return [cell for cell in cells if cell.original is original]


def repairs(notebook: Notebook, master: Master, matched: list[Matched]) -> list[Note]:
    """What had to be put right about the cells that the master supplies."""
    found: dict[str, list[str]] = {}
    answer_at = -1
    for original in (cell for cell in master.cells if cell.nbgrader):
        copies = copies_of(original, matched)
        faults = {
            "copied more than once": len(copies) > 1,
            "without nbgrader's metadata, and recognised otherwise": any(
                m.cell.grade_id != original.grade_id for m in copies
            ),
        }
        if original.role == "answer":
            answer_at = matched.index(copies[0]) if copies else -1
            faults["turned into text, and read as code"] = any(
                m.cell not in notebook.cells for m in copies
            )
        if original.role in ("test", "locked"):
            faults["missing, and restored"] = not copies
            faults["edited, and restored"] = any(
                not holds(m, original) or (original.role == "test" and m.own) for m in copies
            )
        if original.role == "test" and copies:
            faults["moved above the answer, and put back"] = matched.index(copies[-1]) < answer_at
        for fault in (fault for fault, present in faults.items() if present):
            found.setdefault(fault, []).append(original.grade_id)
    return [Note("repaired", f"cells {fault}: {', '.join(ids)}") for fault, ids in found.items()]


def holds(cell: Matched, original: MasterCell) -> bool:
    """Whether a cell has every statement that the master's was handed out with."""
    theirs = {statement.form for statement in cell.statements}
    return all(statement.form in theirs for statement in statements(original.released))


def squeezed(text: str) -> str:
    return "".join(text.split())


def _sets_up(statement: Statement) -> bool:
    names = statement.names
    return bool(names & {"_find_kit", "_unpack_kit"}) or names == {"course"}


@lru_cache(maxsize=64)
def _by_text(master: Master) -> dict[str, MasterCell]:
    texts: dict[str, MasterCell] = {}
    for cell in master.cells:
        # A model answer is not looked for: a student's answer may be the very same.
        full = [] if cell.role in ("answer", "written") else [cell.source]
        texts |= {squeezed(text): cell for text in (*master.wordings(cell), *full) if text}
    return texts
