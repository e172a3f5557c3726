"""`d3pm grade`: collect, grade whatever has changed, and write the reports."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.api import Gradebook
from tqdm import tqdm

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.identity import owners
from d3pm_solutions.grading.intake.roster import Enrolled, read_roster
from d3pm_solutions.grading.isolation.capacity import default_jobs
from d3pm_solutions.grading.isolation.choosing import Isolation, for_a_class
from d3pm_solutions.grading.marking import workers
from d3pm_solutions.grading.records import (
    arrivals,
    backup,
    collecting,
    gradebook,
    lateness,
    ledger,
    settings,
    times,
)
from d3pm_solutions.grading.records.settings import Settings
from d3pm_solutions.grading.records.standings import not_graded, standings
from d3pm_solutions.grading.reports import feedback, overview, table, term

_PASSED_OVER = (
    "Passed over, since a later hand-in is here already: {}. "
    "To take one all the same, grade that student's files alone, with --student ID."
)
_KEPT_BACK = "Kept from students' code, as from their handout: {}. `d3pm release` says why."


@dataclass(frozen=True)
class Options:
    """None leaves a setting as the last run had it."""

    jobs: int | None = None
    roster: Path | None = None
    due: str | None = None
    late_penalty: float | None = None
    seconds: float | None = None
    memory_mb: int | None = None
    force: bool = False
    student: str | None = None  # whose the whole download is
    new_gradebook: bool = False
    unconfined: bool = False
    encoding: str = ""


def grade_class(source: Path | None, assignment: Assignment, options: Options) -> tuple[str, int]:
    """Returns the summary for the instructor, and on how many students the grader failed."""
    course, _masters = assignment.course, assignment.masters  # a broken master is refused first
    due = times.to_utc(options.due) if options.due else None
    if options.student and not source:
        raise InputError("--student says whose a zip, a folder or a notebook is. Name one")
    isolation = for_a_class([*course.private, *filter(None, [source])], options.unconfined)
    with settings.locked(course):
        kept = _settings(assignment, options)
        roster, old = _take_in(source, assignment, options)
        if not (students := assignment.students()):
            raise InputError(
                f"there is nothing to grade for {assignment.name} in {course.root}. "
                "Name a zip or a folder, or another --assignment"
            )
        settings.keep_settings(assignment, kept)
        settings.keep_roster(assignment, roster)
        with gradebook.opened(course) as book:
            backup.require_whole(course, book, options.new_gradebook)
            gradebook.follow_masters(book, assignment)
            if due:
                book.update_or_create_assignment(assignment.name, duedate=due)
            waiting = ledger.waiting(
                assignment, students, kept, options.force, not options.unconfined
            )
            faults = _grade(assignment, book, waiting, kept, options.jobs, isolation)
        summary = write_reports(assignment, faults)
    skipped = len(students) - len(waiting)
    given = {name for master in assignment.masters for name in master.files}
    kept_back = [name for name in assignment.kept_back if name not in given]
    lines = [
        f"Graded {len(waiting) - len(faults)}. Skipped {skipped} with unchanged work and checks.",
        *(f"{student}: {not_graded(fault).text}." for student, fault in faults.items()),
        *([_PASSED_OVER.format(", ".join(old))] if old else []),
        *([f"Sandbox: {isolation.sandbox}."] if waiting and isolation.sandbox else []),
        *([f"Late penalty: {kept.late_penalty:g}% a day."] if kept.late_penalty else []),
        *([_KEPT_BACK.format(", ".join(kept_back))] if kept_back else []),
        summary,
    ]
    return "\n".join(lines), len(faults)


def write_reports(assignment: Assignment, faults: dict[str, str] | None = None) -> str:
    """Brings the penalties and every report up to date with the gradebook. Returns a summary."""
    course, roster = assignment.course, settings.read_roster(assignment)
    with gradebook.opened(course) as book:
        gradebook.follow_masters(book, assignment)
        ledger.update_gradebook(assignment, book, assignment.students(), roster)
        found = standings(assignment, book, roster)
        backup.keep_a_copy(course, book)
        for other in assignment.others:  # the first release kept no totals
            if term.totals(other) is None and ledger.recorded(other):
                term.keep_totals(other, standings(other, book, settings.read_roster(other)))
    for at, each in enumerate(found):
        if faults and each.submission in faults:
            found[at] = replace(each, notes=(not_graded(faults[each.submission]), *each.notes))
    bodies = {}
    for each in (each for each in found if each.seed is not None):
        body = bodies[each.student] = feedback.body(each, assignment)
        write(assignment.feedback(each.student), feedback.page(each, body).encode())
    summary = overview.summary(assignment, found)
    write(assignment.report("grades", ".csv"), table.as_file(list(map(table.row, found))))
    report = overview.page(assignment, found, bodies)
    write(assignment.report("class-report", ".html"), report.encode())
    term.keep_totals(assignment, found)
    term.write_term(course)
    return summary


def _take_in(
    source: Path | None, assignment: Assignment, options: Options
) -> tuple[list[Enrolled], list[str]]:
    """Collects a download. Returns the roster, and the students whose hand-in was an old one."""
    roster = before = settings.read_roster(assignment)
    if options.roster:
        others = [each.name for each in assignment.others]
        roster = read_roster(options.roster, assignment.name, others, before, options.encoding)
        lateness.before_a_new_roster(assignment, before)
    old = []
    if source:
        old = collecting.collect(
            source, assignment, before, roster, options.student, options.encoding
        )
    # The worksheet that comes with an old download is as old.
    whose = owners(before, arrivals.names(assignment), assignment.name)
    statuses = {row.id: row.status for student in old for row in whose[student].rows if row.status}
    return [replace(row, status=statuses.get(row.id, row.status)) for row in roster], old


def _settings(assignment: Assignment, options: Options) -> Settings:
    kept = settings.read_settings(assignment, options.late_penalty)
    seconds, memory = (
        options.seconds or kept.limits.seconds,
        options.memory_mb or kept.limits.memory_mb,
    )
    limits = replace(kept.limits, seconds=seconds, memory_mb=memory)
    return replace(kept, limits=limits, encoding=options.encoding or kept.encoding)


def _grade(
    assignment: Assignment,
    book: Gradebook,
    waiting: dict[str, tuple[str, str]],
    kept: Settings,
    jobs: int | None,
    isolation: Isolation,
) -> dict[str, str]:
    """Returns the grader's own faults, by student. Nothing is entered for those students."""
    faults: dict[str, str] = {}
    if not waiting:
        return faults
    work = ((student, assignment.submitted(student)) for student in waiting)
    jobs = min(jobs or default_jobs(kept.limits), len(waiting))
    results = workers.in_parallel(
        work, jobs, assignment.masters, kept.limits, kept.seed, kept.encoding, isolation
    )
    with closing(results):
        for graded in tqdm(results, "Grading", len(waiting), unit="student"):
            if graded.fault:
                faults[graded.student] = graded.fault
            else:
                ledger.enter(assignment, book, graded, kept.seed, waiting[graded.student])
    return faults
