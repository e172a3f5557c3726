"""The result of checking an answer, and its wording as plain text."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from course.checking import inputs
from course.checking.calling import Call
from course.checking.faults import Fault
from course.language import N_, _

Status = Literal["passed", "wrong", "unattempted", "error", "timeout"]

_STAND_INS = {
    inputs.Denoiser: N_("a made-up network; its logits depend on the token, its neighbour and t"),
    inputs.Predictor: N_("a made-up network; its logits depend on the position and on the tokens"),
    inputs.Layers: N_("a small network with made-up weights"),
    inputs.Trainable: N_("a small network with made-up weights"),
    inputs.SquaredError: N_("the sum of the squares of the network's outputs, for each sequence"),
}


@dataclass(frozen=True)
class Verdict:
    status: Status
    summary: str  # the idea to look at; code is in backticks
    mistake: str | None = None
    call: Call | None = None  # the smallest case that fails,
    fault: Fault | None = None  # what is wrong there,
    printed: str = ""  # and what the answer printed
    also: tuple[str, ...] = ()  # the ids of any further mistakes that the summary names

    @property
    def message(self) -> str:
        """All that the learner is told."""
        lines = [self.summary]
        if self.call and self.call.args:
            lines += [_("The smallest case that fails:"), _indent(arguments_as_text(self.call))]
        if self.fault and self.fault.sentence not in self.summary:
            lines.append(self.fault.sentence)
        if self.fault and self.fault.yours is not None:
            lines += [_("Yours:"), _indent(as_text(self.fault.yours))]
            lines += [_("Expected:"), _indent(as_text(self.fault.expected))]
        return "\n".join(lines)


def arguments_as_text(call: Call) -> str:
    """One `name = value` for each argument that has a value to show."""
    lines = []
    for name, argument in call.args.items():
        if isinstance(argument, str):
            lines.append(f'{name} = "{argument}"')
        elif isinstance(argument, inputs.StandIn):
            lines.append(f"{name} = …  # {_(_STAND_INS[type(argument)])}")
        elif (numbers := inputs.numbers_in(argument)) is not None:
            lines.append(f"{name} = {as_text(numbers, prefix=f'{name} = ')}")
    return "\n".join(lines)


def as_text(numbers: Any, prefix: str = "") -> str:
    text = np.array2string(
        numbers,
        separator=", ",
        prefix=prefix,
        threshold=120,
        edgeitems=2,
        max_line_width=90,
        formatter={"float_kind": lambda x: f"{x:.6g}"},
    )
    return text if 0 < numbers.size <= 120 else f"{text}  # shape {numbers.shape}"


def _indent(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines() if line)
