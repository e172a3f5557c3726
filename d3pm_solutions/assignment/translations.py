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
_EARLIER = re.compile(r"\s*<!-- earlier translation\n.*", re.DOTALL)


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
        return self.current()

    def current(self) -> dict[str, str]:
        """The translations that are of the English as it now stands."""
        entries = {c: e for c, e in self._entries.items() if c in self._english and e.text}
        fresh = (c for c, entry in entries.items() if entry.english_hash == _hash(self._english[c]))
        return {cell: _EARLIER.sub("", entries[cell].text) for cell in fresh}

    def problems(self) -> list[str]:
        """One line for each cell whose translation is missing or stale."""
        begun = self.assignment.name == DEFAULT or any(e.text for e in self._entries.values())
        if self.language == ENGLISH or not begun:
            return []
        command, current, found = f"`d3pm translate {self.language} --", self.current(), []
        for cell in (cell for cell in self._english if cell not in current):
            if cell in self._entries and self._entries[cell].text:
                how = f"revise it and run {command}accept`, or run {command}english`"
                found.append(f"{self._where} {cell} is stale; {how}")
            else:
                found.append(f"{self._where} {cell} is missing; add it, or run {command}english`")
        return found

    def orphans(self) -> list[str]:
        """One line for each translated cell that the original lacks. These hold nothing back."""
        cells = (cell for cell in self._entries if cell not in self._english)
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
            elif english:
                earlier = f"\n\n<!-- earlier translation\n{text}\n-->" if text else ""
                entries[cell] = _Entry(_hash(original), original + earlier)
        parts = [
            f"<!-- cell: {c} english: {e.english_hash} -->\n{e.text}" for c, e in entries.items()
        ]
        files.write(self.path, ("\n\n".join(parts).rstrip() + "\n").encode())

    @property
    def _where(self) -> str:
        return f"{self.path.relative_to(self.assignment.course.root).as_posix()}: the cell"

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


def translation_of(assignment: Assignment, name: str, language: str) -> Translation:
    """For a master or a page, by its file name. A borrowed one has its lender's translation."""
    owner = assignment
    if name in assignment.borrowed:
        owner = Assignment(assignment.course, assignment.borrowed[name][0])
    elif not (assignment.source / name).exists():
        owner = [each for each in assignment.lenders if name in each.files][-1]
    return Translation(owner, owner.source / name, language)


def translations(assignment: Assignment, language: str) -> list[Translation]:
    pages = [name for name in assignment.files if name.endswith(".md") and "/" not in name]
    names = [*(path.name for path in assignment.master_paths), *pages]
    return [translation_of(assignment, name, language) for name in names]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8; save it in that encoding") from error


def _hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]
