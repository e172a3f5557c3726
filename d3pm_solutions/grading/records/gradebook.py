"""Keeps nbgrader's gradebook in step with the masters and the results, a transaction at a time."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import nbformat
from nbgrader import api
from nbgrader.utils import compute_checksum
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import joinedload

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.masters import MasterCell
from d3pm_solutions.grading.results import Mark, Result

COPY = "gradebook-copy.db"

Key = tuple[str, str]  # a notebook's name and a cell's grade id


@contextmanager
def opened(course: Course) -> Iterator[api.Gradebook]:
    try:
        with api.Gradebook(
            course.nbgrader.db_url, course.nbgrader.course_id or "default_course"
        ) as book:
            yield book
    except (DatabaseError, api.InvalidEntry) as error:
        cause = getattr(error, "orig", None) or str(error).splitlines()[0]
        if re.search("not a database|malformed", str(cause)) and (course.state / COPY).exists():
            advice = f"Copy {course.state / COPY}, from the last run, over it"
            raise InputError(f"the gradebook is damaged. {advice}") from error
        raise InputError(
            f"the gradebook cannot be used: {cause}. Its earlier marks stand. "
            "Mend the cause and run this again"
        ) from error


def follow_masters(book: api.Gradebook, assignment: Assignment) -> None:
    """Adds, reprices and removes cells, which `generate_assignment` refuses once work is in."""
    masters, row = assignment.masters, book.update_or_create_assignment(assignment.name)
    known = {notebook.name: notebook for notebook in row.notebooks}
    for master in masters:
        notebook = known.pop(master.name, None)
        if notebook is None:
            notebook = api.Notebook(name=master.name, assignment=row)
            book.db.add(notebook)
            book.db.add_all(
                [api.SubmittedNotebook(notebook=notebook, assignment=s) for s in row.submissions]
            )
        _follow(book, notebook, [cell for cell in master.cells if cell.nbgrader])
    for notebook in known.values():
        _follow(book, notebook, [])
        for each in (*notebook.submissions, notebook):
            book.db.delete(each)
    book.db.commit()


def _follow(book: api.Gradebook, notebook: api.Notebook, cells: list[MasterCell]) -> None:
    kinds = [
        (api.GradeCell, notebook.grade_cells, ("test", "written")),
        (api.SolutionCell, notebook.solution_cells, ("answer", "written")),
        (api.TaskCell, notebook.task_cells, ("task",)),
    ]
    for kind, rows, roles in kinds:
        known = {row.name: row for row in rows}
        for cell in (cell for cell in cells if cell.role in roles):
            row = known.pop(cell.grade_id, None)
            fields = (
                {}
                if kind is api.SolutionCell
                else {"max_score": cell.points, "cell_type": _type(cell)}
            )
            if row is None:
                _add(book, kind(name=cell.grade_id, notebook=notebook, **fields))
            else:
                for name, value in fields.items():
                    setattr(row, name, value)
        for row in known.values():
            _remove(book, row)
    sources = {row.name: row for row in notebook.source_cells}
    for cell in cells:
        if sources.pop(cell.grade_id, None) is None:
            book.db.add(_source_cell(notebook, cell))
    for row in sources.values():
        book.db.delete(row)


def _add(book: api.Gradebook, row: api.BaseCell) -> None:
    book.db.add(row)
    book.db.flush()
    entries = {api.GradeCell: [api.Grade], api.SolutionCell: [api.Comment]}
    for entry in entries.get(type(row), [api.Grade, api.Comment]):
        book.db.add_all([entry(cell_id=row.id, notebook=s) for s in row.notebook.submissions])


def _remove(book: api.Gradebook, row: api.BaseCell) -> None:
    grades = book.db.query(api.Grade).filter_by(cell_id=row.id).all()
    comments = book.db.query(api.Comment).filter_by(cell_id=row.id).all()
    by_hand = [g for g in grades if g.manual_score is not None or g.extra_credit]
    if by_hand := by_hand + [comment for comment in comments if comment.manual_comment]:
        raise InputError(
            f"{row.name} is no longer in the master {row.notebook.name}, but was marked by hand "
            f"for {by_hand[0].student.id}. Put it back with 0 points, or clear that mark first"
        )
    for each in (*grades, *comments, row):
        book.db.delete(each)


def _source_cell(notebook: api.Notebook, cell: MasterCell) -> api.SourceCell:
    locked = cell.role not in ("answer", "written")
    fields = {"cell_type": _type(cell), "source": cell.source if locked else cell.released}
    checksum = compute_checksum(
        nbformat.from_dict({**fields, "metadata": {"nbgrader": cell.nbgrader}})
    )
    return api.SourceCell(
        name=cell.grade_id, notebook=notebook, locked=locked, checksum=checksum, **fields
    )


def _type(cell: MasterCell) -> str:
    return "code" if cell.is_code else "markdown"


def entries(
    book: api.Gradebook, assignment: str, student: str, kind: Any = api.Grade
) -> dict[Key, Any]:
    """A student's grades, or their comments, in one query."""
    submission = book.find_submission(assignment, student)
    query = (
        book.db.query(api.Notebook.name, kind)
        .join(api.SubmittedNotebook, kind.notebook_id == api.SubmittedNotebook.id)
        .join(api.Notebook, api.SubmittedNotebook.notebook_id == api.Notebook.id)
        .filter(api.SubmittedNotebook.assignment_id == submission.id)
        .options(joinedload(kind.cell))
    )
    return {(notebook, entry.cell.name): entry for notebook, entry in query}


def save(
    book: api.Gradebook,
    assignment: str,
    student: str,
    result: Result,
    changed: Collection[Key] = (),
) -> list[Key]:
    """Replaces every automatic mark, and keeps every manual mark and comment.

    Returns the `changed` answers that a person had marked, which are queued to be seen again.
    """
    book.update_or_create_student(student)
    with book.db.no_autoflush:  # or SQLAlchemy warns of the rows that nbgrader has half built
        book.update_or_create_submission(assignment, student)
    grades, outdated = entries(book, assignment, student), []
    for mark in (mark for mark in result.marks if key(mark) in grades):
        grade = grades[key(mark)]
        grade.auto_score = None if mark.status == "written" else mark.points
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif key(mark) in changed:
            grade.needs_manual_grade = True
            outdated.append(key(mark))
    book.db.commit()
    return outdated


def key(mark: Mark) -> Key:
    return mark.notebook, mark.cell


def name(student: api.Student, full_name: str) -> None:
    """The formgrader shows "last, first". A name with neither a comma nor a space is left whole."""
    if "," in full_name:
        student.last_name, student.first_name = map(str.strip, full_name.split(",", 1))
    elif full_name:
        student.first_name, _space, student.last_name = full_name.rpartition(" ")
