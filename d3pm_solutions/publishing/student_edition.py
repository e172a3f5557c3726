"""The last step from a master to a student's notebook, after nbgrader has removed the answers."""

import re
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import List, Unicode

from course import generated_files
from course.errors import InputError
from course.language import ENGLISH, speaking
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.assignment.parsing import inlined
from d3pm_solutions.assignment.soundness import require_sound
from d3pm_solutions.assignment.translations import translation_of
from d3pm_solutions.publishing import diagrams, edits, kit_archive
from d3pm_solutions.publishing.cells import quiz_in
from d3pm_solutions.publishing.rendering import render

FORMAT = 1

_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/tree/([\w./-]+?))?/?")
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


class StudentEdition(NbGraderPreprocessor):
    """`for_students`, as the last step of `nbgrader generate_assignment`."""

    language = Unicode(ENGLISH, help="The language that the exchange hands out.").tag(config=True)
    repository_url = Unicode("", help="The course's public GitHub repository.").tag(config=True)
    give_away = List(Unicode(), help="Files that go out though they hold an answer.").tag(
        config=True
    )

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, Any]:
        course = Assignment.converted_by(self.parent.parent).course  # the exporter's parent
        assignment = Assignment(course, resources["nbgrader"]["assignment"])
        if not assignment.needs_stock_nbgrader:
            name = resources["nbgrader"]["notebook"]
            master = assignment.master(next(p for p in assignment.master_paths if p.stem == name))
            texts = translation_of(assignment, f"{name}.ipynb", self.language).texts()
            nb = for_students(nb, assignment, master, self.language, texts)
        return nb, resources


def for_students(
    nb: NotebookNode,
    assignment: Assignment,
    master: Master,
    language: str,
    texts: dict[str, str],
    embed_kit: bool = False,
) -> NotebookNode:
    """Puts in the translated `texts`, the set-up cell, and a plain copy of each practice quiz."""
    require_sound(master)
    for index, cell in enumerate(nb.cells):
        cell.setdefault("id", f"cell-{index}")
        # nbgrader puts the master's text back into a cell that has its metadata.
        if "nbgrader" not in cell.metadata:
            diagrams.translate(cell, language)
            cell.source = inlined(cell, texts.get(cell.id, cell.source))
        _drop_unused_pictures(cell)
    edits.apply(nb, master)
    with speaking(language):
        cells = [each for cell in nb.cells for each in (cell, *_plain_quiz(cell, master))]
        first_code = next((i for i, c in enumerate(cells) if c.cell_type == "code"), len(cells))
        cells[first_code:first_code] = _opening(nb, assignment, master, language, embed_kit)
    nb.cells = cells
    nb.nbformat_minor = max(nb.nbformat_minor, 5)
    nb.metadata["d3pm"] = {"format": FORMAT, "notebook": master.name, "language": language}
    # JupyterLab stamps a master with the editor's Python version, which is no part of it.
    nb.metadata["language_info"] = {"name": "python"}
    nb.metadata.pop("widgets", None)
    return nb


def _drop_unused_pictures(cell: NotebookNode) -> None:
    """nbgrader removes a model answer's text, and would leave the pictures that were in it."""
    text, pictures = unquote(cell.source), cell.pop("attachments", {})
    if used := {name: each for name, each in pictures.items() if f"attachment:{name}" in text}:
        cell.attachments = used


def _opening(
    nb: NotebookNode, assignment: Assignment, master: Master, language: str, embed_kit: bool
) -> list[NotebookNode]:
    cells, download = [], ""
    if not embed_kit and (public := repository(assignment.course)):
        download = "https://github.com/{}/archive/{}.zip".format(*public)
        link = colab_link(assignment, master, language)
        cells.append(new_markdown_cell(render("colab_link.md", link=link), id="open-in-colab"))
    marks = edits.marks_of(master)  # the kit knows only those of the unedited unit
    source = render(
        "setup_embedded.py" if embed_kit else "setup_search.py",
        language=language,
        download=download,
        notebook=master.name,
        marks=None if marks == generated_files.read("notebooks").get(master.name, {}) else marks,
        exercises=master.library.packed,
        kit=kit_archive.for_notebook(nb) if embed_kit else "",
    )
    taken = any(cell.id == "setup" for cell in nb.cells)
    return [*cells, new_code_cell(source, id="d3pm-setup" if taken else "setup", metadata=_FOLDED)]


def colab_link(assignment: Assignment, master: Master, language: str) -> str:
    """Opens the released notebook in Colab. Empty if the course has no public address."""
    if not (public := repository(assignment.course)):
        return ""
    path = quote(f"release/{assignment.edition(language).name}/{master.name}.ipynb")
    return "https://colab.research.google.com/github/{}/blob/{}/{}".format(*public, path)


def repository(course: Course) -> tuple[str, str] | None:
    """The course's OWNER/NAME on GitHub and its branch, if it has a public address."""
    if not (url := StudentEdition(config=course.config).repository_url):
        return None
    if not (match := _GITHUB.fullmatch(url.strip())):
        raise InputError(
            f"StudentEdition.repository_url is {url!r}, but Colab opens only "
            "https://github.com/OWNER/NAME, with /tree/BRANCH if that is not main"
        )
    return match[1], match[2] or "main"


def _plain_quiz(cell: NotebookNode, master: Master) -> list[NotebookNode]:
    """For a cell that shows a practice quiz, the same quiz for a viewer that runs no widgets."""
    if not (quiz := quiz_in(cell, master)):
        return []
    return [new_markdown_cell(render("plain_quiz.md", quiz=quiz), id=f"{cell.id}-plain")]
