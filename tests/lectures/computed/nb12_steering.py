import numpy as np

from tests.lectures.computing import cited

free, seven = np.array([0.8, 0.2]), np.array([0.6, 0.4])
pairs = np.array([[0, 0.35], [0.33, 0.32]])

ON_SLIDES = {
    "two-beliefs": [free, seven, seven / free],
    "not-tilted": [cited(1111)],
    "vote-reveal": [
        (50 - (40 - 10)) / 60,
        10 / 60,
        20 / 100,
        20 / 70,
        100,
        40,
        50,
        100 - 40,
        30 + 60 / 5,
    ],
    "pairs": [pairs, pairs.sum(0), pairs.sum(1)],
    "theorem": [2 / (2 + 1)],
    "safe": [4 / (4 + 1), cited(100000)],
    "vote-judge": [cited(0.85)],
    "float": [cited(126, 31, 2024, 2048)],
    "homework": [cited(140)],
}
