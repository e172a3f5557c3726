"""DDPM's noisy value, many steps on."""

import math
from typing import Any

import numpy as np

from d3pm_solutions.exams import Number, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    """Both square roots are short decimals."""
    return {
        "alpha_bar": friendly.one_of(rng, (0.36, 0.64)),
        "x_0": rng.integers(1, 10),
        "noise": friendly.one_of(rng, (-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2)),
    }


def answer(alpha_bar: float, x_0: int, noise: float) -> float:
    return math.sqrt(alpha_bar) * x_0 + math.sqrt(1 - alpha_bar) * noise


def values(alpha_bar: float, **_: float) -> dict[str, float]:
    return {"signal": math.sqrt(alpha_bar), "sigma": math.sqrt(1 - alpha_bar)}


question = Number(
    marks=1,
    minutes=2,
    draw=draw,
    answer=answer,
    values=values,
    text=r"In DDPM, a clean value $x_0 = @x_0$ is noised up to a time at which $\bar\alpha_t = "
    r"@alpha_bar$. The standard Gaussian draw comes out as $\epsilon = @noise$. What is $x_t$?",
    working=r"The weights are $\sqrt{\bar\alpha_t} = @signal$ and $\sqrt{1 - \bar\alpha_t} = "
    r"@sigma$. So $x_t = @signal \times @x_0 + @sigma \times (@noise) = @answer$.",
)


@question.mistake()
def no_roots(alpha_bar: float, x_0: int, noise: float) -> float:
    r"""You weighted by $\bar\alpha_t$ and $1 - \bar\alpha_t$. Those share out the variance, so the
    weights are their square roots."""
    return alpha_bar * x_0 + (1 - alpha_bar) * noise


@question.mistake()
def weights_swapped(alpha_bar: float, x_0: int, noise: float) -> float:
    r"""The weights have changed places. $\bar\alpha_t$ says how much of the clean value is left."""
    return answer(1 - alpha_bar, x_0, noise)


@question.mistake()
def not_shrunk(alpha_bar: float, x_0: int, noise: float) -> float:
    """You added the noise to the whole clean value. DDPM also shrinks that, so that the end forgets
    it."""
    return x_0 + math.sqrt(1 - alpha_bar) * noise
