"""The exam questions on the notebook 13_your_own_model."""

from d3pm_solutions.exams.kinds import Discussion

SHOWS_HOMEWORK = True
FORMULAS = [
    "Block diffusion: in the estimate of the bound, a block of $m$ tokens with $n$ blanks weights "
    "each blank's cross-entropy by $m / n$",
    r"Entropy-bounded sampler: blanks that are revealed together cost $\sum_i H_i - \max_i H_i$",
]
DISCUSSION = Discussion(
    text="You are building an assistant that completes code. Choose its block size and its "
    "decoder's budget. What does each choice cost you, and which experiment would settle it?",
    aim="Small blocks give a better bound and an early start to the output, but few tokens in a "
    "call. Large blocks allow more at once, and let a line's end shape its start. A larger "
    "budget saves calls, and risks tokens that do not fit together. Code has many forced tokens, "
    "such as closing brackets, which cost nothing. Plot the share of passing programs against "
    "time, on the same tasks, with paired errors.",
)
