"""Notebook 06: x_t for a batch, each sequence at its own time."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor

from course.checking import inputs
from d3pm_solutions import batched, dense
from d3pm_solutions.definition import Exercise, Inputs, given
from d3pm_solutions.exercises import _chains
from d3pm_solutions.exercises._chains import Array


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    def arguments(x_0: Array, t: Array, alpha_bars: Array, K: int, chain: str) -> tuple:
        tensors = (inputs.Tensor(x) for x in (x_0, t, alpha_bars))
        return (*tensors, K, chain, inputs.TorchRng(_chains.seed(rng)))

    # With an ᾱ of 1 or 0 there is no chance left, so that the learner can see what is due.
    for t, L, chain in [
        ([1, 2], 3, "absorbing"),
        ([2, 1, 2], 3, "absorbing"),
        ([1], 5, "uniform"),
        ([2], 4, "absorbing"),
    ]:
        K = int(rng.integers(8, 30))
        x_0 = rng.integers(1, K - 2, size=(len(t), L))
        yield given(*arguments(x_0, np.array(t), np.array([1.0, 1.0, 0.0]), K, chain))

    high, low = int(rng.integers(62, 72)) / 100, int(rng.integers(22, 32)) / 100
    alpha_bars = np.array([1, 0.9, high, 0.5, low, 0])
    # B stays small: a wrong broadcast can make a tensor of B×B×L numbers.
    for tokens, now, shape, K, chain, repeats, dtype in [
        ([0, 2], 2, (20, 1200), 3, "uniform", 1, np.float32),
        ([1], 4, (10, 1500), 5, "uniform", 1, np.float64),
        ([3, 1], 5, (30, 200), 4, "uniform", 1, np.float64),
        ([0, 2], 4, (20, 1200), 4, "absorbing", 1, np.float32),
        ([1], 2, (10, 1500), 3, "absorbing", 1, np.float64),
        ([0, 1, 1, 0], 3, (2, 2), 2, "absorbing", 300, np.float64),
        ([0, 1, 1, 0], 5, (2, 2), 3, "uniform", 400, np.float64),
    ]:
        qbar = dense.uniform_qbar if chain == "uniform" else dense.absorbing_qbar
        rows = qbar(alpha_bars[now], K)[tokens]
        x_0 = np.resize(tokens, shape)
        args = arguments(x_0, np.full(len(x_0), now), alpha_bars.astype(dtype), K, chain)
        yield given(*args, law=reduce(np.multiply.outer, rows), repeats=repeats)

    # Here a draw is two sequences at different times.
    rows = np.concatenate([dense.uniform_qbar(alpha_bars[now], 3)[[0, 2]] for now in (1, 5)])
    args = arguments(np.resize([0, 2], (400, 2)), np.resize([1, 5], 400), alpha_bars, 3, "uniform")
    yield given(*args, law=reduce(np.multiply.outer, rows))


exercise = Exercise(
    batched.corrupt_batch,
    points=4,
    cases=cases,
    hints=[
        "Every position tosses its own coin, and all the coins of one sequence have the same bias. "
        "So what shape do the random numbers have, and what shape do the biases have?",
        "`alpha_bars[t]` has shape (B,). Broadcasting lines shapes up from the right, so against "
        "(B, L) it would meet the positions. Give it an axis of length 1 in the right place.",
        "Make the noise for every position, whether it is needed or not: `torch.randint` on one "
        "chain, `torch.full_like` on the other. `torch.where` then chooses, position by position.",
    ],
)


def _noise(x_0: Tensor, K: int, chain: str, generator: Generator) -> Tensor:
    if chain == "uniform":
        return torch.randint(K, x_0.shape, generator=generator)
    return torch.full_like(x_0, K)


def _coins(x_0: Tensor, t: Tensor, alpha_bars: Tensor, generator: Generator) -> Tensor:
    return torch.rand(x_0.shape, generator=generator) < alpha_bars[t][:, None]


@exercise.mistake()
def keeps_with_one_minus(x_0: Tensor, t: Tensor, alpha_bars: Tensor, *rest: Any) -> Tensor:
    """Your coin is upside down. ᾱ_t is the chance that a token is left untouched, not the chance
    that it is replaced."""
    return batched.corrupt_batch(x_0, t, 1 - alpha_bars, *rest)


@exercise.mistake(off=[-1, 1])
def one_step_off(x_0: Tensor, t: Tensor, *rest: Any, off: int) -> Tensor:
    """You read ᾱ one step off. `alpha_bars` starts with ᾱ_0 = 1, so unlike `betas` it is indexed by
    t itself."""
    return batched.corrupt_batch(x_0, t + off, *rest)


@exercise.mistake()
def square_root(x_0: Tensor, t: Tensor, alpha_bars: Tensor, *rest: Any) -> Tensor:
    """You keep a token with probability √ᾱ_t. The square root belongs to the Gaussian case, where
    it scales an amplitude. Here ᾱ_t is a probability already."""
    return batched.corrupt_batch(x_0, t, alpha_bars.sqrt(), *rest)


@exercise.mistake()
def one_step_only(x_0: Tensor, t: Tensor, alpha_bars: Tensor, *rest: Any) -> Tensor:
    """You apply the noise of step t alone. From x_0, a token has to survive all t steps."""
    return batched.corrupt_batch(x_0, t, alpha_bars / alpha_bars.roll(1), *rest)


@exercise.mistake()
def product_taken_twice(x_0: Tensor, t: Tensor, alpha_bars: Tensor, *rest: Any) -> Tensor:
    """You multiply the entries of `alpha_bars` together. Each of them is a running product
    already."""
    return batched.corrupt_batch(x_0, t, alpha_bars.cumprod(0), *rest)


@exercise.mistake(pick=[lambda t: t[0], lambda t: t[-1], torch.max, torch.min])
def one_time_for_all(x_0: Tensor, t: Tensor, *rest: Any, pick: Callable) -> Tensor:
    """You corrupt the whole batch to one time. Sequence b has its own time, `t[b]`."""
    return batched.corrupt_batch(x_0, pick(t).expand_as(t), *rest)


@exercise.mistake()
def times_along_positions(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
) -> Tensor:
    """Your B values of ᾱ_t are spread over the positions instead of the sequences. Broadcasting
    lines shapes up from the right, so (B,) meets the L of (B, L)."""
    keep = torch.rand(x_0.shape, generator=generator) < alpha_bars[t]
    return torch.where(keep, x_0, _noise(x_0, K, chain, generator))


@exercise.mistake(couples=True, shared=["sequence", "position", "all"])
def shared_coin(
    x_0: Tensor,
    t: Tensor,
    alpha_bars: Tensor,
    K: int,
    chain: str,
    generator: Generator,
    shared: str,
) -> Tensor:
    """Several positions share one coin, so they are kept or replaced together. A sequence shares
    its time, but each of the B·L positions needs a random number of its own."""
    shape = {"sequence": (len(x_0), 1), "position": (1, x_0.shape[1]), "all": (1, 1)}[shared]
    keep = torch.rand(shape, generator=generator) < alpha_bars[t][:, None]
    return torch.where(keep, x_0, _noise(x_0, K, chain, generator))


@exercise.mistake(couples=True, part=[np.s_[:1, :1], np.s_[:, :1], np.s_[:1]])
def shared_noise(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator, part: Any
) -> Tensor:
    """Several replaced positions get the same random token. Each needs a draw of its own."""
    noise = _noise(x_0[part], K, chain, generator)
    return torch.where(_coins(x_0, t, alpha_bars, generator), x_0, noise)


@exercise.mistake()
def normal_coin(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
) -> Tensor:
    """Your coin compares ᾱ_t with a Gaussian number, as `torch.randn` gives. Only a uniform number
    in [0, 1) falls below ᾱ_t with probability ᾱ_t."""
    keep = torch.randn(x_0.shape, generator=generator) < alpha_bars[t][:, None]
    return torch.where(keep, x_0, _noise(x_0, K, chain, generator))


@exercise.mistake()
def never_redraws_itself(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
) -> Tensor:
    """Your uniform chain always replaces a token by a different one. The redraw is from all K
    tokens, and may land on the original."""
    other = (x_0 + torch.randint(1, K, x_0.shape, generator=generator)) % K
    noise = other if chain == "uniform" else torch.full_like(x_0, K)
    return torch.where(_coins(x_0, t, alpha_bars, generator), x_0, noise)


@exercise.mistake()
def diagonal_as_coin(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
) -> Tensor:
    """You keep a token with the probability on the diagonal of Q̄_t, and then redraw the rest from
    all K tokens. That counts a redraw that lands on the original twice."""
    keep = alpha_bars + (1 - alpha_bars) / K if chain == "uniform" else alpha_bars
    return batched.corrupt_batch(x_0, t, keep, K, chain, generator)


@exercise.mistake(ends=[(0, -1), (0, 1), (1, 0)])
def noise_range(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator, ends: Any
) -> Tensor:
    """Your uniform noise comes from the wrong range. The tokens are 0 to K−1, and `torch.randint`
    leaves out its upper end."""
    tokens = torch.randint(ends[0], K + ends[1], x_0.shape, generator=generator)
    noise = tokens if chain == "uniform" else torch.full_like(x_0, K)
    return torch.where(_coins(x_0, t, alpha_bars, generator), x_0, noise)


@exercise.mistake(mask=[lambda K: K - 1, lambda K: K + 1, lambda K: 0, lambda K: -1])
def wrong_mask(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, *rest: Any, mask: Callable
) -> Tensor:
    """You write the wrong number for MASK. The K tokens are 0 to K−1, and MASK is the next number
    after them."""
    x_t = batched.corrupt_batch(x_0, t, alpha_bars, K, *rest)
    return torch.where(x_t == K, mask(K), x_t)


@exercise.mistake(used=[("uniform",) * 2, ("absorbing",) * 2, ("absorbing", "uniform")])
def wrong_chain(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator, used: Any
) -> Tensor:
    """Your noise does not follow the argument `chain`. One chain redraws a token, and the other
    masks it."""
    return batched.corrupt_batch(x_0, t, alpha_bars, K, used[chain != "uniform"], generator)


@exercise.mistake()
def overwrites_x_0(x_0: Tensor, *rest: Any) -> Tensor:
    """You wrote the noise into `x_0` itself. `x_t = x_0` gives the same tensor a second name, and
    the loss needs the clean tokens afterwards, as its target."""
    return x_0.copy_(batched.corrupt_batch(x_0, *rest))


@exercise.mistake()
def float_tokens(*arguments: Any) -> Tensor:
    """Your tokens are floats. A token is an index, so the tensor must hold integers. Multiplying by
    a float mask, as `torch.bernoulli` gives, turns them into floats."""
    return batched.corrupt_batch(*arguments).double()
