import io
import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer


def check(
    path: Annotated[Path, typer.Argument(help="A notebook, or a folder of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the marks as JSON.")] = False,
    course: Annotated[
        Path | None, typer.Option(help="Use this course directory's masters, not the unit's own.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="Repeat the cases of an earlier run.")
    ] = None,
) -> None:
    """Grade your notebooks with the hidden checks. Exits 0 only with every automatic mark."""
    from d3pm_solutions import material
    from d3pm_solutions.grading.reports import terminal
    from d3pm_solutions.grading.self_check import check_work

    seed = secrets.randbits(32) if seed is None else seed
    result = check_work(path, course or material.ROOT, seed)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no ✓
    print(terminal.as_json(result, seed) if as_json else terminal.as_text(result))
    if any(mark.automatic and mark.status != "passed" for mark in result.marks):
        raise typer.Exit(1)
