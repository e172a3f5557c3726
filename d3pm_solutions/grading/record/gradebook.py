"""Sets nbgrader's own tables by the record, so that the formgrader and its commands agree."""

from collections.abc import Mapping, Sequence
from typing import Any

import nbformat
import sqlalchemy as sql
from nbgrader import api
from nbgrader.utils import compute_checksum

from d3pm_solutions.assignment.masters import MasterCell
from d3pm_solutions.grading.policy.identity import known_as, names_agree
from d3pm_solutions.grading.policy.totals import Standing
from d3pm_solutions.grading.record.facts import Deadline

Cells = Mapping[str, Sequence[MasterCell]]  # those that nbgrader knows, by their notebook's name

_TABLES = api.Base.metadata.tables
_ASSIGNMENT, _NOTEBOOK, _CELL = (_TABLES[name] for name in ("assignment", "notebook", "base_cell"))
_SUBMISSION, _COPY = _TABLES["submitted_assignment"], _TABLES["submitted_notebook"]
_GRADE, _COMMENT, _STUDENT = _TABLES["grade"], _TABLES["comment"], _TABLES["student"]
_KINDS = {  # of cell, with its table and the roles that it stands for
    "GradeCell": ("grade_cells", ("test", "written")),
    "SolutionCell": ("solution_cells", ("answer", "written")),
    "TaskCell": ("task_cells", ("task",)),
}


def has_submissions(database: sql.Connection, assignment: str) -> bool:
    query = sql.select(_SUBMISSION.c.id).join(_ASSIGNMENT).where(_ASSIGNMENT.c.name == assignment)
    return sql.inspect(database).has_table(_SUBMISSION.name) and bool(database.scalar(query))


def mirror(
    rows: "Rows",
    course_id: str,
    name: str,
    cells: Cells,
    deadline: Deadline,
    standings: list[Standing],
) -> None:
    """Makes an assignment's rows say what the record does. nbgrader refuses once work is in."""
    course = _TABLES["course"]
    rows.set(course, course.c.id == course_id, ["id"], {(course_id,): {}})
    wanted: dict[Any, dict[str, Any]] = {(name,): {"duedate": deadline.at}}
    ids = rows.set(_ASSIGNMENT, _ASSIGNMENT.c.name == name, ["name"], wanted, course_id=course_id)
    assignment = ids[(name,)]
    notebook_ids, cell_ids = _mirror_masters(rows, assignment, cells)

    graded = {each.submission: each for each in standings if each.seed is not None}
    rows.set(_STUDENT, sql.true(), ["id"], {(each,): {} for each in graded}, keeps_others=True)
    wanted = {
        (assignment, s): {
            "timestamp": each.hand_ins[-1].when.timestamp,
            "extension": each.typed.extension,
        }
        for s, each in graded.items()
    }
    ours = _SUBMISSION.c.assignment_id == assignment
    submission_ids = rows.set(_SUBMISSION, ours, ["assignment_id", "student_id"], wanted)
    parts = {(s, part.notebook.name): part for s, each in graded.items() for part in each.parts}
    keys = {(s, n): (submission_ids[assignment, s], notebook_ids[n]) for s in graded for n in cells}
    wanted = {
        key: {"late_submission_penalty": ((part := parts.get(at)) and part.penalty) or None}
        for at, key in keys.items()
    }
    ours = _COPY.c.assignment_id.in_(sql.select(_SUBMISSION.c.id).where(ours))
    copy_ids = rows.set(_COPY, ours, ["assignment_id", "notebook_id"], wanted)
    grades, comments = {}, {}
    for (student, notebook), key in keys.items():
        part, copy, its_cells = parts.get((student, notebook)), copy_ids[key], cell_ids[notebook]
        entries = graded[student].typed.entries.get(
            part.notebook.names[0] if part else notebook, {}
        )
        for line in part.lines if part else ():
            cell_id = (
                its_cells.get((line.mark.cell, "GradeCell"))
                or its_cells[line.mark.cell, "TaskCell"]
            )
            grades[copy, cell_id] = {
                "auto_score": line.auto,
                "manual_score": line.entry.score,
                "extra_credit": line.entry.extra,
                "needs_manual_grade": line.score is None or line.is_outdated,
            }
        for (cell, kind), cell_id in its_cells.items():
            if kind != "GradeCell":
                comments[copy, cell_id] = {
                    "manual_comment": (cell in entries and entries[cell].comment) or None
                }
    for table, wanted in ((_GRADE, grades), (_COMMENT, comments)):
        its = table.c.notebook_id.in_(sql.select(_COPY.c.id).where(ours))
        rows.set(table, its, ["notebook_id", "cell_id"], wanted)
    rows.delete_the_rest()


