"""Translations of the masters' prose: translations/<language>/<master's name>.md.

Each cell's translation follows a line that gives the cell's id and a hash of the English that it
translates. A Markdown file beside the masters counts as one cell, called `page`.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from course import files
from course.errors import InputError
from course.language import ENGLISH
from d3pm_solutions.assignment import DEFAULT
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.assignment.parsing import read_notebook

PAGE = "page"
_MARKER = re.compile(r"^[ \t]*<!--\s*cell:\s*(\S+)\s+english:\s*(\S+)\s*-->[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class _Entry:
    english_hash: str
    text: str


@dataclass(frozen=True)
class Translation:
    """Of one master or page, into one language."""

    assignment: Assignment
    original: Path
    language: str

    @property
    def path(self) -> Path:
        """Another assignment's are in a folder of its name, unless they are the unit's own."""
        folder = self.assignment.course.root / "translations" / self.language
        shared = folder / f"{self.original.stem}.md"
        own = folder / self.assignment.name / shared.name
        is_shared = self.original.suffix == ".ipynb" and shared.exists() and not own.exists()
        return shared if self.assignment.name == DEFAULT or is_shared else own

    def texts(self) -> dict[str, str]:
        """Each prose cell's translation, by its id. Empty if the original goes out as it is."""
        if found := self.problems():
            raise InputError(found[0] + (f" (and {len(found) - 1} more)" if found[1:] else ""))
        return {cell: entry.text for cell, entry in self._entries.items() if entry.text}

    def problems(self) -> list[str]:
        """One line for each cell whose translation is missing, stale or orphaned."""
        entries = self._entries
        begun = self.assignment.name == DEFAULT or any(entry.text for entry in entries.values())
        if self.language == ENGLISH or not begun:
            return []
        found = []
        for cell, text in self._english.items():
            if cell not in entries or not entries[cell].text:
                found.append(f"{cell} is missing")
            elif entries[cell].english_hash != _hash(text):
                found.append(f"{cell} is stale; revise it, and then set its hash to {_hash(text)}")
        orphans = [cell for cell in entries if cell not in self._english]
        found += [f"{cell} is orphaned; {self.original.name} lacks it" for cell in orphans]
        where = self.path.relative_to(self.assignment.course.root).as_posix()
        return [f"{where}: the cell {line}" for line in found]

    def add_missing(self) -> None:
        """Adds an empty entry for each cell that has none, and sorts them as the master is."""
        blank = {cell: _Entry(_hash(text), "") for cell, text in self._english.items()}
        entries = (blank | self._entries).items()
        parts = [f"<!-- cell: {c} english: {e.english_hash} -->\n{e.text}" for c, e in entries]
        files.write(self.path, ("\n\n".join(parts).rstrip() + "\n").encode())

    @cached_property
    def _english(self) -> dict[str, str]:
        if self.original.suffix == ".md":
            return {PAGE: read_text(self.original)}
        cells = read_notebook(self.original).cells
        return {c.id: c.source for c in cells if c.cell_type == "markdown" and c.source.strip()}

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


def originals(assignment: Assignment) -> list[Path]:
    """The English files that have translations."""
    return [*assignment.master_paths, *sorted(assignment.source.glob("*.md"))]


def translations(assignment: Assignment, language: str) -> list[Translation]:
    return [Translation(assignment, path, language) for path in originals(assignment)]


def problems(assignment: Assignment, language: str) -> list[str]:
    return [line for each in translations(assignment, language) for line in each.problems()]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8; save it in that encoding") from error


def _hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]
