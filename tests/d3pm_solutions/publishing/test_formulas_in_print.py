"""Every formula that is printed has the symbols that a second converter finds in its LaTeX."""

import html
import io
import re
import unicodedata
from collections import Counter

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from pypdf import PdfReader

from d3pm_solutions.common.material import ROOT
from d3pm_solutions.common.prose import as_tex, to_html
from d3pm_solutions.exams import bank, tutorials
from d3pm_solutions.publishing import glossary
from d3pm_solutions.publishing.printing import typesetting
from d3pm_solutions.publishing.printing.markup import formula

pytestmark = pytest.mark.slow


def formulas_in(texts):
    spans = BeautifulSoup("".join(to_html(text, as_tex) for text in texts), "html.parser")
    return {span.get_text() for span in spans.select("[data-tex]")}


def of_the_masters():
    cells = (c for path in ROOT.glob("source/*/*.ipynb") for c in nbformat.read(path, 4).cells)
    prose = formulas_in(cell.source for cell in cells if cell.cell_type == "markdown")
    return prose | {symbol.latex for symbol in glossary.SYMBOLS}


def of_the_bank():
    texts = [line for home in set(bank.homes().values()) for line in bank.formulas(home)]
    for name in bank.homes():
        asked = next(tutorials.examples(name, bank.load(name), np.random.default_rng(0)))
        texts += [asked.text, asked.working, *asked.options, *asked.rubric]
    return formulas_in(texts)


def symbols(text):
    """Letters, digits, brackets and signs. Accents and dots are drawn in too many ways."""
    plain = unicodedata.normalize("NFKD", text).replace("−", "-")
    return Counter(c for c in plain if c.isalnum() or c in "()[]+-=<>≤≥×∝∑∏∫∞→⊙⊤!/")


@pytest.mark.parametrize("gather", [of_the_masters, of_the_bank])
def test_no_symbol_is_lost_or_gained(gather):
    formulas = sorted(gather())
    markup = "#pagebreak()".join(formula(each, True) for each in formulas)
    content = typesetting.settings("", "a2") | {"words": {}, "markup": markup}
    pages = PdfReader(io.BytesIO(typesetting.pdf("trial", content))).pages
    assert len(pages) == len(formulas) > 100
    differences = {}
    for latex, page in zip(formulas, pages, strict=True):
        meant = symbols(html.unescape(re.sub(r"<[^>]*>", "", convert(latex))))
        printed = symbols(page.extract_text())
        lost, gained = meant - printed, printed - meant
        if "matrix" in latex:  # the pieces of a tall bracket are read back as letters
            gained = {symbol: n for symbol, n in gained.items() if not symbol.isalpha()}
        if lost or gained:
            differences[latex] = {"lost": lost, "gained": gained}
    assert differences == {}
