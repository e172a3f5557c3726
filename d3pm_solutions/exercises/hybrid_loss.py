"""Notebook 06: the uniform chain's training loss."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from course.checking import inputs
from d3pm_solutions import batched
from d3pm_solutions.definition import Exercise, Inputs, given
from d3pm_solutions.exercises import _batches, _chains
from d3pm_solutions.exercises._chains import Array


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    def case(t: list[int], L: int, K: int, alpha_bars: Array, lam: float, miss: int = 0) -> Inputs:
        x_0 = rng.integers(K, size=(len(t), L))
        x_t = (x_0 + _batches.some(rng, len(t), L) * rng.integers(1, K, size=x_0.shape)) % K
        logits = (_batches.logits(rng, len(t), L, K) - miss * np.eye(K)[x_0]).round(1)
        tensors = (inputs.Tensor(np.array(x)) for x in (x_0, x_t, t, alpha_bars))
        grad = len(t) == 1 and not miss
        return given(inputs.Tensor(logits.astype(alpha_bars.dtype), grad), *tensors, lam)

    alpha_bars = _batches.alpha_bars(rng, 5)
    yield case([2], 2, 3, alpha_bars, _chains.fraction(rng))
    yield case([1], 2, 4, alpha_bars, _chains.fraction(rng))
    yield case([1], 3, 4, alpha_bars, 0.0, miss=32)  # so bad a prediction that an epsilon shows
    yield case([3, 2], 3, 4, alpha_bars, 0.0)
    yield case([2, 5, 3], 4, 6, alpha_bars, _chains.fraction(rng))
    yield case([3, 4, 2], 3, 3, alpha_bars, 2.0)
    yield case([2, 1, 3, 2], 3, 5, _batches.alpha_bars(rng, 3, last=0.1).astype(np.float32), 0.01)


exercise = Exercise(
    batched.hybrid_loss,
    points=5,
    cases=cases,
    atol=2e-5,
    hints=[
        "You need two (B, L, K) tensors, the posterior q and the model's step p. Your "
        "`reverse_probs` gives p. What would a network have to predict for it to give q?",
        "A softmax undoes a log. So the log of a one-hot row, which holds 0 and −∞, is the logits "
        "of a network that is certain. Make the row a float tensor first.",
        "At t=1, q has zeros. `torch.xlogy(a, b)` is a·log b, and 0 where a is 0, and the KL is a "
        "difference of two of those. `F.cross_entropy` wants the classes on axis 1, and averages "
        'unless you pass `reduction="none"`.',
    ],
)


def _kl(q: Tensor, p: Tensor) -> Tensor:
    return (torch.xlogy(q, q) - torch.xlogy(q, p)).sum(-1)


@dataclass(frozen=True)
class Parts:
    """The arguments, and the right pieces from which a mistake builds something wrong."""

    logits: Tensor
    x_0: Tensor
    x_t: Tensor
    t: Tensor
    alpha_bars: Tensor
    lam: float

    def step(self, logits: Tensor) -> Tensor:
        return batched.reverse_probs(logits, self.x_t, self.t, self.alpha_bars, "uniform")

    def total(self, kl: Tensor | None = None, cross_entropy: Tensor | None = None) -> Tensor:
        """The loss, with either (B, L) term replaced."""
        kl = self.kl if kl is None else kl
        cross_entropy = self.cross_entropy if cross_entropy is None else cross_entropy
        return (self.T * kl + self.lam * cross_entropy).sum(-1)

    @property
    def T(self) -> int:
        return len(self.alpha_bars) - 1

    @property
    def one_hot(self) -> Tensor:
        return F.one_hot(self.x_0, self.logits.shape[-1]).to(self.logits.dtype)

    @property
    def q(self) -> Tensor:
        return self.step(self.one_hot.log())

    @property
    def p(self) -> Tensor:
        return self.step(self.logits)

    @property
    def kl(self) -> Tensor:
        return _kl(self.q, self.p)

    @property
    def cross_entropy(self) -> Tensor:
        return _batches.cross_entropy(self.logits, self.x_0)


_from_parts = _batches.written_with(Parts)


@exercise.mistake()
@_from_parts
def not_times_T(a: Parts) -> Tensor:
    """Your KL is one term of the bound, but the bound is the sum of T such terms. One term drawn at
    random has to stand in for them all."""
    return a.total(kl=a.kl / a.T)


@exercise.mistake(count=[lambda a: a.T + 1, lambda a: a.T - 1, lambda a: a.t[:, None]])
@_from_parts
def wrong_T(a: Parts, count: Callable[[Parts], Any]) -> Tensor:
    """You multiply the KL by the wrong number of steps. The factor is T, the number of times from
    which t was drawn, and `alpha_bars` has T+1 entries."""
    return a.total(kl=a.kl / a.T * count(a))


@exercise.mistake(
    weights=[
        lambda T, lam: (lam * T, 1),
        lambda T, lam: (lam, 1),
        lambda T, lam: (lam, T),
        lambda T, lam: (lam * T, lam),
        lambda T, lam: ((1 - lam) * T, lam),
    ]
)
@_from_parts
def lambda_on_the_bound(a: Parts, weights: Callable[[int, float], Any]) -> Tensor:
    """Your λ scales the KL. It belongs on the auxiliary cross-entropy alone, so that λ=0 leaves the
    bound itself."""
    on_kl, on_cross_entropy = weights(a.T, a.lam)
    return (on_kl * a.kl + on_cross_entropy * a.cross_entropy).sum(-1)


@exercise.mistake()
@_from_parts
def T_on_both(a: Parts) -> Tensor:
    """You multiply the cross-entropy by T as well. The bound is a sum over t, but the auxiliary
    loss is an average, for which one draw needs no factor."""
    return a.total(cross_entropy=a.T * a.cross_entropy)


@exercise.mistake(weight=[0, 1])
@_from_parts
def lambda_unused(a: Parts, weight: int) -> Tensor:
    """Your result does not depend on `lam`. It is the weight of the auxiliary cross-entropy."""
    return (a.T * a.kl + weight * a.cross_entropy).sum(-1)


@exercise.mistake()
@_from_parts
def kl_reversed(a: Parts) -> Tensor:
    """Your KL is the wrong way round. The posterior comes first and supplies the weights. Beware
    that `F.kl_div` takes the model first."""
    return a.total(kl=_kl(a.p, a.q))


@exercise.mistake(
    arguments=[lambda q, p: (p, q), lambda q, p: (q, p), lambda q, p: (p.log_softmax(-1), q)]
)
@_from_parts
def kl_div_without_logs(a: Parts, arguments: Callable[[Tensor, Tensor], Any]) -> Tensor:
    """A probability stands in your KL where its log should. `F.kl_div` takes the model's
    log-probabilities first, and the posterior's plain probabilities second."""
    first, second = arguments(a.q, a.p)
    return a.total(kl=F.kl_div(first, second, reduction="none").sum(-1))


