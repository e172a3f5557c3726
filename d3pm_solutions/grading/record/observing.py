"""Takes into the record what has changed in the masters and in submitted/."""

import hashlib
from collections.abc import Collection
from dataclasses import replace

from course.errors import InputError
from d3pm_solutions.assignment import links
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.grading.intake.taking import numbered
from d3pm_solutions.grading.policy.hand_ins import in_order
from d3pm_solutions.grading.record import store
from d3pm_solutions.grading.record.facts import (
    COURSE,
    Cell,
    HandIn,
    Marking,
    Mend,
    Notebook,
    Outbox,
    Scheme,
    Settings,
    Typed,
    When,
)
from d3pm_solutions.grading.record.journal import Record
from d3pm_solutions.grading.results import Note
from d3pm_solutions.lms.people import Sender

_PUT_BACK = Note("review", "an earlier hand-in was put back in submitted/, in place of the latest")


def scheme_of(assignment: Assignment, known: Scheme) -> Scheme:
    """A master that has a new name is followed by its cells, and so is a week's link to it."""
    _relink(assignment, known)
    masters, origins = assignment.masters, {p.stem: a for a, p in assignment.borrowed.values()}
    names = {each.name: each.names for each in known.notebooks}
    gone = [each for each in known.notebooks if each.name not in {m.name for m in masters}]
    notebooks = []
    for master in masters:
        former = [each for each in gone if master.name not in names and _is_same(each, master)][:1]
        gone = [each for each in gone if each not in former]
        its_names = names.get(master.name) or (*(former[0].names if former else ()), master.name)
        cells = (Cell(c.grade_id, c.name, c.points, c.role == "test") for c in master.graded)
        notebooks.append(
            Notebook(its_names, tuple(cells), origins.get(master.name, assignment.name))
        )
    code = [
        [(c.id, c.source, c.released, c.nbgrader) for c in m.cells if c.role != "prose"]
        for m in masters
    ]
    beside = sorted({n: data for master in masters for n, data in master.files.items()}.items())
    return Scheme(tuple(notebooks), hashlib.sha256(repr((code, beside)).encode()).hexdigest())


def _is_same(notebook: Notebook, master: Master) -> bool:
    ours, theirs = {cell.id for cell in notebook.cells}, {cell.grade_id for cell in master.graded}
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def _relink(assignment: Assignment, known: Scheme) -> None:
    origins = links.origins(assignment.source)
    for notebook in known.notebooks:
        if (file := f"{notebook.name}.ipynb") in origins.keys() - assignment.borrowed.keys():
            lender = Assignment(assignment.course, origins[file])
            found = [master.name for master in lender.masters if _is_same(notebook, master)]
            if len(found) == 1:
                origins[f"{found[0]}.ipynb"] = origins.pop(file)
                assignment.borrow(origins)


def require_graded_masters(
    record: Record, before: Record, name: str, without: Collection[str], is_reassigned: bool
) -> None:
    """Refuses a notebook or a cell that has gone from under its marks, unless that was asked."""
    now = {each.names[0]: each for each in record.get(Scheme, name).notebooks}
    for notebook in before.get(Scheme, name).notebooks if record.every(Marking, name) else ():
        key, cure = notebook.names[0], f"d3pm grade --assignment {name} --without {notebook.name}"
        if key not in now and notebook.name in without:
            continue
        if key not in now and notebook.cells and not is_reassigned:
            raise InputError(
                f"{notebook.name} has been graded in {name}, and is no longer in "
                f"source/{notebook.origin or name}. Put it back, or take its marks out with: {cure}"
            )
        gone = {c.id for c in notebook.cells} - {
            c.id for c in (now[key].cells if key in now else ())
        }
        for student, typed in record.every(Typed, name).items():
            for cell, entry in typed.entries.get(key, {}).items():
                if cell in gone and (entry.score is not None or entry.extra):
                    raise InputError(
                        f"{cell} would no longer be in {name}, but was marked by hand for "
                        f"{student}. Keep it with 0 points, or clear that mark first"
                    )


def submitted(
    record: Record, before: Record, assignment: Assignment, notes: tuple[Note, ...] = ()
) -> dict[str, str]:
    """Returns the digest of each folder. A new hand-in there gets the `notes`.

    A folder with a later timestamp is a new hand-in, from `nbgrader collect`. Any other change
    is somebody's mend of the latest one.
    """
    name, taken, digests = assignment.name, in_order(before, assignment.name), {}
    unwritten = before.get(Outbox, COURSE).folders.get(name, {})
    for student in assignment.students():
        found = store.of_folder(assignment.submitted(student), before.get(Settings, name).encoding)
        store.keep(assignment, student, found)
        digests[student], known = found.digest, taken.get(student, [])
        if found.digest in (unwritten.get(student), *(each.files for each in known[-1:])):
            continue
        then = known[-1].when.timestamp if known else None
        if not known or (then and found.timestamp and then < found.timestamp):
            when, its_notes = When(timestamp=found.timestamp), (*notes, *found.notes)
            new = HandIn(student, Sender(student), found.digest, found.digest, when)
            new = numbered(replace(new, notes=its_notes), known)
            record.observe(name, new, new.key)
        else:
            doubt = [_PUT_BACK] if any(found.digest == each.files for each in known) else []
            mend = Mend(found.digest, found.timestamp, (*found.notes, *doubt))
            record.observe(name, mend, known[-1].key)
    return digests
