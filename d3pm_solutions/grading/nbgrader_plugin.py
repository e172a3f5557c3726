"""Gives `nbgrader autograde` and the formgrader the repairs, verdicts and sandbox of `d3pm grade`.

It is an exporter, not a preprocessor, because a preprocessor is shown only files that already have
the right name and parse as notebooks.
"""

from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from nbconvert.exporters import NotebookExporter
from traitlets import Bool

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.hooks import refusing
from d3pm_solutions.grading.commands import grade
from d3pm_solutions.grading.commands.transaction import transaction
from d3pm_solutions.grading.isolation.choosing import for_a_class

_FLAG = "--Autograder.unconfined=True"


class Autograder(NotebookExporter):
    """Its parent is nbgrader's `Autograde`, which has just listed the submissions."""

    unconfined = Bool(False, help="Run students' code as you, with no sandbox.").tag(config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        assignment = Assignment.converted_by(converter)
        with refusing(self.log):
            if assignment.master_paths and not assignment.needs_stock_nbgrader:
                self._grade(assignment, converter)
                converter.assignments = {}  # nothing is left for nbgrader to do
            elif not self.unconfined and converter.config.Execute.get("enabled", True):
                raise InputError(
                    f"{assignment.name} uses AUTOTEST or another kernel, or has no masters. Only "
                    "nbgrader's own steps can grade it, and they have no sandbox. If you accept "
                    f"that students' code can read and change your files, add {_FLAG}"
                )

    def _grade(self, assignment: Assignment, converter: Any) -> None:
        """Content decides what is regraded, and not timestamps."""
        course, name, wanted = assignment.course, assignment.name, assignment.course.nbgrader
        excluded = wanted.student_id_exclude.split(",")
        students = {s for s in assignment.students() if fnmatchcase(s, wanted.student_id)} - {
            *excluded
        }
        options = grade.Options(force=converter.force, unconfined=self.unconfined)
        isolation = partial(for_a_class, course.private, self.unconfined, _FLAG)
        converter.run_pre_convert_hook()
        with transaction(course) as change:
            change.observe(name)
            grade.prepare(change.record, assignment := change.assignment(name), options)
            marked, faults = grade.mark(
                change, assignment, options, isolation, students.__contains__
            )
            table = change.commit(name, f"nbgrader autograde {name}").get(name, [])
            grade.finish(assignment)
        self.log.info("Skipping %d unchanged submissions", len(students - marked))
        for student, each in {s.submission: s for s in table if s.submission in marked}.items():
            self.log.info("%s: %g automatic marks, %s", student, each.auto_total, each.status)
            for note in each.notes:
                log = self.log.warning if note in each.open_notes else self.log.info
                log("%s: %s: %s", student, note.status, note.text)
            converter.notebooks = list(map(str, assignment.autograded(student).glob("*.ipynb")))
            converter.set_permissions(name, student)
            converter.run_post_convert_hook()
        for line in change.lines:
            self.log.info("%s", line)
        if faults:
            raise InputError("; ".join(f"{student}: {fault}" for student, fault in faults.items()))
