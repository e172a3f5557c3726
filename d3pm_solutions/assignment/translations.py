"""Translations of the masters' prose: translations/<language>/<master's name>.md.

Each cell's translation follows a line that gives the cell's id and a hash of the English that it
translates. A Markdown file beside the masters counts as one cell, called `page`. A lecture is
translated in the same way, with a slide for a cell.
"""

import hashlib
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from course import files
from course.errors import InputError
from course.language import ENGLISH
from course.text import read_text
from d3pm_solutions.assignment.course_directory import Assignment, Course, unit
from d3pm_solutions.assignment.parsing import read_notebook

PAGE = "page"
_MARKER = re.compile(r"^[ \t]*<!--\s*cell:\s*(\S+)\s+english:\s*(\S+)\s*-->[ \t]*$", re.MULTILINE)
_EARLIER = re.compile(r"\s*<!-- earlier translation\n.*", re.DOTALL)


@dataclass(frozen=True)
class _Entry:
    english_hash: str
    text: str


@dataclass(frozen=True)
class Translation(ABC):
    """Of one file, into one language."""

    course: Course
    original: Path
    language: str

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def _read_english(self) -> dict[str, str]:
        """Each cell's text, by its id."""

    @abstractmethod
    def _read_shipped(self) -> set[str]:
        """The cells that came with the unit."""

    @property
    def _is_required(self) -> bool:
        """Whether it is missed even if none of it has been translated."""
        return True

    def texts(self) -> dict[str, str]:
        """Each prose cell's translation, by its id. Empty if the original goes out as it is."""
        if lines := self.problems():
            raise InputError(lines[0] + (f" (and {len(lines) - 1} more)" if lines[1:] else ""))
        return self.current()

    def current(self) -> dict[str, str]:
        """The translations that are of the English as it now stands."""
        entries = {c: e for c, e in self._entries.items() if c in self._english and e.text}
        fresh = (c for c, entry in entries.items() if entry.english_hash == _hash(self._english[c]))
        return {cell: _EARLIER.sub("", entries[cell].text) for cell in fresh}

    def problems(self) -> list[str]:
        """One line for each stale translation, and for each of the unit's cells that has none.

        What an instructor has added needs no translation, and goes out as it was written.
        """
        translated = {cell for cell, entry in self._entries.items() if entry.text}
        if self.language == ENGLISH or not (translated or self._is_required):
            return []
        command, current, lines = f"`d3pm translate {self.language} --", self.current(), []
        for cell in (cell for cell in self._english if cell not in current):
            if cell in translated:
                how = f"revise it and run {command}accept`, or run {command}english`"
                lines.append(f"{self._where} {cell} is stale; {how}")
            elif cell in self._shipped:
                lines.append(f"{self._where} {cell} is missing; add it, or run {command}english`")
        return lines

    def orphans(self) -> list[str]:
        """One line for each translated cell that the original lacks. These hold nothing back."""
        cells = (c for c, entry in self._entries.items() if entry.text and c not in self._english)
        return [f"{self._where} {c} is orphaned; {self.original.name} lacks it" for c in cells]

    def update(self, accept: bool = False, english: bool = False) -> None:
        """Adds an empty entry for each cell that has none, and sorts them as the master is.

        `accept` declares each stale translation up to date. `english` puts the English in place of
        any other that is stale or missing, and keeps the earlier text in a comment.
        """
        entries = {cell: _Entry(_hash(text), "") for cell, text in self._english.items()}
        entries |= self._entries
        current = self.current()
        for cell in [c for c in self._english if c not in current] if self.problems() else []:
            text, original = entries[cell].text, self._english[cell].strip()
            if accept and text:
                entries[cell] = _Entry(_hash(original), text)
            elif english and (text or cell in self._shipped):
                earlier = f"\n\n<!-- earlier translation\n{text}\n-->" if text else ""
                entries[cell] = _Entry(_hash(original), original + earlier)
        parts = [
            f"<!-- cell: {c} english: {e.english_hash} -->\n{e.text}" for c, e in entries.items()
        ]
        files.write(self.path, ("\n\n".join(parts).rstrip() + "\n").encode())

    @property
    def _where(self) -> str:
        return f"{self.path.relative_to(self.course.root).as_posix()}: the cell"

    @cached_property
    def _english(self) -> dict[str, str]:
        return self._read_english()

    @cached_property
    def _shipped(self) -> set[str]:
        return self._read_shipped()

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        path = self.path
        if self.language == ENGLISH or not path.exists():
            return {}
        before, *parts = _MARKER.split(read_text(path))
        if before.strip():
            raise InputError(
                f"{path}: text stands before the first <!-- cell: … english: … --> line"
            )
        entries = {}
        for cell, english_hash, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if cell in entries:
                raise InputError(f"{path}: the cell {cell} is there twice")
            entries[cell] = _Entry(english_hash, text.strip())
        return entries


@dataclass(frozen=True)
class _OfAnAssignment(Translation):
    """Of one of its masters or pages."""

    assignment: Assignment

    @property
    def path(self) -> Path:
        """In a folder of the assignment's name, except for the first part and for copies of it."""
        folder = self.course.root / "translations" / self.language
        shared = folder / f"{self.original.stem}.md"
        own = folder / self.assignment.name / shared.name
        is_shared = self.original.suffix == ".ipynb" and shared.exists() and not own.exists()
        return shared if self.assignment.is_default or is_shared else own

    def _read_english(self) -> dict[str, str]:
        return _prose(self.original)

    def _read_shipped(self) -> set[str]:
        paths = (each.source / self.original.name for each in unit().assignments)
        return {cell for path in paths if path.exists() for cell in _prose(path)}

    @property
    def _is_required(self) -> bool:
        return self.assignment.is_default


def translation_of(assignment: Assignment, name: str, language: str) -> Translation:
    """For a master or a page, by its file name. A borrowed one has its lender's translation."""
    owner = assignment
    if name in assignment.borrowed:
        owner = Assignment(assignment.course, assignment.borrowed[name][0])
    elif not (assignment.source / name).exists():
        owner = [each for each in assignment.lenders if name in each.files][-1]
    return _OfAnAssignment(owner.course, owner.source / name, language, owner)


def translations(assignment: Assignment, language: str) -> list[Translation]:
    pages = [name for name in assignment.files if name.endswith(".md") and "/" not in name]
    names = [*(path.name for path in assignment.master_paths), *pages]
    return [translation_of(assignment, name, language) for name in names]


def _prose(path: Path) -> dict[str, str]:
    if path.suffix == ".md":
        return {PAGE: read_text(path)}
    cells = read_notebook(path).cells
    return {c.id: c.source for c in cells if c.cell_type == "markdown" and c.source.strip()}


def _hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]
