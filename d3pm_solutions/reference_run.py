"""`D3PM` in the form that the kit's training loop and gallery take."""

from itertools import pairwise

import torch
from torch import Generator, Tensor

from course.training.objective import Denoiser, Objective, Sampler
from d3pm_solutions.diffusion import D3PM, schedule


def objective(chain: str, K: int, T: int) -> Objective:
    """The bound itself, with no auxiliary term, under the kit's schedule."""
    process = D3PM(K, schedule("inverse", T), chain)

    def corrupt(
        x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
    ) -> Tensor:
        return process.corrupt(x_0, t, generator)

    def loss(denoiser: Denoiser, x_0: Tensor, x_t: Tensor, t: Tensor, alpha_bars: Tensor) -> Tensor:
        kl, _cross_entropy = process.loss_terms(denoiser(x_t, t), x_0, x_t, t)
        return T * kl.sum(-1)

    return Objective(chain, corrupt, loss)


def sampler(chain: str) -> Sampler:
    """Unlike `D3PM.sample`, it starts from a given x_T, which may hold a prompt."""

    def sample(
        denoiser: Denoiser,
        x_T: Tensor,
        K: int,
        alpha_bars: Tensor,
        times: list[int],
        generator: Generator,
    ) -> Tensor:
        process = D3PM(K, schedule("inverse", len(alpha_bars) - 1), chain)
        x_t, ones = x_T, torch.ones_like(x_T[:, 0])
        for t, s in pairwise(times):
            x_t = process.reverse_sample(
                denoiser(x_t, t * ones), x_t, t * ones, s * ones, generator
            )
        return x_t

    return sample
