"""The uniform chain.

Seeing x_t makes x_0 = x_t more likely than any other x_0 by the factor

    z(x_0) = q(x_t | x_0) / ((1 − ᾱ_t) / K) = 1 + boost_t·[x_0 = x_t],  boost_t = K ᾱ_t / (1 − ᾱ_t).

The posterior q(x_s | x_t, x_0) is then a coin. With probability recent / z(x_0) the token was hit
between s and t, so x_t says nothing about x_s, which is a fresh draw from q(x_s | x_0). Otherwise
x_s = x_t.

Both forms of the model are p(x_s | x_t) ∝ q(x_t | x_s) · (ᾱ_s w[x_s] + (1 − ᾱ_s) / K) for a
distribution w. The joint form has w = softmax(logits). The mixture has w ∝ softmax(logits) / z.
"""

from dataclasses import dataclass

import torch
from torch import Generator, Tensor

from d3pm_solutions.diffusion.drawing import any_tokens, categorical, draw_where, uniforms
from d3pm_solutions.diffusion.logit_passes import softmax_summary
from d3pm_solutions.diffusion.timeline import Step


@dataclass(frozen=True)
class Uniform:
    K: int
    mixture: bool

    @property
    def states(self) -> int:
        return self.K

    def noise(self, like: Tensor, generator: Generator | None) -> Tensor:
        """What a hit writes, which is also a draw from p(x_T)."""
        return any_tokens(like, self.K, generator)

    def prior_term(self, alpha_bar: Tensor) -> Tensor:
        """L_T of one token: KL(q(x_T | x_0) ‖ uniform)."""
        other = (1 - alpha_bar) / self.K
        at_x_0 = (alpha_bar + other) * torch.log1p((self.K - 1) * alpha_bar)
        return at_x_0 + (self.K - 1) * torch.special.xlog1py(other, -alpha_bar)

    def loss_terms(
        self, logits: Tensor, x_0: Tensor, x_t: Tensor, step: Step
    ) -> tuple[Tensor, Tensor]:
        step = step.to(logits.dtype)
        boost_s = self._boost(step.clean_s, step.noisy_s)
        boost_t = self._boost(step.clean_t, step.noisy_t)
        same = (x_0 == x_t).to(logits.dtype)
        z = 1 + boost_t * same
        hit = step.recent / z

        shift = -boost_t.log1p() if self.mixture else torch.zeros_like(boost_t)
        log_w_t, log_w_0, total = softmax_summary(logits, x_t, x_0, shift, boost_s)
        w_t = log_w_t.exp()
        normalisers = torch.log((1 + boost_t * w_t) / z)

        # Apart from the normalisers, log(q / p) at x_s = j is f([j = x_0]) − f(w[j]), where
        # f(w) = log(1 + boost_s·w). The posterior is a constant plus spikes at x_0 and x_t, so
        # the KL needs this at those two tokens, and its sum over all K.
        f_one = boost_s.log1p()
        at_x_t = same * f_one - (boost_s * w_t).log1p()
        at_x_0 = f_one - (boost_s * log_w_0.exp()).log1p()
        redrawn = step.clean_s * at_x_0 + step.noisy_s / self.K * (f_one - total)
        # With no noise at s the posterior is one spike at x_0, and the KL is L_0.
        kl = torch.where(step.noisy_s > 0, torch.lerp(at_x_t, redrawn, hit), -log_w_0)
        kl = torch.where(step.recent > 0, kl + normalisers, 0)
        return kl, normalisers - log_w_0 if self.mixture else -log_w_0

    def reverse_probs(self, logits: Tensor, x_t: Tensor, step: Step) -> Tensor:
        step = Step(*(value[..., None] for value in step.to(logits.dtype)))
        x_t = x_t[..., None]
        boost_t = self._boost(step.clean_t, step.noisy_t)
        if self.mixture:
            logits = logits.scatter_add(-1, x_t, -boost_t.log1p().expand_as(x_t))
        w = logits.softmax(-1)
        w_t = w.gather(-1, x_t)
        normaliser = 1 + boost_t * w_t

        hit = step.recent / normaliser
        probs = torch.addcmul(hit * step.noisy_s / self.K, hit * step.clean_s, w)
        # This is 1 − hit, written so that a small value keeps its digits.
        stay = self._boost(step.spared, step.noisy_t) * (step.clean_s * w_t + step.noisy_s / self.K)
        return probs.scatter_add_(-1, x_t, torch.where(step.noisy_t > 0, stay / normaliser, 1))

    def reverse_sample(
        self, logits: Tensor, x_t: Tensor, step: Step, generator: Generator | None
    ) -> Tensor:
        boost_t = self._boost(step.clean_t, step.noisy_t)
        log_z = boost_t.log1p().to(logits.dtype).expand_as(x_t)

        def guess(logits: Tensor, x_t: Tensor, log_z: Tensor) -> Tensor:
            if not self.mixture:  # the joint form is the mixture of softmax(logits)·z
                logits = logits.scatter_add(-1, x_t[..., None], log_z[..., None])
            return categorical(logits, generator)

        # z ≥ 1, so a coin above `recent` keeps the token whatever x_0 is: toss before guessing.
        coin = uniforms(x_t, generator)
        x_0 = draw_where(coin < step.recent, guess, logits, x_t, log_z)
        hit = coin < step.recent / (1 + boost_t * (x_0 == x_t))
        noisy = uniforms(x_t, generator) < step.noisy_s
        return torch.where(hit, torch.where(noisy, self.noise(x_t, generator), x_0), x_t)

    def _boost(self, clean: Tensor, noisy: Tensor) -> Tensor:
        """K·clean / noisy. Callers treat noisy = 0 apart; 0 there keeps their gradients finite."""
        return torch.where(noisy > 0, self.K * clean / noisy, 0)
