"""One notebook as a chapter of the reader: its prose, its code and what that draws."""

import html
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from string import ascii_uppercase
from urllib.parse import unquote

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from course import quizzes
from d3pm_solutions.assignment.masters import MasterCell
from d3pm_solutions.assignment.parsing import inlined
from d3pm_solutions.common.messages import _
from d3pm_solutions.common.prose import as_tex, renderer
from d3pm_solutions.publishing import cells, giveaways
from d3pm_solutions.publishing.chapters import Chapter
from d3pm_solutions.publishing.demonstrations.outputs import results
from d3pm_solutions.publishing.printing.markup import Converter, code, string

_CHAPTER = 2  # the level of a notebook's title, under that of its part
_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)")
_ONLY_ON_A_SCREEN = ("hand-in", "progress")


def label(notebook: str, cell: str = "") -> str:
    """Of a chapter, or of a cell in it, as Typst's code."""
    return f"label({string(f'{notebook}/{cell}')})"


@dataclass
class Printed:
    """In the current language. `others` are the notebooks that a link can lead to."""

    chapter: Chapter
    others: Collection[str]
    _level: int = _CHAPTER - 1  # of the last heading

    @cached_property
    def converter(self) -> Converter:
        return Converter(self.chapter.assignment.files, self._heading, self._destination)

    @cached_property
    def pieces(self) -> dict[str, str]:
        """Each cell's markup, by its id. The practice questions' answers come last."""
        masters = {cell.id: cell for cell in self.chapter.master.cells}
        shown = (cell for cell in self.chapter.edition.cells if cell.id in masters)
        kept = cells.titled([c for c in shown if c.id not in _ONLY_ON_A_SCREEN], self.chapter.name)
        asked: list[quizzes.Quiz] = []
        pieces = {cell.id: "".join(self._cell(cell, masters.get(cell.id), asked)) for cell in kept}
        return pieces | ({"practice answers": self._answers(asked)} if asked else {})

    def _cell(
        self, cell: NotebookNode, master: MasterCell | None, asked: list[quizzes.Quiz]
    ) -> Iterator[str]:
        if cell.cell_type == "markdown":
            if cell.source.strip() != cells.TEXT_STUB:
                yield self._prose(inlined(cell, cells.without_menus(cell)))
        elif cell.cell_type != "code" or (master and (master.role == "test" or master.judged)):
            return
        elif quiz := cells.quiz_in(cell, self.chapter.master):
            asked.append(quiz)
            yield self._question(quiz, len(asked))
        else:
            drawn = results(self.chapter.run.outputs.get(cell.id, ()))
            if giveaways.functions_in(self.chapter.name, cell.source):
                why = _("This cell's code is left out, since it answers an earlier exercise.")
                yield self._as_text([f"*{why}*"]) + "\n\n"
            elif cell.source.strip() and not (drawn and cells.is_a_widget(cell)):
                yield code(cell.source, "python")
            yield from (f"#output[{self.converter.html(_still(each))}]\n\n" for each in drawn)

    def _prose(self, text: str) -> str:
        markdown = renderer(as_tex, pictures=True, html=True, breaks=False, typographer=True)
        text = _SUMMARY.sub(lambda found: markdown.renderInline(found[0]), text)
        return self.converter.html(markdown.render(text))

    def _question(self, quiz: quizzes.Quiz, number: int) -> str:
        title = _("Practice {number}").format(number=number)
        options = zip(ascii_uppercase, quiz.options, strict=False)
        lines = [
            f"**{title}** · {_(quiz.question)}",
            *(f"**{a}.** {_(o.text)}" for a, o in options),
        ]
        return f"#practice[{self._as_text(lines)}]"

    def _answers(self, asked: list[quizzes.Quiz]) -> str:
        lines = []
        for number, quiz in enumerate(asked, start=1):
            options = sorted(
                zip(ascii_uppercase, quiz.options, strict=False), key=lambda each: not each[1].right
            )
            reasons = (f"**{a}** {'✓' if o.right else '✗'} {_(o.why)}" for a, o in options)
            lines.append(
                " ".join([f"**{_('Practice {number}').format(number=number)}** ·", *reasons])
            )
        heading = self._heading(2, self.converter.html(_("Notes on the practice questions")))
        return f"{heading}\n\n#text(0.88em)[{self._as_text(lines)}]"

    def _as_text(self, paragraphs: list[str]) -> str:
        return self.converter.html(
            renderer(as_tex, typographer=True).render("\n\n".join(paragraphs))
        )

    def _heading(self, level: int, inside: str) -> str:
        """A tagged PDF may skip no level. Only the first heading starts a chapter."""
        highest = min(self._level + 1, _CHAPTER + 1)
        self._level = max(highest, min(level + _CHAPTER - 1, self._level + 1))
        mark = f"#{label(self.chapter.name)}" if self._level == _CHAPTER else ""
        return f"#heading(level: {self._level})[{inside}]{mark}"

    def _destination(self, address: str) -> str:
        path = PurePosixPath(unquote(address.partition("#")[0]))
        return label(path.stem) if path.suffix == ".ipynb" and path.stem in self.others else ""


def _still(output: str) -> str:
    """A widget is its first picture, under a line that says how its controls stand."""
    soup = BeautifulSoup(output, "html.parser")
    if not (picture := soup.select_one("form .d3pm-picture")):
        return output
    settings = []
    for control in soup.select(".d3pm-control:has(> span)"):
        name, value = control.select("span, label:has([checked]), output")[:2]
        settings.append(f"{name.get_text()}: {value.get_text()}")
    caption = " · ".join([_("A widget, which moves in the notebook"), *settings])
    return f'<div style="font-size:13px"><i>{html.escape(caption)}</i></div>{picture}'
