"""A notebook's lecture, `lectures/NOTEBOOK.md`: its slides as text, and their translations.

A slide begins at a line of dashes, or at a line such as `<!-- slide: heatmap, 3 min -->`, which
gives it a name and its minutes. Its notes follow a line that begins with `Notes:`.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from course.errors import InputError
from course.text import read_text
from d3pm_solutions.assignment.course_directory import Course, unit
from d3pm_solutions.assignment.translations import Translation
from d3pm_solutions.common.prose import parser

FOLDER = "lectures"

_DASHES = re.compile(r"\s*-{3,}\s*")
_BEGINS_A_MARKER = re.compile(r"\s*<!--\s*slide\b\s*[:：]?", re.IGNORECASE)
_MARKER = re.compile(
    _BEGINS_A_MARKER.pattern
    + r"\s*(?P<name>[\w-]+?)(?:[,，\s]+(?P<minutes>\d+(?:\.\d+)?)\s*min\w*)?\s*-->\s*",
    re.IGNORECASE,
)
_NOTES = re.compile(r"\s*(?:#+ *|\*\*)?(?:speaker )?notes?(?:\*\*)? ?[:：](?:\*\*)?", re.IGNORECASE)
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>(`+|~{3,}).*?\2)|<!--(?!\s*slide\b).*?-->", re.DOTALL | re.IGNORECASE
)
_USUAL_MINUTES = 2


@dataclass(frozen=True)
class Slide:
    name: str
    minutes: float
    text: str

    @property
    def parts(self) -> tuple[str, str]:
        """What the room sees, and the speaker's notes."""
        lines = _without_comments(self.text).split("\n")
        for at, line in _outside_code(lines):
            if notes := _NOTES.match(line):
                return "\n".join(lines[:at]), "\n".join([line[notes.end() :], *lines[at + 1 :]])
        return "\n".join(lines), ""


@dataclass(frozen=True)
class Lecture(Translation):
    """One lecture, in one language."""

    @property
    def path(self) -> Path:
        return self.course.root / "translations" / self.language / FOLDER / self.original.name

    @property
    def name(self) -> str:
        """Of its English file, as an instructor is told it."""
        return f"{FOLDER}/{self.original.name}"

    def slides(self) -> list[Slide]:
        """One whose translation is missing or stale is in English."""
        texts = self.current()
        return [replace(s, text=texts.get(s.name, s.text)) for s in read_slides(self.original)]

    def _read_english(self) -> dict[str, str]:
        return {slide.name: slide.text for slide in read_slides(self.original)}

    def _read_shipped(self) -> set[str]:
        ours = unit().root / self.name
        return {slide.name for slide in read_slides(ours)} if ours.exists() else set()


def lecture_of(course: Course, notebook: str, language: str) -> Lecture | None:
    """The course's own, or else the unit's."""
    for home in (course, unit()):
        if (path := home.root / FOLDER / f"{notebook}.md").is_file():
            return Lecture(home, path, language)
    return None


def lectures(course: Course, language: str) -> list[Lecture]:
    """Those that the course has files for."""
    notebooks = _notebooks(course)
    return [Lecture(course, path, language) for path in _files(course) if path.stem in notebooks]


def misnamed(course: Course) -> list[Path]:
    """The files that are named after no notebook, not even one that has been deleted."""
    notebooks = _notebooks(course) | _notebooks(unit())
    return [path for path in _files(course) if path.stem not in notebooks]


def _files(course: Course) -> list[Path]:
    return sorted((course.root / FOLDER).glob("[!.]*.md"))


def _notebooks(course: Course) -> set[str]:
    return {path.stem for each in course.assignments for path in each.master_paths}


def read_slides(path: Path) -> list[Slide]:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # which would undo a pasted list
    lines = _without_comments(text).split("\n")
    cuts = [
        at
        for at, line in _outside_code(lines)
        if _DASHES.fullmatch(line) or _BEGINS_A_MARKER.match(line)
    ]
    slides: list[Slide] = []
    for start, end in pairwise([-1, *cuts, len(lines)]):
        opening, text = (
            lines[start] if start >= 0 else "",
            "\n".join(lines[start + 1 : end]).strip(),
        )
        if not (marker := _MARKER.fullmatch(opening)):
            if _BEGINS_A_MARKER.match(opening):
                form = "<!-- slide: NAME, 3 min -->"
                raise InputError(f"{path}, line {start + 1}: write this line as {form}")
            slide = Slide(hashlib.sha256(text.encode()).hexdigest()[:8], _USUAL_MINUTES, text)
        elif any(each.name == marker["name"] for each in slides):
            name = marker["name"]
            raise InputError(f"{path}, line {start + 1}: another slide is called {name} too")
        else:
            slide = Slide(marker["name"], float(marker["minutes"] or _USUAL_MINUTES), text)
        slides += [slide] if text else []
    return slides


def _without_comments(text: str) -> str:
    """The lines keep their numbers."""
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "\n" * found[0].count("\n"), text)


def _outside_code(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that are in no fenced block, each after its index."""
    blocks = parser().parse("\n".join(lines))
    fenced = {at for b in blocks if b.type == "fence" and b.map for at in range(*b.map)}
    return ((at, line) for at, line in enumerate(lines) if at not in fenced)
