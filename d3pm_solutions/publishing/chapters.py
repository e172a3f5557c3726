"""The notebooks that a site or a set of teaching material is made of, each with its solved run."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from nbformat import NotebookNode

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.assignment.translations import translation_of
from d3pm_solutions.grading.isolation.capacity import default_jobs
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.publishing import editions
from d3pm_solutions.publishing.demonstrations import solved_run

Say = Callable[[str], None]
Homes = dict[str, tuple[Assignment, Master]]  # by the notebook's name


@dataclass(frozen=True, eq=False)
class Chapter:
    """One notebook in one language."""

    assignment: Assignment
    master: Master
    language: str
    edition: NotebookNode  # the students' copy, with the kit in it
    run: solved_run.SolvedRun

    @property
    def name(self) -> str:
        return self.master.name


def homes_of(course: Course, names: Sequence[str]) -> Homes:
    """Each notebook of these assignments, with the first of them that has it."""
    homes: Homes = {}
    for name in names:
        assignment = course.assignment(name)
        if assignment.needs_stock_nbgrader:
            raise InputError(f"{name} uses AUTOTEST or another kernel, so it can have no pages")
        for path, master in zip(assignment.master_paths, assignment.masters, strict=True):
            first, _master = homes.setdefault(master.name, (assignment, master))
            if path not in first.master_paths:
                raise InputError(f"{path}: another page is called {master.name}; rename this one")
    return homes


def chapters(homes: Homes, languages: Sequence[str], say: Say, warn: Say) -> Iterator[Chapter]:
    """Runs the notebooks side by side. A run's faults are told once, and not in each language."""
    assignments = {assignment.name: assignment for assignment, _master in homes.values()}
    for line in (line for each in assignments.values() for line in editions.warnings(each)):
        warn(line)
    wanted = [(*home, language) for language in languages for home in homes.values()]
    copies = [_edition(*each, warn) for each in wanted]
    workers = ThreadPoolExecutor(default_jobs(Limits()))
    try:
        runs = workers.map(lambda nb, each: solved_run.run(nb, *each[1:]), copies, wanted)
        for number, (each, nb, run) in enumerate(zip(wanted, copies, runs, strict=True), start=1):
            chapter = Chapter(*each, nb, run)
            say(f"{number}/{len(wanted)} {chapter.name}, {chapter.language}")
            for line in run.warnings if chapter.language == languages[0] else ():
                warn(line)
            yield chapter
    finally:
        workers.shutdown(cancel_futures=True)


def _edition(assignment: Assignment, master: Master, language: str, warn: Say) -> NotebookNode:
    translation = translation_of(assignment, f"{master.name}.ipynb", language)
    if problems := translation.problems():
        warn(
            f"{master.name}: {len(problems)} of its cells stay in English in {language}; "
            f"`d3pm translate {language}` lists them"
        )
    return editions.notebook(assignment, master, language, translation.current(), embed_kit=True)
