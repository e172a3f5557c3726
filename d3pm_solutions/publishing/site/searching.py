"""What the search indexes of each page.

Chinese has no spaces, and splitting it into words goes wrong on technical terms. So each character
is indexed as a word, and `search.js` asks for a term as a phrase.
"""

import re
from pathlib import Path

from bs4 import BeautifulSoup

from course.files import write

_LEFT_OUT = (
    ".math, math, style, .headerlink, .toctree-wrapper, .d3pm-offer, .d3pm-hints, .d3pm-card, "
    "form, .cell_output :is(table, pre)"
)
_UNSPACED = re.compile("[\u3001-\u9fff\uff01-\uff5e]")  # as in search.js


def write_texts(site: Path, folder: Path) -> None:
    """Writes a bare copy of each page, at the same path within `folder`."""
    for path in site.rglob("*.html"):
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        if not (page.html and page.article and page.article.section):
            continue  # the search's own page, or a file that the prose links to
        for element in page.article.select(_LEFT_OUT):
            element.extract()
        for heading in page.article.select("section > :is(h2, h3)"):
            assert heading.parent
            heading["id"] = heading.parent["id"]  # so that a result leads to its section
        for text in page.article.find_all(string=_UNSPACED):
            text.replace_with(_UNSPACED.sub(r" \g<0> ", text))
        bare = f'<html lang="{page.html["lang"]}"><body>{page.article}</body></html>'
        write(folder / path.relative_to(site), bare.encode())
