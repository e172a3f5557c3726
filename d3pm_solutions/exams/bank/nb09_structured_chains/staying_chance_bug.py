"""How far off a faulty diagonal is, in a chain with the discretised Gaussian's rules."""

from itertools import combinations
from typing import Any

import numpy as np

from course.language import N_
from d3pm_solutions.exams import Snippet
from d3pm_solutions.exams.snippets import right_minus_returned

SNIPPET = Snippet(
    exercise="gaussian_matrix",
    code='''
    def stay(level, w):
        """The chance that a token at this level is still there a step later."""
        total = w[0] + 2 * (w[1] + w[2] + w[3])
        moves = sum(w[abs(j - level)] for j in range(4) if j != level)
        return @line
    ''',
    right="1 - moves / total",
    bugs={
        "refused_moves_lost": "w[0] / total",
        "diagonal_overwritten": "1 - (w[0] + moves) / total",
    },
)
WHY = {
    "refused_moves_lost": N_("The code counts the shift of 0, but loses the refused shifts."),
    "diagonal_overwritten": N_("The code counts the refused shifts, but loses the shift of 0."),
}
WEIGHTS = [w for w in combinations(range(20, 0, -1), 4) if 2 * sum(w) - w[0] in (20, 25, 40, 50)]


def draw(rng: np.random.Generator) -> dict[str, Any] | None:
    """The answer is never `moves / total`, as it is at an edge when refused shifts are lost."""
    bug, w = SNIPPET.pick(rng), WEIGHTS[rng.integers(len(WEIGHTS))]
    level = rng.integers(1, 3) if bug == "refused_moves_lost" else rng.integers(4)
    moves = sum(w[abs(j - level)] for j in range(4) if j != level)
    return None if moves == w[0] else {"bug": bug, "level": level, "w": w}


def values(bug: str, level: int, w: np.ndarray) -> dict[str, Any]:
    results = {"got": SNIPPET.run(bug, level, w), "due": SNIPPET.run(None, level, w)}
    sums = {"total": 2 * w.sum() - w[0], "moves": w[abs(np.arange(4) - level)].sum() - w[0]}
    return {**SNIPPET.values(bug), **results, **sums, "why": WHY[bug]}


question = right_minus_returned(
    lambda bug, level, w: SNIPPET.run(bug, level, w),
    marks=3,
    minutes=4,
    draw=draw,
    values=values,
    text="A chain on the levels 0 to 3 works like the discretised Gaussian, with simpler weights. "
    "A step draws a shift $n$ from $-3$ to $3$, with a probability in proportion to `w[abs(n)]`. "
    "A shift that would take the token outside the levels 0 to 3 is refused, and the token stays "
    "where it is. This function has a bug.\n\n"
    "```\n@code\n```\n\n"
    "For `stay(@level, @w)`, what is the right value minus the value that is returned? "
    "It may be negative.",
    working="@why It should return `@right`. Here `total` is @total and `moves` is @moves. So "
    "it returns @got, where @due is right. Right minus returned is $@answer$.",
)
