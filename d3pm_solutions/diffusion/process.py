"""The uniform and the absorbing chain, in closed form."""

import torch
from torch import Generator, Tensor

from course.errors import InputError
from d3pm_solutions.diffusion import validation
from d3pm_solutions.diffusion.absorbing import Absorbing
from d3pm_solutions.diffusion.base import Diffusion
from d3pm_solutions.diffusion.drawing import uniforms
from d3pm_solutions.diffusion.timeline import Step, Timeline
from d3pm_solutions.diffusion.uniform import Uniform


class D3PM(Diffusion):
    """Discrete diffusion over the tokens 0..K−1. The absorbing chain adds MASK = K.

    Tokens are (B, L), times (B,) in 1..T, and logits (B, L, K) score the clean token. Each method
    works on the device of its arguments, wherever `betas` is.
    """

    def __init__(self, K: int, betas: Tensor, chain: str, form: str = "mixture") -> None:
        validation.require_count("K", K)
        validation.require_betas(betas)
        if chain not in ("uniform", "absorbing"):
            raise InputError(f'chain must be "uniform" or "absorbing", not {chain!r}.')
        super().__init__(K, len(betas), form, betas.device)
        self.betas, self.chain = betas, chain
        self._chain: Uniform | Absorbing = (
            Uniform(self.K, mixture=form == "mixture") if chain == "uniform" else Absorbing(self.K)
        )
        self._timeline = Timeline.of(betas)
        self._copies: dict[torch.device, Timeline] = {}
        self.alpha_bars = self._timeline.clean.to(betas.dtype, copy=True).to(betas.device)

    def corrupt(self, x_0: Tensor, t: Tensor, generator: Generator | None = None) -> Tensor:
        """A draw of x_t from q(x_t | x_0), (B, L)."""
        x_0 = validation.tokens("x_0", x_0, self.K)
        t = validation.times("t", t, 1, self.T, x_0)
        hit = uniforms(x_0, generator) < self._on(x_0.device).noisy[t, None]
        return torch.where(hit, self._chain.noise(x_0, generator), x_0)

    def loss_terms(
        self, logits: Tensor, x_0: Tensor, x_t: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_{t-1} (which is L_0 at t=1) and the cross-entropy of x_0, in nats, each (B, L)."""
        scores, x_t, step = self._prepare(logits, x_t, t, None)
        x_0 = validation.tokens("x_0", x_0, self.K, like=x_t)
        kl, cross_entropy = self._chain.loss_terms(scores, x_0, x_t, step)
        return kl.to(logits.dtype), cross_entropy.to(logits.dtype)

    def reverse_probs(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None = None
    ) -> Tensor:
        """p(x_s | x_t), (B, L, S), for 0 ≤ s < t; s defaults to t−1."""
        return self._chain.reverse_probs(*self._prepare(logits, x_t, t, s)).to(logits.dtype)

    @torch.no_grad()
    def reverse_sample(
        self,
        logits: Tensor,
        x_t: Tensor,
        t: Tensor,
        s: Tensor | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        """One draw from `reverse_probs`, (B, L), without building it."""
        return self._chain.reverse_sample(*self._prepare(logits, x_t, t, s), generator)

    def _prior_draw(self, like: Tensor, generator: Generator | None) -> Tensor:
        return self._chain.noise(like, generator)

    def _prior_terms(self, x_0: Tensor) -> Tensor:
        return (self._chain.prior_term(self._timeline.clean[-1]) * x_0.shape[1]).expand(len(x_0))

    def _prepare(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None
    ) -> tuple[Tensor, Tensor, Step]:
        """The checked logits and tokens, and the step from t to s."""
        logits, x_t, t, s = self._checked(logits, x_t, t, s, self._chain.states)
        return logits, x_t, self._on(x_t.device).step(t, s)

    def _on(self, device: torch.device) -> Timeline:
        if device not in self._copies:
            self._copies[device] = self._timeline.to(device)
        return self._copies[device]
