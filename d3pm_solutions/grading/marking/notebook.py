"""Marks one notebook: a run from the top, and a second reading if that loses marks."""

from contextlib import closing

from d3pm_solutions.assignment.masters import MasterCell
from d3pm_solutions.grading.intake.contents import Contents
from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.marking import doubts
from d3pm_solutions.grading.marking.second_reading import read_again
from d3pm_solutions.grading.marking.shell import Conditions, Run
from d3pm_solutions.grading.marking.verdicts import MAX_SHOWN, as_mark, mark_test, unattempted
from d3pm_solutions.grading.repair.copies import Copy
from d3pm_solutions.grading.repair.own_files import gathered, lay_out
from d3pm_solutions.grading.repair.run_order import run_order
from d3pm_solutions.grading.repair.written_answers import written_answer
from d3pm_solutions.grading.results import Mark, Note, about


def mark_notebook(
    copy: Copy, contents: Contents, conditions: Conditions
) -> tuple[list[Mark], list[Note]]:
    """A mark for each graded cell of the master, in its order."""
    tested, notes = _run(copy, contents, conditions) if copy.work else ({}, [])
    marks = []
    for cell in copy.master.graded:
        if cell.role == "test":
            marks.append(tested.get(cell) or as_mark(copy.master, cell, unattempted(cell)))
        else:
            mark, found = _for_a_person(copy, cell)
            marks.append(mark)
            notes += about([mark], found)
    return marks, list(dict.fromkeys(notes))


def _run(
    copy: Copy, contents: Contents, conditions: Conditions
) -> tuple[dict[MasterCell, Mark], list[Note]]:
    master, steps = copy.master, run_order(copy.master, copy.cells)
    folder, notes = lay_out(copy, contents, room=conditions.limits.disk_mb * MB // 4)
    marks: dict[MasterCell, Mark] = {}
    if_lost: dict[MasterCell, list[Note]] = {}
    with closing(Run(steps, folder, conditions, list(master.answers))) as run:
        for at, step in enumerate(steps):
            if step.is_test and (test := step.original):
                run.advance(at)
                marks[test] = mark_test(run, master, test, conditions)
                notes += about([marks[test]], doubts.about_the_answer(run, copy, test))
                if_lost[test] = doubts.about_a_loss(run, copy, test, marks[test])
                run.judged(step)
    lost = {test: mark for test, mark in marks.items() if mark.points < mark.max}
    notes += about(lost.values() or marks.values(), doubts.about_the_run(run, copy))
    if lost:
        misplaced = doubts.lacked_a_file(run) and gathered(folder) != folder
        folder = gathered(folder) if misplaced else folder
        left_out = any(step.is_own for step in run.left_out)
        raised, untried = read_again(copy, steps, folder, lost, conditions, left_out)
        for test, mark in lost.items():
            if test in raised:
                marks[test], note = raised[test]
                notes += about([mark], [note, *([doubts.MOVED_FILES] if misplaced else [])])
            if marks[test].points == mark.points:
                notes += about([mark], if_lost[test])
            if test in untried:
                notes += about([mark], [doubts.never_reached(test)])
    return marks, notes


def _for_a_person(copy: Copy, cell: MasterCell) -> tuple[Mark, list[Note]]:
    is_question = cell.role == "written"
    text, notes = written_answer(copy.master, copy.cells, cell) if is_question else ("", [])
    waits = bool(text or notes) if is_question else bool(copy.cells)
    status, shown = "written" if waits else "unattempted", text[:MAX_SHOWN]
    name = copy.master.name
    return Mark(name, cell.grade_id, cell.name, False, 0, cell.points, status, answer=shown), notes