@exercise.mistake()
@_from_parts
def entropy_left_in(a: Parts) -> Tensor:
    """You use the cross-entropy between the posterior and the model in place of their KL. The
    gradient is the same, but the value is too large by the posterior's entropy."""
    return a.total(kl=-torch.xlogy(a.q, a.p).sum(-1))


@exercise.mistake()
@_from_parts
def one_hot_as_logits(a: Parts) -> Tensor:
    """You pass a one-hot row as logits. Its softmax is far from certain: (0, 1, 0) becomes about
    (0.21, 0.58, 0.21). Which logits give exactly (0, 1, 0)?"""
    return a.total(kl=_kl(a.step(a.one_hot), a.p))


@exercise.mistake(
    pair=[
        lambda a: (a.q, a.logits.softmax(-1)),
        lambda a: (a.one_hot, a.p),
        lambda a: (a.one_hot, a.logits.softmax(-1)),
    ]
)
@_from_parts
def kl_about_x_0(a: Parts, pair: Callable[[Parts], Any]) -> Tensor:
    """Your KL uses a distribution over x_0. Both of its sides are about x_{t-1}: the true x_0 and
    the prediction each have to be folded through the posterior first."""
    return a.total(kl=_kl(*pair(a)))


@exercise.mistake()
@_from_parts
def joint_form(a: Parts) -> Tensor:
    """Your model step is the joint form of the D3PM paper, which mixes first and normalises once.
    We want the mixture, as in `reverse_probs`."""
    K, now = a.logits.shape[-1], a.alpha_bars[a.t][:, None, None]
    evidence = now * F.one_hot(a.x_t, K) + (1 - now) / K
    return a.total(kl=_kl(a.q, a.step(a.logits + evidence.log())))


@exercise.mistake()
@_from_parts
def one_step_off(a: Parts) -> Tensor:
    """You read ᾱ one step off. `alpha_bars` starts with ᾱ_0 = 1, so unlike `betas` it is indexed by
    t itself."""
    return replace(a, t=a.t - 1).total()


@exercise.mistake(scores=_batches.NOT_LOG_PROBABILITIES)
@_from_parts
def not_log_probabilities(a: Parts, scores: Callable[[Tensor], Tensor]) -> Tensor:
    """Your cross-entropy does not come from log-probabilities. Logits become those through exactly
    one log-softmax over the tokens, and `F.cross_entropy` has it built in."""
    return a.total(cross_entropy=-_batches.picked(scores(a.logits), a.x_0))


@exercise.mistake(
    term=[
        lambda a: _batches.cross_entropy(a.logits, a.x_t),
        lambda a: -_batches.picked(a.p, a.x_0).log(),
    ]
)
@_from_parts
def cross_entropy_of_something_else(a: Parts, term: Callable[[Parts], Tensor]) -> Tensor:
    """Your cross-entropy scores the wrong thing. It asks how much probability the network's own
    prediction gives to the clean token x_0."""
    return a.total(cross_entropy=term(a))


@exercise.mistake()
@_from_parts
def changed_positions_only(a: Parts) -> Tensor:
    """You leave out the positions where x_t equals x_0. On the uniform chain the network cannot
    tell which those are, so every position counts."""
    return a.total(cross_entropy=a.cross_entropy * (a.x_t != a.x_0))


