"""Grades a learner's own notebook or folder, with no course directory and no gradebook."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.contents import Contents, contents_of
from d3pm_solutions.grading.isolation.launchers import launcher
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.masters import read_masters
from d3pm_solutions.grading.notebook_marking import Conditions
from d3pm_solutions.grading.results import Result
from d3pm_solutions.grading.student_marking import mark_student


def check_work(path: Path, course: Path, seed: int) -> Result:
    """The marks of the whole unit for a folder or a zip, and of one notebook for a notebook."""
    contents, masters, limits = _contents(path), read_masters(course), Limits()
    with closing(launcher(limits, [course])) as processes:
        graded = mark_student(contents, masters, Conditions(processes, limits, seed))
    if not graded.recognised:
        if contents.unreadable:
            name, cause = contents.unreadable[0]
            raise InputError(f"{path / name if path.is_dir() else path} cannot be read: {cause}")
        raise InputError(f"{path} {'holds' if path.is_dir() else 'is'} no notebook of this unit")
    result = graded.result
    if contents.notebooks[0].path == path.name and path.is_file():
        return replace(
            result, marks=tuple(m for m in result.marks if m.notebook in result.handed_in)
        )
    return result


def _contents(path: Path) -> Contents:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_dir():
        # A learner's folder also holds checkpoints and data, which need not be read.
        listed = files.in_folder(path)
        return contents_of([f for f in listed if f.path.suffix not in (".pt", ".npz")])
    chosen = [path, *(module for module in sorted(path.parent.glob("*.py")) if module != path)]
    return contents_of(
        [
            files.File(PurePosixPath(each.name), 0, partial(files.read_from_disk, each.resolve()))
            for each in chosen
        ]
    )
