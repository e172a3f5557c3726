"""The exam questions on the notebook 02_closed_form."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Never touched: $\bar\alpha_t = (1 - \beta_1) \cdots (1 - \beta_t)$, and $\bar\alpha_0 = 1$",
    r"Closed form: $\bar Q_t = \bar\alpha_t I + (1 - \bar\alpha_t) J$ (uniform), or "
    r"$\bar\alpha_t I + (1 - \bar\alpha_t) M$ (absorbing)",
]
DISCUSSION = Discussion(
    text="Both closed forms came from one fact: redrawing twice, or masking twice, is the same "
    "as doing it once. Which other operations have that property? Try redrawing a letter by its "
    "frequency in English, and moving it one place along the alphabet.",
    aim="Redrawing from any fixed distribution works. Its matrix has that distribution in every "
    r"row, so it is its own square, and $\bar\alpha_t$ is all that we need. The uniform and the "
    "absorbing chain are two such cases. Two moves along the alphabet are not one move, so that "
    "noise has no formula of this form. Notebook 9 takes up moves between neighbours.",
)
