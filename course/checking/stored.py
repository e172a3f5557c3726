"""The visible checks: suites made of numbers that `d3pm release` stored in the kit."""

from functools import cache, partial
from typing import Any

import numpy as np

from course import generated_files
from course.checking import wire
from course.checking.calling import Outcome
from course.checking.suite import Suite, Suspect, Symptoms
from course.errors import unknown


def record(name: str) -> dict[str, Any]:
    """All that the kit knows about an exercise. A quiz has `options` in place of `cases`."""
    known = generated_files.names("checks")
    if name not in known:
        raise unknown(name, known)
    return generated_files.read(f"checks/{name}")


@cache
def find_suite(name: str) -> Suite | None:
    """The visible suite, or None if the name is not that of a coding exercise."""
    if name not in generated_files.names("checks"):
        return None
    # Its bulk is kept only once a diagnosis needs it.
    data = generated_files.parse(f"checks/{name}")
    if "cases" not in data:
        return None
    mistakes = [
        Symptoms(
            mistake["id"],
            mistake["explanation"],
            cache(partial(_outcome, name, number)),
            mistake["couples"],
            mistake["confined"],
        )
        for number, mistake in enumerate(data["mistakes"])
    ]
    cases = [wire.decode(case) for case in data["cases"]]
    rules = data["probabilities"], data["atol"], data["exact_zeros"]
    return Suite(name, cases, mistakes, *rules, pairs=partial(_pairs, name))


def _outcome(name: str, mistake: int, case: int) -> Outcome:
    return wire.decode(record(name)["mistakes"][mistake]["outcomes"][case])


@cache
def _pairs(name: str) -> list[Suspect]:
    """A stored pair is the numbers of its two ids, and then its digests."""
    data = generated_files.read(f"pairs/{name}")
    return [
        Suspect(
            (data["ids"][first], data["ids"][second]),
            [np.array(each) if isinstance(each, list) else each for each in digests],
        )
        for first, second, *digests in data["pairs"]
    ]
