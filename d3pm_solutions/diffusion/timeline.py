"""The few numbers that describe a step from time t back to time s, on either chain.

Both chains leave a token alone or *hit* it, and differ only in what a hit writes. These numbers
are worked out in float64, each beside its complement, because 1 − ᾱ_t taken in float32 has
hardly a correct digit when t is small.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from d3pm_solutions.diffusion.drawing import widest_float


class Step(NamedTuple):
    """Probabilities for each sequence of a batch, all (B, 1)."""

    clean_s: Tensor  # ᾱ_s: no hit up to s
    noisy_s: Tensor  # 1 − ᾱ_s
    clean_t: Tensor  # ᾱ_t
    noisy_t: Tensor  # 1 − ᾱ_t
    spared: Tensor  # no hit between s and t
    recent: Tensor  # a hit between s and t, given that there was one by t

    def to(self, dtype: torch.dtype) -> "Step":
        return Step(*(value.to(dtype) for value in self))


class Timeline(NamedTuple):
    """A schedule's running totals, all (T+1,) and indexed by t."""

    betas: Tensor
    clean: Tensor
    noisy: Tensor
    # A β of 1 makes every later ᾱ zero, so ᾱ_t / ᾱ_s cannot tell what happened in between.
    # Such steps are counted in `wipes`, and left out of `log_clean`.
    wipes: Tensor
    log_clean: Tensor

    @staticmethod
    def of(betas: Tensor) -> "Timeline":
        betas = betas.detach() if betas.is_meta else betas.detach().cpu()
        betas = torch.cat([betas.new_zeros(1), betas]).double()
        wipes = (betas == 1).double().cumsum(0)
        log_clean = torch.where(betas == 1, 0, torch.log1p(-betas)).cumsum(0)
        clean = (1 - betas).cumprod(0)
        noisy = torch.where(wipes > 0, 1, 0 - log_clean.expm1())
        return Timeline(betas, clean, noisy, wipes, log_clean)

    def to(self, device: torch.device) -> "Timeline":
        return Timeline(*(column.to(widest_float(device)).to(device) for column in self))

    def step(self, t: Tensor, s: Tensor | None) -> Step:
        """The step from t back to s, both (B,); s defaults to t−1."""
        t = t[:, None]
        if s is None:
            s, hit = t - 1, self.betas[t]
            spared = 1 - hit
        else:
            s = s[:, None]
            log_spared = self.log_clean[t] - self.log_clean[s]
            log_spared = log_spared.masked_fill(self.wipes[t] > self.wipes[s], -torch.inf)
            hit, spared = -log_spared.expm1(), log_spared.exp()
        noisy_s, noisy_t = self.noisy[s], self.noisy[t]
        # With no noise at s the ratio is exactly 1, or 0/0 if there is none at t either.
        recent = torch.where(noisy_s > 0, hit / noisy_t, noisy_t > 0)
        return Step(self.clean[s], noisy_s, self.clean[t], noisy_t, spared, recent)
