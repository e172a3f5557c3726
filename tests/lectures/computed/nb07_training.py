import numpy as np

from tests.lectures.computing import cited, ref

blanks, coin = -np.log(0.7) - np.log(0.1), ref.unmask_probability(0.8, 0.4)
left = [1, 0.8, 0.5, 0.2, 0]
jumps = [ref.unmask_probability(left[s], left[t]) for t, s in [(4, 3), (3, 1), (1, 0)]]

ON_SLIDES = {
    "loop": [cited(100)],
    "blanks": [0.7, 0.2, 0.1, blanks],
    "loss": [blanks, 3 * coin * blanks, 0.8, 0.4],
    "terms": [cited(100), np.mean(2 * np.arange(1, 101) / 100)],
    "sampler": [left, jumps, 100, 100 * np.cumprod(1 - np.array(jumps)), 80 * jumps[1]],
    "vote-one-step": [0.25**6, 0.25],
    "measured": [cited(200)],
    "digits": [cited(196)],
    "path": [cited(100, 0.7)],
    "verse": [cited(800, 100)],
    "homework": [cited(90)],
}
