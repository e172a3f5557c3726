"""A cell's outputs as HTML, whatever form the kernel gave them in."""

import base64
import html
from collections.abc import Iterable

from bs4 import BeautifulSoup
from nbformat import NotebookNode

# These speak to someone who is running the notebook.
_NOTICES = ".d3pm-card, .d3pm-recorded"


def picture(output: NotebookNode) -> str:
    """An `<img>` for an output that is a picture. Empty for any other."""
    data = output.get("data", {})
    for kind in (kind for kind in data if kind.startswith("image/")):
        is_text = kind == "image/svg+xml"
        content = base64.b64encode(data[kind].encode()).decode() if is_text else data[kind]
        source = f"data:{kind};base64,{''.join(content.split())}"
        width = output.metadata.get(kind, {}).get("width")
        size = f' width="{width}"' if width else ""
        return f'<img src="{source}" alt="{html.escape(data.get("text/plain", ""))}"{size}>'
    return ""


def results(outputs: Iterable[NotebookNode]) -> list[str]:
    """Each output that has more in it than a notice, without its notices."""
    kept = []
    for output in outputs:
        soup = BeautifulSoup(_as_html(output), "html.parser")
        for notice in soup.select(_NOTICES):
            notice.decompose()
        if soup.img or soup.get_text().strip():
            kept.append(str(soup))
    return kept


def _as_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
    return data.get("text/html") or picture(output) or f"<pre>{html.escape(text.rstrip())}</pre>"
