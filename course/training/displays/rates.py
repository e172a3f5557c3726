"""Looks over the rate matrix that a learner has designed, before it is trained on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course.checking import cards
from course.language import _
from course.markup import to_html


def rates_ready(design: Callable[[], ArrayLike], K: int = 8) -> bool:
    """Whether `design()` gives a symmetric, connected rate matrix. If not, it says why."""
    try:
        look, problem = "wrong", _problem(np.asarray(design(), dtype=float), K)
    except NotImplementedError:
        look, problem = "unattempted", _("This cell needs your rate matrix, from the cell above.")
    if problem:
        cards.show(cards.card(look, to_html(problem)), problem)
    return not problem


def _problem(R: np.ndarray, K: int) -> str:
    if R.shape != (K, K):
        return _("Your rate matrix has shape {shape}, and not {due}.").format(
            shape=R.shape, due=(K, K)
        )
    if not (R[~np.eye(K, dtype=bool)] >= 0).all() or not np.isfinite(R).all():
        return _("Each rate off the diagonal must be a number that is 0 or more.")
    if not np.allclose(R, R.T):
        return _(
            "Your rate matrix is not symmetric. Give each move the same rate as the move back."
        )
    if not np.allclose(R.sum(axis=1), 0, atol=1e-9 * abs(R).max()):
        return _("Each row of a rate matrix must add up to 0. `rate_matrix` fills in the diagonal.")
    if not (reached := np.linalg.matrix_power(np.eye(K) + (R > 0), K)[0] > 0).all():
        sentence = _(
            "No path leads from level 0 to level {level}, so your chain would never forget where "
            "it began. Join the pieces of its graph."
        )
        return sentence.format(level=reached.argmin())
    return ""
