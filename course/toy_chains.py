"""A few small, fixed chains for demonstrations and widgets.

Their matrices are counted outcome by outcome, on purpose: the formulas are the learner's to write.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from course.errors import InputError

CHAINS = ("uniform", "absorbing")

# Each example's K and betas.
_EXAMPLES = {
    "short": (3, [Fraction(1, 10), Fraction(3, 10), Fraction(1, 2)]),
    "linear": (3, [Fraction(1, n) for n in range(5, 0, -1)]),
    "explorer": (4, [Fraction(1, n) for n in range(10, 0, -1)]),
    "gentle": (5, [Fraction(t, 1000) for t in range(1, 101)]),
}


@dataclass(frozen=True)
class ToyChain:
    """`betas[t - 1]` is β_t and `Qs[t - 1]` is Q_t. `Qbars[t]` is Q̄_t, from Q̄_0 = I on."""

    K: int
    T: int
    betas: np.ndarray
    Qs: np.ndarray
    Qbars: np.ndarray


def toy_chain(chain: str, example: str) -> ToyChain:
    """The "uniform" or "absorbing" chain of an example. The arrays are the caller's own.

    "short" has K = 3 and β = (0.1, 0.3, 0.5). "linear" (K = 3, T = 5) and "explorer" (K = 4,
    T = 10) have ᾱ_t = 1 − t/T. "gentle" has K = 5, T = 100 and β_t = t/1000.
    """
    if chain not in CHAINS:
        raise InputError(f"no chain is called {chain!r}; choose from {', '.join(CHAINS)}")
    if example not in _EXAMPLES:
        raise InputError(f"no example is called {example!r}; choose from {', '.join(_EXAMPLES)}")
    K, betas = _EXAMPLES[example]
    Qs, Qbars = _count(chain, example)
    return ToyChain(K, len(betas), np.array(betas, float), np.array(Qs), np.array(Qbars))


@cache
def _count(chain: str, example: str) -> tuple[list[np.ndarray], list[np.ndarray]]:
    K, betas = _EXAMPLES[example]
    steps = [_count_step(chain, K, beta) for beta in betas]
    so_far = [np.eye(len(steps[0]))]
    for step in steps:
        routes = np.zeros_like(step)
        for start, via, end in product(range(len(step)), repeat=3):
            routes[start, end] += so_far[-1][start, via] * step[via, end]
        so_far.append(routes)
    return steps, so_far


def _count_step(chain: str, K: int, beta: Fraction) -> np.ndarray:
    """A step spins a wheel, with a share β of its sectors marked, and throws a K-sided die."""
    S = K if chain == "uniform" else K + 1
    sector, face = np.indices((beta.denominator, K)).reshape(2, -1)
    tallies = []
    for state in range(S):
        ends = np.full_like(face, state)
        marked = sector < beta.numerator
        ends[marked] = face[marked] if chain == "uniform" else K
        tallies.append(np.bincount(ends, minlength=S))
    return np.array(tallies) / len(face)
