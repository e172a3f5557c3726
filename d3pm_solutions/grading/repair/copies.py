"""Decides by content which master each handed-in notebook is a copy of."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.grading.intake.notebook_file import Notebook
from d3pm_solutions.grading.repair.cells import Matched, match
from d3pm_solutions.grading.repair.written_answers import written_answer


@dataclass(frozen=True, eq=False)
class Copy:
    """A notebook, read as one of the masters."""

    notebook: Notebook
    master: Master
    is_guest: bool = False  # it is mainly a copy of another master

    @cached_property
    def cells(self) -> list[Matched]:
        return match(self.notebook, self.master)

    @cached_property
    def work(self) -> tuple[str, ...]:
        """All the code and written answers that the student typed. Empty for a blank."""
        questions = (cell for cell in self.master.cells if cell.role == "written")
        texts = (written_answer(self.master, self.cells, question)[0] for question in questions)
        return (*(s.form for cell in self.cells for s in cell.own), *filter(None, texts))

    @property
    def is_borrowed(self) -> bool:
        """Whether its answers may be only helpers, typed into another notebook for use there."""
        labels = {label for cell in self.notebook.cells for label in (cell.grade_id, *cell.ids)}
        return self.is_guest and labels.isdisjoint(c.grade_id for c in self.master.answers.values())

    @property
    def is_renamed(self) -> bool:
        return PurePosixPath(self.notebook.path).name != f"{self.master.name}.ipynb"


def identify(
    notebooks: list[Notebook], masters: list[Master]
) -> tuple[dict[str, list[Copy]], list[Notebook]]:
    """The copies of each master, by its name, and the notebooks that are none of them."""
    homes = [(notebook, _home(notebook, masters)) for notebook in notebooks]
    copies = {m.name: [Copy(n, m) for n, home in homes if home is m] for m in masters}
    # Several notebooks may have been pasted into one.
    for master in (m for m in masters if not any(copy.work for copy in copies[m.name])):
        others = (n for n, home in homes if home not in (None, master))
        guests = (Copy(n, master, True) for n in others if _defined(n) & master.answers.keys())
        copies[master.name] += [guest for guest in guests if _has_an_answer(guest, masters)]
    return copies, [notebook for notebook, home in homes if home is None]


def masters_in(notebooks: list[Notebook], masters: list[Master]) -> set[str]:
    """The names of the masters that these are mainly copies of."""
    return {home.name for each in notebooks if (home := _home(each, masters))}


def distinct(copies: list[Copy]) -> list[Copy]:
    """Drops blank copies, and repeats within a folder. The most worked come first, and on a tie
    the one with the master's file name."""
    kept: dict[object, Copy] = {}
    for copy in sorted(copies, key=lambda copy: (-len(copy.work), copy.is_renamed)):
        if copy.work or not kept:
            order = tuple(len(c.own) or -1 for c in copy.cells if c.own or c.role == "test")
            kept.setdefault((copy.work, order, PurePosixPath(copy.notebook.path).parent), copy)
    return list(kept.values())


def _home(notebook: Notebook, masters: list[Master]) -> Master | None:
    """The master with most cells in the notebook. Its label and file name only break a tie."""
    labels = {label for cell in notebook.cells for label in (cell.grade_id, *cell.ids)}
    defined = _defined(notebook)

    def evidence(master: Master) -> tuple[int, bool, bool]:
        ours = {cell.grade_id for cell in master.cells if cell.is_graded or cell.role == "answer"}
        count = len(ours & labels) + len(defined & master.answers.keys())
        named = PurePosixPath(notebook.path).stem == master.name
        return count, notebook.claims_to_be == master.name, named

    best = max(masters, key=evidence)
    if (rivals := [m for m in masters if evidence(m)[0]])[1:]:  # answers were pasted in
        best = max(
            rivals, key=lambda m: (len({c.original for c in match(notebook, m)}), evidence(m))
        )
    # Another assignment's notebook may well have a helper with the name of an answer.
    is_anothers = notebook.claims_to_be not in ("", *(master.name for master in masters))
    if is_anothers and labels.isdisjoint(cell.grade_id for cell in best.answers.values()):
        return None
    return best if any(evidence(best)) else None


def _defined(notebook: Notebook) -> set[str]:
    code = "\n".join(cell.source for cell in notebook.cells if cell.is_code)
    return {a or b for a, b in re.findall(r"(?m)^[ \t]*def\s+(\w+)|^(\w+) *= *lambda", code)}


def _has_an_answer(guest: Copy, masters: list[Master]) -> bool:
    """Whether it defines an answer in the student's own words, and not in ours."""
    ours = {form for master in masters for cell in master.cells for form in cell.forms}
    own = (s for cell in guest.cells for s in cell.own if s.form not in ours)
    return any(statement.binds & guest.master.answers.keys() for statement in own)
