"""The forward process, the loss, the sampler and the bound, for either chain."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Generator, Tensor

from course.errors import InputError
from d3pm_solutions.diffusion import validation
from d3pm_solutions.diffusion.absorbing import Absorbing
from d3pm_solutions.diffusion.drawing import uniforms
from d3pm_solutions.diffusion.timeline import Step, Timeline
from d3pm_solutions.diffusion.uniform import Uniform

Denoiser = Callable[[Tensor, Tensor], Tensor]


class D3PM:
    """Discrete diffusion over the tokens 0..K−1. The absorbing chain adds MASK = K.

    Tokens are (B, L), times (B,) in 1..T, and logits (B, L, K) score the clean token. Each method
    works on the device of its arguments, wherever `betas` is.
    """

    def __init__(self, K: int, betas: Tensor, chain: str, form: str = "mixture") -> None:
        validation.require_count("K", K)
        validation.require_betas(betas)
        if chain not in ("uniform", "absorbing"):
            raise InputError(f'chain must be "uniform" or "absorbing", not {chain!r}.')
        if form not in ("mixture", "joint"):
            raise InputError(f'form must be "mixture" or "joint", not {form!r}.')
        self.K, self.T, self.betas, self.chain, self.form = int(K), len(betas), betas, chain, form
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

        They are drawn on `device`, which defaults to the generator's, or else to that of `betas`.
        """
        steps = self.T if steps is None else steps
        validation.require_count("steps", steps, most=self.T)
        if not isinstance(shape, Sequence) or len(shape) != 2:
            raise InputError(f"shape must be (B, L), not {shape!r}.")
        for size in shape:
            validation.require_count("Each size in shape", size)
        if device is None:
            device = self.betas.device if generator is None else generator.device

        x = self._chain.noise(torch.empty(*shape, dtype=torch.long, device=device), generator)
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
        L_T = self._chain.prior_term(self._timeline.clean[-1]) * x_0.shape[1]
        return torch.stack([*terms, L_T.to(terms[0]).expand(len(x_0))], dim=-1)

    def _prepare(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None
    ) -> tuple[Tensor, Tensor, Step]:
        """The checked logits and tokens, and the step from t to s."""
        x_t = validation.tokens("x_t", x_t, self._chain.states)
        t = validation.times("t", t, 1, self.T, x_t)
        if s is not None:
            s = validation.times("s", s, 0, self.T - 1, x_t)
            validation.require_earlier(s, t)
        return validation.logits(logits, x_t, self.K), x_t, self._on(x_t.device).step(t, s)

    def _on(self, device: torch.device) -> Timeline:
        if device not in self._copies:
            self._copies[device] = self._timeline.to(device)
        return self._copies[device]
