import numpy as np

from tests.lectures.computing import cited, ref

betas = np.array([0.1, 0.3, 0.5])
left = ref.alpha_bars(betas)

ON_SLIDES = {
    "title": [cited(999), cited(1000)],
    "vote-untouched": [
        1000 * left[3],
        1000 * left,
        betas,
        1000 * (1 - betas.sum()),
        1000 * (1 - betas[2]),
        1000 * (1 - betas.prod()),
    ],
    "alpha-bar": [left],
    "schedules": [ref.alpha_bars(np.full(20, 0.1))[-1]],
    "two-steps": [betas, 1 - betas, left[2], 1 - left[2], np.outer([0.9, 0.1], [0.7, 0.3])],
    "vote-diagonal": [
        ref.uniform_qbar(left[2], 3)[0, 0],
        left[2],
        left[2] + 1 / 3,
        1 - left[2],
        1 / 3,
    ],
    "check": [left[3], 1 - left[3]],
    "vote-root": [0.64, 0.64**0.5, 0.36, 0.36**0.5],
    "coin": [left[2], cited(0.12, 0.85, 0.40, 0.71)],
    "homework": [cited(40)],
}
