"""Makes every small change that it knows of to a function's source."""

import ast
import copy
import inspect

_OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_FUNCTIONS = {
    "sum": ["mean", "max"],
    "cumprod": ["cumsum"],
    "log": ["log2", "log1p"],
    "ones": ["zeros"],
    "eye": ["ones"],
    "softmax": ["log_softmax"],
    "log_softmax": ["softmax"],
    "random": ["standard_normal"],
    "rand": ["randn"],
}


def mutants(function):
    """Each mutant, keyed by the line in which it differs."""
    tree = ast.parse(inspect.getsource(function)).body[0]
    if ast.get_docstring(tree):
        del tree.body[0]
    original = ast.unparse(tree).splitlines()
    names = [a.arg for a in tree.args.args]
    names += [
        n.id
        for n in ast.walk(tree)
        if isinstance(getattr(n, "ctx", None), ast.Store) and isinstance(n, ast.Name)
    ]
    found = {}
    for node in [node for statement in tree.body for node in ast.walk(statement)]:
        for replacement in _replacements(node, sorted(set(names))):
            source = ast.unparse(copy.deepcopy(tree, {id(node): replacement}))
            lines = zip(source.splitlines(), original, strict=False)
            if changed := [(new, old) for new, old in lines if new != old]:
                new, old = (line.strip() for line in changed[0])
                namespace = dict(function.__globals__)
                exec(source, namespace)
                found[f"without {old}" if new == "pass" else new] = namespace[function.__name__]
    return found


def _replacements(node, names):
    def edited(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    match node:
        case ast.BinOp(left, op, right):
            yield from (edited(op=other()) for other in _OPERATORS.get(type(op), []))
            yield from (left, right)
            if not isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr):
                yield edited(left=right, right=left)
        case ast.AugAssign(target, op, value):
            yield from (edited(op=other()) for other in _OPERATORS.get(type(op), []))
            yield ast.Assign([target], value, lineno=0)
            yield ast.Pass()
        case ast.Assign():
            yield ast.Pass()
        case ast.Compare(ops=[op]):
            yield from (edited(ops=[other()]) for other in _OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value) if type(value) in (int, float):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(attr=attr):
            yield from (edited(attr=other) for other in _FUNCTIONS.get(attr, []))
        case ast.Subscript(value, ast.Tuple([first, second])):
            yield edited(slice=ast.Tuple([second, first]))
        case ast.Subscript(value, ast.Slice()):
            yield value
        case ast.Call(args=[*rest, first, second]):
            yield edited(args=[*rest, second, first])
        case ast.Name(name, ast.Load()) if name in names:
            # Names with the same beginning are the ones that get mixed up: x_0 and x_t.
            yield from (ast.Name(n) for n in names if n != name and n[0] == name[0])
