"""Reference answers for one token, with dense matrices (notebooks 00 to 05).

Tokens are 0..K-1, and the absorbing chain adds MASK = K; S is the number of states. Distributions
are rows, `Q[i, j]` is q(next = j | now = i), and `Qs[t - 1]` is Q_t.
"""

import numpy as np


def forecast(today: int, Q: np.ndarray, days: int) -> np.ndarray:
    """The distribution (S,) of the state, `days` steps after the state `today`."""
    p = np.eye(len(Q))[today]
    for _ in range(days):
        p = p @ Q
    return p


def uniform_matrix(beta: float, K: int) -> np.ndarray:
    """Q_t (K, K): with probability beta, the token is redrawn from all K."""
    return (1 - beta) * np.eye(K) + beta * np.ones((K, K)) / K


def absorbing_matrix(beta: float, K: int) -> np.ndarray:
    """Q_t (K+1, K+1): with probability beta, the token becomes MASK."""
    Q = (1 - beta) * np.eye(K + 1)
    Q[:, K] += beta
    return Q


def marginal(x_0: int, Qs: np.ndarray) -> np.ndarray:
    """q(x_t | x_0), (S,), after all the steps in Qs (t, S, S)."""
    p = np.eye(Qs.shape[1])[x_0]
    for Q_t in Qs:
        p = p @ Q_t
    return p


def simulate(x_0: int, Qs: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """n independent paths x_0..x_t, as integers (n, t+1)."""
    paths = np.full((n, len(Qs) + 1), x_0)
    for t, Q_t in enumerate(Qs, start=1):
        for state, row in enumerate(Q_t):
            here = paths[:, t - 1] == state
            paths[here, t] = rng.choice(len(row), size=here.sum(), p=row)
    return paths


def alpha_bars(betas: np.ndarray) -> np.ndarray:
    """ᾱ_0..ᾱ_T, (T+1,): the chance of being untouched after t steps."""
    return np.concatenate([[1.0], np.cumprod(1 - betas)])


def uniform_qbar(alpha_bar: float, K: int) -> np.ndarray:
    """Q̄_t (K, K) of the uniform chain."""
    J = np.ones((K, K)) / K
    return alpha_bar * np.eye(K) + (1 - alpha_bar) * J


def absorbing_qbar(alpha_bar: float, K: int) -> np.ndarray:
    """Q̄_t (K+1, K+1) of the absorbing chain."""
    Qbar = alpha_bar * np.eye(K + 1)
    Qbar[:, K] += 1 - alpha_bar
    return Qbar


def corrupt(
    x_0: np.ndarray, alpha_bar: float, K: int, chain: str, rng: np.random.Generator
) -> np.ndarray:
    """One draw of x_t from q(x_t | x_0), independently at each position of x_0."""
    untouched = rng.random(x_0.shape) < alpha_bar
    noise = rng.integers(K, size=x_0.shape) if chain == "uniform" else K
    return np.where(untouched, x_0, noise)


def posterior(x_t: int, x_0: int, Q_t: np.ndarray, Qbar_prev: np.ndarray) -> np.ndarray:
    """q(x_{t-1} | x_t, x_0), (S,), for a pair that is possible."""
    joint = Q_t[:, x_t] * Qbar_prev[x_0]
    return joint / joint.sum()


def unmask_probability(alpha_bar_prev: float, alpha_bar: float) -> float:
    """The chance that a MASK at t was still x_0 at t-1."""
    return (alpha_bar_prev - alpha_bar) / (1 - alpha_bar)


def kl(q: np.ndarray, p: np.ndarray) -> float:
    """KL(q ‖ p) in nats, with 0·log 0 = 0."""
    possible = q > 0
    with np.errstate(divide="ignore"):  # q/0 is inf, and so is the right answer
        return float(np.sum(q[possible] * np.log(q[possible] / p[possible])))


def elbo_terms(x_0: int, Qs: np.ndarray, Ps: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """L_0..L_T, (T+1,), where `Ps[t-1][j, i]` is p(x_{t-1} = i | x_t = j)."""
    terms = []
    q_prev = np.eye(len(prior))[x_0]
    for Q_t, P_t in zip(Qs, Ps, strict=True):
        q_t = q_prev @ Q_t
        # At t = 1 the posterior is one-hot at x_0, so its KL is -log p(x_0 | x_1): that is L_0.
        term = 0.0
        for x_t in np.flatnonzero(q_t):
            term += q_t[x_t] * kl(Q_t[:, x_t] * q_prev / q_t[x_t], P_t[x_t])
        terms.append(term)
        q_prev = q_t
    return np.array([*terms, kl(q_prev, prior)])


def exact_nll(x_0: int, Ps: np.ndarray, prior: np.ndarray) -> float:
    """-log p(x_0) in nats, with the model run from x_T down to x_0."""
    p = prior
    for P_t in Ps[::-1]:
        p = p @ P_t
    with np.errstate(divide="ignore"):
        return float(-np.log(p[x_0]))


def reverse_step(x_t: int, p_x0: np.ndarray, Q_t: np.ndarray, Qbar_prev: np.ndarray) -> np.ndarray:
    """p(x_{t-1} | x_t), (S,): the posteriors of the K candidates for x_0, mixed by p_x0."""
    joint = Qbar_prev[: len(p_x0)] * Q_t[:, x_t]  # [candidate, x_{t-1}]
    reach = joint.sum(axis=1)  # q(x_t | candidate)
    possible = reach > 0
    weights = p_x0[possible] / p_x0[possible].sum()
    return weights @ (joint[possible] / reach[possible, None])


def jump_posterior(x_t: int, x_0: int, Qs: np.ndarray, s: int, t: int) -> np.ndarray:
    """q(x_s | x_t, x_0), (S,), for 0 ≤ s < t ≤ len(Qs)."""
    Qbar_s = Q_jump = np.eye(Qs.shape[1])
    for Q in Qs[:s]:
        Qbar_s = Qbar_s @ Q
    for Q in Qs[s:t]:
        Q_jump = Q_jump @ Q
    joint = Q_jump[:, x_t] * Qbar_s[x_0]
    return joint / joint.sum()
