"""Takes into the record what people have typed in nbgrader's tables."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from d3pm_solutions.grading.policy.totals import Line, Standing
from d3pm_solutions.grading.record.facts import Deadline, Entry, Scheme, Seen, Typed
from d3pm_solutions.grading.record.journal import Record

_TABLES = api.Base.metadata.tables
_ASSIGNMENT, _NOTEBOOK, _CELL = (_TABLES[name] for name in ("assignment", "notebook", "base_cell"))
_SUBMISSION, _COPY = _TABLES["submitted_assignment"], _TABLES["submitted_notebook"]
_GRADE, _COMMENT = _TABLES["grade"].c, _TABLES["comment"].c


def observe(
    database: sql.Connection, record: Record, before: Record, name: str, shown: list[Standing]
) -> None:
    """Takes in the due date, extensions, marks and comments, where they differ from `before`.

    `shown` has the work as the formgrader showed it. A later row is preferred to an earlier one.
    """
    ours, deadline = _ASSIGNMENT.c.name == name, before.get(Deadline, name)
    for due in database.scalars(sql.select(_ASSIGNMENT.c.duedate).where(ours)):
        if due != deadline.at and (Deadline.__name__, name, "") not in record.done:
            record.observe(name, replace(deadline, at=due))
    notebooks = (*before.get(Scheme, name).notebooks, *record.get(Scheme, name).notebooks)
    first_names = {each: notebook.names[0] for notebook in notebooks for each in notebook.names}
    query = sql.select(_SUBMISSION.c.student_id, _SUBMISSION.c.extension).join(_ASSIGNMENT)
    typed = {
        student: Typed(
            {n: dict(c) for n, c in before.get(Typed, name, student).entries.items()}, more
        )
        for student, more in database.execute(query.where(ours))
    }
    known = {cell for each in typed.values() for cells in each.entries.values() for cell in cells}

    def rows(is_typed: Any, *columns: Any) -> Iterator[tuple[Any, ...]]:
        """Those with something typed in them, now or earlier."""
        table = columns[0].table
        joined = table.join(_CELL).join(_NOTEBOOK).join(_ASSIGNMENT)
        joined = joined.join(_COPY, table.c.notebook_id == _COPY.c.id)
        joined = joined.join(_SUBMISSION, _COPY.c.assignment_id == _SUBMISSION.c.id)
        place = _SUBMISSION.c.student_id, _NOTEBOOK.c.name, _CELL.c.name
        query = sql.select(*place, is_typed, *columns).select_from(joined)
        for row in database.execute(query.where(ours, is_typed | _CELL.c.name.in_(known))):
            student, notebook, cell = row[0], first_names.get(row[1], str(row[1])), row[2]
            if row[3] or cell in typed[student].entries.get(notebook, ()):
                yield (
                    student,
                    notebook,
                    typed[student].entries.setdefault(notebook, {}),
                    cell,
                    row[4:],
                )

    standings = {each.submission: each for each in shown if each.seed is not None}
    is_scored = _GRADE.manual_score.is_not(None) | (_GRADE.extra_credit != 0)
    scores = _GRADE.manual_score, _GRADE.extra_credit, _GRADE.needs_manual_grade
    for student, notebook, cells, cell, values in rows(is_scored, *scores):
        parts = standings[student].parts if student in standings else ()
        lines = (line for p in parts if p.notebook.names[0] == notebook for line in p.lines)
        line = next((each for each in lines if each.mark.cell == cell), None)
        cells[cell] = _scored(cells.get(cell, Entry()), line, *values)
    for *_, cells, cell, (comment,) in rows(_COMMENT.manual_comment != "", _COMMENT.manual_comment):
        cells[cell] = replace(cells.get(cell, Entry()), comment=comment or None)
    for student, now in typed.items():
        if now != record.get(Typed, name, student):
            record.observe(name, now, student)


def _scored(entry: Entry, line: Line | None, score: Any, extra: Any, is_queued: bool) -> Entry:
    """Typing a score takes an answer off the formgrader's queue, and so does pressing Resolve."""
    seen = entry.seen
    if score is None or is_queued:
        seen = None if score is None else seen or Seen()
    elif line and (score != entry.score or not seen or line.is_outdated):
        seen = line.seen
    return replace(entry, score=score, extra=extra, seen=seen)
