"""How late a student's work is, and what that costs. The gradebook holds both."""

import math

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from course import files
from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.contents import EXCHANGE_FILES
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import collecting, times
from d3pm_solutions.grading.results import Note

DAY = 24 * 60 * 60


def seconds_late(
    assignment: Assignment, submission: api.SubmittedAssignment, enrolled: Enrolled | None
) -> tuple[float, list[Note]]:
    """By the roster, or else the timestamp, or else Canvas's word."""
    if enrolled and enrolled.days_late is not None:
        return enrolled.days_late * DAY, []
    try:
        times.of_submission(assignment.submitted(submission.student_id))
    except InputError as error:
        return 0, [Note("review", f"timestamp.txt cannot be read, so lateness is unknown: {error}")]
    if submission.timestamp and submission.duedate:
        return submission.total_seconds_late, []
    if collecting.arrival(assignment, submission.student_id).late:
        return DAY, [Note("ok", "Canvas marks this as late, without a time; counted as one day")]
    return 0, []


def charge(
    assignment: Assignment,
    submission: api.SubmittedAssignment,
    enrolled: Enrolled | None,
    per_day: float,
) -> None:
    """Enters the timestamp and the penalty: ours if one is set, or else nbgrader's plugin's."""
    student, directory = submission.student_id, assignment.course.nbgrader
    try:
        submission.timestamp = times.of_submission(assignment.submitted(student))
    except InputError:  # `seconds_late` reports it
        submission.timestamp = None
    for name in EXCHANGE_FILES:  # nbgrader looks for them beside the autograded notebooks
        source, copy = assignment.submitted(student) / name, assignment.autograded(student) / name
        if source.is_file() and not source.is_symlink():
            files.write(copy, source.read_bytes())
        else:
            copy.unlink(missing_ok=True)
    seconds, _notes = seconds_late(assignment, submission, enrolled)
    share = min(1, math.ceil(seconds / DAY) * per_day / 100)
    for notebook in submission.notebooks:
        penalty = share * notebook.score if share else None
        if seconds and not per_day:
            plugin = AssignLatePenalties(parent=directory).plugin_class(parent=directory)
            penalty = plugin.late_submission_penalty(student, notebook.score, seconds)
        notebook.late_submission_penalty = penalty and min(max(penalty, 0), notebook.score)
