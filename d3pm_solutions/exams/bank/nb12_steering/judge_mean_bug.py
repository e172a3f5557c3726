"""How far off a faulty mean of the judge's losses is, for two samples of different lengths."""

from typing import Any

import numpy as np

from course.language import N_
from d3pm_solutions.exams import Snippet, friendly
from d3pm_solutions.exams.snippets import right_minus_returned

SNIPPET = Snippet(
    exercise="generative_perplexity",
    code='''
    def mean_loss(losses, lengths):
        """The logarithm of the batch's generative perplexity."""
        rows = [row[:n - 1] for row, n in zip(losses, lengths)]
        return @line
    ''',
    right="sum(map(sum, rows)) / sum(map(len, rows))",
    bugs={
        "padding_scored": "sum(map(sum, losses)) / sum(map(len, losses))",
        "samples_weighted_alike": "sum(sum(row) / len(row) for row in rows) / len(rows)",
        "wrong_count": "sum(map(sum, rows)) / sum(lengths)",
    },
)
WHY = {
    "padding_scored": N_("The code scores the padding too."),
    "samples_weighted_alike": N_(
        "The code averages within each sample first, so a short sample's tokens count for more."
    ),
    "wrong_count": N_("The code also counts each sample's first token, which has no loss."),
}


def draw(rng: np.random.Generator) -> dict[str, Any]:
    lengths, losses = friendly.different(rng, 2, range(2, 6)), rng.integers(1, 8, (2, 4))
    return {"bug": SNIPPET.pick(rng), "losses": losses, "lengths": lengths}


def returned(bug: str | None, losses: np.ndarray, lengths: np.ndarray) -> float:
    return SNIPPET.run(bug, losses, lengths)


def values(bug: str, **given: Any) -> dict[str, Any]:
    results = {"got": returned(bug, **given), "due": returned(None, **given)}
    return {**SNIPPET.values(bug), **results, "why": WHY[bug]}


question = right_minus_returned(
    returned,
    marks=3,
    minutes=4,
    draw=draw,
    values=values,
    text="A judge reads a batch of samples. Sample `b` has `lengths[b]` tokens, and then padding. "
    "`losses[b][i]` is the judge's loss in nats at position `i + 1` of that sample, counting from "
    "0. Nothing predicts a first token. All the remaining real tokens of the batch should count "
    "the same. This function has a bug.\n\n"
    "```\n@code\n```\n\n"
    "For `mean_loss(@losses, @lengths)`, what is the right value minus the value that is "
    "returned? It may be negative.",
    working="@why It should return `@right`. So it returns @got, where @due is right. Right minus "
    "returned is $@answer$.",
)
