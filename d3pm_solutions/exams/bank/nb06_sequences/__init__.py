"""The exam questions on the notebook 06_sequences."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Uniform chain, with the belief $p$: $w_c = \dfrac{p_c}{\bar\alpha_t [c = x_t] + (1 - "
    r"\bar\alpha_t)/K}$, $W = \sum_c w_c$ and $\alpha_t = "
    r"\dfrac{\bar\alpha_t}{\bar\alpha_{t-1}}$. The bracket $[a = b]$ is 1 if $a = b$, and 0 "
    "otherwise.",
    r"Its step back: $p_\theta(x_{t-1} = j \mid x_t) = \left(\alpha_t [j = x_t] + \dfrac{1 - "
    r"\alpha_t}{K}\right) \left(\bar\alpha_{t-1} w_j + \dfrac{1 - \bar\alpha_{t-1}}{K} W\right)$",
    r"Hybrid loss, over the positions $i$: $T \sum_i \mathrm{KL}_i + \lambda \sum_i -\log "
    r"p_\theta(x_0^i \mid x_t)$",
]
DISCUSSION = Discussion(
    text="You may make only two calls of the network, to write ten tokens. Which tokens would "
    "you reveal together, if the data are English words? What if they are ten independent throws "
    "of a die, or five letters followed by their mirror image?",
    aim="Revealing tokens together is harmless just when they are independent, given what is "
    "visible. The dice need one call. The mirror needs two: one half, and then the other. "
    "English has no perfect split, but tokens that lie far apart are a better choice than "
    "neighbours. The sampler's coins know none of this, and notebooks 10, 12 and 13 try to do "
    "better.",
)
