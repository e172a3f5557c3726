"""The exam questions on the notebook 08_denoiser."""

from d3pm_solutions.exams.kinds import Discussion

FORMULAS = [
    r"Attention, in a head of $d$ channels: $s_{ij} = \dfrac{q_i \cdot k_j}{\sqrt{d}}$, and "
    r"position $i$ gets $\sum_j \mathrm{softmax}(s_i)_j \, v_j$",
]
DISCUSSION = Discussion(
    text="An autoregressive model has an exact likelihood, and learns faster. Name a task for "
    "which you would still choose a denoiser, and one for which you would not. What would you "
    "measure to decide?",
    aim="A denoiser suits gaps that have text on both sides, and data with no natural order. It "
    "can also reveal several tokens in a call. An autoregressive model suits text that is read "
    "as it is written, and whose length is not known. Press for a fair measurement: the same "
    "data, size and training, with quality set against time, since one number is a bound and the "
    "other is exact.",
)
