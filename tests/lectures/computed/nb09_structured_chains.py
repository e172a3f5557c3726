import numpy as np

from tests.lectures.computing import cited, ref

bell = np.exp(-(np.arange(-2, 3) ** 2))
gaussian = ref.gaussian_matrix(1.0, 3)
walk = np.array([[-1, 1, 0], [1, -2, 1], [0, 1, -1]])
halves, flips = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.1, 0.9]])

ON_SLIDES = {
    "gaussian": [bell, bell / bell.sum()],
    "vote-edge": [gaussian[0, 0], bell / bell.sum(), bell[2] / bell[2:].sum()],
    "rates": [np.eye(3) + 0.1 * walk],
    "vote-far": [cited(0.5)],
    "information": [
        flips,
        halves,
        ref.mutual_information(halves, flips),
        ref.mutual_information(halves, np.eye(2)),
    ],
    "vote-paired": [cited(0.609, 0.613, 0.007, 500, 0.0041, 0.0004)],
    "terms": [cited(1.3)],
    "homework": [cited(130)],
}
