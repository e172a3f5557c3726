"""The questions that the website offers for practice, which no exam asks.

A hash of its numbers sets one draw in three aside, for the site and for tutorials. So those and an
exam need not know of each other, and it does not matter which is made first.
"""

import hashlib
import json
import zlib

import numpy as np

from d3pm_solutions.exams import bank, drawing
from d3pm_solutions.exams.kinds import Kind, Open
from d3pm_solutions.exams.papers import Question

POOL_SIZE = 36  # a kind with few draws has fewer
_ONE_IN = 3
_MOST_REPEATS = 6  # after that many, a kind's draws count as used up


def is_offered(kind: Kind) -> bool:
    """A derivation needs a marker, and a bug's working would publish a line of a right answer."""
    return not isinstance(kind, Open) and kind.style != "bug"


def is_set_aside(given: str) -> bool:
    """Whether a question's `given`, as JSON, is for practice."""
    return int.from_bytes(hashlib.sha256(given.encode()).digest()) % _ONE_IN == 0


def pools(notebook: str) -> list[list[Question]]:
    """A pool for each of the unit's kinds on a notebook. Every language has the same numbers."""
    names = (name for name, home in bank.homes().items() if home == notebook)
    return [_pool(name) for name in names if is_offered(bank.load(name))]


def _pool(name: str) -> list[Question]:
    pool: dict[str, Question] = {}  # by `given`, as JSON
    rng, repeats = np.random.default_rng(zlib.crc32(name.encode())), 0
    while len(pool) < POOL_SIZE and repeats < _MOST_REPEATS:
        question = drawing.draw(name, bank.load(name), rng, pool, is_set_aside)
        repeats += pool.setdefault(json.dumps(question.given), question) is not question
    return list(pool.values())
