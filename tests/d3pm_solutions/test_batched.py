"""The PyTorch references on the notebooks' worked examples, and away from the CPU.

test_catalogue.py compares them with answers that are built from dense matrices.
"""

import itertools

import numpy as np
import pytest
import torch
from torch import tensor

from course.toy_chains import toy_chain
from d3pm_solutions import batched, dense

ALPHA_BARS = tensor([1, 0.9, 0.63, 0.315], dtype=torch.float64)
BELIEF = np.array([0.7, 0.2, 0.1])
LOGITS = tensor(BELIEF).log()


@pytest.mark.parametrize("chain", ["uniform", "absorbing"])
def test_reverse_probs_is_the_dense_step_at_every_state_and_time(chain):
    toy = toy_chain(chain, "short")
    S = len(toy.Qs[0])
    x_t, t = torch.arange(S).expand(3, S), tensor([1, 2, 3])
    expected = [
        [dense.reverse_step(state, BELIEF, toy.Qs[i], toy.Qbars[i]) for state in range(S)]
        for i in range(3)
    ]
    actual = batched.reverse_probs(LOGITS.expand(3, S, 3), x_t, t, ALPHA_BARS, chain)
    np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_hybrid_loss_on_the_worked_example():
    arguments = LOGITS.expand(1, 2, 3), tensor([[0, 1]]), tensor([[0, 0]]), tensor([3])
    assert batched.hybrid_loss(*arguments, ALPHA_BARS, 0.1).item() == pytest.approx(1.862, abs=5e-4)


def test_hybrid_loss_averages_to_the_dense_bound_that_notebook_06_plots():
    toy, x_0, mean = toy_chain("uniform", "short"), (0, 1), 0
    for t, *x_t in itertools.product([1, 2, 3], range(3), range(3)):
        arguments = LOGITS.expand(1, 2, 3), tensor([x_0]), tensor([x_t]), tensor([t])
        chance = toy.Qbars[t][x_0, x_t].prod() / toy.T
        mean += chance * batched.hybrid_loss(*arguments, ALPHA_BARS, 0).item()

    steps = zip(toy.Qs, toy.Qbars[:-1], strict=True)
    Ps = np.array([[dense.reverse_step(j, BELIEF, *step) for j in range(3)] for step in steps])
    bound = sum(dense.elbo_terms(x, toy.Qs, Ps, np.full(3, 1 / 3))[:-1].sum() for x in x_0)
    assert mean == pytest.approx(bound, abs=1e-12)
    assert round(bound, 3) == 3.657


def test_the_references_read_nothing_back_from_the_device():
    alpha_bars, logits = ALPHA_BARS.float().to("meta"), torch.zeros(2, 4, 3, device="meta")
    x, t = torch.zeros(2, 4, dtype=torch.long, device="meta"), tensor([1, 3], device="meta")
    results = [
        batched.hybrid_loss(logits, x, x, t, alpha_bars, 0.1),
        batched.absorbing_loss(lambda x_t, t: logits, x, x, t, alpha_bars),
        batched.sample(lambda x_t, t: logits, x, 3, alpha_bars, [3, 1, 0], None),
    ]
    for chain in ("uniform", "absorbing"):
        results.append(batched.corrupt_batch(x, t, alpha_bars, 3, chain, None))
        results.append(batched.reverse_probs(logits, x, t, alpha_bars, chain))
    assert all(result.is_meta for result in results)
