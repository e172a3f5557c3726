"""The chance that an absorbing state is entered on one particular day."""

from typing import Any

import numpy as np

from d3pm_solutions import dense
from d3pm_solutions.exams import Number, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    return {"chances": friendly.different(rng, 3)}


def answer(chances: np.ndarray) -> float:
    kept = dense.alpha_bars(chances)
    return kept[2] - kept[3]


def values(chances: np.ndarray) -> dict[str, float]:
    return {"first": 1 - chances[0], "second": 1 - chances[1], "third": chances[2]}


question = Number(
    marks=2,
    minutes=2.5,
    draw=draw,
    answer=answer,
    values=values,
    text="You set out with an umbrella. If you still have it on days 1, 2 and 3, the chances of "
    "losing it on that day are $@chances$. A lost umbrella never comes back. What is the "
    "probability that you lose it on day 3, and not before?",
    working="You must keep it on day 1, keep it on day 2, and lose it on day 3. That has the "
    r"chance $@first \times @second \times @third = @answer$.",
)


@question.mistake()
def last_day_alone(chances: np.ndarray) -> float:
    """That is the chance for someone who still has the umbrella on day 3. Multiply it by the chance
    of keeping it until then."""
    return chances[2]


@question.mistake()
def lost_by_then(chances: np.ndarray) -> float:
    """That is the chance that it is gone after three days, whichever day it was lost on."""
    return 1 - dense.alpha_bars(chances)[3]


@question.mistake()
def never_lost(chances: np.ndarray) -> float:
    """That is the chance of keeping it on all three days. On day 3 you lose it."""
    return dense.alpha_bars(chances)[3]
