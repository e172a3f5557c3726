"""Derives what it costs a perfect network that two words may be revealed in one step."""

from typing import Any

import numpy as np

from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    second, first = np.sort(friendly.different(rng, 2))
    return {"first": first, "second": second, "M": friendly.one_of(rng, (2, 4, 8))}


def values(first: float, second: float, M: int) -> dict[str, Any]:
    shares = -np.diff([1, first, second, 0])
    together, bits = shares @ shares, np.log2(M)
    results = {"nonsense": together * (1 - 1 / M), "bound": bits * (1 + together)}
    return {"shares": shares, "together": together, "bits": bits, "words": 2 * M, **results}


question = Open(
    minutes=9,
    draw=draw,
    values=values,
    text="A language has @M equally common sentences of two words each, and all @words words "
    r"are different. An absorbing chain has $T = 3$ and $(\bar\alpha_0, \dots, \bar\alpha_3) = "
    r"(1,\; @first,\; @second,\; 0)$. A perfect network generates from `MASK MASK`, in three "
    "factorised steps. Find the probability that both words are revealed in the same step. From "
    "it, find the probability that the sample is not in the language, and the bound $L_0 + "
    r"\dots + L_T$ for one sentence, in bits. Give your reasons.",
    working="A word is revealed in the step back from $t$ with probability "
    r"$\bar\alpha_{t-1} - \bar\alpha_t$, which is $@shares$ for $t = 1, 2, 3$. The words are "
    "independent in this, so they collide with the sum of the squares, @together. Only then can "
    "the sample go wrong, and it does unless both draw the same sentence. That gives "
    r"$@together \times (1 - 1/@M) = @nonsense$. In the bound, a word that is revealed with the "
    r"other unseen costs $\log_2 @M = @bits$, and one that sees the other costs 0. So the bound "
    r"is $@bits \times (1 + @together) = @bound$ bits.",
    rubric=[
        "A word is revealed in the three steps with the probabilities $@shares$, listed in any "
        "order.",
        "The words toss their own coins, so they collide with the sum of the squares, @together.",
        "Only a collision can go wrong, with probability $1 - 1/@M$, which gives @nonsense. Carry "
        "a slip forward.",
        r"A word costs $\log_2 @M = @bits$ if the other is still masked, and 0 if the other is "
        "visible.",
        "That cost is paid once, or twice in a collision, so the bound is @bound bits. Adding the "
        "terms one by one earns this mark too. Carry a slip forward.",
    ],
    pitfalls=[
        "They take the chance of a collision to be $1/T$. Ask whether the three steps reveal "
        "equal shares on this schedule.",
        "They count every collision as nonsense. Ask whether two independent draws can agree by "
        "luck.",
    ],
)
