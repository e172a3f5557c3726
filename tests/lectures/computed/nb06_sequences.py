import numpy as np

from course.toy_chains import toy_chain
from tests.lectures.computing import cited, ref

toy, belief = toy_chain("uniform", "short"), np.array([0.7, 0.2, 0.1])
masking = toy_chain("absorbing", "short")
left, step = ref.alpha_bars(toy.betas), (toy.Qs[2], toy.Qbars[2])
reach = toy.Qbars[3][:, 0]
w, mixed = belief / reach, ref.reverse_step(0, belief, *step)
backs = [ref.posterior(0, clean, *step) for clean in (0, 1)]
kls = np.array([ref.kl(each, mixed) for each in backs])

ON_SLIDES = {
    "title": [8192**2 * 4 * 1000 / 1e9],
    "batch": [left, 1 - left[1], left[1] ** 2 * (1 - left[1])],
    "too-big": [
        cited(1000, 27, 8192, 50000),
        27**2 * 4e3 / 1e6,
        8192**2 * 4e3 / 1e9,
        50000**2 * 4e3 / 1e12,
    ],
    "five-rows": [belief, reach, w, w @ toy.Qbars[2], toy.Qs[2][:, 0], mixed, left[2]],
    "absorbing": [
        ref.reverse_step(3, belief, masking.Qs[2], masking.Qbars[2]),
        ref.unmask_probability(*left[2:]),
    ],
    "add-positions": [backs, kls, kls.sum()],
    "vote-estimate": [3 * kls.sum(), kls.sum(), kls.sum() / 3],
    "vote-nonsense": [1 - np.trace(np.outer([0.5, 0.5], [0.5, 0.5])), 0.5 * 0.5],
    "homework": [cited(90, 50000)],
}
