"""Decides whether counted draws fit a law, with a proven bound on false alarms.

By Chernoff's bound, an outcome of probability p is seen with frequency f, or further from p on
that side, with probability at most exp(-n KL(f ‖ p)). A union bound over both sides of every
outcome tested keeps the chance that a right answer fails a case below `FALSE_ALARM`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

FALSE_ALARM = 1e-8  # for one case; a check has at most a few dozen

# Two samples of one law pass this in about three tests of an outcome in ten million.
_SAME_LAW = 13.0


@dataclass(frozen=True)
class Misfit:
    """The table in which the counts are furthest from the law."""

    position: int | None  # a single token of the draw, or None for the draw as a whole
    observed: np.ndarray
    expected: np.ndarray
    outcome: tuple[int, ...]


def count(tokens: np.ndarray, law: np.ndarray) -> np.ndarray:
    """How often each draw occurs. Each axis has one more entry, for tokens out of range."""
    states = law.shape[0]
    draws = np.where((tokens >= 0) & (tokens < states), tokens, states).reshape(-1, law.ndim)
    counts = np.zeros((states + 1,) * law.ndim, dtype=np.int64)
    np.add.at(counts, tuple(draws.T), 1)
    return counts


def misfit(counts: np.ndarray, law: np.ndarray) -> Misfit | None:
    """None if the counts fit. A single position is blamed before the joint table is."""
    n = counts.sum()
    tables = list(zip(_tables(counts / n), _tables(np.pad(law, (0, 1))), strict=True))
    limit = np.log(2 * sum(table.size for table, _ in tables) / FALSE_ALARM)
    for position, (observed, expected) in enumerate(tables):
        surprise = n * _coin_kl(observed, expected)
        if surprise.max() > limit:
            worst = tuple(int(i) for i in np.unravel_index(surprise.argmax(), surprise.shape))
            return Misfit(position if position < law.ndim else None, observed, expected, worst)
    return None


def same_law(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether two equally large tables of counts could come from one law."""
    n = a.sum()
    return all(
        n * (_coin_kl(f, (f + g) / 2) + _coin_kl(g, (f + g) / 2)).max() <= _SAME_LAW
        for f, g in zip(_tables(a / n), _tables(b / n), strict=True)
    )


def _tables(joint: np.ndarray) -> Iterator[np.ndarray]:
    """Each position's own table, which shows small shifts best, and then the joint one."""
    for axis in range(joint.ndim):
        yield np.moveaxis(joint, axis, 0).reshape(len(joint), -1).sum(axis=1)
    yield joint


def _coin_kl(f: np.ndarray, p: np.ndarray) -> np.ndarray:
    # Sums of frequencies miss 1 by a rounding error, which must not count as an impossible event.
    f, p = np.round(f, 12), np.round(p, 12)
    with np.errstate(all="ignore"):
        heads = np.where(f > 0, f * np.log(f / p), 0)
        return heads + np.where(f < 1, (1 - f) * np.log((1 - f) / np.maximum(1 - p, 0)), 0)
