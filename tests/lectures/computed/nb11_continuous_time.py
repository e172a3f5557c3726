import numpy as np

from tests.lectures.computing import cited, ref

town, crowd = np.array([[-1.0, 1], [2, -2]]), np.array([0.8, 0.2])
back = ref.reverse_rates(town, crowd)
Qbar, belief = np.array([[0.8, 0.2], [0.4, 0.6]]), np.array([0.75, 0.25])
score = ref.concrete_score(belief[None, None], np.array([[0]]), Qbar)[0, 0, 1]
coins = [ref.kl(np.array([2 * e, 1 - 2 * e]), np.array([e, 1 - e])) for e in (0.01, 0.001)]
switching = ref.velocity(np.array([[[0, 1.0]]]), np.array([[0]]), 0.6, 2.0)[0, 0, 1]

ON_SLIDES = {
    "town": [crowd],
    "vote-film": [back[1, 0], crowd, crowd[0] * town[0, 1]],
    "traffic": [crowd, crowd[1] * town[1, 0]],
    "score-case": [Qbar, belief, score],
    "two-coins": [0.01, 0.001, coins],
    "vote-switch": [switching, 0.6, 1 - 0.6, 2 / 0.6],
    "homework": [cited(150)],
}
