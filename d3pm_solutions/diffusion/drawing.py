"""Coins and categorical draws that stay fair when the probabilities are tiny."""

from collections.abc import Callable

import torch
from torch import Generator, Tensor

from course.draws import possible

LOGITS_A_PIECE = 2**18  # so that a piece stays in the cache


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


def draw_where(
    needed: Tensor, draw: Callable[..., Tensor], logits: Tensor, *more: Tensor
) -> Tensor:
    """`draw(logits, *more)`, (B, L), at the positions that are `needed`; any token elsewhere.

    Most tokens sit out a short step, and the CPU skips them.
    """
    if not logits.is_cpu:
        return draw(logits, *more)  # finding the needed positions would stall the device
    rows = [tensor.flatten(0, 1) for tensor in (logits, *more)]
    drawn = needed.new_zeros(needed.numel(), dtype=torch.long)
    for piece in needed.flatten().nonzero()[:, 0].split(1 + LOGITS_A_PIECE // logits.shape[-1]):
        drawn[piece] = draw(*(tensor.index_select(0, piece) for tensor in rows))
    return drawn.view_as(needed)


def categorical(logits: Tensor, generator: Generator | None) -> Tensor:
    """A draw from softmax(logits)."""
    return weighted(logits.softmax(-1), generator)


def weighted(probs: Tensor, generator: Generator | None) -> Tensor:
    """A draw from each row, by inverting its running sum with one random number."""
    cumulative = probs.cumsum(-1, dtype=widest_float(probs.device))
    total = cumulative[..., -1:]
    # The point lies in (0, total], so it can select neither a token of probability 0 nor token K.
    point = (1 - uniforms(total, generator)) * total
    drawn = torch.searchsorted(cumulative, point).squeeze(-1)
    if probs.is_cpu:
        return drawn
    # A GPU adds in parallel, so rounding can make its running sum rise across a probability of 0.
    return possible(drawn.clamp(max=probs.shape[-1] - 1), probs)
