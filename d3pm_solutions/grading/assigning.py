"""Makes an assignment: from some of the course's notebooks, or as a copy of one of the unit's."""

import re
from pathlib import Path

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment import links
from d3pm_solutions.assignment.course_directory import Assignment, Course, unit
from d3pm_solutions.assignment.translations import translations
from d3pm_solutions.grading.records import backup, gradebook, settings, times
from d3pm_solutions.grading.reports.term import HEADINGS


def assign(course: Course, name: str, notebooks: list[str], due: str | None) -> Assignment:
    """Giving a name again changes that assignment's notebooks, and its due date if one is given."""
    due_at = times.to_utc(due) if due else None
    source = Assignment(course, name).source
    editions = {
        a.edition(each).name.casefold()
        for a in course.assignments
        if a.name != name
        for each in course.languages
    }
    if not re.fullmatch(r"\w[\w-]*", name) or name in HEADINGS or name.casefold() in editions:
        raise InputError(f"{name!r} cannot be an assignment's name. Try one like week1")
    before = Assignment(course, name).borrowed
    if any(path.name not in before for path in source.glob("*.ipynb")):
        raise InputError(f"source/{name} has masters of its own. Choose another name")
    chosen = dict(_find(course, wanted) for wanted in notebooks)
    with settings.locked(course), gradebook.opened(course) as book:
        backup.require_whole(course, book)
        links.link(source, chosen)
        assignment = Assignment(course, name)
        try:
            gradebook.follow_masters(book, assignment)
        except InputError:  # a notebook that was taken out has marks that a person entered
            links.link(source, before)
            raise
        if due_at:
            book.update_or_create_assignment(name, duedate=due_at)
    return assignment


def add(course: Course, name: str) -> Assignment:
    """Copies the masters of one of the unit's assignments, with their translations."""
    ours, assignment = unit().assignment(name), Assignment(course, name)
    if assignment.master_paths:
        raise InputError(f"{course.root} has source/{name} already, and it is left as it is")
    with settings.locked(course), gradebook.opened(course) as book:
        backup.require_whole(course, book)
        for language in set(course.languages) & set(unit().languages):
            for each in translations(ours, language):
                copy = course.root / each.path.relative_to(unit().root)
                if each.path.exists() and not copy.exists():
                    write(copy, each.path.read_bytes())
        for path in ours.source.glob("[!.]*.*"):
            if not (assignment.source / path.name).exists():
                write(assignment.source / path.name, path.read_bytes())
        gradebook.follow_masters(book, assignment)
    return assignment


def _find(course: Course, wanted: str) -> tuple[str, tuple[str, Path]]:
    """By its name, or the number that starts it. `hw/03` says which assignment has it."""
    masters = [
        (a.name, p) for a in course.assignments for p in a.master_paths if p.name not in a.borrowed
    ]
    folder, _slash, stem = wanted.removesuffix(".ipynb").rpartition("/")
    found = [
        (origin, path)
        for origin, path in masters
        if (stem == path.stem or stem.zfill(2) == path.stem.partition("_")[0])
        and Path(folder).name in ("", origin)
    ]
    if len(found) != 1:
        known = ", ".join(f"{origin}/{path.stem}" for origin, path in found or masters)
        raise InputError(f"{wanted!r} is not one of the course's notebooks. Choose from {known}")
    return found[0][1].name, found[0]
