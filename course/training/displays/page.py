"""The pieces of HTML that the displays share."""

from IPython.display import DisplayHandle, display

from course import tables
from course.language import _
from course.markup import to_html
from course.widgets.panel import prose


def show(body: str, text: str, handle: DisplayHandle | None = None) -> None:
    """Shows HTML, in place of what `handle` showed if one is given."""
    bundle = {"text/html": f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'}
    (handle.update if handle else display)(bundle | {"text/plain": text}, raw=True)


def say(message: str) -> None:
    show(paragraph(message), message)


def paragraph(message: str) -> str:
    return prose(to_html(message), "max-width:56em")


def label(recorded: bool) -> str:
    """The notice that goes above everything that comes from a recorded run."""
    if not recorded:
        return ""
    notice = _("**Recorded run.** This was made beforehand on a CPU, and not with your code.")
    edge = f"border-left:4px solid rgb({tables.ORANGE});background:rgba({tables.ORANGE},.12)"
    paragraph = prose(to_html(notice), f"{edge};padding:3px 10px;max-width:54em")
    return f'<div class="d3pm-recorded">{paragraph}</div>'


def bar(share: float, colour: str, width: str) -> str:
    """A horizontal bar, filled to `share` of its width, which is in CSS."""
    filled = f"width:{100 * min(share, 1):.1f}%;height:14px;background:rgb({colour})"
    track = f"width:{width};max-width:100%;background:rgba({tables.GREY},.15)"
    return f'<div style="{track}"><div style="{filled}"></div></div>'
