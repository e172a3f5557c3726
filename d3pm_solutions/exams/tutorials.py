"""A notebook's tutorial: its kinds of question, from the easiest to the hardest, and a discussion.

The numbers are the same for every class, and come from the draws that no exam asks.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from d3pm_solutions.exams import bank, drawing, practice
from d3pm_solutions.exams.kinds import Kind, Open
from d3pm_solutions.exams.papers import Question

Role = Literal["review", "new", "again"]

LEAST_MINUTES = 30  # of pencil work
_SLOWER = 1.5  # than in an exam, since this is a first attempt
_DRAWS_TO_CHOOSE_FROM = 8
_MOST_EXAMPLES = 60


@dataclass(frozen=True)
class Task:
    question: Question
    role: Role
    pitfalls: tuple[str, ...] = ()  # of a derivation, which has no wrong numbers

    @property
    def minutes(self) -> int:
        return math.ceil(_SLOWER * self.question.minutes)


def tasks(notebook: str) -> list[Task]:
    """In the current language. Empty if the bank has nothing on this notebook.

    One from the notebook before comes first. Then, until there is enough, the hardest of those that
    are worked by hand come twice.
    """
    notebooks = bank.notebooks()
    if notebook not in notebooks:
        return []
    earlier = notebooks[: notebooks.index(notebook)][-1:]
    review = [_task(_by_hand(_rising(each))[0], "review") for each in earlier]
    names = _rising(notebook)
    rounds = {name: [_task(name, "new")] for name in names}
    for name in reversed(_by_hand(names)):
        if sum(t.minutes for each in (review, *rounds.values()) for t in each) < LEAST_MINUTES:
            rounds[name].append(_task(name, "again", rounds[name][0].question))
    in_order = (task for each in (review, *rounds.values()) for task in each)
    return [replace(t, question=replace(t.question, number=n)) for n, t in enumerate(in_order, 1)]


def examples(name: str, kind: Kind, rng: np.random.Generator) -> Iterator[Question]:
    """Questions of a kind, for showing to a class."""
    for _ in range(_MOST_EXAMPLES):
        yield drawing.draw(name, kind, rng, admits=practice.is_set_aside)


def _rising(notebook: str) -> list[str]:
    kinds = {name: bank.load(name) for name, home in bank.homes().items() if home == notebook}
    return sorted(
        kinds, key=lambda n: (kinds[n].minutes, isinstance(kinds[n], Open), kinds[n].points)
    )


def _by_hand(names: list[str]) -> list[str]:
    return [name for name in names if bank.load(name).style == "hand"]


def _task(name: str, role: Role, unlike: Question | None = None) -> Task:
    """With the draw on which most of the kind's slips show."""
    kind, rng = bank.load(name), np.random.default_rng(zlib.crc32(f"{name} {role}".encode()))
    fresh = (q for q in examples(name, kind, rng) if not (unlike and q.answer == unlike.answer))
    question = max(islice(fresh, _DRAWS_TO_CHOOSE_FROM), key=lambda each: len(each.wrong))
    return Task(question, role, drawing.pitfalls(kind, question))
