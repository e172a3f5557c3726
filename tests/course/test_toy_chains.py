import numpy as np
import pytest

from course.errors import InputError
from course.toy_chains import toy_chain
from d3pm_solutions import dense


@pytest.mark.parametrize("example", ["short", "linear", "explorer", "gentle"])
@pytest.mark.parametrize(
    ("chain", "matrix", "qbar"),
    [
        ("uniform", dense.uniform_matrix, dense.uniform_qbar),
        ("absorbing", dense.absorbing_matrix, dense.absorbing_qbar),
    ],
)
def test_counting_agrees_with_the_closed_forms_and_zeros_are_exact(example, chain, matrix, qbar):
    toy = toy_chain(chain, example)
    np.testing.assert_allclose(toy.Qs, [matrix(beta, toy.K) for beta in toy.betas])
    np.testing.assert_allclose(toy.Qbars, [qbar(a, toy.K) for a in dense.alpha_bars(toy.betas)])


def test_a_learner_cannot_spoil_the_next_demonstration():
    toy_chain("uniform", "short").Qs[:] = 0
    np.testing.assert_allclose(toy_chain("uniform", "short").Qs.sum(axis=-1), 1)


@pytest.mark.parametrize(("chain", "example"), [("wrong", "short"), ("uniform", "wrong")])
def test_an_unknown_name_is_reported(chain, example):
    with pytest.raises(InputError, match="'wrong'; choose from"):
        toy_chain(chain, example)
