"""A cell's top-level statements, each with the global names that it binds, reads and changes."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from d3pm_solutions.grading.repair.cell_syntax import MAX_CELL_CHARACTERS, Part, parts

Kind = Literal["import", "function", "display", "setting", "other", "broken"]

ANY_NAME = "*"  # bound by `from m import *`, `exec` and `globals()`
_DEFINES = re.compile(r"^[ \t]*def\s+(\w+)", re.MULTILINE)
_KIT = {"check", "hint", "progress", "solved", "plots", "widgets"}
_SHOWS = _KIT | {"print", "display", "plt"}
_SETTING = re.compile(r"set_default_\w+|setrecursionlimit|set_grad_enabled")


@dataclass(frozen=True)
class Statement:
    code: str
    line: int
    kind: Kind
    form: str  # the same for two statements that differ only in layout and comments
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # at once, or later from the body of a function
    changes: frozenset[str] = frozenset()  # by `name[i] = …`, `name.field = …` or `global name`
    modules: frozenset[str] = frozenset()  # imported anywhere within it
    blank: bool = False  # a function with nothing in it yet
    trial: bool = False  # `kl = kl(q, p)`, which tries a function out and loses it
    error: str = ""

    @property
    def may_have_effects(self) -> bool:
        """Whether running it may change more than the names that it binds. Training aside."""
        acts = self.kind == "other" or (self.kind == "function" and self.code.startswith("@"))
        return acts and self.reads.isdisjoint(_KIT | {"training", "displays"})

    @property
    def uses_kit(self) -> bool:
        return self.kind == "display" and not self.reads.isdisjoint(_KIT)


def statements(source: str) -> tuple[Statement, ...]:
    return _statements(source[: MAX_CELL_CHARACTERS + 1])


@lru_cache(maxsize=1024)  # most cells are the same for the whole class
def _statements(source: str) -> tuple[Statement, ...]:
    return tuple(statement for part in parts(source) for statement in _of_part(part))


def _of_part(part: Part) -> Iterator[Statement]:
    if part.tree is None:
        yield _broken(part.text, part.line, part.error)
        return
    lines = part.text.encode("utf-8").split(b"\n")  # the tree's columns count bytes
    for node in part.tree.body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        own = lines[first - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        code, line = b"\n".join(own).decode("utf-8"), part.line + first - 1
        try:
            yield _analysed(node, code, line)
        except (SyntaxError, ValueError, RecursionError) as error:
            yield _broken(code, line, f"{type(error).__name__}: {error}")


def _broken(code: str, line: int, error: str) -> Statement:
    return Statement(code, line, "broken", code, frozenset(_DEFINES.findall(code)), error=error)


def _analysed(node: ast.stmt, code: str, line: int) -> Statement:
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(code, "<cell>", "exec")
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in table.get_symbols() if s.is_referenced()}
    changes = set()
    for symbol in _globals_within(table):
        reads.add(symbol.get_name())
        if symbol.is_assigned() or symbol.is_imported():
            changes.add(symbol.get_name())
    modules = set()
    for inner in ast.walk(node):
        match inner:
            case ast.Import(names):
                modules |= {alias.name.split(".")[0] for alias in names}
            case ast.ImportFrom(module, names):
                modules.add((module or "").split(".")[0])
                binds |= {alias.name for alias in names} & {ANY_NAME}
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changes |= {_root(inner)} & reads
            case ast.AugAssign(ast.Name(name)) if name in binds:
                reads.add(name)
    kind = _kind(node)
    if kind == "other" and reads & {"exec", "globals"}:
        binds.add(ANY_NAME)
    return Statement(
        code,
        line,
        kind,
        ast.unparse(node),
        frozenset(binds),
        frozenset(reads),
        frozenset(changes),
        frozenset(modules),
        blank=_is_blank(node),
        trial=isinstance(node, ast.Assign) and _calls(node.value, binds) and kind == "other",
    )


def _calls(node: ast.AST, names: set[str]) -> bool:
    calls = (inner.func for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(isinstance(called, ast.Name) and called.id in names for called in calls)


def _globals_within(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from (symbol for symbol in child.get_symbols() if symbol.is_global())
        yield from _globals_within(child)


def _kind(node: ast.stmt) -> Kind:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Assign([ast.Name()], ast.Lambda()):
            return "function"
        case ast.Expr(ast.Call(ast.Attribute(attr=name))) if _SETTING.fullmatch(name):
            return "setting"
        case ast.Expr(value) | ast.If(value) if _root(value) in _SHOWS:
            return "display"
    return "other"


def _root(node: ast.AST) -> str:
    """The name at the start of `name.field[i](…)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_blank(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(isinstance(each, ast.Pass) or _is_blank(each) for each in body)
        case ast.Raise(exc) if exc is not None:
            return _root(exc) == "NotImplementedError"
        case ast.Expr(ast.Constant()):
            return True
    return False
