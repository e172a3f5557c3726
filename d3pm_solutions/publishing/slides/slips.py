"""Typing slips that would spoil a slide, which its author should hear of before the lecture."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup
from latex2mathml.converter import convert

_CODE_OR_FORMULA = re.compile(r"(`+).*?\1|\$\$.+?\$\$|(?<!\\)\$[^$\n]+\$", re.DOTALL)
_UNKNOWN_COMMAND = re.compile(r"<mi>(\\[a-zA-Z]+)</mi>")
# In what was typed, outside code and formulas.
_TYPED = {
    r"\\[(\[]": "write a formula between dollar signs",
    r"(?<!\\)\$": r"a $ has no partner; write \$ for the sign itself",
}
# In what the room would read.
_SHOWN = {
    r"!\[.*\]\(": "a picture is not understood; put <> around a file name that has spaces",
    r"(?m)^\s*\[[ xX]?\]": "a vote shows its ticks; begin each of its options with [ ] or [x]",
}


def slips(seen: str, body: BeautifulSoup, notes: BeautifulSoup) -> Iterator[str]:
    """`seen` is the Markdown of the `body`."""
    typed = _CODE_OR_FORMULA.sub("", seen)
    prose = "".join(t for t in body.strings if not t.find_parent(["code", "span"]))
    for text, patterns in ((typed, _TYPED), (prose, _SHOWN)):
        yield from (advice for pattern, advice in patterns.items() if re.search(pattern, text))
    for latex in (each.get_text() for each in body.select("[data-tex]")):
        yield from _in_a_formula(latex.strip())
    if heading := notes.find(["h1", "h2"]):
        yield f"“{heading.get_text()}” is in its notes; a new slide needs a line --- before it"


def _in_a_formula(latex: str) -> list[str]:
    if len(re.findall(r"(?<!\\)\{", latex)) != len(re.findall(r"(?<!\\)\}", latex)):
        return [f"the braces of {latex} do not pair up"]
    try:
        unknown = _UNKNOWN_COMMAND.findall(convert(latex))
    except Exception:  # it has an exception class for each way in which LaTeX can be wrong
        return [f"the formula {latex} cannot be read"]
    return [f"a formula has {command}, which is not known" for command in unknown]
