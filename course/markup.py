"""Turns a message into HTML. Widgets render neither Markdown nor LaTeX in every front end."""

import html
import re

from course import generated_files

FORMULA = re.compile(r"\$([^$]+)\$")
_SPAN = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*|" + FORMULA.pattern)


def to_html(text: str) -> str:
    """Escapes `text`, and renders its code spans, bold spans and formulas.

    A formula is looked up among those that `d3pm release` found in the kit's messages and
    converted to MathML. Any other stays as it was typed.
    """
    return _SPAN.sub(_render, html.escape(text, quote=False))


def code_to_html(text: str) -> str:
    """Renders code spans alone, for text that may quote a learner's `x**2 + y**2`."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))


def _render(span: re.Match[str]) -> str:
    code, bold, formula = span.groups()
    if code:
        return f"<code>{code}</code>"
    if bold:
        return f"<b>{_SPAN.sub(_render, bold)}</b>"
    return generated_files.read("formulas").get(html.unescape(formula), span[0])
