"""`d3pm grade`: collect, grade whatever has changed, and write the reports."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from nbgrader.api import Gradebook
from tqdm import tqdm

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.intake.roster import Enrolled, find, read_roster
from d3pm_solutions.grading.isolation.launchers import unprotected
from d3pm_solutions.grading.marking import workers
from d3pm_solutions.grading.records import collecting, gradebook, ledger, settings, standings, times
from d3pm_solutions.grading.records.settings import Settings
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports import feedback, table
from d3pm_solutions.grading.reports.overview import Overview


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


def grade_class(source: Path | None, assignment: Assignment, options: Options) -> tuple[str, int]:
    """Returns the summary for the instructor, and on how many students the grader failed."""
    course, masters = assignment.course, assignment.masters
    new_roster = read_roster(options.roster) if options.roster else None
    due = times.to_utc(options.due) if options.due else None
    marks, report = assignment.report("grades", ".csv"), assignment.report("class-report", ".html")
    with settings.locked(course):
        kept = _with_options(settings.read_settings(course), options)
        strays = collecting.collect(source, assignment) if source else []
        if not (students := assignment.students()):
            raise InputError(f"there is nothing to grade in {course.root}. Name a zip or a folder")
        settings.keep_settings(course, kept)
        if new_roster:
            settings.keep_roster(course, new_roster)
        roster = settings.read_roster(course)
        with gradebook.opened(course) as book:
            gradebook.follow_masters(book, assignment)
            if due:
                book.update_or_create_assignment(assignment.name, duedate=due)
            waiting = ledger.waiting(assignment, students, kept, options.force)
            faults = _grade(assignment, book, waiting, kept, options.jobs, source)
            for student in students:
                ledger.update_gradebook(assignment, book, student, kept, roster)
            overview, rows = Overview(strays, unprotected()), []
            for standing in _standings(assignment, book, roster, faults):
                page = assignment.feedback(standing.student)
                if standing.seed is not None:
                    write(page, feedback.page(standing, masters).encode())
                rows.append(table.row(standing))
                overview.add(standing, Path(os.path.relpath(page, course.root)))
        write(marks, table.as_csv(rows))
        write(report, overview.page().encode())
    skipped = len(students) - len(waiting)
    lines = [
        f"Graded {len(waiting) - len(faults)}. Skipped {skipped} with unchanged work and checks.",
        *(f"{student}: {standings.not_graded(fault).text}." for student, fault in faults.items()),
        overview.summary(),
        f"Marks:        {_shown(marks)}",
        f"Class report: {_shown(report)}",
        f"Feedback:     {_shown(assignment.feedback('<student>'))}",
    ]
    return "\n".join(lines), len(faults)


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _with_options(kept: Settings, options: Options) -> Settings:
    limits = replace(
        kept.limits,
        seconds=options.seconds or kept.limits.seconds,
        memory_mb=options.memory_mb or kept.limits.memory_mb,
    )
    penalty = kept.late_penalty if options.late_penalty is None else options.late_penalty
    return replace(kept, limits=limits, late_penalty=penalty)


def _grade(
    assignment: Assignment,
    book: Gradebook,
    waiting: dict[str, str],
    kept: Settings,
    jobs: int | None,
    source: Path | None,
) -> dict[str, str]:
    """Returns the grader's own faults, by student. Nothing is entered for those students."""
    faults: dict[str, str] = {}
    if not waiting:
        return faults
    if warning := unprotected():
        print(warning, file=sys.stderr)
    work = ((student, assignment.submitted(student)) for student in waiting)
    jobs = min(jobs or _default_jobs(kept), len(waiting))
    private = [assignment.course.root, *filter(None, [source])]
    results = workers.in_parallel(work, jobs, assignment.masters, kept.limits, kept.seed, private)
    with closing(results):
        for graded in tqdm(results, "Grading", len(waiting), unit="student"):
            if graded.fault:
                faults[graded.student] = graded.fault
            else:
                ledger.enter(assignment, book, graded, kept.seed, waiting[graded.student])
    return faults


def _default_jobs(kept: Settings) -> int:
    """One a core, as far as there is memory for each student to use all of theirs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    room = psutil.virtual_memory().available // ((kept.limits.memory_mb + 1024) * MB)
    return max(1, min(cores, room, 16))


def _standings(
    assignment: Assignment, book: Gradebook, roster: list[Enrolled], faults: dict[str, str]
) -> Iterator[Standing]:
    present = set()
    for student in assignment.students():
        present.add(find(roster, student, collecting.arrival(assignment, student).name))
        standing = standings.standing(assignment, book, student, roster)
        failed = [standings.not_graded(faults[student])] if student in faults else []
        yield replace(standing, notes=(*failed, *standing.notes))
    yield from (standings.absent(assignment, row) for row in roster if row not in present)
