"""`d3pm teach` in an instructor's course, and its decks in a lecturer's hands."""

import io
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

from course.files import write
from d3pm_solutions.assignment.lectures import read_slides
from d3pm_solutions.common.material import ROOT
from tests.support import decks
from tests.support.command import d3pm, small_course
from tests.support.lab import chromium
from tests.support.submissions import BODY

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("teach")]

NAME = "03_posterior"
LECTURE, DECK = f"lectures/{NAME}.md", f"slides/{NAME}.html"
OWN_SLIDES = f"""
<!-- slide: own -->
## Office hours <script>alert(1)</script>

![Our board](board.svg)

![](cell:explorr)

<!-- slide: unsound -->
## A character that nobody has: \U00050001, and $\\nosuchcommand$

$${"x + " * 80} x$$
"""


def with_its_lecture(course):
    for name in (LECTURE, f"translations/zh-TW/{LECTURE}"):
        write(course / name, (ROOT / name).read_bytes())
    return course


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def text_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """From a course as an earlier release made it, with no lectures/. Only the deck is moved."""
    course = small_course(tmp_path_factory.mktemp("我的 course"))
    master = nbformat.read(course / f"source/d3pm/{NAME}.ipynb", 4)
    master.cells[-1:-1] = [nbformat.v4.new_markdown_cell("Ask #me *at* 50% @home, or $y_k'$.")]
    nbformat.write(master, course / f"source/d3pm/{NAME}.ipynb")
    write(course / "room/mine.txt", b"Mine")
    done = d3pm("teach", "room", cwd=course)
    assert (done.code, done.err) == (0, "")
    return course / "room"


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    course = with_its_lecture(small_course(tmp_path_factory.mktemp("edited")))
    edit(course / LECTURE, "What is behind the MASK?", "What hides here?")
    with (course / LECTURE).open("a", encoding="utf-8") as lecture:
        lecture.write(OWN_SLIDES)
    write(course / "lectures/board.svg", b'<svg xmlns="http://www.w3.org/2000/svg"/>')
    done = d3pm("teach", "room", "--lang", "zh-TW", "--paper", "us-letter", cwd=course)
    assert done.code == 0
    return course, done


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_deck(browser):
    with decks.offline(browser) as opener:
        yield opener


@pytest.fixture
def stick(taught, tmp_path):
    """The deck alone, in another folder."""
    return shutil.copy(taught / DECK, tmp_path / "week 2 #1.html")


def test_it_writes_the_agreed_files_and_leaves_others_alone(taught):
    files = {path.relative_to(taught).as_posix() for path in taught.rglob("*.*")}
    sheets = {f"tutorials/{NAME}.pdf", f"tutorials/{NAME}-key.pdf"}
    assert files == {"mine.txt", "reader.pdf", DECK, *sheets}


def test_the_reader_follows_an_edit_and_keeps_its_text_as_text(taught):
    text = " ".join(text_of((taught / "reader.pdf").read_bytes()))
    assert "Ask #me at 50% @home, or" in text
    assert "the chance of unmasking" in text and "raise NotImplementedError()" in text
    assert "joint.sum()" not in text


def test_only_the_key_of_a_tutorial_has_its_plan_and_answers(taught):
    sheet, key = (
        " ".join(text_of((taught / f"tutorials/{NAME}{end}.pdf").read_bytes()))
        for end in ("", "-key")
    )
    assert "For discussion" in sheet
    for words in ("Plan", "Answer", "Wrong answers to expect", "What to bring out"):
        assert words in key and words not in sheet
    plan = [tuple(map(int, each)) for each in re.findall(r"(\d+)–(\d+) (?:Question|For)", key)]
    assert [start for start, _end in plan] == [0, *(end for _start, end in plan[:-1])]
    assert len(plan) == len(re.findall(r"Question \d", sheet)) + 1


