"""Two tokens of three kinds: small enough to sum over every path of the chain."""

import itertools
import math

import pytest
import torch

from d3pm_solutions.diffusion import D3PM, schedule
from tests.support import dense_torch

K, N = 3, 20_000
MODELS = [
    ("uniform", "mixture", [0.2, 0.3, 0.1]),  # ᾱ_T is far from 0, so that L_T matters
    ("uniform", "joint", [0.2, 0.5, 1]),
    ("absorbing", "mixture", [1 / 3, 1 / 2, 1]),
]


class Tiny:
    """A random denoiser, and its model as a Markov chain on whole sequences."""

    def __init__(self, chain, form, betas):
        self.d = D3PM(K, torch.tensor(betas, dtype=torch.float64), chain, form)
        self.generator = torch.Generator().manual_seed(0)
        Qs = dense_torch.matrices(K, self.d.betas, chain)
        self.S = S = len(Qs[0])
        self.table = torch.randn(4, S, S, 2, K, dtype=torch.float64, generator=self.generator)
        self.Qs = [torch.kron(Q, Q) for Q in Qs]

        def row(t, x):
            p = [
                dense_torch.reverse(Qs, self.table[t, *x, i], x[i], t - 1, t, form) for i in (0, 1)
            ]
            return torch.kron(*p)

        pairs = list(itertools.product(range(S), repeat=2))
        # A state that the chain cannot be in has no reverse step, and is never visited.
        self.Ps = [torch.stack([row(t, x) for x in pairs]).nan_to_num() for t in (1, 2, 3)]
        end = dense_torch.matrices(K, torch.ones(1), chain)[0][0]
        self.prior = torch.kron(end, end)
        self.law = self.prior @ self.Ps[2] @ self.Ps[1] @ self.Ps[0]

    def __call__(self, x_t, t):
        return self.table[t, x_t[:, 0], x_t[:, 1]]

    def minus_elbo(self, x_0):
        """E_q[log q(path | x_0) − log p(path)]."""
        Qs, Ps, total = [Q.tolist() for Q in self.Qs], [P.tolist() for P in self.Ps], 0
        for path in itertools.product([x_0], *[range(self.S**2)] * 3):
            if q := math.prod(Qs[t][path[t]][path[t + 1]] for t in range(3)):
                p = self.prior[path[3]] * math.prod(Ps[t][path[t + 1]][path[t]] for t in range(3))
                total += q * math.log(q / p)
        return total


@pytest.mark.parametrize("model", MODELS)
def test_bound_is_the_elbo_and_lies_above_the_exact_likelihood(model):
    tiny = Tiny(*model)
    bounds = tiny.d.bound(tiny, torch.tensor([2, 1]).expand(N, 2), tiny.generator)
    error, x_0 = 5 * bounds.std() / N**0.5, 2 * tiny.S + 1
    assert abs(bounds.mean() - tiny.minus_elbo(x_0)) < error < 0.1
    assert bounds.mean() - error > -tiny.law[x_0].log()


@pytest.mark.parametrize("model", MODELS)
def test_sample_follows_the_exact_likelihood(model):
    tiny = Tiny(*model)
    x = tiny.d.sample(tiny, (N, 2), generator=tiny.generator)
    shares = (x[:, 0] * tiny.S + x[:, 1]).bincount(minlength=tiny.S**2) / N
    assert ((shares - tiny.law).abs() <= 5 * (tiny.law / N).sqrt()).all()


def test_a_token_that_may_survive_makes_the_absorbing_bound_infinite():
    d = D3PM(K, schedule("linear", 30), "absorbing")
    terms = d.bound_terms(lambda x, t: torch.zeros(1, 2, K), torch.tensor([[0, 1]]))
    assert terms.isinf().tolist() == [[False] * 30 + [True]]
