import numpy as np

from tests.lectures.computing import cited, softmax

keys, values = np.array([0, 1, 2]), np.array([10, 20, 30])
weights = {query: softmax(query * keys) for query in (0, 1, 5)}

ON_SLIDES = {
    "attention": [weights[1], values, weights[1] @ values],
    "vote-zero": [weights[0] @ values, values, weights[5] @ values],
    "training": [cited(100)],
    "vote-causal": [np.mean([2, np.mean(2 * np.arange(1, 101) / 100)]).round(1)],
    "chain-rule": [0.25, 0.5, 0.8, 0.25 * 0.5 * 0.8, -np.log(0.25 * 0.5 * 0.8)],
    "curves": [cited(1.5)],
    "compare": [cited(1.23, 1.45)],
    "writing": [0.5 + 0.5 / 4, (0.5 + 0.5 / 4) ** 6],
    "homework": [cited(100)],
}
