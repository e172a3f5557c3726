"""For each kind, its answer from first principles. Nothing here imports the solutions."""

import math

from tests.support.paths import conditional, forward_paths


def two_day_forecast(Q, today, target):
    return conditional(forward_paths(today, [Q, Q], 3), 3, at=2)[target]


def bayes_rule(prior, hit, alarm):
    """Counts among 100 patients."""
    ill = round(100 * prior)
    positives = ["ill"] * round(ill * hit) + ["healthy"] * round((100 - ill) * alarm)
    return positives.count("ill") / len(positives)


def betting_penalty(q, p):
    """Over ten typical days, how often a day the money is halved."""
    winners = [horse for horse, chance in enumerate(q) for _ in range(round(10 * chance))]
    return math.log2(1 / math.prod(p[horse] for horse in winners)) / len(winners)


def absorption_day(chances):
    paths = forward_paths(0, [[[1 - p, p], [0, 1]] for p in chances], 2)
    return conditional(paths, 2, at=3)[1] - conditional(paths, 2, at=2)[1]


def gaussian_jump(alpha_bar, x_0, noise):
    """Four equal steps, whose draws all point the same way and together are `noise` long."""
    keep = alpha_bar**0.125
    reach = [math.sqrt(1 - keep**2) * keep**later for later in (3, 2, 1, 0)]
    x = x_0
    for each in reach:
        x = keep * x + math.sqrt(1 - keep**2) * noise * each / math.hypot(*reach)
    return x


def derive_mean_wait(a, b):
    """Adds up the chances of still waiting."""

    def mean(first, spare):
        days = 0
        for _ in range(400):
            days += first + spare
            first, spare = first * (1 - a), first * a + spare * (1 - b)
        return days

    return {"spare": mean(0, 1), "both": mean(1, 0)}
