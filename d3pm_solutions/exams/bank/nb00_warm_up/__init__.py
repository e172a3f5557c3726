"""The exam questions on the notebook 00_warm_up."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    "Conventions: states count from 0, and MASK is the last one. Distributions are rows. "
    "$Q[i, j]$, in row $i$ and column $j$, is the chance of going from $i$ to $j$.",
    r"Bayes' rule: $P(a \mid b) = \dfrac{P(b \mid a) \, P(a)}{P(b)}$",
    r"Cross-entropy in bits, for the truth $q$ and the table $p$: $-\sum_i q_i \log_2 p_i$",
    r"DDPM: $x_t = \sqrt{\bar\alpha_t} \, x_0 + \sqrt{1 - \bar\alpha_t} \, \epsilon$",
]
DISCUSSION = Discussion(
    text="A forecaster is scored by cross-entropy. She believes that rain has a chance of 0.9. "
    "Would she score better by announcing 1, or 0.5? Would your answer change if she were scored "
    "by how often her likelier outcome came true?",
    aim="Under cross-entropy, honesty is best, since any other table adds a KL, which is never "
    "negative. Announcing 1 risks an infinite penalty. Under the second score, 0.9 and 1 do "
    "equally well, so that score cannot teach her the odds. A model that we want to sample from "
    "needs the odds, and that is why it is trained on cross-entropy.",
)
