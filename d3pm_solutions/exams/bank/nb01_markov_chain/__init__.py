"""The exam questions on the notebook 01_markov_chain."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"One step: $Q_t = (1 - \beta_t) I + \beta_t J$ (uniform), or $(1 - \beta_t) I + \beta_t M$ "
    "(absorbing). Every entry of $J$ is $1/K$. $M$ has 1 in the MASK column, and 0 elsewhere.",
    r"Many steps: $q(x_t = j \mid x_0 = i) = \bar Q_t[i, j]$, with $\bar Q_t = Q_1 Q_2 \cdots Q_t$",
]
DISCUSSION = Discussion(
    text="Invent a third kind of noise for English text, such as a typist's slips. Can it be "
    "written as one transition matrix for each position? What would a text look like after very "
    "many steps?",
    aim="Hitting a neighbouring key is a transition matrix. Swapping two letters, or dropping "
    "one, is not, because it ties positions together or changes the length. Then ask whether "
    "their noise forgets the start, and whether they could draw its end without any data. A "
    "chain that only swaps vowels for vowels fails that test.",
)
