"""Finds an answer that a person marks, wherever near its question the student typed it."""

from d3pm_solutions.grading.masters import MasterCell
from d3pm_solutions.grading.repair.matching import Matched, squeezed
from d3pm_solutions.grading.repair.timeline import Timeline
from d3pm_solutions.grading.results import Note


def written_answer(timeline: Timeline, question: MasterCell) -> tuple[str, list[Note]]:
    """The student's text, which is empty if they wrote none, and how it was found."""
    master, name = timeline.master, question.grade_id
    stubs = [question.released, *(t.get(question.id, "") for t in master.translations.values())]
    blanks = {"", *map(squeezed, stubs)}

    def texts(cells: list[Matched]) -> list[str]:
        return [c.cell.source for c in cells if squeezed(c.cell.source) not in blanks]

    in_place = texts([cell for cell in timeline.cells if cell.original is question])
    nearby = texts([cell for cell in _added_near(timeline, question) if _is_like(cell, question)])
    if in_place:
        has_picture = "(attachment:" in in_place[-1] or "data:image/" in in_place[-1]
        doubt = f"{name} has a picture, which only the notebook in submitted/ shows"
        return in_place[-1], [Note("review", doubt)] if has_picture else []
    if nearby:
        return "\n\n".join(nearby), [Note("repaired", f"{name} was found beside its question")]
    elsewhere = texts([c for at, c in enumerate(timeline.cells) if timeline.is_own_prose(at)])
    if elsewhere:
        doubt = f"{name} is blank, but the student wrote text elsewhere in the notebook"
        return "", [Note("review", doubt)]
    return "", []


def _added_near(timeline: Timeline, question: MasterCell) -> list[Matched]:
    """The added cells between the master's cells on either side of the answer's place."""
    order = [cell.id for cell in timeline.master.cells]
    near, previous = [], -1
    before = [c.id for c in timeline.master.cells if timeline.places_of(c)]
    place = order.index(question.id)
    opening = max((order.index(each) for each in before if order.index(each) < place), default=-1)
    for cell in timeline.cells:
        if cell.original:
            previous = order.index(cell.original.id)
        elif previous in (opening, place):
            near.append(cell)
    return near


def _is_like(cell: Matched, question: MasterCell) -> bool:
    """Prose in a code cell is either all comments or no Python."""
    is_prose = all(statement.error or statement.blank for statement in cell.statements)
    return cell.cell.is_code if question.is_code else is_prose
