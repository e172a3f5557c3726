"""The exam questions on the notebook 03_posterior."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Posterior: $q(x_{t-1} = i \mid x_t, x_0) \propto Q_t[i, x_t] \; \bar Q_{t-1}[x_0, i]$",
    r"Absorbing chain: $u_t = q(x_{t-1} = x_0 \mid x_t = \text{MASK}, x_0) = "
    r"\dfrac{\bar\alpha_{t-1} - \bar\alpha_t}{1 - \bar\alpha_t}$",
]
DISCUSSION = Discussion(
    text="The posterior needs $x_0$, and when we generate we have no $x_0$. So what is it good "
    "for? Think of two uses, before the next notebooks give theirs.",
    aim="In training we do have $x_0$, so the posterior can be a target for a model that does "
    "not see it. In generating we can put a guess in place of $x_0$. Let them notice that one "
    "$x_t$ has different posteriors for different clean tokens, so no model can match them all. "
    "Ask what the best compromise would be, and leave that open.",
)
