"""What an answer is compared with: cases, and how each known mistake behaves on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from course.checking.calling import Call, Outcome

# What a mistake "returns" on an exact case when its result there depends on its random numbers.
BY_CHANCE = Outcome("other", text="by chance")


@dataclass(frozen=True)
class Case:
    """One call and its right result.

    For a random answer, `expected` is a law: a table with one axis for each token of a draw. The
    answer's output, of shape `random_shape`, is cut into such draws and counted.
    """

    call: Call
    expected: np.ndarray
    random_shape: tuple[int, ...] | None = None
    gradient: np.ndarray | None = None
    max_elements: int | None = None  # the largest tensor that the answer may make


@dataclass(frozen=True)
class Symptoms:
    """A catalogued mistake, known only by what it returns."""

    id: str
    explanation: str
    on_case: Callable[[int], Outcome]  # tallied, by the case's index
    couples: bool = False  # its draws within a call are dependent, so their counts are erratic


@dataclass(frozen=True)
class Suite:
    """An exercise's cases, smallest first."""

    name: str
    cases: Sequence[Case]
    mistakes: Sequence[Symptoms]
    probabilities: bool  # whether the result's last axis adds up to 1
    atol: float
