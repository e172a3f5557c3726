"""Brings release/, and in the checkout course/generated/, in step with their sources."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_solution

from course import generated_files
from course.errors import InputError
from course.files import write
from course.language import ENGLISH
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.lectures import lectures
from d3pm_solutions.assignment.parsing import read_notebook
from d3pm_solutions.assignment.soundness import require_sound
from d3pm_solutions.assignment.translations import translations
from d3pm_solutions.grading.trial import require_passing_answers
from d3pm_solutions.publishing import catalogue, kept_back
from d3pm_solutions.publishing.editions import edition, warnings


@dataclass
class Report:
    drifted: list[Path] = field(default_factory=list)  # written or removed, unless only checking
    untranslated: list[str] = field(default_factory=list)  # one line a cell or message
    warnings: list[str] = field(default_factory=list)  # about kept-back files and deleted cells
    held_back: list[Path] = field(default_factory=list)  # the editions that were left as they are


def release(course: Course, check: bool = False) -> Report:
    """Writes what has drifted, or with `check` only lists it.

    An edition whose translation is out of date is held back, and does not stop the others.
    """
    report = Report()
    for name in course.library.own:  # one that no master uses yet is vetted too
        course.library.record(name)
    translated = [language for language in course.languages if language != ENGLISH]
    if course.owns_the_kit:
        from d3pm_solutions.publishing import stored_numbers  # which imports torch

        report.untranslated += [line for each in translated for line in catalogue.problems(each)]
        files = stored_numbers.generate(course, translated)
        report.drifted += _sync(generated_files.FOLDER, files, check, stored_numbers.equivalent)
        generated_files.read.cache_clear()
    for lecture in (each for language in translated for each in lectures(course, language)):
        report.untranslated += lecture.problems() + (lecture.orphans() if check else [])
    return release_editions(published(course), check, report)


def release_editions(
    assignments: list[Assignment], check: bool = False, report: Report | None = None
) -> Report:
    """Nothing is written unless every master is sound."""
    report = report or Report()
    for assignment, master in ((a, master) for a in assignments for master in a.masters):
        require_sound(master)
        require_passing_answers(assignment, master)
    for assignment in assignments:
        report.warnings += [line for line in warnings(assignment) if line not in report.warnings]
        for language in assignment.course.languages:
            folder, texts = assignment.edition(language), translations(assignment, language)
            problems = [line for each in texts for line in each.problems()]
            orphans = [line for each in texts for line in each.orphans()] if check else []
            report.untranslated += [p for p in problems + orphans if p not in report.untranslated]
            if problems:
                report.held_back.append(folder)
            else:
                report.drifted += _sync(folder, edition(assignment, language), check)
            report.drifted += _remove_leaks(assignment, folder, check, report.drifted)
    return report


def _remove_leaks(
    assignment: Assignment, folder: Path, check: bool, drifted: list[Path]
) -> list[Path]:
    """A file with a secret goes if it is a copy of one in source/. Any other is refused."""
    leaks = {p: s for p, s in kept_back.leaks_in(assignment, folder).items() if p not in drifted}
    for path, secret in () if check else leaks.items():
        homes = (each.source for each in (assignment, *assignment.lenders))
        if not any((home / path.relative_to(folder)).exists() for home in homes):
            raise InputError(f"{path} holds {secret}; move it out of release/, and try again")
        protect_work(path)
        path.unlink()
    return list(leaks)


def published(course: Course) -> list[Assignment]:
    """The assignments that have editions. `nbgrader generate_assignment` writes the others."""
    assignments = course.assignments or [course.assignment()]  # which says that there is none
    return [each for each in assignments if not each.needs_stock_nbgrader]


def _sync(
    folder: Path,
    files: dict[str, bytes],
    check: bool,
    same: Callable[[bytes, bytes], bool] = operator.eq,
) -> list[Path]:
    """Makes the folder's notebooks and JSON files those given. Other files in it are not ours."""
    wanted = {folder / name: content for name, content in files.items()}
    drifted = [p for p, new in wanted.items() if not (p.is_file() and same(p.read_bytes(), new))]
    pattern = "**/*.json" if folder == generated_files.FOLDER else "*.ipynb"
    orphans = sorted(set(folder.glob(pattern)) - set(wanted))
    if not check:
        for path in drifted + orphans:
            protect_work(path)
        for path in drifted:
            write(path, wanted[path])
        for path in orphans:
            path.unlink()
    return drifted + orphans


def protect_work(path: Path) -> None:
    """Refuses to replace a notebook that a release did not write, or that has answers in it."""
    if path.suffix != ".ipynb" or not path.exists():
        return
    nb = read_notebook(path)
    answers = [cell for cell in nb.cells if is_solution(cell)]
    answered = any(compute_checksum(c) != c.metadata.nbgrader.get("checksum") for c in answers)
    if answered or not ("d3pm" in nb.metadata or any(map(_has_checksum, nb.cells))):
        raise InputError(f"{path} holds somebody's work; move it out of release/, and try again")


def _has_checksum(cell: NotebookNode) -> bool:
    """nbgrader gives these to the cells of a notebook that it releases."""
    return "checksum" in cell.metadata.get("nbgrader", {})
