"""Where does the verdict turn as a fault grows, and is there a band in which checks disagree?

    python benchmarks/verdict_sweep.py [--seeds 20] [--orders 8]

Each row is a right answer with one fault of a given size. It is judged by the visible check and on
each hidden seed. A random answer is also judged with its draws in other orders, as other people
would write it, since the visible cases always give it the same generator.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from course.checking import stored
from course.checking.calling import LocalAnswer
from course.checking.examining import examine
from d3pm_solutions import batched, dense
from d3pm_solutions.hidden import judge

Answer = Callable[..., Any]


def gumbel_corrupt(eps: float, x_0: Any, alpha_bar: float, K: int, chain: str, rng: Any) -> Any:
    rows = (dense.uniform_qbar if chain == "uniform" else dense.absorbing_qbar)(alpha_bar, K)[x_0]
    return (np.log(rows + eps) + rng.gumbel(size=rows.shape)).argmax(-1)


def gumbel_simulate(eps: float, x_0: int, Qs: Any, n: int, rng: Any) -> Any:
    return dense.simulate(x_0, (Qs + eps) / (Qs + eps).sum(-1, keepdims=True), n, rng)


def clipped_corrupt(margin: float, x_0: Any, t: Any, alpha_bars: Any, *rest: Any) -> Any:
    return batched.corrupt_batch(x_0, t, alpha_bars.clamp(margin, 1 - margin), *rest)


def sampler(change: Callable[[float, Any], Any]) -> Answer:
    """`sample`, drawing in proportion to `change(size, probabilities)`."""

    def sample(size: float, denoiser: Any, *rest: Any) -> Any:
        return batched.sample(lambda x, t: change(size, denoiser(x, t).softmax(-1)).log(), *rest)

    return sample


def top_k(k: int, p: Any) -> Any:
    return p * (p >= p.topk(min(k, p.shape[-1])).values[..., -1:])


def top_p(mass: float, p: Any) -> Any:
    ordered, order = p.sort(descending=True)
    return p * (ordered.cumsum(-1) - ordered < mass).gather(-1, order.argsort())


def posterior_with_epsilon(eps: float, x_t: int, x_0: int, Q_t: Any, Qbar_prev: Any) -> Any:
    joint = Q_t[:, x_t] * Qbar_prev[x_0]
    return joint / (joint.sum() + eps)


def loss_with_epsilon(eps: float, denoiser: Any, *rest: Any) -> Any:
    return batched.absorbing_loss(lambda x, t: (denoiser(x, t).softmax(-1) + eps).log(), *rest)


def rounded(name: str) -> Answer:
    def answer(decimals: int, *arguments: Any) -> Any:
        return np.round(getattr(dense, name)(*arguments), decimals)

    return answer


def powers(first: int, last: int) -> list[float]:
    return [10.0**power for power in range(first, last + 1)]


STRAYS = [1e-8, 1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3]
tempered = sampler(lambda temperature, p: p ** (1 / temperature))

# The exercise, the fault, the answer given its size, and the sizes from slight to gross.
FAULTS: list[tuple[str, str, Answer, Sequence[float]]] = [
    ("corrupt", "log(p + ε) and Gumbel noise", gumbel_corrupt, STRAYS),
    ("simulate", "ε added to each row", gumbel_simulate, STRAYS),
    (
        "corrupt_batch",
        "ᾱ clamped to [ε, 1 − ε]",
        clipped_corrupt,
        [1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01],
    ),
    ("sample", "temperature below 1", tempered, [0.99, 0.98, 0.97, 0.96, 0.95, 0.9]),
    ("sample", "temperature above 1", tempered, [1.01, 1.02, 1.03, 1.04, 1.05, 1.1]),
    ("sample", "top-k", sampler(top_k), [119, 115, 110, 100, 50, 5]),
    ("sample", "top-p", sampler(top_p), [0.999, 0.997, 0.995, 0.99, 0.9]),
    (
        "sample",
        "no token under",
        sampler(lambda floor, p: p * (p >= floor)),
        [1e-3, 0.0025, 0.0035, 0.01],
    ),
    (
        "alpha_bars",
        "clipped at",
        lambda eps, betas: dense.alpha_bars(betas).clip(eps),
        [1e-300, 1e-8],
    ),
    ("posterior", "ε in the denominator", posterior_with_epsilon, powers(-20, -14)),
    (
        "unmask_probability",
        "ε in the denominator",
        lambda eps, a, b: (a - b) / (1 - b + eps),
        powers(-11, -6),
    ),
    ("kl", "p clipped at", lambda eps, q, p: dense.kl(q, p.clip(eps)), [1e-300, 1e-8]),
    ("absorbing_loss", "log(p + ε)", loss_with_epsilon, powers(-20, -12)),
    *(
        (name, "rounded to decimals", rounded(name), range(8, 2, -1))
        for name in ("uniform_matrix", "marginal", "kl", "reverse_step")
    ),
]


def in_another_order(answer: Answer, order: int, *arguments: Any) -> Any:
    """Uses up a few random numbers first."""
    if isinstance(generator := arguments[-1], torch.Generator):
        torch.rand(order, generator=generator)
    else:
        generator.random(order)
    return answer(*arguments)


def sweep(name: str, faulty: Answer, sizes: Sequence[float], seeds: int, orders: int) -> list[str]:
    """The last size that passes, the first that fails, and those at which verdicts differ."""
    visible, by_seed, by_order = [], [], []
    suite = stored.find_suite(name)
    drawn = any(case.random_shape for case in suite.cases)
    for size in sizes:
        answer = partial(faulty, size)
        visible.append(examine(LocalAnswer(answer), suite).status == "passed")
        hidden = {judge(name, answer, seed).status == "passed" for seed in range(seeds)}
        by_seed += [size] * (hidden != {visible[-1]})
        others = (partial(in_another_order, answer, order) for order in range(1, orders * drawn))
        verdicts = {examine(LocalAnswer(other), suite).status == "passed" for other in others}
        by_order += [size] * bool(verdicts - {visible[-1]})
    passed = [size for size, passes in zip(sizes, visible, strict=True) if passes]
    refused = [size for size in sizes if size not in passed]
    return [
        ", ".join(f"{size:g}" for size in each) or "none"
        for each in (passed[-1:], refused[:1], by_seed, by_order)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--orders", type=int, default=8)
    options = parser.parse_args()
    print("| Exercise | Fault | Passes at | Refused from | Seeds differ | Orders differ |")
    print("|---|---|---|---|---|---|")
    for name, fault, faulty, sizes in FAULTS:
        cells = sweep(name, faulty, sizes, options.seeds, options.orders)
        print("|", " | ".join([f"`{name}`", fault, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
