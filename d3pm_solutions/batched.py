"""Reference answers to the PyTorch exercises of notebooks 06 and 07.

Tokens are (B, L), times (B,) in 1..T, and logits (B, L, K). `alpha_bars` is ᾱ_0..ᾱ_T, (T+1,),
and falls strictly from ᾱ_0 = 1. `d3pm_solutions.diffusion` has faster forms that need no such
promise.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Generator, Tensor

from course.draws import pick

Denoiser = Callable[[Tensor, Tensor], Tensor]


def corrupt_batch(
    x_0: Tensor, t: Tensor, alpha_bars: Tensor, K: int, chain: str, generator: Generator
) -> Tensor:
    """A draw of x_t, (B, L), from tokens x_0, (B, L), each sequence at its own time t, (B,)."""
    alpha_bar = alpha_bars[t][:, None]
    keep = torch.rand(x_0.shape, generator=generator, device=x_0.device) < alpha_bar
    if chain == "uniform":
        noise = torch.randint(K, x_0.shape, generator=generator, device=x_0.device)
    else:
        noise = torch.full_like(x_0, K)
    return torch.where(keep, x_0, noise)


def reverse_probs(logits: Tensor, x_t: Tensor, t: Tensor, alpha_bars: Tensor, chain: str) -> Tensor:
    """The mixture p(x_{t-1} | x_t) at every position, (B, L, S), from logits (B, L, K)."""
    K = logits.shape[-1]
    p_x0 = logits.softmax(-1)
    alpha_bar = alpha_bars[t][:, None, None]
    alpha_bar_prev = alpha_bars[t - 1][:, None, None]

    if chain == "absorbing":
        unmask = (alpha_bar_prev - alpha_bar) / (1 - alpha_bar)
        from_mask = unmask * F.pad(p_x0, (0, 1))
        from_mask[..., K:] = 1 - unmask
        return torch.where(x_t[..., None] == K, from_mask, F.one_hot(x_t, K + 1))

    here = F.one_hot(x_t, K)
    alpha = alpha_bar / alpha_bar_prev
    likelihood = alpha * here + (1 - alpha) / K
    w = p_x0 / (alpha_bar * here + (1 - alpha_bar) / K)
    return likelihood * (alpha_bar_prev * w + (1 - alpha_bar_prev) / K * w.sum(-1, keepdim=True))


def hybrid_loss(
    logits: Tensor, x_0: Tensor, x_t: Tensor, t: Tensor, alpha_bars: Tensor, lam: float
) -> Tensor:
    """The uniform chain's T·Σ KL + lam·Σ cross-entropy for each sequence, (B,), in nats."""
    T = len(alpha_bars) - 1
    # The posterior is the reverse step of a network that is certain of the true x_0.
    certain = F.one_hot(x_0, logits.shape[-1]).to(logits.dtype).log()
    q = reverse_probs(certain, x_t, t, alpha_bars, "uniform")
    p = reverse_probs(logits, x_t, t, alpha_bars, "uniform")
    kl = (torch.xlogy(q, q) - torch.xlogy(q, p)).sum(-1)
    cross_entropy = F.cross_entropy(logits.transpose(1, 2), x_0, reduction="none")
    return T * kl.sum(-1) + lam * cross_entropy.sum(-1)


def absorbing_loss(
    denoiser: Denoiser, x_0: Tensor, x_t: Tensor, t: Tensor, alpha_bars: Tensor
) -> Tensor:
    """An unbiased estimate of each sequence's −ELBO from one time t, (B,), in nats."""
    T = len(alpha_bars) - 1
    logits = denoiser(x_t, t)
    masked = x_t == logits.shape[-1]
    cross_entropy = F.cross_entropy(logits.transpose(1, 2), x_0, reduction="none")
    unmask = (alpha_bars[t - 1] - alpha_bars[t]) / (1 - alpha_bars[t])
    return T * unmask * (cross_entropy * masked).sum(-1)


def sample(
    denoiser: Denoiser,
    x_T: Tensor,
    K: int,
    alpha_bars: Tensor,
    times: list[int],
    generator: Generator,
) -> Tensor:
    """Fill in the MASKs of x_T, (B, L), jumping back through `times`, which run from T to 0."""
    x_t = x_T
    for t, s in pairwise(times):
        logits = denoiser(x_t, torch.full((len(x_t),), t, device=x_t.device))
        guess = pick(logits.softmax(-1), generator)
        unmask = (alpha_bars[s] - alpha_bars[t]) / (1 - alpha_bars[t])
        coin = torch.rand(x_t.shape, generator=generator, device=x_t.device) < unmask
        x_t = torch.where((x_t == K) & coin, guess, x_t)
    return x_t
