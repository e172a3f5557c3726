"""Right answers to the PyTorch exercises, each written unlike the reference."""

import itertools
import warnings

import torch
import torch.nn.functional as F

from d3pm_solutions import batched
from d3pm_solutions.diffusion import D3PM
from tests.support import dense_torch


def betas_of(alpha_bars):
    alpha_bars = alpha_bars.double()
    return 1 - alpha_bars[1:] / alpha_bars[:-1]


def in_float32(function):
    def answer(*args):
        return function(*(a.float() if getattr(a, "dtype", 0) == torch.double else a for a in args))

    return answer


def noisy(function):
    def answer(*args):
        print("here")
        warnings.warn("careful", stacklevel=1)
        return function(*args)

    return answer


def corrupt_a_copy(x_0, t, alpha_bars, K, chain, generator):
    x_t = x_0.clone()
    for b, row in enumerate(x_t):
        hit = torch.bernoulli((1 - alpha_bars[t[b]]).expand(len(row)), generator=generator).bool()
        count = int(hit.sum())
        row[hit] = torch.randint(0, K, (count,), generator=generator) if chain == "uniform" else K
    return x_t


def corrupt_by_multinomial(x_0, t, alpha_bars, K, chain, generator):
    S = K + (chain == "absorbing")
    noise = torch.eye(S)[K] if chain == "absorbing" else 1 / K
    keep = alpha_bars[t].view(-1, 1, 1)
    rows = keep * F.one_hot(x_0, S) + (1 - keep) * noise
    return torch.multinomial(rows.view(-1, S), 1, generator=generator).view_as(x_0).int()


def corrupt_with_one_number(x_0, t, alpha_bars, K, chain, generator):
    u = torch.rand(x_0.shape, dtype=torch.double, generator=generator)
    lost = 1 - alpha_bars[t].unsqueeze(1)
    return torch.where(u < lost, (u / lost * K).long() if chain == "uniform" else K, x_0)


def reverse_by_the_library(logits, x_t, t, alpha_bars, chain):
    return D3PM(logits.shape[-1], betas_of(alpha_bars), chain).reverse_probs(logits, x_t, t)


def reverse_by_candidates(logits, x_t, t, alpha_bars, chain):
    """One posterior at a time, which is slow but never holds a matrix."""
    B, L, K = logits.shape
    states = torch.arange(K + (chain == "absorbing"))
    noise = (states == K).double() if chain == "absorbing" else torch.ones(K).double() / K
    result = logits.new_zeros(B, L, len(states))
    for b, i in itertools.product(range(B), range(L)):
        now, prev = alpha_bars[t[b]], alpha_bars[t[b] - 1]
        column = now / prev * (states == x_t[b, i]) + (1 - now / prev) * noise[x_t[b, i]]
        for candidate, belief in enumerate(logits[b, i].softmax(0)):
            joint = column * (prev * (states == candidate) + (1 - prev) * noise)
            if joint.sum() > 0:
                result[b, i] += belief * joint / joint.sum()
    return result / result.sum(-1, keepdim=True)


def hybrid_by_the_library(logits, x_0, x_t, t, alpha_bars, lam):
    d = D3PM(logits.shape[-1], betas_of(alpha_bars), "uniform")
    kl, cross_entropy = d.loss_terms(logits, x_0, x_t, t)
    return (d.T * kl + lam * cross_entropy).sum(1)


def hybrid_by_matrices(logits, x_0, x_t, t, alpha_bars, lam):
    Qs = dense_torch.matrices(logits.shape[-1], betas_of(alpha_bars), "uniform")
    losses = [0] * len(t)
    for b, i in itertools.product(*map(range, x_0.shape)):
        scores = logits[b, i].double()
        kl = dense_torch.kl_term(Qs, scores, x_0[b, i], x_t[b, i], t[b], "mixture")
        losses[b] += len(Qs) * kl - lam * scores.softmax(0)[x_0[b, i]].log()
    return torch.stack(losses)


def hybrid_by_kl_div(logits, x_0, x_t, t, alpha_bars, lam):
    certain = 1e4 * F.one_hot(x_0, logits.shape[-1]).float()
    q, p = (batched.reverse_probs(x, x_t, t, alpha_bars, "uniform") for x in (certain, logits))
    kl = F.kl_div(p.log(), q, reduction="none").sum((1, 2))
    log_p_x0 = logits.log_softmax(2).gather(2, x_0.unsqueeze(2))
    return (alpha_bars.numel() - 1) * kl - lam * log_p_x0.sum((1, 2))


def absorbing_by_ignore_index(denoiser, x_0, x_t, t, alpha_bars):
    logits, targets = denoiser(x_t, t), x_0.masked_fill(x_t == x_0, -100)
    terms = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none")
    weights = 1 - (1 - alpha_bars[:-1]) / (1 - alpha_bars[1:])
    return len(weights) * weights[t - 1] * terms.view_as(x_0).sum(1)


def absorbing_by_kl(denoiser, x_0, x_t, t, alpha_bars):
    logits = denoiser(x_t, t).double()
    Qs = dense_torch.matrices(logits.shape[-1], betas_of(alpha_bars), "absorbing")
    terms = [
        dense_torch.kl_term(Qs, logits[b, i], x_0[b, i], x_t[b, i], t[b], "mixture")
        for b, i in itertools.product(*map(range, x_0.shape))
    ]
    return len(Qs) * torch.stack(terms).view_as(x_0).sum(1)


def sample_by_the_library(denoiser, x_T, K, alpha_bars, times, generator):
    d, x = D3PM(K, betas_of(alpha_bars), "absorbing"), x_T
    for pair in itertools.pairwise(times):
        t, s = (torch.tensor([time] * len(x)) for time in pair)
        x = d.reverse_sample(denoiser(x, t), x, t, s, generator)
    return x


@torch.no_grad()
def sample_by_gumbel(denoiser, x_T, K, alpha_bars, times, generator):
    x = x_T.clone()
    for i in range(1, len(times)):
        stay = (1 - alpha_bars[times[i]]) / (1 - alpha_bars[times[i - 1]])
        chosen = (x == K) & (torch.rand(x.shape, generator=generator) >= stay)
        logits = denoiser(x, x.new_full([len(x)], times[i - 1]))[chosen]
        x[chosen] = (logits - (-torch.rand(logits.shape, generator=generator).log()).log()).argmax(
            -1
        )
    return x


def sample_by_planning(denoiser, x_T, K, alpha_bars, times, generator):
    """Each position draws once, to fix the time at which it will be unmasked."""
    x, u = x_T, torch.rand(x_T.shape, generator=generator)
    for t, s in itertools.pairwise(times):
        logits = denoiser(x, torch.tensor(t).expand(len(x)))
        waits = torch.empty_like(logits).exponential_(generator=generator)
        guess = (waits / logits.softmax(-1)).argmin(-1)
        x = guess.where((x == K) & (u < alpha_bars[s]), x)
    return x


OTHER_WAYS = {
    "corrupt_batch": [corrupt_a_copy, corrupt_by_multinomial, corrupt_with_one_number],
    "reverse_probs": [reverse_by_the_library, reverse_by_candidates],
    "hybrid_loss": [hybrid_by_the_library, hybrid_by_matrices, hybrid_by_kl_div],
    "absorbing_loss": [absorbing_by_ignore_index, absorbing_by_kl],
    "sample": [sample_by_the_library, sample_by_gumbel, sample_by_planning],
}

RIGHT = {
    name: [*ways, noisy(in_float32(getattr(batched, name)))] for name, ways in OTHER_WAYS.items()
}
