"""An instructor at the command line of a small course."""

import csv
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from tests.support.command import d3pm
from tests.support.submissions import POSTERIOR, WRONG, Work, rows, write_files, zipped

FILE = f"{POSTERIOR}.ipynb"


def wrong():
    """Notebook 03, for 4 of its 11 marks."""
    return Work().write("posterior", WRONG)


@dataclass
class Instructor:
    root: Path

    def tries(self, *arguments):
        return d3pm(*arguments, cwd=self.root)

    def runs(self, *arguments):
        done = self.tries(*arguments)
        assert done.code == 0, done.out + done.err
        return done.out

    def saves(self, name, content):
        """A zip of these files, or a file of this text, beside the course."""
        data = content.encode() if isinstance(content, str) else zipped(content)
        return write_files(self.root.parent, {name: data}) / name

    def grades(self, files, *options, roster=None, name="class.zip"):
        roster = ["--roster", self.saves("roster.csv", roster)] if roster else []
        return self.runs("grade", self.saves(name, files), *options, *roster)

    def table(self, *fields, assignment=None, by="student_id"):
        found = rows(self.root / (f"grades-{assignment}.csv" if assignment else "grades.csv"))
        assert len({row[by] for row in found.values()}) == len(found)
        return {row[by]: tuple(row[field] for field in fields) for row in found.values()}

    def term(self, *fields):
        with (self.root / "term.csv").open(encoding="utf-8-sig", newline="") as file:
            return sorted(tuple(row[field] for field in fields) for row in csv.DictReader(file))

    def reads(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def reports(self):
        """All that follows from the record, and the students' folders."""
        made = ("grades", "term.csv", "class-report", "feedback/", "autograded/", "submitted/")
        return {name: data for name, data in self.files().items() if name.startswith(made)}

    @contextmanager
    def gradebook(self):
        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", "d3pm") as book:
            yield book
            book.db.commit()

    def marks(self, student, cell, score, notebook=POSTERIOR, assignment="d3pm"):
        """As the formgrader does when a score is typed."""
        with self.gradebook() as book:
            grade = book.find_grade(cell, notebook, assignment, student)
            grade.manual_score, grade.needs_manual_grade = score, False
