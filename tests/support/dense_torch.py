"""D3PM from its definitions, with every matrix written out: slow, differentiable and plain."""

import torch


def matrices(K, betas, chain):
    S = K + (chain == "absorbing")
    eye = torch.eye(S, dtype=torch.float64)
    noise = eye[K].expand(S, S) if chain == "absorbing" else torch.full_like(eye, 1 / K)
    return [(1 - beta) * eye + beta * noise for beta in betas.double()]


def product(Qs, s, t):
    """Q_{s+1} ⋯ Q_t."""
    result = torch.eye(len(Qs[0]), dtype=torch.float64)
    for Q in Qs[s:t]:
        result = result @ Q
    return result


def joint(Qs, K, x_t, s, t):
    """q(x_s, x_t | x_0), with a row for each x_0."""
    return product(Qs, 0, s)[:K] * product(Qs, s, t)[:, x_t]


def reverse(Qs, logits, x_t, s, t, form):
    """p(x_s | x_t) for one token."""
    table, p = joint(Qs, len(logits), x_t, s, t), logits.softmax(-1)
    if form == "mixture":
        possible = table.sum(-1) > 0
        table, p = table[possible] / table[possible].sum(-1, keepdim=True), p[possible]
    return p @ table / (p @ table).sum()


def kl_term(Qs, logits, x_0, x_t, t, form):
    """L_{t-1} for one token."""
    q = joint(Qs, len(logits), x_t, t - 1, t)[x_0]
    q, p = q / q.sum(), reverse(Qs, logits, x_t, t - 1, t, form)
    return (q[q > 0] * (q[q > 0] / p[q > 0]).log()).sum()
