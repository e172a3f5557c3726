"""Translations of the masters' prose: translations/<language>/<master's name>.md.

Each cell's translation follows a line that gives the cell's id and a hash of the English that it
translates. A Markdown file beside the masters counts as one cell, called `page`.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.publishing.files import read_notebook, read_text

PAGE = "page"
_MARKER = re.compile(r"^[ \t]*<!--\s*cell:\s*(\S+)\s+english:\s*(\S+)\s*-->[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class _Entry:
    english_hash: str
    text: str


class OutOfDate(InputError):
    """A translation has missing, stale or orphaned cells."""


def translate(original: Path, language: str) -> dict[str, str]:
    """Each prose cell's translation, by its id."""
    if found := problems(original, language):
        more = f" (and {len(found) - 1} more)" if found[1:] else ""
        raise OutOfDate(found[0] + more)
    return {cell: entry.text for cell, entry in _read(_path(original, language)).items()}


def problems(original: Path, language: str) -> list[str]:
    """One line for each cell whose translation is missing, stale or orphaned."""
    path = _path(original, language)
    where = f"translations/{language}/{path.name}"
    english, entries = _english(original), _read(path)
    found = []
    for cell, text in english.items():
        if cell not in entries or not entries[cell].text:
            found.append(f"{where}: the cell {cell} is missing")
        elif entries[cell].english_hash != _hash(text):
            advice = f"revise it, and then set its hash to {_hash(text)}"
            found.append(f"{where}: the cell {cell} is stale; {advice}")
    orphans = [cell for cell in entries if cell not in english]
    return found + [f"{where}: the cell {c} is orphaned; {original.name} lacks it" for c in orphans]


def add_missing(original: Path, language: str) -> None:
    """Adds an empty entry for each cell that has none, and sorts the entries as the master is."""
    path = _path(original, language)
    blank = {cell: _Entry(_hash(text), "") for cell, text in _english(original).items()}
    entries = blank | _read(path)
    parts = [f"<!-- cell: {c} english: {e.english_hash} -->\n{e.text}" for c, e in entries.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(parts).rstrip() + "\n", encoding="utf-8", newline="\n")


def _path(original: Path, language: str) -> Path:
    root = original.resolve().parents[2]  # <root>/source/d3pm/<original>
    return root / "translations" / language / f"{original.stem}.md"


def _english(original: Path) -> dict[str, str]:
    if original.suffix == ".md":
        return {PAGE: read_text(original)}
    cells = read_notebook(original).cells
    return {c.id: c.source for c in cells if c.cell_type == "markdown" and c.source.strip()}


def _hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]


def _read(path: Path) -> dict[str, _Entry]:
    if not path.exists():
        return {}
    before, *parts = _MARKER.split(read_text(path))
    if before.strip():
        raise InputError(f"{path}: text stands before the first <!-- cell: … english: … --> line")
    entries = {}
    for cell, english_hash, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if cell in entries:
            raise InputError(f"{path}: the cell {cell} is there twice")
        entries[cell] = _Entry(english_hash, text.strip())
    return entries
