"""The absorbing chain. Going back, a MASK tosses one coin, and any other token is copied.

The mixture form and the joint form are the same here.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Generator, Tensor

from d3pm_solutions.diffusion.drawing import categorical, draw_where, uniforms
from d3pm_solutions.diffusion.logit_passes import surprisal
from d3pm_solutions.diffusion.timeline import Step


@dataclass(frozen=True)
class Absorbing:
    K: int

    @property
    def states(self) -> int:
        return self.K + 1

    def noise(self, like: Tensor, generator: Generator | None) -> Tensor:
        """What a hit writes, which is also a draw from p(x_T)."""
        return torch.full_like(like, self.K)

    def prior_term(self, alpha_bar: Tensor) -> Tensor:
        """L_T of one token. p(x_T) is all on MASK, so it cannot explain a token that survives."""
        return torch.where(alpha_bar > 0, torch.inf, alpha_bar)

    def loss_terms(
        self, logits: Tensor, x_0: Tensor, x_t: Tensor, step: Step
    ) -> tuple[Tensor, Tensor]:
        cross_entropy = surprisal(logits, x_0).masked_fill(x_t != self.K, 0)
        unmask = _unmask_probability(step).to(logits.dtype)
        # Posterior and model toss the same coin, so they differ only in what it reveals.
        return unmask * cross_entropy, cross_entropy

    def reverse_probs(self, logits: Tensor, x_t: Tensor, step: Step) -> Tensor:
        masked = x_t == self.K
        unmask = torch.where(masked, _unmask_probability(step), 0).to(logits.dtype)
        stay = torch.where(masked & (step.noisy_t > 0), step.noisy_s / step.noisy_t, 1)
        probs = F.pad(unmask[..., None] * logits.softmax(-1), (0, 1))
        return probs.scatter_(-1, x_t[..., None], stay[..., None].to(logits.dtype))

    def reverse_sample(
        self, logits: Tensor, x_t: Tensor, step: Step, generator: Generator | None
    ) -> Tensor:
        unmask = (x_t == self.K) & (uniforms(x_t, generator) < _unmask_probability(step))
        x_0 = draw_where(unmask, lambda rows: categorical(rows, generator), logits)
        return torch.where(unmask, x_0, x_t)


def _unmask_probability(step: Step) -> Tensor:
    """(ᾱ_s − ᾱ_t) / (1 − ᾱ_t), without the subtraction."""
    return step.clean_s * step.recent
