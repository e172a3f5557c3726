"""`d3pm grade`: collect, grade whatever has changed, and write the reports."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil
from nbgrader.api import Gradebook
from tqdm import tqdm

from course.errors import InputError
from d3pm_solutions.grading import workers
from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.intake.roster import Enrolled, find, read_roster
from d3pm_solutions.grading.isolation.launchers import unprotected
from d3pm_solutions.grading.masters import Master, read_masters
from d3pm_solutions.grading.records import collecting, gradebook, ledger, standings, storage, times
from d3pm_solutions.grading.records.course_directory import Course, Settings
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports import feedback, table
from d3pm_solutions.grading.reports.overview import Overview
from d3pm_solutions.material import ASSIGNMENT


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


def grade_class(source: Path | None, root: Path, options: Options) -> str:
    """Returns the summary for the instructor."""
    course = Course.at(root)
    masters = read_masters(course.root, course.source)
    new_roster = read_roster(options.roster) if options.roster else None
    due = times.to_utc(options.due) if options.due else None
    with course.locked():
        strays = collecting.collect(source, course) if source else []
        students = course.students()
        if not students:
            raise InputError(f"there is nothing to grade in {course.root}. Name a zip or a folder")
        settings, roster = _settings(course, options), _roster(course, new_roster)
        with gradebook.opened(course) as book:
            gradebook.follow_masters(book, masters)
            if due:
                book.update_or_create_assignment(ASSIGNMENT, duedate=due)
            graded = _grade(course, book, masters, students, settings, options, source)
            overview = Overview(strays, unprotected())
            rows = []
            for standing in _standings(course, book, masters, students, settings, roster):
                page = course.feedback(standing.student)
                if standing.seed is not None:
                    storage.write(page, feedback.page(standing, masters).encode())
                rows.append(table.row(standing))
                overview.add(standing, Path(os.path.relpath(page, course.root)))
        storage.write(course.root / "grades.csv", table.as_csv(rows))
        storage.write(course.root / "class-report.html", overview.page().encode())
    return "\n".join(
        [
            f"Graded {graded}. Skipped {len(students) - graded} with unchanged work and checks.",
            overview.summary(),
            f"Marks:        {root / 'grades.csv'}",
            f"Class report: {root / 'class-report.html'}",
            f"Feedback:     {root / os.path.relpath(course.feedback('<student>'), course.root)}",
        ]
    )


def _settings(course: Course, options: Options) -> Settings:
    settings = course.settings()
    limits = replace(
        settings.limits,
        seconds=options.seconds or settings.limits.seconds,
        memory_mb=options.memory_mb or settings.limits.memory_mb,
    )
    penalty = settings.late_penalty if options.late_penalty is None else options.late_penalty
    return course.keep(replace(settings, limits=limits, late_penalty=penalty))


def _roster(course: Course, new: list[Enrolled] | None) -> list[Enrolled]:
    if new is not None:
        storage.write_json(course.state / "roster.json", {"students": [asdict(row) for row in new]})
    return course.roster()


def _grade(
    course: Course,
    book: Gradebook,
    masters: list[Master],
    students: list[str],
    settings: Settings,
    options: Options,
    source: Path | None,
) -> int:
    checks = ledger.checks_digest(course, settings)
    prints = {student: ledger.fingerprint(course, student, checks) for student in students}
    waiting = [s for s in students if options.force or not ledger.is_current(course, s, prints[s])]
    if not waiting:
        return 0
    if warning := unprotected():
        print(warning, file=sys.stderr)
    work = ((student, course.submitted(student)) for student in waiting)
    jobs = min(options.jobs or _default_jobs(settings), len(waiting))
    private = [course.root, *filter(None, [source])]
    with closing(
        workers.in_parallel(work, jobs, masters, settings.limits, settings.seed, private)
    ) as results:
        for finished in tqdm(results, "Grading", len(waiting), unit="student"):
            ledger.enter(course, book, finished, settings.seed, prints[finished.student])
    return len(waiting)


def _default_jobs(settings: Settings) -> int:
    """One a core, as far as there is memory for each student to use all of theirs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    room = psutil.virtual_memory().available // ((settings.limits.memory_mb + 1024) * MB)
    return max(1, min(cores, room, 16))


def _standings(
    course: Course,
    book: Gradebook,
    masters: list[Master],
    students: list[str],
    settings: Settings,
    roster: list[Enrolled],
) -> Iterator[Standing]:
    present = set()
    for student in students:
        present.add(find(roster, student, collecting.arrival(course, student).name))
        yield standings.settle(course, book, student, settings, roster)
    if missing := [enrolled for enrolled in roster if enrolled not in present]:
        with closing(workers.Grader(masters, settings.limits, settings.seed, [])) as grader:
            blank = grader.blank("").result
        yield from (standings.absent(enrolled, blank) for enrolled in missing)
