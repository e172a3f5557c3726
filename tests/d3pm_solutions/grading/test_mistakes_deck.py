"""The deck of a class's mistakes, which `d3pm teach` adds once there are marks."""

import json
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

from d3pm_solutions.publishing.demonstrations import solved_run
from tests.support.submissions import HEAD, Work
from tests.support.term import FILE, wrong

pytestmark = pytest.mark.slow

ROSTER = "id,name\n" + "".join(f"s70{n},Pupil Number{n}\n" for n in range(6))
TRANSPOSED = HEAD + (
    "    my_own_name = Q_t[x_t] * Qbar_prev[x_0]\n"
    "    print('my own words')\n"
    "    return my_own_name / my_own_name.sum()\n"
)


@pytest.fixture
def teaches(instructor, monkeypatch):
    """Gives the slides of an assignment's mistakes. The lecture's figures are not drawn."""
    monkeypatch.setattr(solved_run, "run", lambda *_notebook: solved_run.SolvedRun())

    def teaches(assignment):
        instructor.runs("teach", "room")
        path = instructor.root / f"room/slides/mistakes-{assignment}.html"
        page = BeautifulSoup(path.read_bytes() if path.exists() else "", "html.parser")
        return page.select(".slides > section")

    return teaches


def test_it_counts_each_mistake_and_shows_nothing_of_a_student(instructor, teaches):
    work = [Work().write("posterior", TRANSPOSED), wrong(), wrong(), wrong(), Work()]
    work[-1].write("quiz_posterior", 'def quiz_posterior():\n    return "C"')
    instructor.grades({f"s70{n}/{FILE}": each for n, each in enumerate(work)}, roster=ROSTER)
    before = instructor.reports()
    title, commonest, rarer = teaches("d3pm")
    assert instructor.reports() == before

    assert commonest.h2.get_text() == "posterior · 3 of 5 did this"
    assert rarer.h2.get_text() == "posterior · 1 of 5 did this"
    assert "numerator" in commonest.select_one(".told").get_text()
    given, with_the_mistake, expected = (each.get_text() for each in rarer("pre"))
    case = {}
    exec(given, {}, case)
    Q_t, prior = np.array(case["Q_t"]), np.array(case["Qbar_prev"][case["x_0"]])
    for shown, likelihood in [(with_the_mistake, Q_t), (expected, Q_t.T)]:
        joint = likelihood[case["x_t"]] * prior
        assert json.loads(shown) == pytest.approx(joint / joint.sum(), abs=1e-5)

    assert "quiz_posterior: 1" in title.aside.get_text()
    assert not re.search("s70|Pupil|my.own", f"{title}{commonest}{rarer}")


def test_a_class_with_no_named_mistake_gets_no_deck_and_loses_an_earlier_one(instructor, teaches):
    instructor.grades({f"s700/{FILE}": wrong()})
    assert len(teaches("d3pm")) == 2
    instructor.grades({f"s700/{FILE}": Work()}, name="again.zip")
    assert teaches("d3pm") == []


def test_an_exams_mistake_is_shown_with_numbers_that_nobody_sat(instructor, teaches):
    instructor.runs("exam", "mid", "alpha_bar", "--out", "mid", "--versions", 3, "--seed", 1)
    asked = [
        each["questions"][0] for each in json.loads(instructor.reads("mid/exam.json"))["versions"]
    ]
    slips = [next(w for w in each["wrong"] if w["mistake"] == "betas_added") for each in asked]
    rows = "".join(f"s70{n},{n + 1},{slip['answer']:.3f}\n" for n, slip in enumerate(slips))
    sheet = instructor.saves("sheet.csv", f"student_id,version,1\n{rows}")
    instructor.runs("enter", sheet, "--assignment", "mid")
    _title, slide = teaches("mid")
    assert slide.h2.get_text() == "Question 1 · 3 of 3 did this"
    betas = [float(each) for each in re.findall(r"0\.\d+", slide.select_one(".case p").get_text())]
    assert betas not in [each["given"]["betas"] for each in asked]
    shown = [float(each.get_text()) for each in slide("pre")]
    assert shown == pytest.approx([1 - sum(betas), np.prod(1 - np.array(betas))], abs=5e-4)


def test_a_sample_class_has_those_of_its_mistakes_that_a_week_has_exercises_for(instructor):
    instructor.runs("release")
    assert "synthetic-02  up to four common mistakes" in instructor.runs("sample-class", "s.zip")
