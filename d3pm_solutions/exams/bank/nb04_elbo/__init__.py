"""The exam questions on the notebook 04_elbo."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"KL divergence: $\mathrm{KL}(q \,\Vert\, p) = \sum_i q_i \log \dfrac{q_i}{p_i}$. "
    "A term with $q_i = 0$ counts as 0.",
    r"The bound: $-\log p_\theta(x_0) \le L_0 + \dots + L_T$, with "
    r"$L_0 = \mathbb{E}_q [-\log p_\theta(x_0 \mid x_1)]$",
    r"Its other terms: $L_{t-1} = \mathbb{E}_q\, \mathrm{KL}(q(x_{t-1} \mid x_t, x_0) \,\Vert\, "
    r"p_\theta(x_{t-1} \mid x_t))$ and $L_T = \mathrm{KL}(q(x_T \mid x_0) \,\Vert\, p(x_T))$",
]
DISCUSSION = Discussion(
    text="A classmate's bound has stopped falling, far above 0, and she concludes that her model "
    "is too small. What else could be in that number? How could she tell the causes apart?",
    aim="The bound is the data's entropy, plus the model's KL from the data, plus the gap. No "
    "model removes the entropy. $L_T$ may be large, and no training lowers it, so she should "
    "look at the terms one by one. On real data the three parts cannot be separated. So test "
    "first on a source whose entropy is known, as notebook 7 does.",
)
