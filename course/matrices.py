"""Checks the transition matrices of a chain that a user has made, and multiplies them out."""

from itertools import accumulate

import numpy as np

from course.errors import InputError
from course.language import _

_SUM_TOLERANCE = 1e-5  # float32 passes
_ROUNDING = 1e-9  # an eigendecomposition leaves zeros this far below 0, at most
_MOST_BYTES = 4e9  # for the steps, their products, and working copies of both


def require_shape(shape: tuple[int, ...], K: int) -> None:
    """It is (T, S, S) with S ≥ K, and is small enough. Call this before reading any entry."""
    if len(shape) != 3 or shape[1] != shape[2] or not shape[0] or shape[1] < K:
        sentence = _("Qs must have shape (T, S, S) with T ≥ 1 and S ≥ {K}, not {shape}.")
        raise InputError(sentence.format(K=K, shape=shape))
    if (needed := 32 * shape[0] * shape[1] ** 2) > _MOST_BYTES:
        sentence = _(
            "{T:,} matrices of {S:,} states are too large: with their products they need "
            "{needed:,.1f} GB of memory, and the limit is {most:.0f} GB. "
            "Use fewer steps or fewer states."
        )
        sizes = {"needed": needed / 1e9, "most": _MOST_BYTES / 1e9}
        raise InputError(sentence.format(T=shape[0], S=shape[1], **sizes))


def stochastic(name: str, rows: np.ndarray) -> np.ndarray:
    """A copy in float64, without rounding errors, once each row is known to be a distribution."""
    if len(bad := np.argwhere(~(rows >= -_ROUNDING))):
        sentence = _("{name} must hold probabilities, but {name}{index} is {value:.6g}.")
        raise InputError(sentence.format(name=name, index=bad[0].tolist(), value=rows[*bad[0]]))
    rows = rows.astype(np.float64).clip(0)
    sums = rows.sum(axis=-1)
    if len(bad := np.argwhere(~(abs(sums - 1) <= _SUM_TOLERANCE))):
        sentence = _("Each row must add up to 1 to be stochastic, but {row} adds up to {sum:.6g}.")
        raise InputError(sentence.format(row=f"{name}{bad[0].tolist() or ''}", sum=sums[*bad[0]]))
    rows /= sums[..., None]
    return rows


def products(Qs: np.ndarray) -> np.ndarray:
    """Q̄_0..Q̄_T, (T+1, S, S)."""
    return np.array([np.eye(Qs.shape[1]), *accumulate(Qs, np.matmul)])


def prior_for(Qbar_T: np.ndarray, K: int, prior: np.ndarray | None) -> np.ndarray:
    """p(x_T), (S,). By default it is the mean of the rows that the K tokens end in."""
    if prior is None:
        return Qbar_T[:K].mean(axis=0)
    if prior.shape != Qbar_T.shape[1:]:
        sentence = _("prior must have shape {due}, not {shape}.")
        raise InputError(sentence.format(due=Qbar_T.shape[1:], shape=prior.shape))
    return stochastic("prior", prior)


def prior_terms(Qbar_T: np.ndarray, K: int, prior: np.ndarray) -> np.ndarray:
    """L_T of each clean token in nats, (K,). It is infinite if the prior rules out its end."""
    rows = Qbar_T[:K]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(rows > 0, rows * np.log(rows / prior), 0).sum(axis=1)
