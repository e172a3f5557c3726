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
    text="Two samplers have the same distribution at every time, but in one of them each token "
    "changes many times on the way. If the denoiser is perfect, is there any reason to prefer "
    "that one? What if it is not?",
    aim="With a perfect denoiser and very short leaps, their samples have the same distribution. "
    "With longer leaps, more jumps mean more error, so the quiet sampler wins. With an imperfect "
    "denoiser, churn lets a token be drawn again when more of the rest is known, which can mend "
    "early errors. It can add new ones too, so the amount is a dial to measure.",
)
