import numpy as np

from course.toy_chains import toy_chain
from tests.lectures.computing import cited, ref

uniform, absorbing = toy_chain("uniform", "short"), toy_chain("absorbing", "short")
belief, step = np.array([0.7, 0.2, 0.1]), (uniform.Qs[2], uniform.Qbars[2])
advice = np.array([ref.posterior(0, candidate, *step) for candidate in range(3)])
mixed = ref.reverse_step(0, belief, *step)
joint = (belief @ uniform.Qbars[2]) * uniform.Qs[2][:, 0]
halving = ref.absorbing_matrix(1, 3), ref.absorbing_qbar(0.5, 3)

ON_SLIDES = {
    "advice": [belief, advice, mixed, uniform.betas],
    "vote-visible": [belief],
    "joint": [joint / joint.sum()],
    "two-forms": [cited(0.2, 0.5, 0.3)],
    "puzzles": [0.8, 0.6, 0.5, 0.8 * 2 + 0.6 * 0.5],
    "vote-cost": [
        [ref.unmask_probability(0.5, 0), belief[0]],
        belief,
        ref.reverse_step(3, belief, *halving),
    ],
    "auxiliary": [cited(0.01)],
    "homework": [cited(90)],
}
