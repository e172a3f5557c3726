"""Notebook 09: the closed form of any symmetric chain."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from d3pm_solutions import structured
from d3pm_solutions.authoring import Exercise, Inputs, draft, given
from d3pm_solutions.exercises.ingredients import chains, rates
from d3pm_solutions.exercises.ingredients.chains import Array


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for K in (3, 4, 5, 7):
        yield given(rates.uneven(rng, K), chains.fraction(rng))
    yield given(rates.uneven(rng, 4), 0.0)
    yield given(rates.uneven(rng, 6), 40.0)  # too far for a power series
    yield given(rates.complete(6), chains.fraction(rng), arbitrary=True)
    two_groups = np.kron(np.eye(2), rates.uneven(rng, 3))  # that never mix
    yield given(two_groups, 2.5, arbitrary=True)


exercise = Exercise(
    structured.rate_qbar,
    cases=cases,
    hints=[
        "Write R = V D Vᵀ, with D diagonal and VᵀV = I. What is left of R², and of any power of R, "
        "once the inner factors cancel?",
        "The exponential is a sum of powers, so it acts on D alone. And a function of a diagonal "
        "matrix is that function of each entry on the diagonal.",
        "`np.linalg.eigh(R)` returns the diagonal of D as a vector, and then V. Take `np.exp` of "
        "the vector before you make it a matrix, since exp(0) is not 0.",
    ],
)


@draft
def _exponential(
    R: Array,
    sigma: float,
    *,
    middle: Callable[[Array, float], Array] = lambda d, sigma: np.diag(np.exp(sigma * d)),
    join: Callable[[Array, Array], Array] = lambda V, D: V @ D @ V.T,
) -> Array:
    eigenvalues, V = np.linalg.eigh(R)
    return join(V, middle(eigenvalues, sigma))


@exercise.mistake(finish=[np.asarray, chains.normalised, lambda Q: Q - 1 + np.eye(len(Q))])
def entry_by_entry(R: Array, sigma: float, finish: chains.Finish) -> Array:
    """You take the exponential of each entry. The matrix exponential is another thing: it is built
    from matrix products."""
    return finish(np.exp(sigma * R))


@exercise.mistake(terms=[2, 10, 20, 30, 3, 4, 5, 11, 21, 15])
def series_cut_short(R: Array, sigma: float, terms: int) -> Array:
    """You add up the first terms of the power series. That is close only while σR is small. The
    eigenvectors give the whole sum at once."""
    return np.sum(
        [np.linalg.matrix_power(sigma * R, n) / float(math.factorial(n)) for n in range(terms)], 0
    )


@exercise.mistake()
def zeros_exponentiated(*arguments: Any) -> Array:
    """You apply `np.exp` to a diagonal matrix, which turns its zeros into ones. Apply it to the
    eigenvalues alone."""
    return _exponential(*arguments, middle=lambda d, sigma: np.exp(sigma * np.diag(d)))


@exercise.mistake()
def sigma_ignored(R: Array, sigma: float) -> Array:
    """Your result does not depend on σ. At σ = 0 no time has passed, and nothing has moved."""
    return _exponential(R, 1.0)


@exercise.mistake()
def sigma_outside(R: Array, sigma: float) -> Array:
    """Your result is σ times the one for σ = 1. σ belongs inside the exponential, with the
    eigenvalues."""
    return sigma * _exponential(R, 1.0)


@exercise.mistake()
def wrong_sign(R: Array, sigma: float) -> Array:
    """You compute exp(−σR). The eigenvalues of a rate matrix are 0 or negative already."""
    return _exponential(R, -sigma)


@exercise.mistake()
def no_exponential(*arguments: Any) -> Array:
    """You return σR itself. Putting the pieces together again only gives that back, unless the
    exponential is taken in between."""
    return _exponential(*arguments, middle=lambda d, sigma: np.diag(sigma * d))


@exercise.mistake(
    join=[lambda V, D: V * D * V.T, lambda V, D: V * D.diagonal() * V.T, lambda V, D: V * D @ V.T]
)
def entries_multiplied(*arguments: Any, join: Callable[[Array, Array], Array]) -> Array:
    """You multiply matrices entry by entry. A matrix product is written `@`."""
    return _exponential(*arguments, join=join)


@exercise.mistake()
def writes_into_R(R: Array, sigma: float) -> Array:
    """Your numbers are right, but you scale the caller's matrix. `R *= sigma` changes the
    original."""
    R *= sigma
    return _exponential(R, 1.0)


def _divided(eigenvalues: Array, sigma: float) -> Array:
    """At σ = 0, the sign of the zero eigenvalue's rounding error would decide the result."""
    return eigenvalues.round(12) / sigma


