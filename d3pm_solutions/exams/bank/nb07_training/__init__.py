"""The exam questions on the notebook 07_training."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    "Absorbing loss, over the masked positions $i$: "
    r"$T\, u_t \sum_i -\log p_\theta(x_0^i \mid x_t)$",
    r"A jump from $t$ to $s$ reveals a MASK with probability $u_{t \to s} = \dfrac{\bar\alpha_s - "
    r"\bar\alpha_t}{1 - \bar\alpha_t}$",
]
DISCUSSION = Discussion(
    text="One model has the better bound on held-out data. Another draws the samples that people "
    "prefer. How can that be? Which would you report, and what would you report beside it?",
    aim="The bound asks whether the model gives probability to all of the real data. Samples "
    "show only where it puts most of its probability, and they also depend on the steps and the "
    "temperature. A model that repeats ten training pictures has fine samples and a dreadful "
    "bound. Report both, with a baseline, a standard error, and the sampler's settings.",
)
