"""Derives that two uniform steps make one."""

from typing import Any

import numpy as np

from d3pm_solutions import dense
from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    beta_1, beta_2 = friendly.different(rng, 2)
    return {"K": rng.integers(3, 7), "beta_1": beta_1, "beta_2": beta_2}


def values(beta_1: float, beta_2: float, **_: int) -> dict[str, float]:
    alpha_bar = dense.alpha_bars(np.array([beta_1, beta_2]))[-1]
    return {
        "stay_1": 1 - beta_1,
        "stay_2": 1 - beta_2,
        "never": alpha_bar,
        "second": (1 - beta_1) * beta_2,
        "first": beta_1 * (1 - beta_2),
        "both": beta_1 * beta_2,
        "result": 1 - alpha_bar,
    }


question = Open(
    minutes=6,
    draw=draw,
    values=values,
    text=r"A uniform chain has $K = @K$ tokens. Its steps are $Q_t = (1 - \beta_t) I + \beta_t J$, "
    r"where every entry of $J$ is $1/@K$, with $\beta_1 = @beta_1$ and $\beta_2 = @beta_2$. First "
    "work out $J^2$ from the entries of $J$. Then multiply out $Q_1 Q_2$, to show that it is a "
    r"single uniform step, and give that step's $\beta$. Do not quote the closed form.",
    working=r"Each entry of $J^2$ is a sum of @K terms, each $\frac{1}{@K} \cdot \frac{1}{@K}$, "
    r"which makes $\frac{1}{@K}$. So $J^2 = J$. Multiplying out $(@stay_1 I + @beta_1 J)"
    "(@stay_2 I + @beta_2 J)$ gives $@never I + @second J + @first J + @both J^2$. The last three "
    "terms merge, which leaves $@never I + @result J$. The two weights add up to 1, so this is a "
    r"uniform step with $\beta = @result$.",
    rubric=[
        "$J^2 = J$ is shown from the entries: each is a sum of @K terms, each $1/@K^2$.",
        "The product is multiplied out: $@never I + @second J + @first J + @both J^2$.",
        "$J^2$ is replaced by $J$, and the terms merge into $@never I + @result J$. Carry a slip "
        "forward.",
        r"The result is matched with $(1 - \beta) I + \beta J$, which gives $\beta = @result$. "
        "Carry a slip forward.",
    ],
    pitfalls=[
        r"They add the two values of $\beta$. Ask what has become of the tokens that both steps "
        "touched.",
        "They square $J$ entry by entry. Ask for one entry of the product, as a row times a "
        "column.",
    ],
)
