"""The exam questions on the notebook 10_masked_diffusion."""

from d3pm_solutions.exams.kinds import Discussion

SHOWS_HOMEWORK = True
FORMULAS = [
    r"Continuous time: $\mathcal{L}_\infty = \int_0^1 \dfrac{C(m)}{m} \, dm$, where $C(m)$ is the "
    "expected sum of the blanks' cross-entropies at the masked share $m$",
]
DISCUSSION = Discussion(
    text="BERT was trained to fill in blanks years before anyone called that diffusion. What "
    "exactly separates its loss from the masked diffusion bound? Which difference would you mend "
    "first, to make it write well from nothing but blanks?",
    aim="BERT masks one fixed share, about 15%, and also replaces a few tokens at random. The "
    "bound averages over every share, with a weight that makes it a bound. Writing starts from a "
    "text that is all MASK, which BERT has never seen, so the range of shares is what matters "
    "most. The weight matters for reporting a likelihood.",
)
