"""The people of a class, from a class list, a Canvas gradebook or a Moodle worksheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.grading.intake import canvas, moodle
from d3pm_solutions.grading.intake.sheets import Sheet, plain, read_sheet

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


def read_roster(path: Path, assignment: str) -> list[Enrolled]:
    try:
        return list(people(read_sheet(path.read_bytes()), assignment).values())
    except InputError as error:
        raise InputError(f"the roster {path} cannot be used: {error}") from error


def people(sheet: Sheet, assignment: str, column: int | None = None) -> dict[int, Enrolled]:
    """Each student, by the line that they are on. `column` has the marks, where EX excuses."""
    marks = [] if column is None else [column]
    if sheet.is_canvas and not marks:
        marks = canvas.columns_for(sheet, assignment) or list(canvas.assignment_columns(sheet))
    found: dict[str, tuple[int, Enrolled]] = {}
    for line, row in sheet.rows:
        enrolled = _enrolled(sheet, line, row, plain(row[marks[0]]) if len(marks) == 1 else "")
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
    if not re.search(r"\w", student) or not _NOT_STUDENTS.isdisjoint(
        [name.lower(), student.lower()]
    ):
        return None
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
