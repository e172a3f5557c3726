"""What `grades.csv` last said. It outlasts a loss of the grader's own files."""

import csv
from contextlib import suppress

from d3pm_solutions.assignment.course_directory import Assignment


def column(assignment: Assignment, heading: str) -> dict[str, str]:
    """By student. Empty if there is no such table, or a spreadsheet has saved it another way."""
    with suppress(OSError, KeyError, csv.Error):
        path = assignment.report("grades", ".csv")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return {row["student_id"]: row[heading] for row in csv.DictReader(file) if row[heading]}
    return {}
