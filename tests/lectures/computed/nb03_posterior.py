import numpy as np

from tests.lectures.computing import cited, ref

Q_1, Q_2 = ref.uniform_matrix(0.3, 3), ref.uniform_matrix(0.6, 3)
both, back = Q_1[0] * Q_2[:, 2], ref.posterior(2, 0, Q_2, Q_1)
lopsided = np.array([[0.5, 0.5], [0.2, 0.8]])
earlier = np.array([[0.9, 0.1], [0.4, 0.6]])

ON_SLIDES = {
    "case": [Q_1, Q_2],
    "counting": [1000, 1000 * Q_1[0], Q_2[:, 2], 1000 * both, 1000 * both.sum(), back],
    "vote-lopsided": [
        [*lopsided[:, 1], *earlier[0]],
        lopsided,
        earlier,
        lopsided[:, 1] * earlier[0],
        ref.posterior(1, 0, lopsided, earlier),
    ],
    "vote-coin": [
        ref.unmask_probability(0.7, 0.7 * 0.4),
        1000,
        300,
        0.7,
        0.6,
        0.7 * 0.6,
        700 * 0.6,
        300 + 700 * 0.6,
    ],
    "homework": [cited(35)],
}
