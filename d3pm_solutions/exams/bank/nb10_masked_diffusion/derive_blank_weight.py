"""Derives one cross-entropy's weight, in the continuous-time bound and in the mean over orders."""

from math import factorial
from typing import Any

import numpy as np

from d3pm_solutions.exams import Open


def draw(rng: np.random.Generator) -> dict[str, Any]:
    L = int(rng.integers(5, 7))
    # With exactly half masked, it would not show if the two exponents were swapped.
    blanks = rng.permutation(L)[: rng.choice([2, L - 2])]
    return {"L": L, "blanks": np.sort(blanks), "i": blanks[0]}


def values(L: int, blanks: np.ndarray, **_: Any) -> dict[str, float]:
    n = len(blanks)
    paying, orders = factorial(L - n) * factorial(n - 1), factorial(L)
    counts = {"n": n, "visible": L - n, "later": n - 1}
    return {**counts, "paying": paying, "orders": orders, "weight": paying / orders}


question = Open(
    minutes=6,
    draw=draw,
    values=values,
    text="A sequence has @L tokens, at positions that count from 0. Let $c$ be the network's "
    "cross-entropy at position @i, when exactly the positions $@blanks$ are masked. Derive the "
    r"weight of $c$ in (a) the continuous-time bound $\mathcal{L}_\infty$, and (b) the whole "
    "sequence's autoregressive loss, averaged over all orders, by counting. Do not assume that the "
    "two are equal. "
    r"You may use $\int_0^1 m^a (1-m)^b \, dm = \frac{a! \; b!}{(a+b+1)!}$.",
    working="(a) At the masked share $m$, this pattern has the probability "
    "$m^{@n} (1-m)^{@visible}$. The bound divides by $m$ and integrates, which gives "
    r"$\frac{@later! \; @visible!}{@L!} = @weight$. (b) An order pays $c$ if it reveals the "
    "@visible visible positions first, then position @i, and then the rest. So "
    r"$@visible! \times @later! = @paying$ of the @orders orders do, and the weight is @weight "
    "again.",
    rubric=[
        "(a) The pattern has the probability $m^{@n} (1-m)^{@visible}$, with no binomial "
        "coefficient.",
        r"(a) That is divided by $m$ and integrated, which gives $\frac{@later! \; @visible!}{@L!} "
        "= @weight$.",
        "(b) An order pays $c$ if the @visible visible positions come first, and position @i next.",
        r"(b) There are $@visible! \times @later!$ such orders among $@L!$, which gives @weight. "
        "Carry a slip forward.",
    ],
    pitfalls=[
        "They multiply by a binomial coefficient. Ask whether $c$ belongs to one set of "
        "positions, or to every set of that size.",
        "They forget to divide by $m$, and the two weights differ. Ask them to write the "
        "integral out before they fill it in.",
    ],
)