@exercise.mistake(flipped=[("kl",), ("cross_entropy",), ("kl", "cross_entropy")])
@_from_parts
def wrong_sign(a: Parts, flipped: tuple[str, ...]) -> Tensor:
    """A term has the wrong sign, so it rewards bad predictions. Neither a KL nor a cross-entropy is
    ever negative."""
    return a.total(**{name: -getattr(a, name) for name in flipped})


@exercise.mistake()
@_from_parts
def kl_averaged_over_tokens(a: Parts) -> Tensor:
    """Your KL is an average over the K tokens. It is their sum: the posterior's probabilities are
    the weights already."""
    return a.total(kl=a.kl / a.logits.shape[-1])


@exercise.mistake()
@_from_parts
def probabilities_as_logits(a: Parts) -> Tensor:
    """You take a softmax before the model's step, which takes one of its own. `reverse_probs` wants
    the logits as they come."""
    return a.total(kl=_kl(a.q, a.step(a.logits.softmax(-1))))


@exercise.mistake(pooled=["kl", "cross_entropy"])
@_from_parts
def batch_added_in(a: Parts, pooled: str) -> Tensor:
    """One of your terms is added up over the whole batch, so each sequence pays for the others too.
    Add over its own positions alone."""
    return a.total(**{pooled: getattr(a, pooled).sum(0)})


@exercise.mistake()
@_from_parts
def logits_reshaped(a: Parts) -> Tensor:
    """You reshape the logits to (B, K, L), which scrambles them. Swapping two axes takes a
    transpose."""
    scrambled = a.logits.reshape(a.logits.mT.shape).mT
    return a.total(cross_entropy=_batches.cross_entropy(scrambled, a.x_0))


@exercise.mistake(
    terms=[
        lambda kl, ce: (kl.mean(-1), ce.mean(-1)),
        lambda kl, ce: (kl.sum(-1), ce.mean(-1)),
        lambda kl, ce: (kl.sum(-1), ce.mean()),
        lambda kl, ce: (kl.mean(-1), ce.sum(-1)),
    ]
)
@_from_parts
def mean_over_positions(a: Parts, terms: Callable[[Tensor, Tensor], Any]) -> Tensor:
    """You average over positions. The log-probability of a sequence is a sum over them. Note that
    `F.cross_entropy` averages unless you tell it not to."""
    kl, cross_entropy = terms(a.kl, a.cross_entropy)
    return a.T * kl + a.lam * cross_entropy


@exercise.mistake(
    reduce=[torch.mean, torch.sum, lambda x: x.sum(-1).mean(), lambda x: x, lambda x: x.sum(0)]
)
@_from_parts
def not_one_per_sequence(a: Parts, reduce: Callable[[Tensor], Tensor]) -> Tensor:
    """You add up the wrong axes. The result is one number for each sequence: add up its positions,
    and leave the batch to the training loop."""
    return reduce(a.T * a.kl + a.lam * a.cross_entropy)


@exercise.mistake(both=[True, False])
@_from_parts
def in_bits(a: Parts, both: bool) -> Tensor:
    """You use logarithms to base 2. Losses are in nats, and become bits only when reported."""
    return a.total() / math.log(2) if both else a.total(kl=a.kl / math.log(2))


@exercise.mistake()
@_from_parts
def zero_log_zero(a: Parts) -> Tensor:
    """At t=1 the posterior is all on x_0, and its zeros give you 0·log 0, which PyTorch takes for
    NaN. Those terms should count as 0."""
    return a.total(kl=(a.q * (a.q.log() - a.p.log())).sum(-1))


@exercise.mistake()
@_from_parts
def nan_in_the_gradient(a: Parts) -> Tensor:
    """Your value is right, but at t=1 its gradient is NaN, which would ruin the network in one
    step. `torch.where`, `nan_to_num` and `xlogy` hide a NaN only on the way forward. Keep the zeros
    of q out of any log that also depends on the logits, such as that of q/p."""
    return a.total(kl=torch.where(a.q > 0, a.q * (a.q / a.p).log(), 0).sum(-1))


@exercise.mistake(
    log=[
        *(
            lambda x, eps=eps: (x + eps).log()
            for eps in (1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12)
        ),
        *(lambda x, eps=eps: x.clamp(min=eps).log() for eps in (1e-6, 1e-7, 1e-8)),
    ]
)
@_from_parts
def epsilon(a: Parts, log: Callable[[Tensor], Tensor]) -> Tensor:
    """A small constant inside your log caps the price of a confident wrong prediction, so the
    result is no longer a bound. Only q has zeros, and those terms can be left out exactly."""
    return a.total(kl=(a.q * (log(a.q) - log(a.p))).sum(-1))


@exercise.mistake(cut=[("kl",), ("cross_entropy",), ("kl", "cross_entropy")])
@_from_parts
def detached(a: Parts, cut: tuple[str, ...]) -> Tensor:
    """Your value is right, but the gradient of a term does not reach the logits, so the network
    could not learn from it. `.detach()`, `.item()`, `.numpy()` and `torch.tensor(...)` all cut
    it."""
    return a.total(**{name: getattr(a, name).detach() for name in cut})
