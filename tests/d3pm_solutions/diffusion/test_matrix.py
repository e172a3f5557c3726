"""`MatrixD3PM` against the closed forms on their two chains, and against brute force on others."""

import itertools
import math

import numpy as np
import pytest
import torch

from course.checking import frequencies
from course.errors import InputError
from d3pm_solutions.diffusion import D3PM, MatrixD3PM
from d3pm_solutions.structured import gaussian_matrix
from tests.support import dense_torch

FORMS = pytest.mark.parametrize("form", ["mixture", "joint"])


def same(actual, expected, logits=None):
    torch.testing.assert_close(actual, expected.view_as(actual), rtol=1e-9, atol=1e-9)
    if logits is not None:
        weights = torch.arange(actual.numel()).double().cos()
        sums = (each.flatten() @ weights for each in (actual, expected))
        same(*(torch.autograd.grad(each, logits, retain_graph=True)[0] for each in sums))


def lopsided(T, S, zeros=0.0):
    generator = torch.Generator().manual_seed(S)
    Qs = torch.rand(T, S, S, generator=generator, dtype=torch.float64) ** 2
    Qs = Qs * (torch.rand(T, S, S, generator=generator) >= zeros) + 0.1 * torch.eye(S)
    return Qs / Qs.sum(-1, keepdim=True)


def problem(d, t, L=4):
    generator = torch.Generator().manual_seed(1)
    x_0 = torch.randint(d.K, (len(t), L), generator=generator)
    logits = 4 * torch.randn(*x_0.shape, d.K, dtype=torch.float64, generator=generator)
    return logits.requires_grad_(), x_0, d.corrupt(x_0, t, generator)


@FORMS
@pytest.mark.parametrize("chain", ["uniform", "absorbing"])
@pytest.mark.parametrize("betas", [[0.1, 0.3, 0.5, 1.0], [0.0, 0.3, 0.0, 1.0, 0.2], [1e-7, 0.6]])
def test_it_agrees_with_the_closed_forms(betas, chain, form):
    betas = torch.tensor(betas, dtype=torch.float64)
    closed = D3PM(3, betas, chain, form)
    d = MatrixD3PM(3, dense_torch.matrices(3, betas, chain), form=form)
    s, t = torch.combinations(torch.arange(d.T + 1)).T
    logits, x_0, x_t = problem(d, t)
    x_t[:, 0] = x_0[:, 0]  # a prompt is visible even where the chain has masked everything
    for jump in (s, None):
        same(*(each.reverse_probs(logits, x_t, t, jump) for each in (d, closed)), logits)
    logits, x_0, x_t = problem(d, t)
    for pair in zip(*(each.loss_terms(logits, x_0, x_t, t) for each in (d, closed)), strict=True):
        same(*pair, logits)
    if chain == "uniform" or 1 in betas:  # otherwise only the closed form's prior is all on MASK
        same(*(each.bound_terms(lambda x, t: logits, x_0)[:, -1] for each in (d, closed)))


@FORMS
@pytest.mark.parametrize(("K", "S", "zeros"), [(4, 4, 0), (3, 5, 0), (5, 5, 0.7), (128, 130, 0.5)])
def test_it_agrees_with_the_definitions_on_asymmetric_chains(K, S, zeros, form):
    Qs = lopsided(3, S, zeros)
    d = MatrixD3PM(K, Qs, form=form)
    s, t = torch.combinations(torch.arange(4)).T
    logits, x_0, x_t = problem(d, t)
    places = list(itertools.product(*map(range, x_0.shape)))
    steps = [dense_torch.reverse(Qs, logits[i], x_t[i], s[i[0]], t[i[0]], form) for i in places]
    same(d.reverse_probs(logits, x_t, t, s), torch.stack(steps), logits)
    terms = [dense_torch.kl_term(Qs, logits[i], x_0[i], x_t[i], t[i[0]], form) for i in places]
    same(d.loss_terms(logits, x_0, x_t, t)[0], torch.stack(terms), logits)


@pytest.mark.parametrize("prior", [None, [0.6, 0.1, 0.3]])
def test_the_bound_and_the_samples_of_one_token_are_those_of_all_its_paths(prior):
    Qs, n = lopsided(2, 3), 40_000
    d, generator = MatrixD3PM(2, Qs, prior), torch.Generator().manual_seed(0)
    start = torch.tensor(prior).double() if prior else (Qs[0] @ Qs[1])[:2].mean(0)
    table = torch.randn(3, 3, 2, dtype=torch.float64, generator=generator)
    P = {
        t: torch.stack(
            [dense_torch.reverse(Qs, table[t, x], x, t - 1, t, "mixture") for x in range(3)]
        )
        for t in (1, 2)
    }
    bound = 0
    for x_1, x_2 in itertools.product(range(3), repeat=2):
        q = Qs[0, 1, x_1] * Qs[1, x_1, x_2]
        bound += q * math.log(q / (start[x_2] * P[2][x_2, x_1] * P[1][x_1, 1]))

    def denoiser(x, t):
        return table[t[:, None], x]

    estimates = d.bound(denoiser, torch.ones(n, 1, dtype=torch.long), generator)
    assert abs(estimates.mean() - bound) < 4 * estimates.std() / n**0.5
    law, drawn = (start @ P[2] @ P[1]).numpy(), d.sample(denoiser, (n, 1), generator=generator)
    assert frequencies.misfit(frequencies.count(drawn.numpy(), law), law) is None


@pytest.mark.parametrize("beta", [1e-4, 0.3])
def test_float32_stays_finite_with_tiny_chances_and_huge_logits(beta):
    d = MatrixD3PM(32, [gaussian_matrix(beta, 32)] * 6)
    t = torch.arange(1, 7)
    logits, x_0, x_t = problem(d, t, L=50)
    wide = d.loss_terms(logits, x_0, x_t, t)[0]
    narrow = d.loss_terms(logits.float(), x_0, x_t, t)[0]
    torch.testing.assert_close(narrow, wide.float(), atol=1e-4, rtol=1e-4)
    kl = d.loss_terms(50 * logits.float(), x_0, x_t, t)[0]
    assert kl.isfinite().all()
    assert torch.autograd.grad(kl.sum(), logits)[0].isfinite().all()


def test_a_loss_leaves_nothing_on_the_cpu():
    d, x_0 = MatrixD3PM(3, lopsided(2, 4)), torch.zeros(2, 5, dtype=torch.long, device="meta")
    t, logits = x_0[:, 0] + 1, torch.zeros(2, 5, 3, device="meta")
    assert d.loss_terms(logits, x_0, d.corrupt(x_0, t), t)[0].is_meta


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((3, lopsided(2, 3).mT), r"Qs\[0, 0\] adds up to"),
        ((2, [[[1.5, -0.5], [0, 1]]]), r"Qs\[0, 0, 1\] is -0.5"),
        ((2, np.full((1, 2, 2), np.nan)), "is nan"),
        ((3, torch.eye(3)), r"shape \(T, S, S\)"),
        ((4, lopsided(2, 3)), "S ≥ 4"),
        ((2, "uniform"), "array of numbers"),
        ((2, torch.ones(1).expand(1000, 50_000, 50_000)), "too large.*GB of memory"),
        ((3, lopsided(2, 3), [0.5, 0.5]), "prior must have shape"),
        ((3, lopsided(2, 3), [0.5, 0.5, 0.5]), "prior adds up to 1.5"),
        ((3, lopsided(2, 3), None, "both"), "form must be"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        MatrixD3PM(*arguments)
