"""How late each of a student's notebooks is, and what that costs. The gradebook holds the cost."""

import math
from dataclasses import replace
from pathlib import Path

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from course import files
from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake import moodle
from d3pm_solutions.grading.intake.contents import EXCHANGE_FILES
from d3pm_solutions.grading.intake.identity import owners
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import arrivals, times
from d3pm_solutions.grading.records.arrivals import When
from d3pm_solutions.grading.results import Note

DAY = 24 * 60 * 60
_ONE_DAY = Note("ok", "Canvas marks this as late, without a time; counted as one day")
_HOW_LATE = Note(
    "review",
    "Canvas marks this as late, but not by how much, so one day is charged for now. Add a "
    "days_late column to the roster, or give --late-penalty 0 and let Canvas's late policy charge",
)


def of_folder(folder: Path, is_late: bool) -> tuple[When, list[Note]]:
    """What a hand-in itself says. `is_late` is Canvas's word."""
    try:
        time = times.of_submission(folder)
    except InputError as error:
        doubt = f"timestamp.txt cannot be read, so lateness is unknown: {error}"
        return When(late=is_late), [Note("review", doubt)]
    return When(timestamp=time.isoformat() if time else "", late=is_late), []


def latest(assignment: Assignment, student: str, rows: list[Enrolled]) -> tuple[When, list[Note]]:
    """When the latest hand-in came. A group is as late as its earliest member."""
    when, notes = of_folder(assignment.submitted(student), arrivals.read(assignment, student).late)
    said = [row.days_late for row in rows if row.days_late is not None]
    for status in [] if said else sorted({row.status for row in rows if row.status}):
        if (days := moodle.days_late(status)) is None:
            notes.append(Note("review", f"lateness is unknown: {status!r}. Give it as days_late"))
        else:
            said.append(days)
    return replace(when, days_late=min(said, default=None)), notes


def before_a_new_roster(assignment: Assignment, old: list[Enrolled]) -> None:
    """A new worksheet may be about a later hand-in than the one that is here."""
    for student, its in owners(old, arrivals.names(assignment), assignment.name).items():
        arrival = arrivals.read(assignment, student)
        days = latest(assignment, student, its.rows)[0].days_late
        if days is not None and any(row.status and row.days_late is None for row in its.rows):
            least = days if arrival.least_days_late is None else min(days, arrival.least_days_late)
            arrivals.keep(assignment, student, replace(arrival, least_days_late=least))


def keep_unchanged(
    assignment: Assignment, submission: api.SubmittedAssignment, unchanged: set[str]
) -> None:
    """`nbgrader collect` replaces a whole folder. Its `unchanged` notebooks keep their old time."""
    student, then = submission.student_id, submission.timestamp
    arrival, now = arrivals.read(assignment, student), latest(assignment, student, [])[0].time
    if then and now and then < now and not arrival.digest:
        old = When(timestamp=then.isoformat())
        earlier = {name: arrival.earlier.get(name, old) for name in sorted(unchanged)}
        arrivals.keep(assignment, student, replace(arrival, earlier=earlier))


def seconds_late(
    assignment: Assignment, submission: api.SubmittedAssignment, rows: list[Enrolled], rate: float
) -> tuple[dict[str, float], list[Note]]:
    """For each notebook of the assignment. With no penalty `rate`, a doubt costs nothing."""
    student = submission.student_id
    last, notes = latest(assignment, student, rows)
    arrival = arrivals.read(assignment, student)

    def seconds(when: When) -> float:
        if when.days_late is not None:
            return when.days_late * DAY
        if when.time and submission.duedate:
            return max(0, (when.time - submission.duedate).total_seconds())
        if when.late:
            notes.append(_HOW_LATE if rate and not arrival.late_is_one_day else _ONE_DAY)
        return when.late * DAY

    # The roster has the last word, and nothing earlier can be later than it says.
    most = math.inf if last.days_late is None else seconds(last)
    found = {
        m.name: min(most, seconds(arrival.earlier.get(m.name, last))) for m in assignment.masters
    }
    return found, list(dict.fromkeys(notes))


def charge(
    assignment: Assignment, submission: api.SubmittedAssignment, rows: list[Enrolled], rate: float
) -> None:
    """Enters the timestamp and the penalty: `rate` per cent a day, or else nbgrader's plugin's."""
    student, config = submission.student_id, assignment.course.config
    submission.timestamp = latest(assignment, student, rows)[0].time
    for name in EXCHANGE_FILES:  # nbgrader looks for them beside the autograded notebooks
        source, copy = assignment.submitted(student) / name, assignment.autograded(student) / name
        if source.is_file() and not source.is_symlink():
            files.write(copy, source.read_bytes())
        else:
            copy.unlink(missing_ok=True)
    by_notebook, _notes = seconds_late(assignment, submission, rows, rate)
    for notebook in submission.notebooks:
        seconds = by_notebook[notebook.name]
        share = min(1, math.ceil(seconds / DAY) * rate / 100)
        penalty = share * notebook.score if share else None
        if seconds and not rate:
            plugin = AssignLatePenalties(config=config).plugin_class(config=config)
            penalty = plugin.late_submission_penalty(student, notebook.score, seconds)
        notebook.late_submission_penalty = penalty and min(max(penalty, 0), notebook.score)
