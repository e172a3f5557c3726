"""Turns Markdown and HTML into Typst's markup. All text goes in as strings, never as code.

Of CSS it knows what the kit's tables, bars and rows of tokens use.
"""

import base64
import hashlib
import json
import mimetypes
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from bs4 import BeautifulSoup, NavigableString, PageElement, Tag
from tylax import L2TOptions, latex_to_typst

from d3pm_solutions.common.prose import as_tex, renderer
from d3pm_solutions.publishing.printing import styles

_WRAPPERS = {"b": "strong", "i": "emph", "em": "emph", "s": "strike", "sup": "super", "mi": "emph"}
_WRAPPERS |= {"strong": "strong", "sub": "sub", "u": "underline"}
_LISTS = {"ul": "list", "ol": "enum"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = ("style", "script", "input", "button", "template", "iframe", "svg", "video", "audio")
_DATA = re.compile(r"data:(?P<kind>image/[\w.+-]+);base64,(?P<content>.*)", re.DOTALL)
_PRINTABLE = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
# LaTeX that the converter gets wrong, and what to give it instead. It drops the brackets of
# `\big[ … \big]`, and Typst sizes a pair of brackets by itself.
_RESPELLED = {
    r"\\[bB]igg?[lrm]?(?![a-zA-Z])": "",
    r"\\texttt\b": r"\\mathtt",
    r"(\d+)\{,\}(\d+)": r"\\text{\1,\2}",
    r"(_(?:\w|\{[^{}]*\}))('+)": r"\2\1",
}


@cache
def to_typst(text: str) -> str:
    """For a question's Markdown, in which HTML is only text."""
    return Converter().html(renderer(as_tex, breaks=False).render(text))


@dataclass
class Converter:
    """`pictures` gathers the files that the markup needs, by their paths."""

    beside: Mapping[str, bytes] = field(default_factory=dict)  # what an `<img>` may name
    heading: Callable[[int, str], str] = lambda _level, inside: f"#strong[{inside}]"
    destination: Callable[[str], str] = lambda _address: ""  # of a link within the course
    pictures: dict[str, bytes] = field(default_factory=dict)

    def html(self, text: str) -> str:
        return self._inside(BeautifulSoup(text, "html.parser")).strip()

    def _inside(self, tag: Tag) -> str:
        return "".join(map(self._markup, tag.children))

    def _markup(self, node: PageElement) -> str:
        if type(node) is NavigableString:
            return _words(node)
        if not isinstance(node, Tag) or node.name in _UNSEEN:
            return ""
        match node.name:
            case "span" if node.has_attr("data-tex"):
                return formula(node.get_text(), node["data-tex"] == "block")
            case "code":
                return f"#raw({string(node.get_text())});"
            case "pre":
                return code(node.get_text())
            case "img":
                return self._picture(node)
            case "table":
                return self._table(node)
            case "br":
                return "#linebreak();"
            case "ul" | "ol":
                items = (f"[{self._inside(item).strip()}]" for item in node("li", recursive=False))
                start = [f"start: {int(str(node['start']))}"] if node.has_attr("start") else []
                return f"#{_LISTS[node.name]}({', '.join([*start, *items])})\n\n"
            case "msub" | "msup":
                base, *script = map(self._markup, node.children)
                return f"{base}#{'sub' if node.name == 'msub' else 'super'}[{''.join(script)}];"
            case "mover":  # the kit has only the bar
                return f"#overline[{self._markup(node.contents[0])}];"
        return self._wrapped(node, self._inside(node))

    def _wrapped(self, tag: Tag, inside: str) -> str:
        match tag.name:
            case name if name in _WRAPPERS:
                return f"#{_WRAPPERS[name]}[{inside}];"
            case name if name in _HEADINGS:
                return f"\n\n{self.heading(int(name[1]), inside)}\n\n"
            case "a" if inside.strip() and (place := self._place(str(tag.get("href", "")))):
                return f"#link({place})[{inside}];"
            case "details" | "blockquote":
                return f"\n\n#aside[{inside.strip()}]\n\n"
            case "summary":
                return f"#block(sticky: true)[{inside}]\n\n"
            case "p":
                return f"{inside}\n\n"
            case "div" | "span":
                return styles.boxed(styles.of(tag), inside, is_block=tag.name == "div")
        return inside

    def _place(self, address: str) -> str:
        is_outside = address.startswith(("http://", "https://", "mailto:"))
        return string(address) if is_outside else self.destination(address)

    def _picture(self, image: Tag) -> str:
        """One that cannot be printed leaves its description."""
        source, description = str(image.get("src", "")), str(image.get("alt", "")).strip()
        if data := _DATA.fullmatch(source):
            kind, content = data["kind"], base64.b64decode(data["content"])
        else:
            name = unquote(source).removeprefix("./")
            kind, content = mimetypes.guess_type(name)[0] or "", self.beside.get(name, b"")
        suffix = ".webp" if kind == "image/webp" else mimetypes.guess_extension(kind)
        if not content or suffix not in _PRINTABLE:
            return f"#emph[{_words(description)}];"
        path = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        self.pictures[path] = content
        width = styles.length(f"{image.get('width')}px") or "auto"
        return f"#picture({string('/' + path)}, {string(description or path)}, {width});"

    def _table(self, table: Tag) -> str:
        """One with no styles of its own is ruled as a book's is."""
        rows = [row for row in table("tr") if row.find_parent("table") is table]
        cells = [row(["td", "th"], recursive=False) for row in rows]
        if not (columns := max(map(len, cells), default=0)):
            return ""
        lines = [
            ", ".join([*map(self._cell, row), *["[]"] * (columns - len(row))]) for row in cells
        ]
        if all(cell.name == "th" for cell in cells[0]):
            lines[0] = f"table.header({lines[0]})"
        style = styles.of(table)
        function = "grid-of-the-kit" if style else "ruled"
        return styles.lettered(style, f"#{function}({columns}, {', '.join(lines)});") + "\n\n"

    def _cell(self, cell: Tag) -> str:
        inside = self._inside(cell).strip()
        return styles.cell(styles.of(cell), f"#strong[{inside}]" if cell.name == "th" else inside)


def formula(latex: str, is_block: bool) -> str:
    """A screen reader is given its LaTeX."""
    respelled, shown = latex, str(is_block).lower()
    for pattern, instead in _RESPELLED.items():
        respelled = re.sub(pattern, instead, respelled)
    math = latex_to_typst(respelled, options=L2TOptions(frac_to_slash=False)).strip()
    return f"#math.equation(block: {shown}, alt: {string(latex.strip() or '…')}, $ {math} $.body);"


def code(text: str, language: str = "") -> str:
    return f"#raw(block: true, lang: {string(language)}, {string(text.rstrip())})\n\n"


def string(text: str) -> str:
    return json.dumps(re.sub(r"[\x00-\x08\x0b-\x1f]", "", text), ensure_ascii=False)


def _words(text: str) -> str:
    """A space at either end stays markup, which Typst drops between blocks."""
    before, after = " " * text.startswith((" ", "\n")), " " * text.endswith((" ", "\n"))
    words = re.sub(r"[ \t\n]+", " ", text).strip(" ")
    return f"{before}#({string(words)});{after}" if words else before
