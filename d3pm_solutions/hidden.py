"""The hidden checks: an answer against the reference, on fresh cases."""

import secrets
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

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
    return examine(answer, _suite(name, seed), partial(_find_suite, seed))


def grade(name: str, answer: Callable[..., Any]) -> None:
    """What a master's hidden test calls. It fails the cell unless the answer passes."""
    verdict = judge(name, answer, seed=secrets.randbits(32))
    if verdict.status != "passed":
        raise CheckFailed(verdict.message)


@lru_cache(maxsize=64)  # a whole class is graded on one seed
def _suite(name: str, seed: int) -> Suite:
    exercise = exercises.load(name)
    assert isinstance(exercise, Exercise)
    return exercise.suite(seed)


def _find_suite(seed: int, name: str) -> Suite | None:
    is_coding = name in exercises.names() and isinstance(exercises.load(name), Exercise)
    return _suite(name, seed) if is_coding else None


def _judge_quiz(name: str, quiz: Quiz, answer: Answer) -> Verdict:
    choice = read_choice(answer, name, quiz.options)
    if isinstance(choice, Verdict):
        return choice
    if choice == quiz.key:
        return Verdict("passed", _("`{name}`: {letter} is right.").format(name=name, letter=choice))
    mistake, explanation = quiz.wrong[choice]
    sentence = _("`{name}`: {letter} is not right. {why}")
    return Verdict("wrong", sentence.format(name=name, letter=choice, why=_(explanation)), mistake)
