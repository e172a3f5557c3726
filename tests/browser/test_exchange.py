"""One week through nbgrader's exchange, with the student in JupyterLab's Assignment List."""

import pytest
from playwright.sync_api import expect

from tests.support.lab import running_lab
from tests.support.submissions import POSTERIOR, run, small_course, write_files
from tests.support.term import FILE, wrong

pytestmark = pytest.mark.browser


def test_a_student_fetches_submits_and_views_their_feedback(tmp_path):
    course, home, exchange = small_course(tmp_path / "course"), tmp_path / "home", tmp_path / "ex"
    exchange.mkdir()
    shared = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    write_files(home, {"nbgrader_config.py": shared.encode()})
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(shared)
    run("d3pm_solutions", "assign", "week1", "00", "03", cwd=course)
    run("nbgrader", "release_assignment", "week1", cwd=course)

    with running_lab(home) as lab:
        page = lab.page()
        page.goto("lab")
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Assignment List").click()
        page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        submit = page.locator("#fetched_assignments_list").get_by_role("button", name="Submit")
        submit.wait_for()
        (home / "week1/Copy of 03.ipynb").write_bytes(wrong().data)  # beside the blank one
        assert (home / "week1" / FILE).is_file()
        submit.click()
        fetch = page.get_by_role("button", name="Fetch Feedback")
        fetch.wait_for()

        run("nbgrader", "collect", "week1", cwd=course)
        run("d3pm_solutions", "grade", "--assignment", "week1", cwd=course)
        run("nbgrader", "generate_feedback", "week1", cwd=course)
        run("nbgrader", "release_feedback", "week1", cwd=course)

        fetch.click()
        page.get_by_text("view feedback").click()
        page.locator(".jp-DirListing").get_by_text(f"{POSTERIOR}.html").dblclick()
        feedback = page.frame_locator(".jp-HTMLViewer iframe").locator("body")
        expect(feedback).to_contain_text("Score: 4.0 / 11.0")
        expect(feedback).to_contain_text("The smallest case that fails")
