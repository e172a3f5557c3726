"""Derives the absorbing chain's posterior from Bayes' rule."""

from typing import Any

import numpy as np

from d3pm_solutions import dense
from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    """Neither is one half, which would hide taking a chance for its complement."""
    tenths = [each for each in friendly.TENTHS if each != 0.5]
    return {"prev": friendly.one_of(rng, tenths), "beta": friendly.one_of(rng, tenths)}


def values(prev: float, beta: float) -> dict[str, float]:
    return {
        "clean": prev * beta,
        "masked": 1 - prev,
        "total": 1 - prev * (1 - beta),
        "result": dense.unmask_probability(prev, prev * (1 - beta)),
    }


question = Open(
    minutes=5,
    draw=draw,
    values=values,
    text=r"On an absorbing chain, $\bar\alpha_{t-1} = @prev$ and $\beta_t = @beta$. You know "
    "$x_0$, and see that $x_t$ is MASK. Starting from Bayes' rule, and not from the result "
    "on the formula sheet, find the posterior probability of every value of $x_{t-1}$. Say "
    "where each factor comes from.",
    working="Bayes' rule weighs each candidate by the chance of reaching it from $x_0$, times the "
    "chance of going from it to MASK. The chain never turns one token into another, so only "
    r"$x_0$ and MASK can be reached. Their weights are $@prev \times @beta = @clean$ and "
    r"$@masked \times 1 = @masked$, which add up to @total. So $x_{t-1} = x_0$ has the probability "
    r"$\frac{@clean}{@total} = @result$, and MASK has the rest.",
    rubric=[
        "Every token other than $x_0$ has probability 0, since the chain cannot reach it.",
        r"The weight of $x_0$ is $@prev \times @beta$: it survives $t - 1$ steps, and is then "
        "masked.",
        r"The weight of MASK is $@masked \times 1$: it was masked earlier, and MASK stays.",
        "The weights are divided by their sum, @total, however that is found. That gives @result "
        "for $x_0$. Carry a slip forward.",
    ],
    pitfalls=[
        r"They answer @beta, which is $\beta_t$. That looks forwards from a clean token. Ask "
        "which tokens we know ours to be among.",
        r"They give MASK the likelihood $\beta_t$. Ask how likely a MASK is to be MASK one step "
        "later.",
    ],
)
