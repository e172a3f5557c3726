"""The last step from a master to a student's notebook, after nbgrader has removed the answers."""

import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool, Unicode

from course import quizzes
from course.errors import InputError
from course.language import ENGLISH, speaking
from d3pm_solutions import material
from d3pm_solutions.publishing import kit_archive, prose
from d3pm_solutions.publishing.rendering import render

FORMAT = 1

_QUIZ_CELL = re.compile(r"""widgets\.quiz\(["']([^"']+)["']\)""")
_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/tree/([\w./-]+?))?/?")
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


class StudentEdition(NbGraderPreprocessor):
    """Translates the prose, and adds the set-up cell and a plain copy of each practice quiz."""

    language = Unicode(ENGLISH, help="The language of release/d3pm.").tag(config=True)
    repository_url = Unicode("", help="The course's public GitHub repository.").tag(config=True)
    folder = Unicode(material.ASSIGNMENT, help="The edition's folder in release/.")
    embed_kit = Bool(False, help="Whether the set-up cell carries the kit.")

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, Any]:
        name = resources["nbgrader"]["notebook"]
        if resources["nbgrader"]["assignment"] != material.ASSIGNMENT:
            return nb, resources
        with speaking(self.language):
            if self.language != ENGLISH:
                self._translate(nb, Path(resources["metadata"]["path"], f"{name}.ipynb"))
            cells = [each for cell in nb.cells for each in (cell, *_plain_quiz(cell))]
            first_code = next((i for i, c in enumerate(cells) if c.cell_type == "code"), len(cells))
            cells[first_code:first_code] = self._opening(nb, name)
        nb.cells = cells
        nb.nbformat_minor = max(nb.nbformat_minor, 5)
        nb.metadata["d3pm"] = {"format": FORMAT, "notebook": name, "language": self.language}
        # JupyterLab stamps a master with the editor's Python version, which is no part of it.
        nb.metadata["language_info"] = {"name": "python"}
        nb.metadata.pop("widgets", None)
        return nb, resources

    def _translate(self, nb: NotebookNode, master: Path) -> None:
        texts = prose.translate(master, self.language)
        for cell in nb.cells:
            # nbgrader puts the master's text back into a cell that has its metadata.
            if "nbgrader" not in cell.metadata:
                cell.source = texts.get(cell.get("id", ""), cell.source)

    def _opening(self, nb: NotebookNode, name: str) -> list[NotebookNode]:
        cells, download = [], ""
        if self.repository_url and not self.embed_kit:
            repository, branch = self._repository()
            download = f"https://github.com/{repository}/archive/{branch}.zip"
            path = f"{repository}/blob/{branch}/release/{self.folder}/{name}.ipynb"
            link = f"https://colab.research.google.com/github/{path}"
            cells.append(new_markdown_cell(render("colab_link.md", link=link), id="open-in-colab"))
        source = render(
            "setup_embedded.py" if self.embed_kit else "setup_search.py",
            language=self.language,
            download=download,
            kit=kit_archive.for_notebook(nb) if self.embed_kit else "",
        )
        return [*cells, new_code_cell(source, id="setup", metadata=_FOLDED)]

    def _repository(self) -> tuple[str, str]:
        if not (match := _GITHUB.fullmatch(self.repository_url.strip())):
            raise InputError(
                f"StudentEdition.repository_url is {self.repository_url!r}, but Colab opens only "
                "https://github.com/OWNER/NAME, with /tree/BRANCH if that is not main"
            )
        return match[1], match[2] or "main"


def _plain_quiz(cell: NotebookNode) -> list[NotebookNode]:
    """For a cell that shows a practice quiz, the same quiz for a viewer that runs no widgets."""
    if cell.cell_type != "code" or not (match := _QUIZ_CELL.fullmatch(cell.source.strip())):
        return []
    if not (quiz := quizzes.load().get(match[1])):
        raise InputError(f"the cell {cell.id} shows the quiz {match[1]!r}, which the kit lacks")
    return [new_markdown_cell(render("plain_quiz.md", quiz=quiz), id=f"{cell.id}-plain")]
