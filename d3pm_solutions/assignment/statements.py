"""Cuts a cell's text into its top-level statements, even where some of them are not Python.

This serves to compare a cell with its master, and to run it a statement at a time. It never
decides what an answer is worth.
"""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_MAX_CHARACTERS = 200_000  # a longer cell is left whole
_MAX_JOINED = 60

_AT_MARGIN = re.compile(r"(?!(?:else|elif|except|finally)\b)[^ \t#)\]}]")
_UNFINISHED = re.compile(r"never closed|unterminated triple")
_INVISIBLE_LINE = re.compile(r"^(?:[^\S\n]|[\u200b-\u200d\u2060\ufeff])+$", re.MULTILINE)
_BY_NAME = frozenset(["eval", "exec", "globals", "locals", "vars"])


@dataclass(frozen=True)
class Statement:
    text: str  # whole lines, with the comments that follow
    form: str  # the same for two statements that differ only in layout and comments
    names: frozenset[str]  # every global that it may use or bind
    binds: frozenset[str] = frozenset()
    is_python: bool = False  # as opposed to a magic, a shell command or a syntax error
    is_import: bool = False
    is_function: bool = False
    is_stub: bool = False  # it raises NotImplementedError, or is a function with nothing in it


def statements(source: str) -> tuple[Statement, ...]:
    """Empty if the cell holds only comments."""
    if len(source) > _MAX_CHARACTERS or source.lstrip().startswith("%%"):
        return (_unparsed(source),)
    return _statements(source)


@lru_cache(maxsize=512)  # most cells are the same for the whole class
def _statements(source: str) -> tuple[Statement, ...]:
    tree = _parse(source)
    if isinstance(tree, ast.Module):
        nodes = (node for node in tree.body if node.col_offset == 0)
        starts = [min(n.lineno for n in (d, *getattr(d, "decorator_list", ()))) - 1 for d in nodes]
        lines = source.split("\n")
        texts = ["\n".join(lines[a:b]) for a, b in pairwise([0, *starts[1:], len(lines)])]
    else:
        texts = list(_cut_at_margin(_INVISIBLE_LINE.sub("", source)))
    return tuple(statement for statement in map(_statement, texts) if statement.form)


def _cut_at_margin(source: str) -> Iterator[str]:
    """A line at the left margin starts a statement, unless it completes the one before."""
    lines = source.split("\n")
    starts = sorted({0, len(lines), *(i for i, line in enumerate(lines) if _AT_MARGIN.match(line))})
    at = 0
    while at < len(starts) - 1:
        first, ends = starts[at], range(at + 1, min(len(starts), at + _MAX_JOINED))
        tries = ((end, "\n".join(lines[first : starts[end]])) for end in ends)
        at, text = next(tries)
        if text.startswith("@") or text.endswith("\\") or _UNFINISHED.search(str(_parse(text))):
            whole = (each for each in tries if isinstance(_parse(each[1]), ast.Module))
            at, text = next(whole, (at, text))
        yield text


def _parse(text: str) -> ast.Module | Exception:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


def _statement(text: str) -> Statement:
    tree = _parse(text)
    if not isinstance(tree, ast.Module):
        return _unparsed(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            table, form = symtable.symtable(text, "<cell>", "exec"), ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError):
        return _unparsed(text)
    names = frozenset(_globals(table))
    return Statement(
        text,
        form,
        names | _words(text) if names & _BY_NAME else names,
        frozenset(s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()),
        is_python=True,
        is_import=all(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body),
        is_function=any(isinstance(node, ast.FunctionDef) for node in tree.body),
        is_stub=all(map(_is_stub, tree.body)),
    )


def _unparsed(text: str) -> Statement:
    return Statement(text, text.strip(), _words(text))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    is_top = table.get_type() == "module"
    yield from (symbol.get_name() for symbol in table.get_symbols() if is_top or symbol.is_global())
    for child in table.get_children():
        yield from _globals(child)


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(isinstance(each, ast.Pass) or _is_stub(each) for each in body)
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Expr(ast.Constant()):
            return True
    return False
