"""Makes `nbgrader release_assignment` look at what it is about to hand out."""

from nbgrader.exchange.default import ExchangeReleaseAssignment

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.publishing.kept_back import leaks_in


class CheckedRelease(ExchangeReleaseAssignment):
    def copy_files(self) -> None:
        assignment = Assignment.converted_by(self)
        try:
            leaks = leaks_in(assignment, assignment.edition(assignment.course.language))
        except InputError as error:
            self.fail(str(error))
        if leaks:
            held = "; ".join(f"{path} holds {secret}" for path, secret in leaks.items())
            self.fail(f"Nothing was released: {held}. Run `d3pm release`, and try again")
        super().copy_files()
