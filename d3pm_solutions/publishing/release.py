"""Brings release/, and in the checkout course/generated/, in step with their sources."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.utils import compute_checksum, is_solution

from course import generated_files
from course.errors import InputError
from course.language import ENGLISH
from d3pm_solutions.publishing import catalogue, stored_numbers
from d3pm_solutions.publishing.editions import Course
from d3pm_solutions.publishing.files import read_notebook, write


@dataclass
class Report:
    drifted: list[Path] = field(default_factory=list)  # written or removed, unless only checking
    untranslated: list[str] = field(default_factory=list)  # one line a cell or message
    held_back: list[str] = field(default_factory=list)  # the languages that were left as they are


def release(course: Course, check: bool = False) -> Report:
    """Writes what has drifted, or with `check` only lists it.

    An edition whose translation is out of date is held back, and does not stop the others.
    """
    report = Report()
    translated = [language for language in course.languages if language != ENGLISH]
    if course.owns_the_kit:
        report.untranslated += [line for each in translated for line in catalogue.problems(each)]
        files = stored_numbers.generate(translated)
        report.drifted += _sync(generated_files.FOLDER, files, check, stored_numbers.equivalent)
        generated_files.read.cache_clear()
    for language in course.languages:
        if problems := course.translation_problems(language):
            report.untranslated += problems
            report.held_back.append(language)
        else:
            report.drifted += _sync(course.folder(language), course.edition(language), check)
    return report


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
            _protect_work(path)
        for path in drifted:
            write(path, wanted[path])
        for path in orphans:
            path.unlink()
    return drifted + orphans


def _protect_work(path: Path) -> None:
    """Refuses to replace a notebook that a release did not write, or that has answers in it."""
    if path.suffix != ".ipynb" or not path.exists():
        return
    nb = read_notebook(path)
    answers = [cell for cell in nb.cells if is_solution(cell)]
    answered = any(compute_checksum(c) != c.metadata.nbgrader.get("checksum") for c in answers)
    if answered or "d3pm" not in nb.metadata:
        raise InputError(f"{path} holds somebody's work; move it out of release/, and try again")
