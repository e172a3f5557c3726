"""Boils an outcome down, so that the kit can hold those of thousands of pairs of mistakes."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from course.checking import frequencies
from course.checking.calling import Outcome
from course.checking.suite import Case, Digest

_TOLERANCE = 1e-4  # room for float32, and for an epsilon on top of the mistakes


def digest(case: Case, tallied: Outcome) -> Digest:
    """The counts of a random case, or an uneven sum of the numbers that also tells their shape."""
    if tallied.kind != "numbers" or np.isnan(tallied.value).any():
        return None
    if case.random_shape is not None:
        return tallied.value
    value = tallied.value
    phase = sum(math.sqrt(axis + 2) * size for axis, size in enumerate(value.shape))
    weights = 1.5 + np.cos(phase + np.arange(value.size) ** 2)
    return float(weights @ np.arcsinh(value.ravel().clip(-1e30, 1e30)))


def alike(a: float | np.ndarray, b: float | np.ndarray) -> bool:
    """Whether two digests of one case could be of the same behaviour."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return frequencies.same_law(a, b.reshape(a.shape))
    return math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE / 10)


def refines(digests: Sequence[Digest], earlier: Iterable[Sequence[Digest]]) -> bool:
    """Whether a mistake is an earlier one plus something slight, which exact cases do not show."""
    return any(
        all(
            alike(a, b)
            if isinstance(a, float) and isinstance(b, float)
            else a is None and b is None
            for a, b in zip(digests, others, strict=True)
        )
        for others in earlier
    )


def is_right(case: Case, brief: float | np.ndarray) -> bool:
    """Whether this is the digest of a right outcome."""
    if isinstance(brief, np.ndarray):
        shape = np.add(case.expected.shape, 1)
        return frequencies.misfit(brief.reshape(shape), case.expected) is None
    due = digest(case, Outcome("numbers", case.expected))
    return due is not None and alike(brief, due)
