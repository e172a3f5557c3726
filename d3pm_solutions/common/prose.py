"""Markdown with `$LaTeX$`, as a student, a marker or an author types it. Any HTML stays text."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from xml.etree import ElementTree

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_FORMULA = re.compile(r"\$\$(.{1,2000}?)\$\$|\$([^$\n]{1,500})\$", re.DOTALL)
_TAGS = re.compile(
    r"math|m(i|n|o|s|text|space|row|frac|sqrt|root|style|padded|table|tr|td)"
    r"|m(sub|sup|subsup|under|over|underover)"
)
_ATTRIBUTES = re.compile(
    r"display(style)?|mathvariant|stretchy|accent|fence|form|width|linethickness|(min|max)size"
)

Formula = Callable[[str, bool], str]  # HTML for some LaTeX, given whether it stands on its own line


def parser() -> MarkdownIt:
    """A formula is a token of the type `formula`, whose `markup` is `$` or `$$`."""
    markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "replacements"])
    markdown.inline.ruler.before("escape", "formula", _take_formula)
    return markdown


@cache
def mathml(latex: str, is_block: bool = False) -> str:
    """Empty if it does not convert. The converter passes markup through, so that is cut out."""
    # Browsers ignore `mathvariant="double-struck"`, but have the character itself.
    latex = re.sub(r"\\mathbb\s*(\{1\}|1)", "{𝟙}", latex)
    try:
        tree = ElementTree.fromstring(convert(latex, display="block" if is_block else "inline"))
    except Exception:  # it has an exception class for each way in which LaTeX can be wrong
        return ""
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2]
        if not _TAGS.fullmatch(element.tag):
            return ""
        element.attrib = {n: value for n, value in element.items() if _ATTRIBUTES.fullmatch(n)}
    return ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False)


def _drawn_or_as_typed(latex: str, is_block: bool) -> str:
    dollars = "$$" if is_block else "$"
    return mathml(latex, is_block) or html.escape(f"{dollars}{latex}{dollars}")


def as_tex(latex: str, is_block: bool) -> str:
    """For whatever draws the formula later: MathJax in a page, or Typst."""
    shown = "block" if is_block else "inline"
    return f'<span data-tex="{shown}">{html.escape(latex, quote=False)}</span>'


@lru_cache(maxsize=4096)
def to_html(
    text: str, formula: Formula = _drawn_or_as_typed, inline: bool = False, pictures: bool = False
) -> str:
    """With `inline`, the text is one phrase, and gets no paragraph around it."""
    markdown = renderer(formula, pictures)
    return markdown.renderInline(text) if inline else markdown.render(text)


@cache
def renderer(formula: Formula, pictures: bool = False, **options: bool) -> MarkdownIt:
    """`html=True` keeps an author's HTML, `breaks=False` joins the lines of a paragraph, and
    `typographer=True` curls its quotation marks."""
    markdown = parser().enable(["image"] * pictures)
    markdown.options.update(options)
    markdown.add_render_rule(
        "formula",
        lambda _self, tokens, at, *_rest: formula(tokens[at].content, tokens[at].markup == "$$"),
    )
    return markdown


def _take_formula(state: StateInline, silent: bool) -> bool:
    if not (formula := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.content, token.markup = formula[1] or formula[2], "$$" if formula[1] else "$"
    state.pos = formula.end()
    return True