def _mirror_masters(
    rows: "Rows", assignment: str, cells: Cells
) -> tuple[dict[str, str], dict[str, dict[tuple[str, str], str]]]:
    """Returns the rows' ids: of each notebook, and of its cells by their name and kind."""
    ours = _NOTEBOOK.c.assignment_id == assignment
    ids = rows.set(_NOTEBOOK, ours, ["assignment_id", "name"], {(assignment, n): {} for n in cells})
    notebooks = {name: ids[assignment, name] for name in cells}
    in_notebooks = sql.select(_NOTEBOOK.c.id).where(ours)
    typed = {
        (notebooks[name], cell.grade_id, kind): cell
        for name, its_cells in cells.items()
        for cell in its_cells
        for kind, (_table, roles) in _KINDS.items()
        if cell.role in roles
    }
    ours = _CELL.c.notebook_id.in_(in_notebooks)
    ids = rows.set(_CELL, ours, ["notebook_id", "name", "type"], {key: {} for key in typed})
    for kind, (table, _roles) in _KINDS.items():
        wanted = {
            (ids[key],): {}
            if kind == "SolutionCell"
            else {"max_score": c.points, "cell_type": _type(c)}
            for key, c in typed.items()
            if key[2] == kind
        }
        its = _TABLES[table].c.id.in_(sql.select(_CELL.c.id).where(ours))
        rows.set(_TABLES[table], its, ["id"], wanted)
    sources = {
        (notebooks[name], c.grade_id): _source(c) for name, its in cells.items() for c in its
    }
    its = _TABLES["source_cell"].c.notebook_id.in_(in_notebooks)
    rows.set(_TABLES["source_cell"], its, ["notebook_id", "name"], sources, keeps_values=True)
    by_cell = {n: {key[1:]: ids[key] for key in typed if key[0] == notebooks[n]} for n in cells}
    return notebooks, by_cell


def _source(cell: MasterCell) -> dict[str, Any]:
    locked = cell.role not in ("answer", "written")
    fields = {"cell_type": _type(cell), "source": cell.source if locked else cell.released}
    checksum = compute_checksum(
        nbformat.from_dict(fields | {"metadata": {"nbgrader": cell.nbgrader}})
    )
    return {**fields, "locked": locked, "checksum": checksum}


def _type(cell: MasterCell) -> str:
    return "code" if cell.is_code else "markdown"


def name_students(rows: "Rows", tables: dict[str, list[Standing]], gone: set[str]) -> None:
    """nbgrader has one name for an id, which an LMS may give to somebody else each week."""
    names: dict[str, dict[str, str]] = {}
    for assignment, each in (
        (a, s) for a, table in tables.items() for s in table if s.seed is not None
    ):
        own = next((r.group if each.owners.is_group else r.name for r in each.owners.rows), "")
        if name := own or known_as(each.hand_ins)[1]:
            names.setdefault(each.submission, {})[assignment] = name
    wanted = {}
    for student, by_assignment in names.items():
        *others, name = by_assignment.values()
        first, _space, last = name.rpartition(" ")  # the formgrader shows "last, first"
        if not all(names_agree(name, other) for other in others):
            first, last = "", "; ".join(f"{a}: {each}" for a, each in sorted(by_assignment.items()))
        elif "," in name:
            last, first = map(str.strip, name.split(",", 1))
        wanted[(student,)] = {"first_name": first, "last_name": last}
    rows.set(_STUDENT, sql.true(), ["id"], wanted, keeps_others=True)
    is_unused = _STUDENT.c.id.not_in(sql.select(_SUBMISSION.c.student_id)) & _STUDENT.c.email.is_(
        None
    )
    rows.database.execute(_STUDENT.delete().where(_STUDENT.c.id.in_(gone), is_unused))


class Rows:
    """Brings tables to the rows that are wanted, in a few statements whatever the class's size."""

    def __init__(self, database: sql.Connection) -> None:
        self.database, self._unwanted = database, list[tuple[sql.Table, list[dict[str, str]]]]()
        self.have_changed = False

    def set(
        self,
        table: sql.Table,
        scope: Any,
        keys: list[str],
        wanted: Mapping[Any, dict[str, Any]],
        keeps_others: bool = False,
        keeps_values: bool = False,
        **if_new: Any,
    ) -> dict[Any, str]:
        """`wanted` has the other values by the `keys`' values. Returns the ids by the same."""
        fields = [] if keeps_values else list(next(iter(wanted.values()), {}))
        query = sql.select(table.c.id, *(table.c[n].label(f"c_{n}") for n in (*keys, *fields)))
        ids, changed, unwanted = {}, [], []
        for row_id, *values in self.database.execute(query.where(scope)).all():
            if (new := wanted.get(key := tuple(values[: len(keys)]))) is None:
                unwanted.append({"row": row_id})
            elif fields and values[len(keys) :] != list(new.values()):
                changed.append({"row": row_id, **new})
            ids[key] = row_id
        added = []
        for key in (key for key in wanted if key not in ids):
            added.append(
                {"id": api.new_uuid(), **dict(zip(keys, key, strict=True)), **wanted[key], **if_new}
            )
            ids[key] = added[-1]["id"]
        update = table.update().where(table.c.id == sql.bindparam("row"))
        for statement, batch in ((table.insert(), added), (update, changed)):
            if batch:
                self.database.execute(statement, batch)
        self._unwanted += [(table, unwanted)] if unwanted and not keeps_others else []
        self.have_changed |= bool(added or changed or self._unwanted)
        return ids

    def delete_the_rest(self) -> None:
        """A row goes before any that it refers to."""
        while self._unwanted:
            table, rows = self._unwanted.pop()
            self.database.execute(table.delete().where(table.c.id == sql.bindparam("row")), rows)
