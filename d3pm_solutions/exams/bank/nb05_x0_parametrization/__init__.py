"""The exam questions on the notebook 05_x0_parametrization."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Mixture form: $p_\theta(x_{t-1} \mid x_t) = \sum_{\tilde x_0} q(x_{t-1} \mid x_t, \tilde "
    r"x_0)\; p_\theta(\tilde x_0 \mid x_t)$. Candidates that cannot reach $x_t$ are dropped, and "
    "the other beliefs are rescaled to add up to 1.",
    r"A jump: $q(x_s = i \mid x_t, x_0) \propto Q_{s \to t}[i, x_t] \; \bar Q_s[x_0, i]$, with "
    r"$Q_{s \to t} = Q_{s+1} \cdots Q_t$",
]
DISCUSSION = Discussion(
    text="A friend saves work by taking only the network's likeliest clean token, and stepping "
    "back with that one posterior. Follow a single token on the absorbing chain, with data that "
    "are 70% A and 30% B. What does the friend generate? What does the mixture generate?",
    aim="The friend always reveals A, and so never generates B, although the network is perfect. "
    "The mixture reveals A or B with the right odds. Drawing one candidate from the belief, and "
    "then using its posterior, is the same as the mixture. This is not the notebook's written "
    "question, which is marked: keep that one out of the room.",
)
