"""Derives a leap's chances from the Poisson counts, and finds that a long leap moves nothing."""

from typing import Any

import numpy as np

from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    (a, b), (i, j, k) = friendly.different(rng, 2, range(2, 10)), rng.permutation(3)
    return {"i": i, "j": j, "k": k, "a": a, "b": b}


def values(a: int, b: int, **_: Any) -> dict[str, float]:
    return {"total": a + b, "best": 1 / (a + b)}


question = Open(
    minutes=6,
    draw=draw,
    values=values,
    text="A token at state @i has the rate @a to state @j, and the rate @b to state @k. A leap of "
    r"length $\tau$ draws an independent Poisson count of jumps to each of those two states. The "
    "token moves if it draws exactly one jump in all, and otherwise stays. (a) Derive the chance "
    r"that it ends at state @j, as a function of $\tau$. (b) Derive the chance that it moves at "
    r"all, and the $\tau$ at which that chance is largest. (c) What does that chance tend to as "
    r"$\tau$ grows, and why, in terms of the counts?",
    working=r"(a) The counts have the means $@a \tau$ and $@b \tau$, and must be 1 and 0. That has "
    r"the chance $@a \tau \, e^{-@a \tau} \cdot e^{-@b \tau} = @a \tau \, e^{-@total \tau}$. (b) "
    r"Adding the same for state @k gives $@total \tau \, e^{-@total \tau}$. Its derivative is "
    r"$@total \, (1 - @total \tau) \, e^{-@total \tau}$, which turns negative at $\tau = @best$. "
    "(c) It tends to 0. A long leap nearly always draws several jumps, and then the token stays.",
    rubric=[
        r"(a) One jump to state @j and none to state @k have the chance $@a \tau \, "
        r"e^{-@total \tau}$, in any equal form.",
        r"(b) The chance of moving is $@total \tau \, e^{-@total \tau}$, by adding the two cases "
        "or from the total count. Carry a slip forward.",
        r"(b) It is largest at $\tau = @best$, by a derivative or another sound argument.",
        "(c) It tends to 0, because several jumps become nearly certain, and they leave the token "
        "where it is.",
    ],
    pitfalls=[
        "They ask only for one jump to state @j. Ask what the other count must be for the token "
        "to move.",
        "They say that a long leap is sure to move the token. Ask them to read the rule again, "
        "for a token that draws five jumps.",
    ],
)
