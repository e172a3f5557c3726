"""Finds an answer that a person marks, wherever near its question the student typed it."""

from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.grading.repair.cells import Matched, copies_of, squeezed
from d3pm_solutions.grading.results import Note


def written_answer(
    master: Master, cells: list[Matched], question: MasterCell
) -> tuple[str, list[Note]]:
    """The student's text, which is empty if they wrote none, and how it was found."""
    name, blanks = question.grade_id, {"", *map(squeezed, master.wordings(question))}

    def texts(found: list[Matched]) -> list[str]:
        return [c.cell.source for c in found if squeezed(c.cell.source) not in blanks]

    if in_place := texts(copies_of(question, cells)):
        has_picture = "(attachment:" in in_place[-1] or "data:image/" in in_place[-1]
        doubt = f"{name} has a picture, which only the notebook in submitted/ shows"
        return in_place[-1], [Note("review", doubt)] if has_picture else []
    if nearby := texts([c for c in _added_near(master, cells, question) if _is_like(c, question)]):
        return "\n\n".join(nearby), [Note("repaired", f"{name} was found beside its question")]
    if texts([cell for cell in cells if is_own_prose(master, cell)]):
        doubt = f"{name} is blank, but the student wrote text elsewhere in the notebook"
        return "", [Note("review", doubt)]
    return "", []


def is_own_prose(master: Master, matched: Matched) -> bool:
    """Whether a cell is text that the student added, or prose of ours that they wrote on in."""
    if matched.cell.is_code or matched.role not in ("added", "prose"):
        return False
    if matched.original is None:
        return True
    longest = max(len(squeezed(text)) for text in master.wordings(matched.original))
    return len(squeezed(matched.cell.source)) > 20 + longest


def _added_near(master: Master, cells: list[Matched], question: MasterCell) -> list[Matched]:
    """The added cells between the master's cells on either side of the answer's place."""
    present = [c for c in master.cells[: master.cells.index(question)] if copies_of(c, cells)]
    near, previous = [], None
    for cell in cells:
        if cell.original:
            previous = cell.original
        elif cell.role == "added" and previous in (question, present[-1] if present else None):
            near.append(cell)
    return near


def _is_like(cell: Matched, question: MasterCell) -> bool:
    """Prose in a code cell is either all comments or no Python."""
    is_prose = all(s.is_stub or not s.is_python for s in cell.statements)
    return cell.cell.is_code if question.is_code else is_prose
