"""Truth by brute force: every path of a chain, one at a time."""

import itertools
import math
from collections import defaultdict


def forward_paths(x_0, Qs, S):
    """The probability of each possible path x_0..x_t."""
    paths = ((x_0, *rest) for rest in itertools.product(range(S), repeat=len(Qs)))
    weights = {p: math.prod(Q[p[t]][p[t + 1]] for t, Q in enumerate(Qs)) for p in paths}
    return {path: weight for path, weight in weights.items() if weight > 0}


def model_probability(path, Ps, prior):
    return prior[path[-1]] * math.prod(P[path[t + 1]][path[t]] for t, P in enumerate(Ps))


def conditional(paths, S, at, given=None):
    """The distribution of the state at a time, given {time: state}. None if that is impossible."""
    sums = defaultdict(float)
    for path, weight in paths.items():
        if all(path[time] == state for time, state in (given or {}).items()):
            sums[path[at]] += weight
    total = sum(sums.values())
    return [sums[state] / total for state in range(S)] if total else None


def log(x):
    return math.log(x) if x > 0 else -math.inf
