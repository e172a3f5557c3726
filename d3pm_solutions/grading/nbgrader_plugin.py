"""Gives `nbgrader autograde` and the formgrader the repairs, verdicts and sandbox of `d3pm grade`.

It is an exporter, not a preprocessor, because a preprocessor is shown only files that already have
the right name and parse as notebooks. Any other assignment goes through nbgrader's preprocessors.
"""

import weakref
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from course.errors import InputError
from d3pm_solutions.grading.isolation.launchers import unprotected
from d3pm_solutions.grading.masters import read_masters
from d3pm_solutions.grading.records import gradebook, ledger, standings
from d3pm_solutions.grading.records.course_directory import Course
from d3pm_solutions.grading.workers import Grader
from d3pm_solutions.material import ASSIGNMENT


class Autograder(NotebookExporter):
    """Its parent is nbgrader's `Autograde`, which has just listed the submissions."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._course = Course(self.parent.coursedir)  # type: ignore[union-attr]
        self._notebooks: dict[str, str] = {}
        self._student = ""
        if self._course.nbgrader.assignment_id == ASSIGNMENT:
            try:
                self._take_over(self.parent)
            except InputError as error:
                self.log.error("%s", error)
                raise NbGraderException(str(error)) from error

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """nbgrader calls this twice for each notebook, to sanitize it and to run it."""
        if self._course.nbgrader.assignment_id != ASSIGNMENT:
            return super().from_filename(filename, resources, **options)
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["notebook"]
        if student != self._student:
            self._notebooks, self._student = self._grade(student), student
        return self._notebooks[name], {**resources, "output_extension": ".ipynb"}

    def _take_over(self, converter: Any) -> None:
        course, wanted = self._course, self._course.nbgrader
        masters = read_masters(course.root, course.source)
        with course.locked(), gradebook.opened(course) as book:
            self._settings = course.settings()
            gradebook.follow_masters(book, masters)
        self._checks = ledger.checks_digest(course, self._settings)
        excluded = wanted.student_id_exclude.split(",")
        students = [
            s for s in course.students() if fnmatchcase(s, wanted.student_id) and s not in excluded
        ]
        self._prints = {s: ledger.fingerprint(course, s, self._checks) for s in students}
        # Content decides what is regraded, not timestamps, and which notebook is which, not names.
        waiting = [
            s
            for s in students
            if converter.force or not ledger.is_current(course, s, self._prints[s])
        ]
        names = [f"{master.name}.ipynb" for master in masters if master.graded]
        folders = map(course.submitted, waiting)
        converter.assignments = {str(f): [str(Path(f, name)) for name in names] for f in folders}
        converter.force = True
        self.log.info("Skipping %d unchanged submissions", len(students) - len(waiting))
        if waiting and (warning := unprotected()):
            self.log.warning("%s", warning)
        self._left = set(waiting)
        self._grader = Grader(masters, self._settings.limits, self._settings.seed, [course.root])
        weakref.finalize(self, self._grader.close)

    def _grade(self, student: str) -> dict[str, str]:
        course, settings = self._course, self._settings
        with course.locked(), gradebook.opened(course) as book:
            finished = self._grader.grade(student, course.submitted(student))
            ledger.enter(course, book, finished, settings.seed, self._prints[student])
            standing = standings.settle(course, book, student, settings, course.roster())
        self._left.discard(student)
        if not self._left:  # the formgrader's server lives on, and needs no idle sandbox
            self._grader.close()
        self.log.info("%s: %g automatic marks, %s", student, standing.auto_total, standing.status)
        for note in standing.notes:
            log = self.log.info if note.status in ("ok", "repaired") else self.log.warning
            log("%s: %s: %s", student, note.status, note.text)
        return finished.notebooks