@pytest.mark.browser
class TestInTheRoom:
    def test_a_derivation_comes_a_line_at_a_time(self, stick, open_deck):
        page = open_deck(stick)
        lines = decks.go_to(page, "bayes").locator("[data-mml-node=mtr]")
        for shown in (1, 2, 3):
            assert [line.is_visible() for line in lines.all()] == [n < shown for n in range(3)]
            page.keyboard.press("Space")
        expect(page.locator("#s-column-row img")).to_be_visible()

    def test_a_vote_shows_no_sign_of_its_result_until_the_next_key(self, stick, open_deck):
        page = open_deck(stick)
        vote = decks.go_to(page, "vote-coin")
        looks = """(all) => all.map((each) => {
            const { color, backgroundColor } = getComputedStyle(each);
            return [color, backgroundColor, getComputedStyle(each, "::before").content].join();
        })"""
        options = vote.locator(".vote > li")
        expect(options.last).to_be_visible()
        assert len(set(options.evaluate_all(looks))) == 1
        expect(vote.get_by_text("420 are new")).to_be_hidden()
        page.keyboard.press("PageDown")
        expect(vote.get_by_text("420 are new")).to_be_visible()
        assert ["✓" in each for each in options.evaluate_all(looks)] == [False] * 3 + [True]

    def test_the_speaker_view_has_the_notes_and_drags_the_rooms_widget(self, stick, open_deck):
        page = open_deck(stick)
        explorer = decks.go_to(page, "explorer")
        explorer.locator("label", has_text="absorbing").click()
        expect(explorer.locator(":focus")).to_have_count(0)
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes")
        expect(notes).to_contain_text("The posterior has two peaks")
        expect(notes).to_contain_text(re.compile(r"4 min, until minute \d\d"))
        expect(explorer.get_by_text("The posterior has two peaks")).to_be_hidden()
        copy = opened.value.frame_locator("#current-slide iframe").locator("#s-explorer")
        expect(copy.get_by_label("absorbing")).to_be_checked()
        copy.locator("[type=range]").press("Home")
        expect(explorer.locator("output")).to_have_text("1")
        expect(explorer.locator(".d3pm-picture")).to_contain_text("1.000")

    def test_a_clicker_still_turns_the_slide_after_a_drag(self, stick, open_deck):
        page = open_deck(stick)
        explorer = decks.go_to(page, "explorer")
        explorer.locator("[type=range]").click(position={"x": 5, "y": 5})
        expect(explorer.locator("output")).to_have_text("1")
        expect(explorer.locator("[type=range]")).not_to_be_focused()
        page.keyboard.press("PageDown")
        expect(page.locator("#s-not-forward img")).to_be_visible()

    @pytest.mark.parametrize("query", ["", "?print-pdf"])
    def test_it_prints_a_page_for_each_slide_without_the_notes(self, query, stick, open_deck):
        page = open_deck(stick, query)
        pages = text_of(page.pdf(prefer_css_page_size=True))
        assert len(pages) == len(read_slides(ROOT / LECTURE))
        assert "One step back" in pages[0] and "unmask_probability" in pages[-1]
        assert any("420 are new" in each for each in pages)
        assert not any("Watch for" in each for each in pages)


class TestAnEditedLecture:
    def test_a_stale_slide_is_named_and_shown_in_english(self, edited):
        course, done = edited
        stale = f"translations/zh-TW/{LECTURE}: the cell hard is stale"
        assert stale in done.err
        deck = BeautifulSoup((course / "room" / DECK).read_bytes(), "html.parser")
        assert deck.select_one("#s-hard h2").get_text() == "What hides here?"
        assert deck.select_one("#s-easier h2").get_text() == "換一個簡單的問題"
        checked = d3pm("release", "--check", cwd=course)
        assert checked.code and stale in checked.out + checked.err
        assert d3pm("translate", "zh-TW", "--accept", cwd=course).code == 0
        checked = d3pm("release", "--check", cwd=course)
        assert "is stale;" not in checked.out + checked.err

    def test_its_text_stays_text_and_a_lost_figure_is_named(self, edited):
        course, done = edited
        own = BeautifulSoup((course / "room" / DECK).read_bytes(), "html.parser").find(id="s-own")
        assert own.h2.get_text() == "Office hours <script>alert(1)</script>"
        assert [each["src"][:18] for each in own("img")] == ["data:image/svg+xml"]
        assert f"{NAME} has no cell explorr (is it explorer?)" in done.err

    def test_the_pdfs_are_in_its_language_and_on_its_paper(self, edited):
        for name in ("reader.pdf", f"tutorials/{NAME}.pdf", f"tutorials/{NAME}-key.pdf"):
            first = PdfReader(edited[0] / "room" / name).pages[0]
            assert "離散擴散模型" in first.extract_text() and first.mediabox.width == 612

    @pytest.mark.browser
    def test_the_search_for_misfits_and_missing_glyphs_finds_them(self, edited, open_deck):
        page = open_deck(edited[0] / "room" / DECK)
        assert decks.missing_glyphs(page) == ["\U00050001"]
        faults = {"overflows", "has shrunk", "has a broken formula"}
        assert {each for each in decks.misfits(page) if "s-own" not in each} == {
            f"s-unsound {each}" for each in faults
        }


@pytest.mark.parametrize(
    ("added", "options", "cause"),
    [
        (f"\n---\n```\n{BODY}```\n", (), "Move that into the notes"),
        ("\n<!-- slide: coin -->\nAgain", (), "another slide is called coin"),
        ("\n<!-- slide: two words, soon -->\nText", (), "write this line as"),
        ("", ("--lang", "fr"), "choose from en, zh-TW"),
        ("", ("--assignment", "week9"), "no notebooks in source/week9"),
    ],
)
def test_bad_input_is_refused_with_its_cause(added, options, cause, tmp_path):
    course = with_its_lecture(small_course(tmp_path))
    with (course / LECTURE).open("a", encoding="utf-8") as lecture:
        lecture.write(added)
    assert d3pm("teach", "room", *options, cwd=course).refused(cause)
    assert not list(course.glob("room/*"))


def test_keys_are_not_written_where_students_files_are(tmp_path):
    done = d3pm("teach", "source/d3pm/room", cwd=small_course(tmp_path))
    assert done.refused("goes to students")
