"""`nbgrader export`, with its usual columns, but in a file of its own and with no false 0."""

from contextlib import suppress
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import CsvExportPlugin

from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.intake.identity import Owners
from d3pm_solutions.grading.records import ledger, standings
from d3pm_solutions.spreadsheets import as_csv

_HEADINGS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score"
)


class Export(CsvExportPlugin):
    def export(self, gradebook: api.Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        names, ids = {*map(str, self.assignment)}, {*map(str, self.student)}
        rows = [_HEADINGS.split()]
        for entry in (each for each in gradebook.assignments if each.name in names or not names):
            assignment = Assignment(course, entry.name)
            for student in (each for each in gradebook.students if each.id in ids or not ids):
                time, *scores = _scores(assignment, gradebook, student.id)
                person = student.id, student.last_name, student.first_name, student.email
                row = entry.name, entry.duedate, time, *person, *scores, entry.max_score
                rows.append(["" if each is None else str(each) for each in row])
        path = Path(self.to or "export.csv")  # nbgrader's own default is our grades.csv
        self.log.info("Exporting grades to %s", path)
        write(path, as_csv(rows).encode())


def _scores(assignment: Assignment, book: api.Gradebook, student: str) -> tuple[object, ...]:
    """The time, the marks, the penalty and the total. Work that could not be read has no marks."""
    with suppress(api.MissingEntry):
        found = book.find_submission(assignment.name, student)
        is_ours = ledger.read(assignment, student)
        if is_ours and standings.of_submission(assignment, book, student, Owners()).total is None:
            return found.timestamp, None, None, None
        penalty = found.late_submission_penalty
        return found.timestamp, found.score, penalty, max(0.0, found.score - penalty)
    return None, 0.0, 0.0, 0.0
