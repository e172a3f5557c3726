"""Decides by content which master each handed-in notebook is, and which copies matter."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from d3pm_solutions.grading.intake.notebook_file import Notebook
from d3pm_solutions.grading.masters import Master
from d3pm_solutions.grading.repair.matching import match
from d3pm_solutions.grading.repair.timeline import Timeline
from d3pm_solutions.grading.repair.written import written_answer


@dataclass(frozen=True)
class Copy:
    """A notebook, read as one of the masters."""

    notebook: Notebook
    timeline: Timeline
    is_guest: bool = False  # it is mainly a copy of another master

    @cached_property
    def work(self) -> frozenset[str]:
        """All that the student wrote for a mark, or that such work may use. Empty for a blank."""
        timeline = self.timeline
        questions = (cell for cell in timeline.master.cells if cell.role == "written")
        texts = {written_answer(timeline, question)[0] for question in questions} - {""}
        own = [step for step in timeline.steps if step.own and not step.statement.blank]
        in_answers = any(timeline.cells[int(step.at)].role == "answer" for step in own)
        if not (texts or timeline.definitions or in_answers):
            return frozenset()
        return frozenset(texts | {step.statement.form for step in own})

    @property
    def is_borrowed(self) -> bool:
        """Whether its answers may be only helpers, typed into another notebook for use there."""
        return self.is_guest and all(cell.role != "answer" for cell in self.timeline.cells)

    @property
    def is_renamed(self) -> bool:
        return PurePosixPath(self.notebook.path).name != f"{self.timeline.master.name}.ipynb"


def identify(
    notebooks: list[Notebook], masters: list[Master]
) -> tuple[dict[str, list[Copy]], list[Notebook]]:
    """The copies of each master, by its name, and the notebooks that are none of them."""
    copies: dict[str, list[Copy]] = {master.name: [] for master in masters}
    homes = [_home(notebook, masters) for notebook in notebooks]
    for notebook, home in zip(notebooks, homes, strict=True):
        if home:
            copies[home.name].append(_read_as(notebook, home))
    # Several notebooks may have been pasted into one.
    for master in masters:
        if not any(copy.work for copy in copies[master.name]):
            others = (
                n for n, home in zip(notebooks, homes, strict=True) if home and home is not master
            )
            guests = [_read_as(n, master) for n in others if _defined(n) & master.answers.keys()]
            copies[master.name] += [
                replace(g, is_guest=True) for g in guests if _is_pasted(g, masters)
            ]
    return copies, [n for n, home in zip(notebooks, homes, strict=True) if home is None]


def contenders(copies: list[Copy]) -> list[Copy]:
    """The copies whose work no other copy contains. Of equal ones, that with the master's name."""
    kept: list[Copy] = []
    for copy in sorted(copies, key=lambda copy: (-len(copy.work), copy.is_renamed)):
        if not any(_contains(other, copy) for other in kept):
            kept.append(copy)
    return kept


def _contains(larger: Copy, smaller: Copy) -> bool:
    def counted(copy: Copy) -> set[object]:
        return {
            binding and binding.form
            for name, definition in copy.timeline.definitions.items()
            for binding in [copy.timeline.binding(name, definition.at)]
        }

    return smaller.work <= larger.work and counted(smaller) <= counted(larger)


def _read_as(notebook: Notebook, master: Master) -> Copy:
    return Copy(notebook, Timeline(master, match(notebook, master)))


def _home(notebook: Notebook, masters: list[Master]) -> Master | None:
    """The master with most answers in the notebook. Its label and file name only break a tie."""
    labels = {label for cell in notebook.cells for label in (cell.grade_id, *cell.ids)}
    defined = _defined(notebook)

    def evidence(master: Master) -> tuple[int, bool, bool]:
        ours = {cell.grade_id for cell in master.cells if cell.is_graded or cell.role == "answer"}
        count = len(ours & labels) + len(defined & master.answers.keys())
        named = PurePosixPath(notebook.path).stem == master.name
        return count, notebook.claims_to_be == master.name, named

    best = max(masters, key=evidence)
    return best if any(evidence(best)) else None


def _defined(notebook: Notebook) -> set[str]:
    code = (cell.source for cell in notebook.cells if cell.is_code and not cell.is_setup)
    return {
        a or b
        for source in code
        for a, b in re.findall(r"(?m)^[ \t]*def\s+(\w+)|^(\w+) *= *lambda", source)
    }


def _is_pasted(guest: Copy, masters: list[Master]) -> bool:
    """Whether it holds an answer of the student's own, and not a function that we supplied."""
    ours = {form for master in masters for cell in master.cells for form in cell.forms}
    timeline = guest.timeline
    bindings = (timeline.binding(name, found.at) for name, found in timeline.definitions.items())
    return any(binding and binding.form not in ours for binding in bindings)
