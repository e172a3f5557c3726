"""Reads a class list as Excel, Numbers, Canvas or Moodle saves it."""

import csv
import io
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.grading.intake.text import decode

# Headings, without case, spaces or punctuation. An earlier one is preferred to a later one.
_HEADINGS = {
    "id": "id identifier canvasid userid lmsid moodleid participantid 識別碼 username studentid",
    "number": "studentnumber studentno 學號 学号 sisuserid idnumber number studentid sisloginid",
    "name": "name fullname studentname student 姓名 全名 學生",
    "first_name": "firstname 名字",
    "last_name": "lastname surname 姓氏",
    "days_late": "dayslate",
}
_NOT_STUDENTS = {"points possible", "student, test", "test student", "total", "合計", "總計"}


@dataclass(frozen=True)
class Enrolled:
    id: str
    number: str = ""
    name: str = ""
    days_late: float | None = None


def read_roster(path: Path) -> list[Enrolled]:
    try:
        data = path.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InputError("it is a workbook. Save it as CSV")
        return _students(decode(data))
    except (InputError, csv.Error) as error:
        raise InputError(f"the roster {path} cannot be used: {error}") from error


def find(roster: list[Enrolled], student: str, name: str = "") -> Enrolled | None:
    """The row of a student, by id, then by student number, then by a name that only they have."""
    for field, wanted in (("id", student), ("number", student), ("name", name or student)):
        rows = [row for row in roster if _key(getattr(row, field)) == _key(wanted)]
        if len(rows) == 1:
            return rows[0]
    return None


def _students(text: str) -> list[Enrolled]:
    rows, columns = _table(text)
    students: dict[str, Enrolled] = {}
    for line, row in rows:
        value = {field: _plain(row[i]) if i < len(row) else "" for field, i in columns.items()}
        parts = (value.get("first_name"), value.get("last_name"))
        name = value.get("name") or " ".join(filter(None, parts))
        number = value.get("number", "")
        student = re.sub(r"^(Participant|參與者)\s*", "", value.get("id", "")) or number
        is_label = not _NOT_STUDENTS.isdisjoint([name.lower(), student.lower()])
        if not re.search(r"\w", student) or is_label or _columns(row) == columns:
            continue
        for each in (student, number):
            if re.fullmatch(r"\d[.,]\d+E\+\d+", each, re.IGNORECASE):
                raise InputError(
                    f"line {line} has {each}, a number that the spreadsheet has rounded. "
                    "Format that column as text and enter it again"
                )
        enrolled = Enrolled(student, number, name, _days(value.get("days_late", ""), line))
        if students.setdefault(student, enrolled) != enrolled:
            raise InputError(f"line {line} gives the id {student} to a second student")
    if not students:
        raise InputError("it lists no students")
    return list(students.values())


def _table(text: str) -> tuple[list[tuple[int, list[str]]], dict[str, int]]:
    """The rows below the headings, by whichever delimiter finds the most headings."""
    tables = []
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        rows = [(reader.line_num, row) for row in reader]
        tables += [(rows[i + 1 :], _columns(row)) for i, (_, row) in enumerate(rows[:20])]
    tables = [(rows, columns) for rows, columns in tables if columns.keys() & {"id", "number"}]
    if not tables:
        raise InputError("no column is headed id, student_id, student_number or 學號")
    return max(tables, key=lambda table: len(table[1]))


def _columns(row: list[str]) -> dict[str, int]:
    headings = [re.sub(r"[\W_]", "", _key(cell)) for cell in row]
    columns: dict[str, int] = {}
    for field, names in _HEADINGS.items():
        places = (headings.index(name) for name in names.split() if name in headings)
        if (place := next((p for p in places if p not in columns.values()), None)) is not None:
            columns[field] = place
    # Failing the usual names, any other column of ids will do: "Canvas user ID", "moodle_id".
    others = (i for i, h in enumerate(headings) if h.endswith("id") and i not in columns.values())
    if "number" in columns and "id" not in columns and (place := next(others, None)) is not None:
        columns["id"] = place
    return columns


def _plain(cell: str) -> str:
    """Undoes a spreadsheet's ways of keeping a number as text, and of making it a float."""
    cell = " ".join(re.sub("[\0\u200b\u200e\u200f\ufeff]", "", cell).split())
    return re.sub(r"""^="(.*)"$|^'(\d+)$|^(\d+)[.,]0+$""", lambda m: m[m.lastindex or 0], cell)


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _days(text: str, line: int) -> float | None:
    if not text:
        return None
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", text) or math.isinf(
        days := float(text.replace(",", "."))
    ):
        raise InputError(f"line {line} has {text!r} for days_late, which is not a number of days")
    return days
