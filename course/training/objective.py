"""The functions that a run is given. The kit has none of its own: they are the exercises."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Generator, Tensor

from course.errors import InputError
from course.language import _
from course.training.chains import NAMED, MatrixChain

Denoiser = Callable[[Tensor, Tensor], Tensor]
Corruption = Callable[[Tensor, Tensor, Tensor, int, Any, Generator], Tensor]
Loss = Callable[[Denoiser, Tensor, Tensor, Tensor, Tensor], Tensor]
Sampler = Callable[[Denoiser, Tensor, int, Tensor, list[int], Generator], Tensor]

_PROBE_LOGITS = 2**20


@dataclass(frozen=True)
class Objective:
    """What to minimise.

    `chain` is "absorbing", "uniform" or a `MatrixChain`, and is passed on to `corrupt` as it is.
    `corrupt(x_0, t, alpha_bars, K, chain, generator)` draws x_t.
    `loss(denoiser, x_0, x_t, t, alpha_bars)` gives nats for each sequence, (B,).
    `bound` is called like `loss`, and must estimate L_0 + … + L_{T-1} without bias. With the
    chain's L_T, it is what is reported. Leave it out if the loss is that estimate already.
    """

    chain: str | MatrixChain
    corrupt: Corruption
    loss: Loss
    bound: Loss | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.chain, MatrixChain) and self.chain not in list(NAMED):
            raise InputError(
                _("There is no chain {name}. Choose from {names}.").format(
                    name=repr(self.chain), names=", ".join(NAMED)
                )
            )


def linear_alpha_bars(T: int) -> Tensor:
    """The schedule of the named chains, ᾱ_t = 1 − t/T. It ends at exactly 0, so L_T is 0."""
    return torch.arange(T, -1, -1, dtype=torch.float32) / T


def fingerprint(objective: Objective, K: int, L: int, T: int) -> str:
    """A digest of what the functions compute on fixed inputs, gradients included.

    It goes by behaviour, since source code would miss an edited helper or global, and would
    throw a run away over an edited comment.
    """
    generator = torch.Generator().manual_seed(0)
    rows = min(T, max(4, _PROBE_LOGITS // (K * L)))
    t = torch.linspace(1, T, rows).round().long()
    alpha_bars = linear_alpha_bars(T).double()
    x_0 = torch.randint(K, (rows, L), generator=generator)
    logits = 3 * torch.randn(rows, L, K, generator=generator, dtype=torch.float64)
    direction = torch.randn(rows, L, K, generator=generator, dtype=torch.float64)
    logits.requires_grad_()
    torch.manual_seed(0)  # for a function that draws without the generator

    x_t = objective.corrupt(x_0, t, alpha_bars, K, objective.chain, generator)
    # Half noisy, whatever t is: at small t there might be no noise for the loss to show itself on.
    halfway = objective.corrupt(
        x_0, t * 0 + (T + 1) // 2, alpha_bars, K, objective.chain, generator
    )
    numbers = []
    for loss in (objective.loss, objective.bound or objective.loss):
        nats = loss(lambda x, t: logits * 1, x_0, halfway, t, alpha_bars)
        if not isinstance(nats, Tensor) or nats.shape != (rows,) or not nats.requires_grad:
            raise InputError(
                _("The loss must return a tensor of shape (B,) that has a gradient to the logits.")
            )
        (gradient,) = torch.autograd.grad(nats.sum(), logits)
        numbers += [nats.sum().item(), (gradient * direction).sum().item()]
    # Rounded, so that another processor's last digits do not count as a change.
    text = " ".join(f"{number:.5g}" for number in numbers) + str(x_t.tolist())
    return hashlib.sha256(text.encode("ascii")).hexdigest()
