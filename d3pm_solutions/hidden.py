"""The hidden checks: the visible check again, and then the reference on fresh cases."""

import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from course.checking import stored
from course.checking.calling import Answer, LocalAnswer
from course.checking.examining import examine, read_choice
from course.checking.notebook import CheckFailed
from course.checking.suite import Suite
from course.checking.verdict import Verdict
from d3pm_solutions import exercises
from d3pm_solutions.definition import Exercise, Quiz
from d3pm_solutions.messages import _

__all__ = ["Verdict", "grade", "judge"]


def judge(name: str, answer: Callable[..., Any] | Answer, seed: int = 0) -> Verdict:
    """Judges one answer. The same seed gives the same cases."""
    exercise = exercises.load(name)
    if not isinstance(answer, Answer):
        answer = LocalAnswer(answer)
    if isinstance(exercise, Quiz):
        return _judge_quiz(name, exercise, answer)
    visible = stored.find_suite(name)
    assert visible is not None
    verdict = examine(answer, visible, stored.find_suite)
    if verdict.status != "passed":
        return verdict
    fresh = examine(answer, _fresh_suite(name, seed), stored.find_suite)
    return verdict if fresh.status == "passed" else fresh


def grade(name: str, answer: Callable[..., Any]) -> None:
    """What a master's hidden test calls. It fails the cell unless the answer passes."""
    verdict = judge(name, answer, seed=secrets.randbits(32))
    if verdict.status != "passed":
        raise CheckFailed(verdict.message)


@lru_cache(maxsize=64)  # a whole class is graded on one seed
def _fresh_suite(name: str, seed: int) -> Suite:
    exercise = exercises.load(name)
    assert isinstance(exercise, Exercise)
    return exercise.fresh_suite(seed)


def _judge_quiz(name: str, quiz: Quiz, answer: Answer) -> Verdict:
    choice = read_choice(answer, name, quiz.options)
    if isinstance(choice, Verdict):
        return choice
    if choice == quiz.key:
        return Verdict("passed", _("`{name}`: {letter} is right.").format(name=name, letter=choice))
    mistake, explanation = quiz.wrong[choice]
    sentence = _("`{name}`: {letter} is not right. {why}")
    return Verdict("wrong", sentence.format(name=name, letter=choice, why=_(explanation)), mistake)
