"""Reference answers to the exercises of notebook 10: masked diffusion's losses and samplers.

MASK is K. A network maps tokens (B, L) to logits (B, L, K), and is not told the time.
"""

from itertools import permutations

import torch
import torch.nn.functional as F
from torch import Generator, Tensor

from course.draws import pick
from d3pm_solutions.transformer import Network


def any_order_loss(network: Network, x_0: Tensor, K: int) -> Tensor:
    """The mean, over all orders of revealing its tokens, of each sequence's loss in nats, (B,)."""
    losses = []
    for order in permutations(range(x_0.shape[1])):
        x, costs = torch.full_like(x_0, K), []
        for i in order:
            costs.append(F.cross_entropy(network(x)[:, i], x_0[:, i], reduction="none"))
            x[:, i] = x_0[:, i]
        losses.append(torch.stack(costs).sum(0))
    return torch.stack(losses).mean(0)


def response_loss(
    network: Network, x_0: Tensor, prompt_lengths: Tensor, t: Tensor, coins: Tensor, K: int
) -> Tensor:
    """An unbiased estimate of the bound on −log p(response | prompt) in nats, (B,)."""
    in_response = torch.arange(x_0.shape[1], device=x_0.device) >= prompt_lengths[:, None]
    masked = in_response & (coins < t[:, None])
    cross_entropy = F.cross_entropy(network(x_0.masked_fill(masked, K)).mT, x_0, reduction="none")
    return (cross_entropy * masked).sum(-1) / t


def highest(scores: Tensor, allowed: Tensor, counts: Tensor) -> Tensor:
    """Booleans, (B, L): in row b, the counts[b] allowed positions that have the highest scores."""
    order = scores.masked_fill(~allowed, -torch.inf).argsort(-1, descending=True)
    return order.argsort(-1) < counts[:, None]


def sample_fixed_count(
    network: Network, x: Tensor, K: int, steps: int, generator: Generator
) -> Tensor:
    """Fills the MASKs of x, (B, L), in `steps` rounds, at positions that are chosen at random."""
    for rounds_left in range(steps, 0, -1):
        masked = x == K
        guess = pick(network(x).softmax(-1), generator)
        luck = torch.rand(x.shape, generator=generator, device=x.device)
        counts = (masked.sum(-1) / rounds_left).ceil()
        x = torch.where(highest(luck, masked, counts), guess, x)
    return x


def sample_by_confidence(
    network: Network, x: Tensor, K: int, steps: int, generator: Generator
) -> Tensor:
    """The same, but each round keeps the drawn tokens that had the highest probabilities."""
    for rounds_left in range(steps, 0, -1):
        masked, probs = x == K, network(x).softmax(-1)
        guess = pick(probs, generator)
        confidence = probs.gather(-1, guess[..., None])[..., 0]
        counts = (masked.sum(-1) / rounds_left).ceil()
        x = torch.where(highest(confidence, masked, counts), guess, x)
    return x


def sample_in_blocks(
    network: Network, x: Tensor, K: int, block: int, steps: int, generator: Generator
) -> Tensor:
    """Fills `block` positions at a time, from left to right, each block in `steps` rounds."""
    positions = torch.arange(x.shape[1], device=x.device)
    for start in range(0, x.shape[1], block):
        for rounds_left in range(steps, 0, -1):
            allowed = (x == K) & (positions < start + block)
            guess = pick(network(x).softmax(-1), generator)
            luck = torch.rand(x.shape, generator=generator, device=x.device)
            counts = (allowed.sum(-1) / rounds_left).ceil()
            x = torch.where(highest(luck, allowed, counts), guess, x)
    return x
