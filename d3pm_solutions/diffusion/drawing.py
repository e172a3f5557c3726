"""Coins and categorical draws that stay fair when the probabilities are tiny."""

import torch
from torch import Generator, Tensor


def widest_float(device: torch.device) -> torch.dtype:
    """float64, except on Apple's MPS, which has none."""
    return torch.float32 if device.type == "mps" else torch.float64


def uniforms(like: Tensor, generator: Generator | None) -> Tensor:
    """A number in [0, 1) for each entry of `like`. In float32 they would lie 6e-8 apart."""
    dtype = widest_float(like.device)
    return torch.rand(like.shape, dtype=dtype, device=like.device, generator=generator)


def any_tokens(like: Tensor, K: int, generator: Generator | None) -> Tensor:
    """A uniformly random token for each entry of `like`."""
    return torch.randint(K, like.shape, device=like.device, generator=generator)


def guesses(logits: Tensor, needed: Tensor, generator: Generator | None) -> Tensor:
    """A draw from softmax(logits) at each position, (B, L); arbitrary where it is not `needed`."""
    # A short step needs few guesses, but finding out which ones would stall an accelerator.
    if not logits.is_cpu or needed.all():
        return _categorical(logits, generator)
    drawn = torch.zeros_like(needed, dtype=torch.long)
    drawn[needed] = _categorical(logits[needed], generator)
    return drawn


def _categorical(logits: Tensor, generator: Generator | None) -> Tensor:
    """Invert the cumulative distribution: one random number a draw, where Gumbel noise takes K."""
    cumulative = logits.softmax(-1).to(widest_float(logits.device)).cumsum_(-1)
    total = cumulative[..., -1:]
    # The point lies in (0, total], so it can select neither a token of probability 0 nor token K.
    point = (1 - uniforms(total, generator)) * total
    return torch.searchsorted(cumulative, point).squeeze(-1)
