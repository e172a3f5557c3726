"""Turns a cell's text into Python: IPython's syntax is undone, and a broken part is set aside."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

MAX_CELL_CHARACTERS = 200_000
_MAX_PARTS_OF_A_STATEMENT = 60

_TIMED_CELL = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*(?:\w+ *= *)?)%time +", re.MULTILINE)
_RUN_FILE = re.compile(r"^%run +(?:-i +)?(?:\./)?(\w+)\.py *$", re.MULTILINE)
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(\w+)\.py *\n(.*)", re.DOTALL)
_UNFINISHED = re.compile(r"\A@|\\\n|never closed|unterminated triple")
_PART_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


@dataclass(frozen=True)
class Part:
    """Some whole lines of a cell, which either parse or do not."""

    text: str
    line: int
    tree: ast.Module | None
    error: str = ""


def written_module(source: str) -> tuple[str, str] | None:
    """The name and text of the module that a `%%writefile` cell writes."""
    found = _WRITEFILE.fullmatch(source)
    return (found[1], found[2]) if found else None


def parts(source: str) -> list[Part]:
    if len(source) > MAX_CELL_CHARACTERS:
        error = f"the cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"
        return [Part(source[:200], 1, None, error)]
    whole = _parsed(source, 1)
    if whole.tree is None:
        whole = _parsed(_without_magics(source), 1)
    return [whole] if whole.tree else list(_salvaged(whole.text))


def _without_magics(source: str) -> str:
    """Magics and shell commands become calls on `get_ipython()`, which do nothing in grading."""
    from IPython.core.inputtransformer2 import TransformerManager

    source = _TIMED_LINE.sub(r"\1", _TIMED_CELL.sub(r"\1#", source))
    source = _RUN_FILE.sub(r"from \1 import *", source)
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(source))
    except Exception:  # its tokenizer fails in many ways on broken code
        return source


def _salvaged(source: str) -> Iterator[Part]:
    """Splits at the left margin, so that a slip in one statement spares the others."""
    lines = source.split("\n")
    starts = sorted(
        {0, len(lines), *(i for i, line in enumerate(lines) if _PART_START.match(line))}
    )
    at = 0
    while at < len(starts) - 1:
        ends = range(at + 1, min(len(starts), at + _MAX_PARTS_OF_A_STATEMENT))
        texts = ((end, "\n".join(lines[starts[at] : starts[end]])) for end in ends)
        tries = ((end, _parsed(text, starts[at] + 1)) for end, text in texts)
        shortest = next(tries)
        goes_on = shortest[1].error and _UNFINISHED.search(
            f"{shortest[1].text}\n{shortest[1].error}"
        )
        at, part = next((t for t in tries if t[1].tree), shortest) if goes_on else shortest
        yield part


def _parsed(text: str, line: int) -> Part:
    try:
        with warnings.catch_warnings(action="ignore"):
            # Compiling runs nothing, and finds what parsing alone does not: a stray `return`.
            compile(text, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            return Part(text, line, ast.parse(text))
    except SyntaxError as error:
        shown = "".join(text.split("\n")[(error.lineno or 1) - 1 :][:1]).strip()[:200]
        where = line - 1 + (error.lineno or 1)
        return Part(text, line, None, f"{type(error).__name__}: {error.msg}\n{where}: {shown}")
    except (ValueError, RecursionError, MemoryError) as error:
        return Part(text, line, None, f"{type(error).__name__}: {error}")
