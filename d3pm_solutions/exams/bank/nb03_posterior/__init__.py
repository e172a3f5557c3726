"""The exam questions on the notebook 03_posterior."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Posterior: $q(x_{t-1} = i \mid x_t, x_0) \propto Q_t[i, x_t] \; \bar Q_{t-1}[x_0, i]$",
    r"Absorbing chain: $u_t = q(x_{t-1} = x_0 \mid x_t = \text{MASK}, x_0) = "
    r"\dfrac{\bar\alpha_{t-1} - \bar\alpha_t}{1 - \bar\alpha_t}$",
]
DISCUSSION = Discussion(
    text="You see a MASK, whose coin says “reveal” half of the time. The clean token is A in 70% "
    "of the data, and otherwise B. Each has its own posterior, but you are not told which it "
    "was. What step back would you take, and why?",
    aim="Expect three proposals: follow A's posterior, average the two equally, or weight them "
    "by the data. Test each by following 1,000 tokens back to the start. Only the last gives the "
    "data back: it reveals A with 0.35 and B with 0.15, and stays MASK with 0.5. It matches "
    "neither posterior, so some cost must remain even for the best model. Notebooks 4 and 5 "
    "build on both points.",
)
