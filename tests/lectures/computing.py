"""What the files in computed/ work their numbers out with."""

from dataclasses import dataclass

import numpy as np

from d3pm_solutions import exercises


class _References:
    def __getattr__(self, name):
        return exercises.load(name).reference


ref = _References()


@dataclass(frozen=True)
class Cited:
    """Numbers that no formula gives, such as a paper's result. The notebook must have them too."""

    numbers: tuple[float, ...]


def cited(*numbers):
    return Cited(numbers)


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()
