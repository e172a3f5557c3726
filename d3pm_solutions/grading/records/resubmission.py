"""Adds a later hand-in to an earlier one, notebook by notebook."""

import re
from itertools import count
from pathlib import Path, PurePosixPath

from course.files import write
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.grading.intake.contents import Contents, contents_of
from d3pm_solutions.grading.intake.files import File, in_folder
from d3pm_solutions.grading.repair.copies import Copy, identify

_LAYER = re.compile(r"earlier-\d+")


def carry_over(old: Path, new: Path, masters: list[Master]) -> tuple[set[str], set[str]]:
    """Copies into `new` the worked notebooks that only `old` has, with the files that they may use.

    Returns the names of those, and of the notebooks that both have with the same work in them.
    """
    contents = contents_of(in_folder(old))
    before, now = _worked(contents, masters), _worked(contents_of(in_folder(new)), masters)
    carried = before.keys() - now.keys()
    same = {n for n in before.keys() & now.keys() if _works(now[n]) <= _works(before[n])}
    notebooks = {PurePosixPath(copy.notebook.path) for name in carried for copy in before[name]}
    layers = {_layer(path) for path in notebooks}
    others = [path for path in map(PurePosixPath, contents.others) if _layer(path) in layers]
    taken = {*layers, *(path.name for path in new.iterdir())}
    fresh = next(name for n in count(1) if (name := f"earlier-{n}") not in taken)
    for path in (*notebooks, *filter(contents.files.__contains__, others)):
        write(new / ("" if _layer(path) else fresh) / contents.unzipped(path), contents.files[path])
    return carried, same


def masters_in(masters: list[Master], files: list[File]) -> set[str]:
    """The names of the masters that these files hold a copy of."""
    copies, _foreign = identify(contents_of(files).notebooks, masters)
    return {name for name, found in copies.items() if any(not copy.is_guest for copy in found)}


def _worked(contents: Contents, masters: list[Master]) -> dict[str, list[Copy]]:
    copies, _foreign = identify(contents.notebooks, masters)
    worked = {n: [c for c in found if c.work and not c.is_borrowed] for n, found in copies.items()}
    return {name: found for name, found in worked.items() if found}


def _works(copies: list[Copy]) -> set[tuple[str, ...]]:
    return {copy.work for copy in copies}


def _layer(path: PurePosixPath) -> str:
    """The folder of the hand-in that a file was carried over from. Empty for the latest one."""
    return path.parts[0] if _LAYER.fullmatch(path.parts[0]) else ""