@exercise.mistake(exponent=[_divided, np.add, lambda d, sigma: sigma**2 * d])
def sigma_misplaced(*arguments: Any, exponent: Callable[[Array, float], Array]) -> Array:
    """Your exponents are not σ times the eigenvalues. Look at how σ enters, and at whether it
    enters only once."""
    return _exponential(*arguments, middle=lambda d, sigma: np.diag(np.exp(exponent(d, sigma))))


@exercise.mistake(join=[lambda V, D: D, lambda V, D: D.diagonal()])
def eigenvectors_lost(*arguments: Any, join: Callable[[Array, Array], Array]) -> Array:
    """You return the exponentials of the eigenvalues, with no trace of the eigenvectors. Either V
    is left out, or it meets Vᵀ and cancels. The diagonal matrix belongs between the two."""
    return _exponential(*arguments, join=join)


@exercise.mistake(
    join=[
        lambda V, D: V.T @ D @ V,
        lambda V, D: V @ D @ V,
        lambda V, D: V @ D,
        lambda V, D: V.T @ D @ V.T,
    ]
)
def eigenvectors_misplaced(*arguments: Any, join: Callable[[Array, Array], Array]) -> Array:
    """Your exponentials are right, but the eigenvectors are not put around them as they should be.
    `eigh` returns them as the columns of V. See which side has V, and which has its transpose."""
    return _exponential(*arguments, join=join)


@exercise.mistake()
def vector_for_diagonal(*arguments: Any) -> Array:
    """Your result is a vector, as it is when the exponentials go into a matrix product as a vector.
    They have to form a diagonal matrix."""
    return _exponential(*arguments, join=lambda V, D: V @ D.diagonal() @ V.T)


@exercise.confined
def wrong_for_repeated_eigenvalues(R: Array, sigma: float) -> bool:
    """You are right unless an eigenvalue is repeated, as it is when all pairs are joined alike or
    the graph is in pieces. Look for something that needs them to differ: `np.linalg.eig`, unlike
    `eigh`, may then give a V whose transpose is not its inverse."""
    return bool(np.diff(np.linalg.eigvalsh(R)).min() < 1e-9)


@exercise.confined
def wrong_for_large_sigma(R: Array, sigma: float) -> bool:
    """You are right for a small σ, but not for a large one. Look for a series or an approximation
    that holds only while σR is small."""
    return sigma > 1


@exercise.confined
def wrong_at_zero(R: Array, sigma: float) -> bool:
    """You are right except at σ = 0. No time has passed then, so every token is still where it
    was."""
    return sigma == 0


@exercise.confined
def right_only_at_zero(R: Array, sigma: float) -> bool:
    """You are right at σ = 0, but not once time has passed. If you use eigenvectors, look at which
    side has V and which has its transpose, and at what you take the exponential of. A series or a
    product of small steps is only an approximation."""
    return sigma > 0


@exercise.mistake()
def power_of_each_entry(R: Array, sigma: float) -> Array:
    """You raise each entry of exp(R) to the power σ. `**` is not a matrix power. Put σ with the
    eigenvalues."""
    return structured.rate_qbar(R, 1.0) ** sigma
