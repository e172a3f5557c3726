"""A course's master notebooks, as grading sees them: each cell's role, and what each test asks."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from course.errors import InputError
from course.language import ENGLISH
from d3pm_solutions import exercises, material
from d3pm_solutions.grading.intake import files, notebook_file
from d3pm_solutions.grading.repair.statements import Statement, statements

Role = Literal["prose", "demonstration", "locked", "answer", "test", "written", "task"]

_JUDGING_CALL = re.compile(r"(?:check|grade)\('(\w+)', (\w+)\)")
_JUDGING_IMPORTS = ("from d3pm_solutions.hidden import grade", "from course import check")
_STUBS = {True: "# YOUR CODE HERE\nraise NotImplementedError()", False: "YOUR ANSWER HERE"}


@dataclass(frozen=True)
class MasterCell:
    id: str
    role: Role
    is_code: bool
    source: str
    released: str  # without its solution, hidden tests and marking scheme
    nbgrader: dict[str, Any]

    @property
    def grade_id(self) -> str:
        return self.nbgrader.get("grade_id", "")

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @property
    def is_graded(self) -> bool:
        return self.role in ("test", "written", "task")

    @cached_property
    def forms(self) -> frozenset[str]:
        """Its statements, by which a student's own are told from ours."""
        texts = [self.released] if self.role == "answer" else [self.released, self.source]
        return frozenset(s.form for text in texts if self.is_code for s in statements(text))

    @cached_property
    def answers(self) -> dict[str, bool]:
        """The names that the student is to define here, and whether each is a function."""
        if self.role != "answer":
            return {}
        wanted = [s for s in statements(self.source) if s.form not in self.forms]
        names = {n: s.kind == "function" for s in wanted if s.kind != "import" for n in s.binds}
        return {self.grade_id: names[self.grade_id]} if self.grade_id in names else names

    @cached_property
    def judged(self) -> dict[str, str]:
        """The exercises that a test cell has judged, and the name of the function for each."""
        calls = (_JUDGING_CALL.fullmatch(s.form) for s in statements(self.source))
        return {call[1]: call[2] for call in calls if call and call[1] in exercises.names()}

    @cached_property
    def own_tests(self) -> tuple[Statement, ...]:
        """Whatever else an instructor wrote in a test cell."""
        rest = [
            s
            for s in statements(self.source)
            if not ((call := _JUDGING_CALL.fullmatch(s.form)) and call[1] in self.judged)
        ]
        return () if self.judged and all(s.form in _JUDGING_IMPORTS for s in rest) else tuple(rest)

    @property
    def name(self) -> str:
        """What a learner calls it."""
        return self.grade_id.removeprefix("test_") if self.role == "test" else self.grade_id


@dataclass(frozen=True)
class Master:
    name: str
    cells: tuple[MasterCell, ...]
    kernelspec: dict[str, Any]
    translations: dict[str, dict[str, str]]  # by language, then by cell id
    files: dict[str, bytes]  # what the instructor put beside the notebooks

    @property
    def graded(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.is_graded]

    @cached_property
    def added_by_release(self) -> set[str]:
        """The texts of the cells that only the editions have: the plain copies of the quizzes."""
        own = {cell.id for cell in self.cells}
        editions = self.translations.values()
        return {edition[cell_id] for edition in editions for cell_id in edition.keys() - own}

    @cached_property
    def answers(self) -> dict[str, MasterCell]:
        return {name: cell for cell in self.cells for name in cell.answers}


def read_masters(root: Path, source: Path | None = None) -> list[Master]:
    """The masters of the course directory `root`, whose folder is `source` if it was moved."""
    folder = source or root / "source" / material.ASSIGNMENT
    paths = sorted(folder.glob("*.ipynb"))
    if not paths:
        raise InputError(f"{folder} holds no master notebooks. `d3pm init DIR` makes a course")
    beside = {str(f.path): f.read() for f in files.in_folder(folder) if f.path.suffix != ".ipynb"}
    return [_master(path, root, beside) for path in paths]


def _master(path: Path, root: Path, beside: dict[str, bytes]) -> Master:
    try:
        content = json.loads(path.read_bytes())
        cells = tuple(_cell(index, cell) for index, cell in enumerate(content["cells"]))
        _check(cells)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"the master {path} cannot be used: {error}") from error
    kernelspec = content.get("metadata", {}).get("kernelspec", {})
    return Master(path.stem, cells, kernelspec, _translations(path.name, root), beside)


def _cell(index: int, cell: dict[str, Any]) -> MasterCell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    is_code, source = cell["cell_type"] == "code", "".join(cell["source"])
    role: Role = "demonstration" if is_code else "prose"
    if marks.get("task"):
        role = "task"
    elif marks.get("solution"):
        role = "written" if marks.get("grade") else "answer"
    elif is_code and (marks.get("grade") or marks.get("locked")):
        role = "test" if marks.get("grade") else "locked"
    released = _without(_without(source, "HIDDEN TESTS"), "MARK SCHEME")
    if marks.get("solution"):
        stub = _STUBS[is_code]
        released = _without(released, "SOLUTION", stub) if "BEGIN SOLUTION" in source else stub
    in_gradebook = any(marks.get(flag) for flag in ("grade", "solution", "locked", "task"))
    return MasterCell(
        cell.get("id", f"cell-{index}"),
        role,
        is_code,
        source,
        released,
        marks if in_gradebook else {},
    )


def _without(source: str, region: str, stub: str = "") -> str:
    """What nbgrader leaves of a region, without the seconds that importing nbgrader takes."""
    kept, within = [], False
    for line in source.split("\n"):
        if f"BEGIN {region}" in line:
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + each for each in stub.splitlines()]
            within = True
        elif f"END {region}" in line:
            within = False
        elif not within:
            kept.append(line)
    return "\n".join(kept)


def _check(cells: tuple[MasterCell, ...]) -> None:
    ids = [cell.grade_id for cell in cells if cell.nbgrader]
    if repeated := sorted({each for each in ids if not each or ids.count(each) > 1}):
        raise ValueError(f"the grade id {repeated[0]!r} is empty or is used twice")
    for cell in cells:
        if cell.role not in ("test", "locked"):
            continue
        if "AUTOTEST" in cell.source:
            raise ValueError(f"{cell.grade_id} uses AUTOTEST. Write its assertions out instead")
        for statement in statements(cell.source):
            if statement.error:
                raise ValueError(
                    f"{cell.grade_id} is not Python: {' '.join(statement.error.split())}"
                )


def _translations(name: str, root: Path) -> dict[str, dict[str, str]]:
    """The prose of every edition that was released here or shipped with the unit."""
    editions: dict[str, dict[str, str]] = {}
    for base in (material.ROOT, root):
        for path in sorted(base.glob(f"release/{material.ASSIGNMENT}*/{name}")):
            try:
                edition = notebook_file.read(name, path.read_bytes())
            except InputError:  # a damaged release only makes stripped prose harder to recognise
                continue
            texts = {c.ids[0]: c.source for c in edition.cells if c.ids and not c.is_code}
            editions[edition.language or ENGLISH] = texts
    return editions
