"""Which questions a tutorial has."""

import json

import pytest

from course.language import speaking
from d3pm_solutions.exams import bank, practice, shelf, tutorials, versions
from tests.support.running import ALL_PARTS

pytestmark = pytest.mark.slow


def numbers_of(questions):
    return [(each.kind, json.dumps(each.given)) for each in questions]


@pytest.mark.parametrize("name", ALL_PARTS)
def test_it_has_half_an_hour_or_more_that_rises_to_a_derivation(name):
    tasks = tutorials.tasks(name)
    assert 30 <= sum(task.minutes for task in tasks) <= 50
    own = [task for task in tasks if task.role != "review"]
    assert {task.question.kind for task in own} == {k for k, n in bank.homes().items() if n == name}
    assert [task.minutes for task in own] == sorted(task.minutes for task in own)
    assert all(task.question.wrong or task.pitfalls for task in tasks)
    asked = numbers_of(task.question for task in tasks)
    assert len(set(asked)) == len(asked)
    with speaking("zh-TW"):
        assert numbers_of(task.question for task in tutorials.tasks(name)) == asked


def test_no_exam_asks_a_tutorials_question():
    taught = numbers_of(task.question for task in tutorials.tasks("03_posterior"))
    entries = [shelf.entries(None)[kind] for kind in dict(taught)]
    exam = versions.make(entries, 200, None, 1, "en")
    asked = numbers_of(question for each in exam.versions for question in each.questions)
    assert set(asked) & set(taught) == set()


def test_an_exam_from_before_derivations_were_set_aside_keeps_its_questions(monkeypatch):
    entries = [shelf.entries(None)[kind] for kind in ("posterior_bug", "derive_unmasking")]
    with monkeypatch.context() as before:
        before.setattr(practice, "is_set_aside", lambda given: False)
        sat = versions.make(entries, 20, None, 1, "en")
    assert not versions.make(entries, 20, None, 1, "en").holds(sat)
    assert versions.make(entries, 25, None, 1, "zh-TW", sat.versions).holds(sat)
