import math

import numpy as np

from tests.lectures.computing import cited

losses = -np.log([0.5 * 0.8, 0.4 * 0.5])

ON_SLIDES = {
    "source": [cited(0.85, 0.3), 2**6, 0.85**5],
    "two-orders": [0.5, 0.8, 0.4, losses, losses.mean()],
    "tested": [math.factorial(6)],
    "perplexity": [cited(20)],
    "response": [cited(0.1, 0.7, 0.3, 0.9, 0.2, 1.0, 0.6, 0.4), (1.0 + 0.6) / 0.4],
    "vote-sampler": [0.9, 1 - 0.9, (1 - 0.9) ** 2],
    "vote-roberta": [cited(0.15, 2019, 125)],
    "story": [cited(16, 0.8)],
    "homework": [cited(160)],
}
