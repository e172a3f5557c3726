"""Makes a student's notebook into a page, with a solved run's outputs, hints and its download."""

import copy
import html
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell

from course.checking.page import Task
from course.markup import FORMULA, to_html
from d3pm_solutions.assignment.masters import Master, MasterCell
from d3pm_solutions.assignment.parsing import inlined
from d3pm_solutions.common.messages import _
from d3pm_solutions.publishing import cells
from d3pm_solutions.publishing.demonstrations.outputs import picture
from d3pm_solutions.publishing.demonstrations.pictures import lightened
from d3pm_solutions.publishing.demonstrations.solved_run import SolvedRun
from d3pm_solutions.publishing.rendering import render
from d3pm_solutions.publishing.site import tasks
from d3pm_solutions.publishing.site.figures import Figures

DOWNLOADS = "notebooks"

_NOTEBOOK_LINK = re.compile(r"\[([^\]]*)\]\((?:\.\./[\w-]+/|\./)?([^/():#]+)\.ipynb(?:#[^()]*)?\)")
_SUMMARY = re.compile(r"<summary>.*?</summary>")
_DIRECTIVE = re.compile(r"(?m)^([ \t>]*(?:`{3,}|~{3,}))[ \t]*\{.*")


@dataclass(frozen=True)
class Context:
    """What a page is made with, besides its notebook."""

    master: Master
    run: SolvedRun
    tasks: Sequence[Task] | None  # None on a site that has no Python
    figures: Figures
    colab: str
    others: Collection[str]  # the notebooks that a link can lead to
    practice: str  # the path of its questions, if it has any
    slides: str  # and that of its lecture

    @property
    def download(self) -> str:
        return f"{DOWNLOADS}/{self.master.name}.ipynb"

    def task(self, cell: MasterCell) -> Task | None:
        return next((task for task in self.tasks or () if task.id == cell.id), None)

    def is_typed_here(self, cell: MasterCell) -> bool:
        is_prose = cell.role == "written" and not cell.is_code
        return self.tasks is not None and (is_prose or bool(self.task(cell)))


def page(edition: NotebookNode, context: Context) -> NotebookNode:
    """In the current language."""
    master = context.master
    masters = {cell.id: cell for cell in master.cells}
    shown = [copy.deepcopy(c) for c in edition.cells if c.id in masters and c.id != "hand-in"]
    title, *rest = cells.titled(shown, master.name)
    title.source = _prose(title, context)
    offer = render(
        "site/offer.html",
        notebook=master.name,
        download=context.download,
        colab=context.colab,
        slides=context.slides,
        has_answers=any(map(context.is_typed_here, master.cells)),
    )
    parts = [title, _html(offer)]
    for cell in rest:
        parts.append(_html(f'<div class="d3pm-place" id="cell-{html.escape(cell.id)}"></div>'))
        parts += _cells(cell, masters[cell.id], context)
    if context.practice:
        parts.append(_html('<div class="d3pm-place" id="d3pm-practice"></div>'))
        parts.append(new_markdown_cell(f"## {_('Practise by hand')}"))
        parts.append(_html(render("site/practice.html", pools=context.practice)))
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return new_notebook(cells=parts, metadata={"language_info": language})


def _cells(cell: NotebookNode, master: MasterCell, context: Context) -> Iterator[NotebookNode]:
    cell.metadata = {}
    if master.role in ("answer", "written"):
        yield from _answer(cell, master, context)
    elif cell.cell_type == "markdown":
        cell.source = _prose(cell, context)
        yield cell
    elif cell.cell_type != "code":
        yield cell
    elif cell.id == "progress":
        yield _progress(context)
    elif not _is_a_button(master, context):
        # The solved run's check would show a pass under an answer that nobody has written.
        outputs = () if master.judged else context.run.outputs.get(cell.id, ())
        cell.outputs = list(map(_lighter, copy.deepcopy(outputs)))
        if cell.outputs and cells.is_a_widget(cell):
            cell.metadata["tags"] = ["remove-input"]
        yield cell
        if "solved(" in cell.source and not cell.outputs:
            yield _html(render("site/no_output.html"))


def _answer(cell: NotebookNode, master: MasterCell, context: Context) -> Iterator[NotebookNode]:
    """An editor, a box for prose, or the stub alone. Then the hints."""
    is_here, has_text = context.is_typed_here(master), cell.source.strip() != cells.TEXT_STUB
    if task := context.task(master):
        yield _html(render("site/exercise.html", task=task, name=next(iter(task.checks))))
    elif is_here:
        text = cell.source if has_text else ""
        yield _html(render("site/written.html", id=cell.id, text=text))
    elif has_text:
        cell.source = _prose(cell, context) if cell.cell_type == "markdown" else cell.source
        yield cell
    names = [name for name in master.answers if name in master.library]
    records = map(master.library.record, names)
    hints = render(
        "site/hints.html",
        hints=[to_html(_(hint), r.get("formulas")) for r in records for hint in r["hints"]],
        download="" if is_here else context.download,
        uses_torch=any(tasks.uses_torch(context.master, name) for name in names),
    )
    yield _html(hints)


def _is_a_button(cell: MasterCell, context: Context) -> bool:
    """Whether the cell only calls checks that an exercise's button runs."""
    buttons = {name for task in context.tasks or () for name in task.checks}
    return bool(cell.judged) and cell.judged.keys() <= buttons and not cell.own_test


def _progress(context: Context) -> NotebookNode:
    """In place of the notebook's summary. The page's script says how each answer stands."""
    answers = (cell for cell in context.master.cells if cell.role in ("answer", "written"))
    rows = [(cell.id, cell.name, context.is_typed_here(cell)) for cell in answers]
    return _html(render("site/progress.html", rows=rows, download=context.download))


def _prose(cell: NotebookNode, context: Context) -> str:
    """Jupyter's Markdown, for MyST. That sees no formula in HTML, and a command in ```{."""

    def link(match: re.Match[str]) -> str:
        is_published = unquote(match[2]) in context.others
        return f"[{match[1]}]({match[2]}.ipynb)" if is_published else match[1]

    text = cells.without_menus(cell)
    text = _NOTEBOOK_LINK.sub(link, context.figures.resolved(cell, inlined(cell, text)))
    text = _SUMMARY.sub(lambda m: FORMULA.sub(r'<span class="math">\\(\1\\)</span>', m[0]), text)
    return _DIRECTIVE.sub(r"\1", text)


def _lighter(output: NotebookNode) -> NotebookNode:
    data = output.get("data", {})
    if "image/png" in data:
        data.setdefault("text/html", picture(output))
        del data["image/png"]
    if "text/html" in data:
        data["text/html"] = lightened(data["text/html"])
    return output


def _html(text: str) -> NotebookNode:
    return new_raw_cell(text, metadata={"format": "text/html"})
