import numpy as np

from tests.lectures.computing import cited

lengths = np.array([0.25, 0.35, 0.4])
goes_on = np.array([lengths[at:].sum() for at in range(4)])
entropies = np.array([0.01, 0.04, 0.3, 0.9])
harms = [entropies[:n].sum() - entropies[:n].max() for n in (1, 2, 3, 4)]

ON_SLIDES = {
    "guess-size": [cited(32)],
    "canvas": [lengths, 0.6 * goes_on, 0.4 * goes_on, 1 - goes_on],
    "vote-length": [lengths[0] / lengths[:2].sum(), 0.6 * lengths[1] / lengths[:2].sum()],
    "vote-budget": [0.1, entropies, harms],
    "tuning": [cited(0.15)],
    "homework": [cited(170)],
}
