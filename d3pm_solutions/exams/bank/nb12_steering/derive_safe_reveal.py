"""Proves that three confident tokens are the likeliest sequence, though one is below 3/4."""

from itertools import product
from typing import Any

import numpy as np

from d3pm_solutions.exams import Open

# Each blank's chance of being wrong, in twentieths. Together they pass one half, so that the
# rivals have to be bounded one by one, and the largest is too large to quote the theorem.
DOUBTS = [
    each
    for each in product(range(1, 10), repeat=3)
    if 10 < sum(each) < 20 - max(each) and max(each) > 5
]


def draw(rng: np.random.Generator) -> dict[str, Any]:
    return {"confidences": 1 - np.array(DOUBTS[rng.integers(len(DOUBTS))]) / 20}


def values(confidences: np.ndarray) -> dict[str, Any]:
    doubts = 1 - confidences
    bounds = {"any_wrong": doubts.sum(), "chosen": 1 - doubts.sum(), "rival": doubts.max()}
    return {"doubts": doubts, **bounds}


question = Open(
    minutes=5,
    draw=draw,
    values=values,
    text="A perfect denoiser sees three blanks. Their likeliest tokens have the probabilities "
    "$@confidences$, and we reveal those three tokens at once. The blanks may depend on each other "
    "in any way. (a) Derive the best lower bound that you can on the joint probability of our "
    "three tokens. (b) Derive an upper bound on the probability of any one other way to fill the "
    "three blanks, good enough to show that ours is the likeliest.",
    working="(a) The blanks differ from our tokens with the chances $@doubts$. However they depend "
    "on each other, the chance that any differs is at most the sum, @any_wrong. So ours has at "
    "least @chosen. (b) Any other filling differs from ours at some blank, so it is at most as "
    "likely as a difference there. That is at most @rival, which is below @chosen.",
    rubric=[
        "(a) The chance that any blank differs is at most the sum of the three chances, or an "
        "equal argument. A product of the confidences assumes independence, and earns nothing.",
        "(a) So our three tokens together have at least @chosen.",
        "(b) Another filling differs at some blank, so its probability is at most 1 minus that "
        "blank's confidence.",
        "(b) That is at most @rival, which is compared with the bound of (a). Accept any sound "
        "bound that is small enough, and carry a slip forward.",
    ],
    pitfalls=[
        "They multiply the three confidences. Ask where the question says that the blanks are "
        "independent.",
        "They bound one rival by all that is left over. That is sound, but may be too weak. Ask "
        "what a rival must get wrong.",
    ],
)
