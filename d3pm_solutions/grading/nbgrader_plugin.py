"""Gives `nbgrader autograde` and the formgrader the repairs, verdicts and sandbox of `d3pm grade`.

It is an exporter, not a preprocessor, because a preprocessor is shown only files that already have
the right name and parse as notebooks.
"""

from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from traitlets import Bool

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.identity import Owners
from d3pm_solutions.grading.isolation.choosing import for_a_class
from d3pm_solutions.grading.marking import workers
from d3pm_solutions.grading.marking.shell import Conditions
from d3pm_solutions.grading.records import backup, gradebook, ledger, settings, standings

_FLAG = "--Autograder.unconfined=True"


class Autograder(NotebookExporter):
    """Its parent is nbgrader's `Autograde`, which has just listed the submissions."""

    unconfined = Bool(False, help="Run students' code as you, with no sandbox.").tag(config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        assignment = Assignment.converted_by(converter)
        self._assignment, self._entered = assignment, ""
        self._notebooks: dict[str, dict[str, str]] | None = None  # by student, then by name
        try:
            if assignment.master_paths and not assignment.needs_stock_nbgrader:
                self._notebooks = self._grade(assignment, converter.force)
            elif self.unconfined or not converter.config.Execute.get("enabled", True):
                return
            else:
                raise InputError(
                    f"{assignment.name} uses AUTOTEST or another kernel, or has no masters. Only "
                    "nbgrader's own steps can grade it, and they have no sandbox. If you accept "
                    f"that students' code can read and change your files, add {_FLAG}"
                )
        except InputError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error
        # What is left to nbgrader is to write these notebooks, with the files that go beside them.
        converter.force = True
        converter.assignments = {
            str(folder): [str(Path(folder, f"{name}.ipynb")) for name in notebooks]
            for student, notebooks in self._notebooks.items()
            for folder in [assignment.submitted(student)]
        }

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if self._notebooks is None:
            return super().from_filename(filename, resources, **options)
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["notebook"]
        if student != self._entered:
            self._entered = student
            self._enter(student)
        return self._notebooks[student][name], {**resources, "output_extension": ".ipynb"}

    def _grade(self, assignment: Assignment, force: bool) -> dict[str, dict[str, str]]:
        """Content decides what is regraded, and not timestamps."""
        course, wanted = assignment.course, assignment.course.nbgrader
        students = [s for s in assignment.students() if fnmatchcase(s, wanted.student_id)]
        students = [s for s in students if s not in wanted.student_id_exclude.split(",")]
        notebooks, faults = {}, []
        isolation = for_a_class(course.private, self.unconfined, _FLAG)
        with settings.locked(course), gradebook.opened(course) as book:
            backup.require_whole(course, book)
            kept = settings.read_settings(assignment)
            settings.keep_settings(assignment, kept)
            gradebook.follow_masters(book, assignment)
            waiting = ledger.waiting(assignment, students, kept, force, not self.unconfined)
            self.log.info("Skipping %d unchanged submissions", len(students) - len(waiting))
            with closing(isolation.launcher(kept.limits)) as processes:
                conditions = Conditions(processes, kept.limits, kept.seed, kept.encoding)
                for student, digests in waiting.items():
                    folder = assignment.submitted(student)
                    graded = workers.grade(student, folder, assignment.masters, conditions)
                    if graded.fault:
                        faults.append(f"{student}: {standings.not_graded(graded.fault).text}")
                        continue
                    ledger.enter(assignment, book, graded, kept.seed, digests)
                    notebooks[student] = graded.notebooks
        if faults:
            raise InputError("; ".join(faults))
        return notebooks

    def _enter(self, student: str) -> None:
        """nbgrader has just zeroed each notebook that was handed in under another name."""
        assignment, course = self._assignment, self._assignment.course
        roster = settings.read_roster(assignment)
        with settings.locked(course), gradebook.opened(course) as book:
            ledger.update_gradebook(assignment, book, [student], roster)
            standing = standings.of_submission(assignment, book, student, Owners())
        self.log.info("%s: %g automatic marks, %s", student, standing.auto_total, standing.status)
        for note in standing.notes:
            log = (
                self.log.info if note.status in ("ok", "repaired", "settled") else self.log.warning
            )
            log("%s: %s: %s", student, note.status, note.text)
