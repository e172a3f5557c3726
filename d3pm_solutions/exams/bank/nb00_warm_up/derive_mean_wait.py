"""Derives a mean absorption time, by looking at the first day."""

from typing import Any

import numpy as np

from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    return dict(zip("ab", friendly.different(rng, 2), strict=True))


def values(a: float, b: float) -> dict[str, Any]:
    Q = np.array([[1 - a, a, 0], [0, 1 - b, b], [0, 0, 1]])
    return {"Q": Q, "keep_a": 1 - a, "keep_b": 1 - b, "spare": 1 / b, "both": 1 / a + 1 / b}


question = Open(
    minutes=5,
    draw=draw,
    values=values,
    text="You own two umbrellas, and carry one a day. You lose the first with probability @a on "
    "each day. From the next day on you carry the spare, which you lose with probability @b on "
    "each day. Let the state be the number that you have lost: 0, 1 or 2. (a) Write the transition "
    "matrix, and say which state is absorbing. (b) By looking at what one day can bring, derive "
    "the mean number of days until both are lost, from state 1 and then from state 0.",
    working="(a) $Q = @Q$, and state 2 is absorbing. (b) Call the two means $m_1$ and $m_0$. A day "
    r"always passes, and then you are in some state again. So $m_1 = 1 + @keep_b \, m_1$, which "
    r"gives $m_1 = @spare$. In the same way $m_0 = 1 + @keep_a \, m_0 + @a \, m_1$, which gives "
    "$m_0 = @both$.",
    rubric=[
        "(a) The matrix is right, and state 2 is named as absorbing.",
        r"(b) $m_1 = 1 + @keep_b \, m_1$, or an equal argument, gives $m_1 = @spare$.",
        r"(b) $m_0 = 1 + @keep_a \, m_0 + @a \, m_1$, or the two waits are added.",
        "(b) That gives $m_0 = @both$. Carry a slip forward.",
    ],
    pitfalls=[
        "The columns add up to 1, and the rows do not. Ask them to read one row aloud, as “from "
        "here, to there”.",
        "The equation has no “1 +”, and gives 0. Ask how many days have passed when the umbrella "
        "is lost on the first.",
    ],
)
