"""The people of a class, from a class list, a Canvas gradebook or a Moodle worksheet."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.grading.intake import canvas, moodle
from d3pm_solutions.grading.intake.sheets import Sheet, plain, read_sheet, squeezed

_NOT_STUDENTS = {"points possible", "student, test", "test student", "total", "合計", "總計"}
_NO = ("", "0", "no", "n", "false", "否", "-")


@dataclass(frozen=True)
class Enrolled:
    id: str
    number: str = ""
    name: str = ""
    days_late: float | None = None
    email: str = ""
    group: str = ""
    excused: bool = False
    status: str = ""  # Moodle's, which says how late the latest hand-in was
    temporary_id: bool = False  # as Moodle's are: another assignment has other ids
    excused_by: str = ""  # the title of the column with the EX, if it may be another assignment's


def read_roster(
    path: Path,
    assignment: str,
    others: Collection[str] = (),
    before: Sequence[Enrolled] = (),
    encoding: str = "",
) -> list[Enrolled]:
    """`others` are the course's other assignments.

    A fresh sheet from an LMS lacks the columns that an instructor added to the one `before`, so
    what those said is kept.
    """
    try:
        sheet = read_sheet(path.read_bytes(), encoding)
        marks = canvas.own_columns(sheet, assignment, others) if sheet.is_canvas else []
        rows = list(people(sheet, marks[0] if len(marks) == 1 else None).values())
    except InputError as error:
        raise InputError(f"the roster {path} cannot be used: {error}") from error
    if len(marks) == 1:
        title = canvas.assignment_columns(sheet)[marks[0]]
        if squeezed(title) != squeezed(assignment):
            rows = [replace(row, excused_by=title) if row.excused else row for row in rows]
    lacking = {"days_late", "group", *([] if sheet.is_canvas else ["excused"])} - {*sheet.columns}
    old = {(row.id, row.name): row for row in before if sheet.is_canvas or sheet.is_moodle}
    return [
        replace(row, **{f: getattr(old.get((row.id, row.name), row), f) for f in lacking})
        for row in rows
    ]


def people(sheet: Sheet, marks: int | None) -> dict[int, Enrolled]:
    """Each student, by the line that they are on. EX in the column of `marks` excuses."""
    found: dict[str, tuple[int, Enrolled]] = {}
    for line, row in sheet.rows:
        enrolled = _enrolled(sheet, line, row, "" if marks is None else plain(row[marks]))
        if enrolled and found.setdefault(enrolled.id, (line, enrolled))[1] != enrolled:
            raise InputError(f"line {line} gives the id {enrolled.id} to a second student")
    if not found:
        raise InputError("it lists no students")
    return dict(found.values())


def _enrolled(sheet: Sheet, line: int, row: list[str], mark: str) -> Enrolled | None:
    value = {field: sheet.value(row, field) for field in sheet.columns}
    parts = (value.get("first_name"), value.get("last_name"))
    name = value.get("name") or " ".join(filter(None, parts))
    number, days = value.get("number", ""), value.get("days_late", "")
    student = value.get("id") or number
    if sheet.is_moodle and (participant := moodle.PARTICIPANT.fullmatch(student)):
        student = participant["id"]
        name = moodle.real_name(name, student)
    if not re.search(r"\w", student) or not _NOT_STUDENTS.isdisjoint(
        [name.lower(), student.lower()]
    ):
        return None
    if not sheet.is_moodle and moodle.is_participant(student):
        raise InputError(f"it is a Moodle worksheet, whose first column must be that of {student}")
    if not sheet.is_canvas and "section" in sheet.columns and "EX" in map(plain, row):
        raise InputError(
            f"line {line} has an EX, but the columns are not in Canvas's order. Export it again, "
            "or add a column headed excused in its place"
        )
    for each in (student, number):
        if re.fullmatch(r"\d[.,]\d+E\+\d+", each, re.IGNORECASE):
            raise InputError(
                f"line {line} has {each}, a number that the spreadsheet has rounded. "
                "Format that column as text and enter it again"
            )
    if not re.fullmatch(r"(\d{1,4}([.,]\d{1,2})?)?", days):
        raise InputError(f"line {line} has {days!r} for days_late, which is not a number of days")
    return Enrolled(
        student,
        number,
        name,
        float(days.replace(",", ".")) if days else None,
        value.get("email", ""),
        value.get("group", ""),
        mark.upper() == "EX" or value.get("excused", "").lower() not in _NO,
        value.get("status", "") if sheet.is_moodle else "",
        sheet.is_moodle,
    )
