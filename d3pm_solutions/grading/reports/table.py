"""`grades.csv`."""

import re
from collections import Counter

from d3pm_solutions.grading.records.gradebook import key
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports.wording import number
from d3pm_solutions.spreadsheets import as_csv

_MAX_CELL = 30_000  # Excel holds 32,767 characters in a cell


def row(standing: Standing) -> dict[str, str]:
    marks = standing.result.marks
    cells = {
        "student_id": standing.student,
        "student_number": standing.person.number,
        "name": standing.person.name,
        "auto_total": "" if standing.seed is None else number(standing.auto_total),
        "auto_max": number(sum(mark.max for mark in marks if mark.automatic)),
        "total": "" if standing.total is None else number(standing.total),
        "max": number(sum(mark.max for mark in marks)),
        "status": standing.status,
        "notes": "; ".join(note.text for note in standing.notes),
        "to_mark": str(standing.to_mark),
        "submitted_at": standing.submitted_at,
        "days_late": str(standing.days_late),
        "late_penalty": number(standing.penalty),
        "language": standing.result.language,
        "seed": "" if standing.seed is None else str(standing.seed),
    }
    headings = Counter([*cells, *(mark.cell for mark in marks)])
    for mark in marks:
        score = standing.scores.get(key(mark))
        heading = mark.cell if headings[mark.cell] == 1 else f"{mark.notebook}/{mark.cell}"
        cells[heading] = "" if score is None else number(score)
    return cells


def as_file(rows: list[dict[str, str]]) -> bytes:
    """A row is one line. It has a byte order mark, without which Excel garbles Chinese."""
    table = [list(each) for each in rows[:1]] + [list(each.values()) for each in rows]
    return as_csv([map(_one_line, each) for each in table]).encode("utf-8-sig", "replace")


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())[:_MAX_CELL]
