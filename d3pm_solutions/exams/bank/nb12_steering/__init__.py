"""The exam questions on the notebook 12_steering."""

from d3pm_solutions.exams.kinds import Discussion

SHOWS_HOMEWORK = True
FORMULAS = [
    r"Guidance: a token's probability is in proportion to $p_{\text{free}} \cdot "
    r"(p_{\text{cond}} / p_{\text{free}})^\gamma$",
    "Generative perplexity: the exponential of the judge's mean loss in nats, over all the tokens "
    "that it predicts",
]
DISCUSSION = Discussion(
    text="You can turn up guidance, lower the temperature, or decode greedily. Each makes a "
    "single sample look better. For which uses is that all that matters, and for which would it "
    "do harm?",
    aim="Where there is one right answer, as in arithmetic or a puzzle, variety is worth "
    "nothing. Where samples stand in for data, or a user wants several ideas, the missing "
    "variety is the harm, and no single sample shows it. Ask who is left out when the rare cases "
    "go. End with how they would notice: compare sets of samples with real data.",
)
