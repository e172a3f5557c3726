"""The visible checks: suites made of numbers that `d3pm release` stored in the kit."""

from functools import cache
from typing import Any

from course import generated_files
from course.checking import wire
from course.checking.suite import Suite, Symptoms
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
    if name not in generated_files.names("checks") or "cases" not in (data := record(name)):
        return None
    mistakes = [
        Symptoms(
            mistake["id"],
            mistake["explanation"],
            [wire.decode(outcome) for outcome in mistake["outcomes"]].__getitem__,
            mistake["couples"],
        )
        for mistake in data["mistakes"]
    ]
    cases = [wire.decode(case) for case in data["cases"]]
    return Suite(name, cases, mistakes, data["probabilities"], data["atol"])
