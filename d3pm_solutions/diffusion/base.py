"""The sampler and the bound, which are the same for every chain."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Generator, Tensor

from course.errors import InputError
from d3pm_solutions.diffusion import validation

Denoiser = Callable[[Tensor, Tensor], Tensor]


class Diffusion(ABC):
    """Tokens are (B, L), times (B,) in 1..T, and logits (B, L, K) score the clean token."""

    def __init__(self, K: int, T: int, form: str, device: torch.device) -> None:
        if form not in ("mixture", "joint"):
            raise InputError(f'form must be "mixture" or "joint", not {form!r}.')
        self.K, self.T, self.form, self._device = int(K), T, form, device

    @abstractmethod
    def corrupt(self, x_0: Tensor, t: Tensor, generator: Generator | None = None) -> Tensor:
        """A draw of x_t from q(x_t | x_0), (B, L)."""

    @abstractmethod
    def loss_terms(
        self, logits: Tensor, x_0: Tensor, x_t: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_{t-1} (which is L_0 at t=1) and the cross-entropy of x_0, in nats, each (B, L)."""

    @abstractmethod
    def reverse_probs(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None = None
    ) -> Tensor:
        """p(x_s | x_t), (B, L, S), for 0 ≤ s < t; s defaults to t−1."""

    @abstractmethod
    def reverse_sample(
        self,
        logits: Tensor,
        x_t: Tensor,
        t: Tensor,
        s: Tensor | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        """One draw from `reverse_probs`, (B, L)."""

    @abstractmethod
    def _prior_draw(self, like: Tensor, generator: Generator | None) -> Tensor:
        """A draw from p(x_T) for each entry of `like`."""

    @abstractmethod
    def _prior_terms(self, x_0: Tensor) -> Tensor:
        """L_T of each sequence, (B,)."""

    @torch.no_grad()
    def sample(
        self,
        denoiser: Denoiser,
        shape: Sequence[int],
        steps: int | None = None,
        generator: Generator | None = None,
        device: torch.device | str | None = None,
    ) -> Tensor:
        """New sequences of `shape` (B, L), in `steps` even jumps from T to 0; T by default.

        They are drawn on `device`, which defaults to the generator's, or else to the chain's.
        """
        steps = self.T if steps is None else steps
        validation.require_count("steps", steps, most=self.T)
        if not isinstance(shape, Sequence) or len(shape) != 2:
            raise InputError(f"shape must be (B, L), not {shape!r}.")
        for size in shape:
            validation.require_count("Each size in shape", size)
        if device is None:
            device = self._device if generator is None else generator.device

        x = self._prior_draw(torch.empty(*shape, dtype=torch.long, device=device), generator)
        for now, earlier in pairwise(self.T * i // steps for i in range(steps, -1, -1)):
            t, s = x.new_full(x.shape[:1], now), x.new_full(x.shape[:1], earlier)
            x = self.reverse_sample(denoiser(x, t), x, t, s, generator)
        return x

    def bound(self, denoiser: Denoiser, x_0: Tensor, generator: Generator | None = None) -> Tensor:
        """An unbiased estimate of −ELBO in nats, (B,), L_T included, from T denoiser calls."""
        return self.bound_terms(denoiser, x_0, generator).sum(-1)

    @torch.no_grad()
    def bound_terms(
        self, denoiser: Denoiser, x_0: Tensor, generator: Generator | None = None
    ) -> Tensor:
        """L_0..L_T of each sequence in nats, (B, T+1), from one draw of each x_t."""
        x_0 = validation.tokens("x_0", x_0, self.K)
        terms = []
        for now in range(1, self.T + 1):
            t = x_0.new_full(x_0.shape[:1], now)
            x_t = self.corrupt(x_0, t, generator)
            terms.append(self.loss_terms(denoiser(x_t, t), x_0, x_t, t)[0].sum(-1))
        return torch.stack([*terms, self._prior_terms(x_0).to(terms[0])], dim=-1)

    def _checked(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None, states: int
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        x_t = validation.tokens("x_t", x_t, states)
        t = validation.times("t", t, 1, self.T, x_t)
        if s is not None:
            s = validation.times("s", s, 0, self.T - 1, x_t)
            validation.require_earlier(s, t)
        return validation.logits(logits, x_t, self.K), x_t, t, s
