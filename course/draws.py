"""Draws tokens in PyTorch, and never one whose probability is 0."""

import torch
from torch import Generator, Tensor


def pick(probs: Tensor, generator: Generator | None = None) -> Tensor:
    """One token from each distribution along the last axis: (B, L, K) gives (B, L)."""
    drawn = torch.multinomial(probs.reshape(-1, probs.shape[-1]), 1, generator=generator)
    return possible(drawn.view(probs.shape[:-1]), probs)


def possible(drawn: Tensor, probs: Tensor) -> Tensor:
    """The tokens that were drawn, with the likeliest in place of any whose probability is 0.

    On Apple's GPUs, `multinomial` picks each such token about once in 30 million draws. That is
    too seldom to bend a distribution, and often enough to make a long run's loss NaN.
    """
    chances = probs.gather(-1, drawn[..., None])[..., 0]
    return torch.where(chances > 0, drawn, probs.argmax(-1))
