"""The exam questions on the notebook 09_structured_chains."""

from d3pm_solutions.exams.kinds import Discussion

SHOWS_HOMEWORK = True
FORMULAS = [
    r"Rates: $\bar Q_t = \exp(\sigma_t R)$. If $R = V D V^\top$ and $V^\top V = I$, then "
    r"$\exp(\sigma R) = V \exp(\sigma D) \, V^\top$",
    r"Mutual information: $I(x_0; x_t) = \sum_{i,j} p_0[i] \; \bar Q_t[i, j] \, "
    r"\log \dfrac{\bar Q_t[i, j]}{q(x_t = j)}$",
]
DISCUSSION = Discussion(
    text="Design a noise for one of these: hours of the day, musical notes, or amino acids. Draw "
    "its graph. Where does it end? What would have to be true of the data for it to beat the "
    "uniform chain?",
    aim="Hours make a ring, and notes may be joined by semitones and by octaves. Check that each "
    "graph is connected, and that symmetric rates end uniform. The gain comes only through a "
    "real network: near tokens must play near parts in the data, so that the fine detail and the "
    "rough shape can be learned at different times. A perfect network with very many steps does "
    "equally well on every chain.",
)
