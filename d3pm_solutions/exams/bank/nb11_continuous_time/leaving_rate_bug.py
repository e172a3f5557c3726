"""How far off a faulty velocity is, in the total rate at which it changes a token."""

from typing import Any

import numpy as np

from course.language import N_
from d3pm_solutions.exams import Snippet, friendly
from d3pm_solutions.exams.snippets import right_minus_returned

SNIPPET = Snippet(
    exercise="velocity",
    code='''
    def leaving(token, belief, kappa, speed):
        """The total rate at which this token changes to a different one."""
        return @line
    ''',
    right="(1 - belief[token]) * speed / (1 - kappa)",
    bugs={
        "divided_by_kappa": "(1 - belief[token]) * speed / kappa",
        "not_conditioned": "(1 - belief[token]) * speed",
        "own_belief_leaves_too": "sum(belief) * speed / (1 - kappa)",
    },
)
WHY = {
    "divided_by_kappa": N_(
        "The code divides by the share that has switched, and not by the share that is waiting."
    ),
    "not_conditioned": N_("The code does not divide by the share that is still waiting."),
    "own_belief_leaves_too": N_("The code counts a switch to the token that is there already."),
}


def draw(rng: np.random.Generator) -> dict[str, Any]:
    given = {"token": rng.integers(3), "belief": friendly.distribution(rng, 3)}
    kappa = friendly.one_of(rng, (0.2, 0.25, 0.4, 0.6, 0.75, 0.8))
    return {"bug": SNIPPET.pick(rng), **given, "kappa": kappa, "speed": rng.integers(2, 7)}


def returned(bug: str | None, token: int, belief: np.ndarray, kappa: float, speed: int) -> float:
    return SNIPPET.run(bug, token, belief, kappa, speed)


def values(bug: str, **given: Any) -> dict[str, Any]:
    results = {"got": returned(bug, **given), "due": returned(None, **given)}
    return {**SNIPPET.values(bug), **results, "why": WHY[bug]}


question = right_minus_returned(
    returned,
    marks=3,
    minutes=3,
    draw=draw,
    values=values,
    text="On flow matching's mixture path, each position switches once, from its noise token to "
    "its data token. Time runs from noise to data: `kappa` is the share that has switched, and "
    "`speed` is its slope. `belief[k]` is the denoiser's probability that the data token is `k`, "
    "counting from 0. This function has a bug.\n\n"
    "```\n@code\n```\n\n"
    "For `leaving(@token, @belief, @kappa, @speed)`, what is the right value minus the value that "
    "is returned? It may be negative.",
    working="@why It should return `@right`. So it returns @got, where @due is right. Right minus "
    "returned is $@answer$.",
)
