"""Grades a learner's own notebook or folder, with no course directory and no gradebook."""

import re
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.assignment import PART_TWO
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.contents import MAX_KEPT_BYTES, Contents, contents_of
from d3pm_solutions.grading.intake.notebook_file import Notebook
from d3pm_solutions.grading.isolation import choosing
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.marking.shell import Conditions
from d3pm_solutions.grading.marking.student import mark_student
from d3pm_solutions.grading.repair.copies import identify
from d3pm_solutions.grading.results import Result


def assignment_in(path: Path, course: Course) -> Assignment:
    """The default assignment, unless the work there is only of part two."""
    default, second = course.assignment(), Assignment(course, PART_TWO)
    claims = {notebook.claims_to_be for notebook in _contents(path).notebooks}
    is_there = [any(p.stem in claims for p in each.master_paths) for each in (default, second)]
    return second if is_there == [False, True] else default


def check_work(path: Path, assignment: Assignment, seed: int) -> Result:
    """Marks a folder or a zip as the whole assignment, and a notebook by itself."""
    contents, masters, limits = _contents(path), assignment.masters, Limits()
    if not any(identify(contents.notebooks, masters)[0].values()):
        if contents.unreadable:
            name, cause = contents.unreadable[0]
            raise InputError(f"{path / name if path.is_dir() else path} cannot be read: {cause}")
        raise InputError(f"{path} {'holds' if path.is_dir() else 'is'} no notebook of this unit")
    is_one = path.is_file() and contents.notebooks[0].path == path.name
    if is_one:  # the files beside it are there for it to use, and are not handed in
        contents.files = _beside(path, contents.notebooks[0]) | contents.files
    with closing(choosing.best(assignment.course.private).launcher(limits)) as processes:
        result = mark_student(contents, masters, Conditions(processes, limits, seed))
    marks = [mark for mark in result.marks if not is_one or mark.notebook in result.handed_in]
    return replace(result, marks=tuple(marks))


def _contents(path: Path) -> Contents:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_dir():
        # A learner's folder also holds checkpoints, which no notebook would be given.
        listed = [_followed(path, file) for file in files.in_folder(path)]
        return contents_of(
            [f for f in listed if f.path.suffix != ".pt" or f.size <= MAX_KEPT_BYTES]
        )
    return contents_of([files.single(path)])


def _followed(folder: Path, file: files.File) -> files.File:
    """A link in one's own folder can be trusted, and `d3pm assign` makes such links."""
    path = folder / file.path
    is_link = path.is_symlink() and path.is_file()
    return replace(file, read=partial(files.read_from_disk, path.resolve())) if is_link else file


def _beside(path: Path, notebook: Notebook) -> dict[PurePosixPath, bytes]:
    """The modules beside a notebook, and any other file or folder there that the code names."""
    modules = [each for each in path.parent.glob("*.py") if each.is_file()]
    texts = [each.read_text(encoding="utf-8", errors="replace") for each in modules]
    code = " ".join([*texts, *(cell.source for cell in notebook.cells if cell.is_code)])
    others = (p for p in path.parent.iterdir() if p.name != "course" and p not in modules)
    named = [
        *modules,
        *(p for p in others if re.search(rf"(?<!\w){re.escape(p.stem)}(?!\w)", code)),
    ]
    found = [each for p in named for each in (p, *islice(p.rglob("*"), 1000)) if each.is_file()]
    small = (each for each in found if each.stat().st_size <= MAX_KEPT_BYTES)
    return {PurePosixPath(p.relative_to(path.parent).as_posix()): p.read_bytes() for p in small}
