"""Landlock's rules for a student's process. `inside/landlock.py` applies them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from d3pm_solutions.grading.isolation import view

NEWEST_ABI = 6  # the last version that added anything that is used here


def rules(private: Sequence[Path] = (), newest_abi: int = NEWEST_ABI) -> dict[str, Any]:
    """The arguments of its `prepare`. Python must list a folder of packages to import from it."""
    hidden, shown = view.hidden(private), {path.resolve() for path in view.shown()}
    return {
        "readable": sorted({str(path) for top in shown for path in _around(top, hidden)}),
        "listable": list(map(str, view.library_folders())),
        "newest_abi": newest_abi,
    }


def _around(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """`path` without what is hidden. A rule can only add rights, so each part needs one."""
    if path in hidden or path.is_symlink():  # a link is judged by where it leads
        return
    if any(each.is_relative_to(path) for each in hidden):
        within = {each for each in hidden if each.is_relative_to(path)}
        for child in path.iterdir():
            yield from _around(child, within)
    else:
        yield path
