"""An instructor autogrades and marks a written answer in nbgrader's formgrader, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.grading.commands.grade import Options, grade_class
from tests.support.lab import running_lab
from tests.support.submissions import WRITTEN, Work, rows, small_course, write_files
from tests.support.term import Instructor

pytestmark = pytest.mark.browser

QUESTION = "why_predict_x0"
ESSAY = "No noise is added to $x_0$. <img src=x onerror='document.title=1'><b id='theirs'>x</b>"


@pytest.fixture
def course(tmp_path):
    root = small_course(tmp_path / "course", [WRITTEN])
    work = Work(WRITTEN).write(QUESTION, ESSAY).duplicate("reverse_step")
    work.write("jump_posterior", "def jump_posterior(x_t, x_0, Qs, s, t):\n    return Qs[0][x_0]")
    write_files(root, {"submitted/s1/d3pm/Copy of 05.ipynb": work})
    return root


@pytest.fixture
def page(course):
    with running_lab(course) as lab:
        yield lab.page()


def autograde(page):
    page.goto("formgrader/manage_submissions/d3pm")
    with page.expect_response("**/autograde") as response:
        page.locator("td.autograde a").click()
    assert response.value.json()["success"], response.value.text()


def test_a_written_answer_is_marked_there_and_its_mark_survives_a_regrade(course, page):
    autograde(page)
    page.goto(f"formgrader/gradebook/d3pm/{WRITTEN}")
    page.get_by_text("Submission #1").click()
    expect(page.locator("input#test_reverse_step")).to_have_attribute("placeholder", "6")
    expect(page.locator(".d3pm-wrong")).to_contain_text("The smallest case that fails")
    expect(page.get_by_text("No noise is added")).to_be_visible()
    assert page.locator("#theirs, img[src=x]").count() == 0

    for field, text in ((f"input#{QUESTION}", "4.5"), (f"#{QUESTION}-comment", "Say why.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(field).fill(text)
            page.locator(field).blur()

    autograde(page)
    grade_class(None, Course.at(course), Options())
    row = rows(course / "grades.csv")["s1"]
    assert (row["auto_total"], row[QUESTION], row["total"]) == ("7", "4.5", "11.5")
    assert row["status"] == "repaired"

    page.goto((course / "feedback/s1/d3pm.html").as_uri())
    expect(page.locator(".total")).to_have_text("11.5 / 17")
    expect(page.get_by_text("Say why.")).to_be_visible()
    expect(page.locator(".own math").first).to_be_visible()
    assert page.locator("#theirs, img").count() == 0


def test_the_class_report_leads_to_feedback_in_jupyterlab_and_fits_a_phone(course, page):
    grade_class(None, Course.at(course), Options())
    page.goto("lab/tree/class-report.html")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    report.get_by_role("link", name="s1").click()
    expect(report.locator(".total")).to_be_visible()
    expect(report.get_by_text("What to do next")).to_be_hidden()
    report.get_by_role("link", name="The class").click()
    expect(report.get_by_text("What to do next")).to_be_visible()
    expect(report.get_by_text("recognised by its content")).to_be_hidden()

    page.set_viewport_size({"width": 360, "height": 700})
    for fragment in ("", "#of-s1"):
        page.goto((course / "class-report.html").as_uri() + fragment)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_rubric_is_beside_the_answer_and_resolve_keeps_a_score(course, page):
    instructor = Instructor(course)
    instructor.runs("grade")
    instructor.marks("s1", QUESTION, 4, WRITTEN)
    instructor.grades({f"s1/{WRITTEN}.ipynb": Work(WRITTEN).write(QUESTION, "Thought again.")})
    assert instructor.table("total", "status") == {"s1": ("15", "review")}
    page.goto(f"formgrader/gradebook/d3pm/{WRITTEN}")
    page.get_by_text("Submission #1").click()
    expect(page.get_by_text("must not be marked down")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_role("button", name="Resolve").click()
    instructor.runs("grade")
    assert instructor.table("total", "status") == {"s1": ("15", "ok")}


def test_canvass_feedback_keeps_its_formulas_as_an_untrusted_notebook(course, tmp_path):
    instructor, essay = Instructor(course), rf"{ESSAY} It is $\frac{{1}}{{2}}$."
    work = Work(WRITTEN).write(QUESTION, essay)
    work.write("jump_posterior", "def jump_posterior(x_t, x_0, Qs, s, t):\n    return '```<b>'")
    instructor.grades({f"one_101_9_{WRITTEN}.ipynb": work})
    instructor.marks("101", QUESTION, 4, WRITTEN)
    sheet = instructor.saves("sheet.csv", "Student,ID,Section,d3pm (7)\nOne,101,A,\n")
    instructor.runs("export", sheet, "--out", "out")
    shutil.unpack_archive(course / "out/feedback.zip", tmp_path / "returned")
    with running_lab(tmp_path / "returned") as lab:
        page = lab.page()
        page.goto("lab/tree/student_101_9_feedback.ipynb")
        shown = page.locator(".jp-RenderedMarkdown")
        expect(shown.locator("blockquote mjx-mfrac")).to_have_count(1, timeout=60_000)
        expect(shown.locator("mjx-msqrt, mjx-sqrt").first).to_be_visible()
        expect(shown).to_contain_text("d3pm: 11 / 17")
        assert shown.locator("#theirs, [data-jupyter-id=theirs], img, b").count() == 0
