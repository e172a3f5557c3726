"""Derives what a causal mask costs a perfect denoiser of the mirror source."""

import math
from typing import Any

import numpy as np

from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    return {"n": rng.integers(2, 6), "K": 2 ** rng.integers(1, 5), "m": friendly.one_of(rng)}


def values(n: int, K: int, m: float) -> dict[str, float]:
    bits = math.log2(K)
    blind, sighted = m * bits, m * m * bits
    totals = {"both_ways": 2 * n * sighted, "causal": n * (blind + sighted)}
    return {"L": 2 * n, "bits": bits, "blind": blind, "sighted": sighted, **totals}


question = Open(
    minutes=6,
    draw=draw,
    values=values,
    text="A mirror source draws @n letters independently and uniformly from an alphabet of @K, and "
    "then writes the same letters backwards. Each of the @L tokens becomes MASK independently, "
    "with probability @m. Add up the cross-entropies of all the blanks, in bits and with no "
    "weights. Find the expected value of that sum for (a) the best bidirectional denoiser, and "
    "(b) the best denoiser with a causal mask. Give your reasons.",
    working="Only its partner says anything about a blank. So a blank costs nothing if the network "
    r"sees its partner, and $\log_2 @K = @bits$ if not. (a) A position pays when it and its "
    r"partner are both masked, so on average it pays $@m^2 \times @bits = @sighted$. All @L make "
    "@both_ways bits. (b) In the second half nothing changes. In the first half the partner comes "
    r"later, so every blank pays, and a position costs $@m \times @bits = @blind$. That makes "
    r"$@n \times (@blind + @sighted) = @causal$ bits.",
    rubric=[
        r"A blank costs 0 if the network sees its partner, and $\log_2 @K = @bits$ if not.",
        "(a) A position pays with probability $@m^2$, so the sum is @both_ways bits.",
        "(b) A blank in the first half never sees its partner, so such a position pays with "
        "probability @m.",
        "(b) The second half is as in (a), so the sum is @causal bits. Carry a slip forward.",
    ],
    pitfalls=[
        "They let every blank pay in (a). Ask what a blank costs when its partner is in view.",
        "They let every blank pay in (b). Ask which way a blank in the second half has to look.",
    ],
)
