"""Derives one term of the absorbing chain's bound from its definition as a KL."""

from typing import Any

import numpy as np

from d3pm_solutions import dense
from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    """The clean token never costs exactly 1 bit, which would hide leaving that factor out."""
    now = friendly.one_of(rng, (0.2, 0.5, 0.6))
    prev = friendly.one_of(rng, [each for each in friendly.TENTHS if each > now])
    belief = friendly.halvings(rng, 4)
    x_0 = rng.choice(np.flatnonzero(belief != 0.5))
    return {"prev": prev, "now": now, "belief": belief, "x_0": x_0}


def values(prev: float, now: float, belief: np.ndarray, x_0: int) -> dict[str, Any]:
    u, bits = dense.unmask_probability(prev, now), -np.log2(belief[x_0])
    chances = {"u": u, "stay": 1 - u, "masked": 1 - now, "p": belief[x_0]}
    return {**chances, "kl": u * bits, "result": (prev - now) * bits}


question = Open(
    minutes=7,
    draw=draw,
    values=values,
    text=r"An absorbing chain on the tokens 0 to 3 has $\bar\alpha_{t-1} = @prev$ and "
    r"$\bar\alpha_t = @now$. The sequence has one position, and $x_0 = @x_0$. Shown MASK at time "
    "$t$, the network believes $@belief$, and the model steps back by the mixture form. "
    "Candidates that cannot reach $x_t$ are dropped, and the other beliefs are rescaled to add "
    "up to 1. Find $L_{t-1}$ in bits from its definition as an average of KLs. For each $x_t$ "
    "that can occur, say what the posterior and the model's step are. You may use that a MASK "
    r"is revealed with probability $u_t = (\bar\alpha_{t-1} - \bar\alpha_t) / (1 - \bar\alpha_t)$.",
    working="If $x_t$ is visible, no other candidate can reach it. So the posterior and the "
    "model both copy it, and the KL is 0. If it is MASK, both reveal a token with probability "
    "$u_t = @u$. The posterior reveals $x_0$, and the model draws from its belief. MASK has "
    r"@stay in both, and costs nothing. So the KL is $@u \log_2 \frac{@u}{@u \times @p} = @kl$. "
    r"The token is MASK with probability @masked, so $L_{t-1} = @masked \times @kl = @result$ "
    "bits.",
    rubric=[
        "A visible $x_t$ is copied by both the posterior and the model, so its KL is 0.",
        "From MASK, the posterior gives $u_t = @u$ to $x_0$, and @stay to MASK.",
        "From MASK, the model gives each token $u_t$ times its belief, and MASK the same @stay.",
        "Only $x_0$ adds to their KL, which is @kl bits. Carry a slip forward.",
        "That KL is weighted by @masked, the chance of MASK, which gives @result bits. Carry a "
        "slip forward.",
    ],
    pitfalls=[
        "They stop at the KL from MASK, @kl bits. Ask how often the token is MASK at time $t$.",
        "They give the model the belief itself as its step. Ask whether that model could ever "
        "leave a MASK masked.",
    ],
)
