"""The schedules, and the errors for bad arguments."""

import re

import pytest
import torch
from torch import tensor

from course.errors import InputError
from d3pm_solutions.diffusion import D3PM, schedule


@pytest.mark.parametrize("name", ["cosine", "linear", "inverse"])
@pytest.mark.parametrize("T", [1, 2, 19, 1000])
def test_a_schedule_rises_and_ends_in_noise(name, T):
    betas = schedule(name, T)
    assert betas.shape == (T,)
    assert betas[0] > 0
    assert (betas.diff() >= 0).all()
    assert D3PM(2, betas, "uniform").alpha_bars[T] <= (5e-5 if name == "linear" else 0)


def test_known_values():
    d = D3PM(2, schedule("inverse", 4).float(), "absorbing")
    torch.testing.assert_close(d.alpha_bars, tensor([1, 0.75, 0.5, 0.25, 0]))
    assert schedule("linear", 1000)[[0, -1]].tolist() == pytest.approx([1e-4, 0.02])
    assert schedule("cosine", 1000)[0] == pytest.approx(2.06e-5, rel=0.01)


def test_the_two_forms_on_a_worked_example():
    arguments = tensor([[[0.7, 0.2, 0.1]]]).log(), tensor([[0]]), tensor([3])
    for form, expected in [
        ("mixture", [0.755064, 0.145461, 0.099475]),
        ("joint", [0.838223, 0.092586, 0.069192]),
    ]:
        probs = D3PM(3, tensor([0.1, 0.3, 0.5]), "uniform", form).reverse_probs(*arguments)
        assert probs.flatten().tolist() == pytest.approx(expected, abs=1e-6)


BETAS = tensor([0.5, 1])
U, A = D3PM(3, BETAS, "uniform"), D3PM(3, BETAS, "absorbing")
X, T, LOGITS = tensor([[0, 2]]), tensor([2]), torch.zeros(1, 2, 3)
BAD = {
    "or \"inverse\", not 'cos'": lambda: schedule("cos", 5),
    "T must be a whole number of at least 1, not 0": lambda: schedule("cosine", 0),
    "K must be a whole number of at least 1, not 2.0": lambda: D3PM(2.0, BETAS, "uniform"),
    "not a value of type list": lambda: D3PM(3, [0.5], "uniform"),
    "1-D tensor, not one of shape (0,)": lambda: D3PM(3, BETAS[:0], "uniform"),
    "1-D tensor, not one of shape (1, 2)": lambda: D3PM(3, BETAS[None], "uniform"),
    "betas must hold floats": lambda: D3PM(3, tensor([1]), "uniform"),
    "betas[1] is 2.0": lambda: D3PM(3, 2 * BETAS, "uniform"),
    "betas[0] is -0.5": lambda: D3PM(3, -BETAS, "uniform"),
    "betas[0] is nan": lambda: D3PM(3, BETAS * torch.nan, "uniform"),
    "not 'mask'": lambda: D3PM(3, BETAS, "mask"),
    "not 'paper'": lambda: D3PM(3, BETAS, "uniform", "paper"),
    "x_0 must lie in 0..2, but it holds 3": lambda: A.corrupt(X + 1, T),
    "x_0 must lie in 0..2, but it holds -1": lambda: A.bound(None, X - 1),
    "x_t must lie in 0..2, but it holds 3": lambda: U.reverse_probs(LOGITS, X + 1, T),
    "x_t must lie in 0..3, but it holds 4": lambda: A.reverse_sample(LOGITS, X + 2, T),
    "x_0 must hold integers": lambda: U.corrupt(X.float(), T),
    "x_0 must be a tensor of shape (B, L), not": lambda: U.corrupt(X[0], T),
    "(B, L) = (1, 2), not one of shape (1, 1)": lambda: U.loss_terms(LOGITS, X[:, :1], X, T),
    "t must lie in 1..2, but it holds 0": lambda: U.corrupt(X, T - 2),
    "t must lie in 1..2, but it holds 3": lambda: U.loss_terms(LOGITS, X, X, T + 1),
    "(B,) = (1,), not a value of type int": lambda: U.corrupt(X, 1),
    "t is on meta, but the tokens are on cpu": lambda: U.corrupt(X, T.to("meta")),
    "s must lie in 0..1, but it holds -1": lambda: U.reverse_probs(LOGITS, X, T, T - 3),
    "s[0] is 1 and t[0] is 1": lambda: U.reverse_probs(LOGITS, X, T - 1, T - 1),
    "(1, 2, 3), not one of shape (1, 2, 4)": lambda: A.reverse_probs(torch.zeros(1, 2, 4), X, T),
    "logits must hold floats": lambda: U.reverse_probs(LOGITS.long(), X, T),
    "steps must be a whole number in 1..2, not 3": lambda: U.sample(None, (1, 2), 3),
    "shape must be (B, L), not 4": lambda: U.sample(None, 4),
    "Each size in shape": lambda: U.sample(None, (1, -2)),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_argument_is_named(message):
    with pytest.raises(InputError, match=re.escape(message)):
        BAD[message]()
