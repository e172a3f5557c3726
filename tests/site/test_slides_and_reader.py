"""Every deck and the whole reader, as the site has them. `d3pm teach` adds only the notes."""

import re

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from d3pm_solutions.assignment.course_directory import unit
from d3pm_solutions.assignment.lectures import lecture_of
from d3pm_solutions.publishing import glossary, references
from tests.support import decks, giveaways, running
from tests.support.running import ALL_PARTS

pytestmark = [pytest.mark.xdist_group("site"), pytest.mark.slow]
both_languages = pytest.mark.parametrize(("language", "folder"), [("en", ""), ("zh-TW", "zh-TW")])


@pytest.mark.browser
@both_languages
def test_every_slide_fits_both_screens_and_has_all_its_glyphs(language, folder, site, browser):
    faults = []
    with decks.offline(browser) as open_deck:
        for name in ALL_PARTS:
            page = open_deck(site / folder / f"slides/{name}.html")
            found = decks.missing_glyphs(page)
            for width, height in [(1024, 768), (1280, 720)]:
                page.set_viewport_size({"width": width, "height": height})
                page.evaluate("Reveal.layout()")
                found += decks.misfits(page)
            found += ["a widget has shrunk"] * (decks.smallest_widget(page) < 1)
            faults += [(name, each) for each in found]
    assert faults == []


@both_languages
def test_each_page_links_to_its_slides_which_have_their_figures_and_no_notes(
    language, folder, site
):
    for name in ALL_PARTS:
        page = BeautifulSoup((site / folder / f"{name}.html").read_bytes(), "html.parser")
        text = (site / folder / page.select_one(".d3pm-slides")["href"]).read_text("utf-8")
        sections = BeautifulSoup(text, "html.parser").select(".slides > section")
        for slide, section in zip(
            lecture_of(unit(), name, language).slides(), sections, strict=True
        ):
            assert bool(section.select(".figure")) == ("![" in slide.text)
        assert not re.search("Watch for|留意</strong>|<aside", text)
    front = BeautifulSoup((site / folder / "index.html").read_bytes(), "html.parser")
    assert front.select("a[href$='reader.pdf']")


@both_languages
def test_the_reader_has_every_chapter_and_derivation_and_no_answer(language, folder, site):
    book = PdfReader(site / folder / "reader.pdf")
    text = "".join("".join(page.extract_text().split()) for page in book.pages)
    for name in ALL_PARTS:
        nb = running.released(name, f"d3pm-{folder}".strip("-"))
        prose = "\n".join(cell.source for cell in nb.cells if cell.cell_type == "markdown")
        headings = re.findall(r"(?m)^#{1,2} (\d[^$`\n]*)$", prose)
        folded = re.findall(r"<summary><b>([^$<]*)</b>", prose)
        for title in (*headings, *folded):
            assert "".join(title.replace("'", "’").split()) in text
        assert all(f"def{cell.id}(" in text for cell in running.coded_answers(nb))
    assert giveaways.leaks({"reader.txt": text.replace("’", "'").encode()}) == []
    assert "defstep_back(" not in text and "defbound(" not in text
    assert all(f"arXiv:{work.arxiv}" in text for work in references.WORKS)
    assert all(
        "".join(term.names("en")[0].split()).replace("'", "")[:8] in text.replace("'", "")
        for term in glossary.TERMS
    )


@both_languages
def test_the_reader_is_tagged_and_describes_its_figures_and_formulas(language, folder, site):
    book = PdfReader(site / folder / "reader.pdf")
    assert book.root_object["/Lang"] == language
    assert b"pdfuaid:part" in book.root_object["/Metadata"].get_data()
    described, waiting = {"/Figure": [], "/Formula": []}, [book.root_object["/StructTreeRoot"]]
    while waiting:
        if isinstance(node := waiting.pop().get_object(), list):
            waiting += node
        elif isinstance(node, dict):
            described.get(node.get("/S"), []).append(node.get("/Alt", ""))
            waiting += [node["/K"]] if "/K" in node else []
    assert len(described["/Figure"]) > 80 and min(map(len, described["/Figure"])) > 15
    assert not any(each.startswith("pictures/") for each in described["/Figure"])
    assert r"\bar Q_t" in described["/Formula"] and all(described["/Formula"])


def test_every_paper_that_a_master_gives_the_number_of_is_among_the_references():
    prose = " ".join(cell.source for name in ALL_PARTS for cell in running.master(name).cells)
    cited = set(re.findall(r"arXiv:(\d+\.\d+)", prose))
    assert len(cited) > 15 and cited <= {work.arxiv for work in references.WORKS}
