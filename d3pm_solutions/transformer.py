"""Reference answers to the exercises of notebook 08: a transformer, its two losses and its loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

Network = Callable[[Tensor], Tensor]  # tokens (B, L) → logits (B, L, K)


def attention(q: Tensor, k: Tensor, v: Tensor, heads: int, causal: bool) -> Tensor:
    """Multi-head attention, (B, L, W), from queries, keys and values of that shape."""
    q, k, v = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (q, k, v))
    scores = q @ k.mT / q.shape[-1] ** 0.5
    if causal:
        future = torch.ones_like(scores, dtype=torch.bool).triu(1)
        scores = scores.masked_fill(future, -torch.inf)
    return (scores.softmax(-1) @ v).transpose(1, 2).flatten(2)


def transformer(net: Any, x: Tensor) -> Tensor:
    """Logits, (B, L, K), from tokens, (B, L), through the layers of `net`."""
    h = net.token(x) + net.position(torch.arange(x.shape[1], device=x.device))
    for block in net.blocks:
        h = h + block.attention(block.norm_1(h))
        h = h + block.down(F.gelu(block.up(block.norm_2(h))))
    return net.head(net.norm(h))


def next_token_nll(network: Network, x_0: Tensor, K: int) -> Tensor:
    """−log p(x_0) in nats, (B,), under a causal network that starts from the token K."""
    shown = F.pad(x_0[:, :-1], (1, 0), value=K)
    return F.cross_entropy(network(shown).mT, x_0, reduction="none").sum(-1)


def fit(
    network: nn.Module, loss_fn: Callable[[Any, Tensor], Tensor], batches: Tensor, lr: float
) -> np.ndarray:
    """Takes one step of Adam for each batch, and returns the loss that each step started from."""
    optimiser = torch.optim.Adam(network.parameters())
    losses = []
    for step, x_0 in enumerate(batches):
        optimiser.param_groups[0]["lr"] = lr * (1 - step / len(batches))
        loss = loss_fn(network, x_0).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
    return np.array(losses)
