"""The exam questions on the notebook 11_continuous_time."""

from d3pm_solutions.exams.kinds import Discussion

SHOWS_HOMEWORK = True
FORMULAS = [
    r"Reversed chain: the rate from $i$ to $j \ne i$ is $R[j, i] \; p_t(j) / p_t(i)$. Each row of "
    "a rate matrix adds up to 0.",
    r"Concrete score for changing the token $i$ to $j$, with the belief $D$: $\sum_k D(k) \; "
    r"\bar Q_t[k, j] / \bar Q_t[k, i]$",
    r"A Poisson count with the mean $\mu$ is $n$ with probability $e^{-\mu} \mu^n / n!$",
    r"Mixture path: the rate to another token $j$ is $D(j) \; \kappa' / (1 - \kappa)$, where "
    r"$\kappa'$ is the slope of $\kappa$",
]
DISCUSSION = Discussion(
    text="A paper's network outputs the scores directly. Yours outputs a belief, from which you "
    "work them out. With few calls, the paper's samples are better than yours, and it credits "
    "its loss. What else could explain that, and what would you hold equal to find out?",
    aim="A method is a chain, a loss, a set of rates and a way to step, and each can be changed "
    "alone. With few calls, the last two matter a great deal: the churn, where the leaps are "
    "placed, and Poisson counts against Euler's step. A belief gives scores, so both networks "
    "can be run by one sampler. Also hold equal the chain, the size and the training, and "
    "compare the bounds, which no sampler affects.",
)
