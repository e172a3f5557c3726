"""`grades.csv`."""

import csv
import io
import re
from collections import Counter

from d3pm_solutions.grading.records.gradebook import key
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports.wording import number

_MAX_CELL = 30_000  # Excel holds 32,767 characters in a cell


def row(standing: Standing) -> dict[str, str]:
    marks = standing.result.marks
    cells = {
        "student_id": as_text(standing.student),
        "student_number": as_text(standing.person.number),
        "name": as_text(standing.person.name),
        "auto_total": "" if standing.seed is None else number(standing.auto_total),
        "auto_max": number(sum(mark.max for mark in marks if mark.automatic)),
        "total": "" if standing.total is None else number(standing.total),
        "max": number(sum(mark.max for mark in marks)),
        "status": standing.status,
        "notes": as_text("; ".join(note.text for note in standing.notes)),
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


def as_csv(rows: list[dict[str, str]]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else [])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def as_text(text: str) -> str:
    """Keeps a spreadsheet from running it, even one that splits the line at semicolons."""
    text = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())[:_MAX_CELL]
    return re.sub(r'(^|[;,]["\s]*)(?=[=+\-@＝＋－＠])', r"\1'", text)
