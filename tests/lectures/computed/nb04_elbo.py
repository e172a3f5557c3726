import numpy as np

from tests.lectures.computing import cited, ref

Qs = np.array([[[0.9, 0.1], [0.4, 0.6]], [[0.5, 0.5], [0.2, 0.8]]])
Ps = np.array([[[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.5, 0.5]]])
prior = np.array([0.5, 0.5])
nll, terms = ref.exact_nll(0, Ps, prior), ref.elbo_terms(0, Qs, Ps, prior)
backs = [ref.posterior(x_2, 0, Qs[1], Qs[0]) for x_2 in (0, 1)]
q, p = np.array([0.5, 0.5, 0]), np.array([0.25, 0.5, 0.25])

ON_SLIDES = {
    "exact": [Ps, prior, prior @ Ps[1] @ Ps[0], nll],
    "hopeless": [cited(27, 100), 100 * np.log10(27)],
    "vote-zeros": [ref.kl(q, p), q, p],
    "jensen": [np.log(5), np.log(9) / 2],
    "middle": [
        Qs,
        Ps[1],
        Qs[0, 0] @ Qs[1],
        backs,
        [ref.kl(backs[i], Ps[1, i]) for i in (0, 1)],
        terms[1],
    ],
    "total": [Qs[0, 0], Ps[0, :, 0], Qs[0, 0] @ Qs[1], prior, terms, terms.sum(), nll],
    "vote-ideal": [[0.7, -np.log(0.7)], 0.2, 0.1],
    "closing": [-np.log(0.7)],
    "vote-last": [0.001, ref.kl(np.array([0, 1.0]), np.array([0.001, 0.999]))],
    "homework": [cited(80)],
}
