import numpy as np

from tests.lectures.computing import cited, ref

Q_1, Q_2 = np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([[0.5, 0.5], [0.2, 0.8]])
two_steps = ref.marginal(0, np.array([Q_1, Q_2]))

ON_SLIDES = {
    "cat": [0.52, 0.03, 0.52 + 0.03],
    "independent": [0.9, 0.9**3],
    "matrix": [Q_1],
    "vote-row": [ref.marginal(1, np.array([Q_1])), Q_1],
    "one-hot": [Q_1],
    "vote-redraw": [ref.uniform_matrix(0.3, 3)[0, 0], 0.3 / 3, 0.3, 1 - 0.3, 1 / 3],
    "uniform": [0.3, 1 - 0.3, ref.uniform_matrix(1, 3)],
    "absorbing": [0.3, ref.absorbing_matrix(0.3, 2)],
    "vote-two-steps": [two_steps[0], (Q_1 * Q_2)[0, 0], (Q_2 @ Q_1)[0, 0], Q_1, Q_2],
    "marginal": [cited(0.15), ref.marginal(0, np.array([ref.uniform_matrix(0.15, 4)] * 200))],
    "agreement": [cited(5000)],
    "homework": [cited(40), cited(1000)],
}
