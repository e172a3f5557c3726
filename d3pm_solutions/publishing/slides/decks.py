"""Puts slides into one page, with reveal.js and MathJax."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from bs4 import BeautifulSoup

from course.language import speaking
from d3pm_solutions.publishing import tools
from d3pm_solutions.publishing.demonstrations import playback
from d3pm_solutions.publishing.rendering import render

FOLDER = "slides"

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Shown:
    """A slide as HTML."""

    name: str
    minutes: float
    body: str
    notes: str | None = None  # None in a deck that is for students


@cache
def scripts() -> dict[str, bytes]:
    """What every deck runs, by name and in order."""
    paths = [
        tools.reveal() / "dist/reveal.js",
        tools.reveal() / "plugin/notes/notes.js",
        playback.SCRIPT,
        _HERE / "deck.js",
        tools.mathjax() / "tex-svg-full.js",  # it draws its own letters, so it needs no font
    ]
    return {path.name: path.read_bytes() for path in paths}


def page(slides: Sequence[Shown], language: str, shared: str = "") -> bytes:
    """It holds all that it needs, unless `shared` names a folder that has the `scripts`."""
    addresses = [
        f"{shared}/{name}" if shared else data_address("text/javascript;charset=utf-8", content)
        for name, content in scripts().items()
    ]
    styles = (tools.reveal() / "dist/reveal.css", playback.STYLE_SHEET, _HERE / "deck.css")
    heading = BeautifulSoup(slides[0].body, "html.parser").find(["h1", "h2"])
    with speaking(language):
        return render(
            "slides/deck.html",
            language=language,
            title=heading.get_text() if heading else "",
            slides=list(zip(slides, accumulate(each.minutes for each in slides), strict=True)),
            has_notes=slides[0].notes is not None,
            style="\n".join(path.read_text("utf-8") for path in styles),
            scripts=addresses,
        ).encode()


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
