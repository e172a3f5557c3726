import itertools

import numpy as np
import pytest

from course.data.dataset import Dataset, Vocabulary
from course.training.baselines import baselines


def dataset(train, K):
    L = train.shape[1]
    return Dataset("toy", Vocabulary("abcdefgh"[:K], L), train.ravel(), L, train, train)


def test_they_reach_the_entropies_of_a_markov_chain():
    flips = np.random.default_rng(0).random((4000, 50)) < np.r_[0.5, np.full(49, 0.1)]
    items = flips.cumsum(axis=1) % 2
    unigram, bigram = baselines(dataset(items[:3000], 2), items[3000:])
    one_flip = -0.1 * np.log2(0.1) - 0.9 * np.log2(0.9)
    assert unigram == pytest.approx(1, abs=0.005)
    assert bigram == pytest.approx((1 + 49 * one_flip) / 50, abs=0.015)


def test_both_are_distributions_even_over_what_training_never_showed():
    toy = dataset(np.array([[0, 1, 1], [0, 1, 2], [1, 0, 0]]), K=4)
    bits = [baselines(toy, np.array([item])) for item in itertools.product(range(4), repeat=3)]
    assert (2 ** (-3 * np.array(bits))).sum(axis=0) == pytest.approx([1, 1])
