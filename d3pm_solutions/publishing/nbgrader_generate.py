"""Makes `nbgrader generate_assignment` find any fault before it deletes the released folder."""

from typing import Any

from nbconvert.exporters import NotebookExporter

from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.hooks import after_each_folder, refusing
from d3pm_solutions.grading.commands.transaction import refreshed
from d3pm_solutions.publishing import kept_back
from d3pm_solutions.publishing.editions import edition, warnings
from d3pm_solutions.publishing.release import protect_work


class Generator(NotebookExporter):
    """Its parent is nbgrader's `GenerateAssignment`, which has just listed the masters."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        assignment = Assignment.converted_by(converter)
        course = assignment.course
        folder = assignment.edition(course.language)

        def remove_leaks(_student: str) -> None:
            """nbgrader has copied every file beside the masters, hidden ones too."""
            for path, secret in kept_back.leaks_in(assignment, folder).items():
                self.log.warning("Removed %s, which holds %s", path, secret)
                path.unlink()

        with refusing(self.log):
            if assignment.master_paths:
                after_each_folder(converter, remove_leaks)
            if not assignment.master_paths or assignment.needs_stock_nbgrader:
                return
            files = edition(assignment, course.language)
            for path in folder.glob("*.ipynb"):
                protect_work(path)
            if assignment.students() and not converter.no_database:
                refreshed(course, self.log.info)  # nbgrader would refuse any change by now
        for line in warnings(assignment):
            self.log.warning("%s", line)
        for paths in converter.assignments.values():  # a link may have led to a deleted master
            paths[:] = [path for path in paths if any(path.endswith(name) for name in files)]

        def write_the_rest(_student: str) -> None:
            for name in (name for name in files if not name.endswith(".ipynb")):
                write(folder / name, files[name])

        after_each_folder(converter, write_the_rest)
