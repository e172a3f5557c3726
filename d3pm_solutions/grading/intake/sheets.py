"""Reads a class list or a grade sheet as Excel, Numbers, Canvas or Moodle saves it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from course.errors import InputError
from course.text import decode
from d3pm_solutions.grading.intake import moodle
from d3pm_solutions.grading.intake.files import ENCODING_CURE

# Headings, without case, spaces or punctuation. An earlier one is preferred to a later one.
_HEADINGS = {
    "id": "githubusername id identifier canvasid userid lmsid moodleid participantid 識別碼 "
    "username studentid",
    "number": "studentnumber studentno 學號 学号 sisuserid idnumber idnummer matrikelnummer "
    "numérodidentification númerodeid idナンバー number studentid sisloginid identifier",
    "name": "name fullname studentname student 姓名 全名 完整名稱 學生",
    "first_name": "firstname 名字",
    "last_name": "lastname surname 姓氏",
    "email": "email emailaddress",
    "group": "group groupname team teamname 群組 分組 組別 小組 小组 "
    "gruppe groupe grupo gruppo groep グループ группа",
    "days_late": "dayslate",
    "excused": "excused",
    "status": "status 狀態 状态 statut estado stato ステータス статус",
    "grade": "grade 成績 成绩 bewertung note calificación nota valutazione cijfer 評点 оценка",
    "section": "section",
}


@dataclass(frozen=True)
class Sheet:
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line, and as long as the headings
    columns: dict[str, int]  # by the keys of `_HEADINGS`, and "maximum"
    delimiter: str
    is_moodle: bool = False

    @property
    def is_canvas(self) -> bool:
        return "section" in self.columns and squeezed(self.headings[0]) in ("student", "lastname")

    def value(self, row: list[str], field: str) -> str:
        return plain(row[self.columns[field]]) if field in self.columns else ""


def read_sheet(data: bytes, encoding: str = "") -> Sheet:
    """The table under the headings, by whichever delimiter finds the most of them."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("it is a workbook. Save it as CSV")
    if (text := decode(data, encoding)) is None:
        if encoding:
            raise InputError(f"it is neither in Unicode nor in {encoding}. Save it as CSV UTF-8")
        raise InputError(f"it is not in Unicode. Save it as CSV UTF-8, or {ENCODING_CURE}")
    sheets = []
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        try:
            rows = [(reader.line_num, row) for row in reader if any(map(plain, row))]
        except csv.Error as error:
            raise InputError(str(error)) from error
        sheets += [_sheet(row, rows[i + 1 :], delimiter) for i, (_, row) in enumerate(rows[:20])]
    if not (sheets := [sheet for sheet in sheets if sheet.columns.keys() & {"id", "number"}]):
        raise InputError("no column is headed id, student_id, student_number or 學號")
    return max(sheets, key=lambda sheet: len(sheet.columns))


def plain(cell: str) -> str:
    """Undoes a spreadsheet's ways of keeping a number as text, and of making it a float."""
    cell = " ".join(re.sub("[\0\u200b\u200e\u200f\ufeff]", "", cell).split())
    return re.sub(r"""^="(.*)"$|^'(\d+)$|^(\d+)[.,]0+$""", lambda m: m[m.lastindex or 0], cell)


def squeezed(text: str) -> str:
    """Its letters and digits alone, in lower case."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _sheet(headings: list[str], rows: list[tuple[int, list[str]]], delimiter: str) -> Sheet:
    width, columns = len(headings), _columns(headings)
    rows = [(line, (row + [""] * width)[:width]) for line, row in rows if row != headings]
    found = moodle.columns(headings, [row for _line, row in rows], columns)
    return Sheet(headings, rows, found or columns, delimiter, is_moodle=bool(found))


def _columns(row: list[str]) -> dict[str, int]:
    headings = list(map(squeezed, row))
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
