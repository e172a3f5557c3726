"""Makes a lecture's Markdown into slides, with the figures of its notebook's cells."""

import mimetypes
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.assignment.lectures import FOLDER, Slide, lecture_of, misnamed
from d3pm_solutions.common.prose import as_tex, to_html
from d3pm_solutions.publishing.chapters import Chapter, Say
from d3pm_solutions.publishing.demonstrations.outputs import results
from d3pm_solutions.publishing.demonstrations.pictures import lightened
from d3pm_solutions.publishing.slides.decks import Shown, data_address
from d3pm_solutions.publishing.slides.slips import slips

_PAUSE = re.compile(r"(?m)^[ \t]*(?:\. ?\. ?\.|…)[ \t]*$")
_OF_A_CELL = re.compile(r"cell:(?P<cell>[^#]+)(?:#(?P<number>\d+))?")
_TICK = re.compile(r"\s*\[([ xX]?)\]\s*")


class _NoFigure(Exception):
    """The message says why."""


@dataclass(frozen=True)
class Text:
    """A lecture in one language, before it has its figures."""

    name: str
    folder: Path  # where its own pictures are
    slides: list[Slide]


def read(course: Course, notebooks: Iterable[str], language: str, warn: Say) -> dict[str, Text]:
    """By the notebook, for each that has a lecture. One that shows an answer is refused."""
    for path in misnamed(course):
        warn(f"{FOLDER}/{path.name} is named after no notebook, so it is not used")
    texts = {}
    for notebook in notebooks:
        if not (
            (lecture := lecture_of(course, notebook, language)) and (slides := lecture.slides())
        ):
            continue
        for line in lecture.problems():
            warn(f"{line}. Until then, that slide is in English")
        if secret := course.secret_in(lecture.name, "\n".join(s.parts[0] for s in slides).encode()):
            raise InputError(
                f"a slide of {lecture.name} shows {secret}. Move that into the notes, or name the "
                "file in StudentEdition.give_away"
            )
        texts[notebook] = Text(lecture.name, lecture.original.parent, slides)
    return texts


def shown(text: Text, chapter: Chapter, warn: Say, with_notes: bool) -> list[Shown]:
    """A figure that cannot be had is left out, and its slide stays."""
    slides = []
    for number, slide in enumerate(text.slides, start=1):
        seen, notes = slide.parts
        html = to_html(_PAUSE.sub("\n***\n", seen), as_tex, pictures=True)
        body = BeautifulSoup(html, "html.parser")
        for choices in body.find_all("ul", recursive=False):
            _make_a_vote(choices)
        spoken = to_html(notes)
        faults = list(slips(seen, body, BeautifulSoup(spoken, "html.parser")))
        for image in body.find_all("img"):
            try:
                _put_figures(image, _figures(image, text.folder, chapter))
            except _NoFigure as fault:
                faults.append(f"{fault}, so that figure is left out")
                _put_figures(image, [])
        for line in faults:
            warn(f"{text.name}, slide {number} ({slide.name}): {line}")
        html = lightened(str(body))
        slides.append(Shown(slide.name, slide.minutes, html, spoken if with_notes else None))
    return slides


def _make_a_vote(choices: Tag) -> None:
    """Of a list whose items all begin with `[ ]`, or with `[x]` if they are right.

    With no `[x]` it is a poll, in which nobody is wrong.
    """
    items = choices.find_all("li", recursive=False)
    openings = [next((s for s in item.find_all(string=True) if s.strip()), None) for item in items]
    ticks = [_TICK.match(opening or "") for opening in openings]
    if not all(ticks):
        return
    choices.name, choices["class"] = "ol", "vote"
    has_key = any(tick and tick[1].strip() for tick in ticks)
    for item, opening, tick in zip(items, openings, ticks, strict=True):
        assert opening and tick
        opening.replace_with(opening[tick.end() :])
        if has_key:
            item["class"] = "right" if tick[1].strip() else "wrong"


def _figures(image: Tag, folder: Path, chapter: Chapter) -> list[str]:
    source = unquote(str(image["src"]))
    if wanted := _OF_A_CELL.fullmatch(source):
        drawn = _drawn_by(wanted["cell"], chapter)
        if wanted["number"] and not 1 <= int(wanted["number"]) <= len(drawn):
            raise _NoFigure(f"the cell {wanted['cell']} has only {len(drawn)} to choose from")
        return [drawn[int(wanted["number"]) - 1]] if wanted["number"] else drawn
    if not source.startswith("data:"):
        kind, path = mimetypes.guess_type(source)[0] or "", folder / source.replace("\\", "/")
        if not (kind.startswith("image/") and path.is_file()):
            raise _NoFigure(f"{source} is not a picture in {folder.name}/")
        image["src"] = data_address(kind, path.read_bytes())
    return [str(image)]


def _drawn_by(cell_id: str, chapter: Chapter) -> list[str]:
    """A cell's outputs, or the pictures in its prose."""
    cells = {cell.id: cell for cell in chapter.edition.cells}
    if cell_id not in cells:
        nearest = "".join(f" (is it {each}?)" for each in get_close_matches(cell_id, cells, n=1))
        raise _NoFigure(f"{chapter.name} has no cell {cell_id}{nearest}")
    if cells[cell_id].cell_type == "markdown":
        prose = BeautifulSoup(to_html(cells[cell_id].source, as_tex, pictures=True), "html.parser")
        drawn = list(map(str, prose.select("img[src^=data]")))
    else:
        drawn = results(chapter.run.outputs.get(cell_id, ()))
    if not drawn:
        raise _NoFigure(f"the cell {cell_id} shows nothing")
    return drawn


def _put_figures(image: Tag, figures: list[str]) -> None:
    """After the paragraph, list or table that named them, since they fill the room that is left."""
    block = [image, *image.parents][-2]
    html = "".join(f'<div class="figure"><div class="drawn">{each}</div></div>' for each in figures)
    last = block
    while (following := last.find_next_sibling()) and following.get("class") == ["figure"]:
        last = following
    last.insert_after(*BeautifulSoup(html, "html.parser").contents)
    image.decompose()
    if not (block.img or block.get_text().strip()):
        block.decompose()
