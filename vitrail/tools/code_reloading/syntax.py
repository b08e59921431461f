"""Reading two versions of a file, and telling which function of one is which of the other."""

import ast
import dis
from collections import Counter
from collections.abc import Hashable, Iterator
from operator import attrgetter
from types import CodeType
from typing import Any, TypeAlias

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Named: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def is_inert(node: object) -> bool:
    """As a docstring is."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def shape(node: Any) -> Hashable:
    """Equal for code that differs only in its layout, and in the bodies of the functions that it makes."""
    if isinstance(node, list):
        return tuple(shape(each) for each in node if not is_inert(each))
    if not isinstance(node, ast.AST):
        return repr(node)
    skipped = ("body", "returns") if isinstance(node, Function) else ()
    return type(node), *(shape(value) for name, value in ast.iter_fields(node) if name not in skipped)


def head(statement: ast.stmt) -> Hashable:
    """The shape of a statement, without the parts of a definition that can be renewed in place."""
    if not isinstance(statement, Named):
        return shape(statement)
    bases = [*statement.bases, *statement.keywords] if isinstance(statement, ast.ClassDef) else []
    return type(statement).__name__, statement.name, shape(statement.decorator_list), shape(bases)


def evaluated(node: Any, enters_classes: bool = True) -> Iterator[ast.AST]:
    """All that runs when this code does, which the bodies of its functions do not. Nor do annotations."""
    for each in node if isinstance(node, list) else [node]:
        if isinstance(each, ast.AST):
            yield each
            is_closed = isinstance(each, Function) or (isinstance(each, ast.ClassDef) and not enters_classes)
            for name, value in ast.iter_fields(each):
                if name not in ("annotation", "returns") and not (name == "body" and is_closed):
                    yield from evaluated(value, enters_classes)


def bound_names(node: Any) -> list[str]:
    """Each name, as often as this code gives it a value in its own scope."""
    names = []
    nodes = list(evaluated(node, enters_classes=False))
    targets = (each.target for each in nodes if isinstance(each, ast.comprehension))
    counters = {each for target in targets for each in ast.walk(target)}
    for each in nodes:
        if isinstance(each, Named):
            names.append(each.name)
        elif isinstance(each, ast.alias):
            names.append(each.asname or each.name.partition(".")[0])
        elif isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load) and each not in counters:
            names.append(each.id)
    return names


def altered_names(body: list[ast.stmt]) -> set[str]:
    """Those that a statement changes in place, as `NAME.sort()` and `NAME[0] = 1` do."""
    names = set()
    for each in evaluated(body):
        target: Any = None
        if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            target = each.value.func
        elif not isinstance(getattr(each, "ctx", ast.Load()), ast.Load):
            target = each
        while isinstance(target, ast.Attribute | ast.Subscript):
            if isinstance(target := target.value, ast.Name):
                names.add(target.id)
    return names


def functions_by_code(tree: ast.AST, code: CodeType) -> Iterator[tuple[CodeType, Function]]:
    """The instruction that loads a function's code has that function's place in the file."""
    place = attrgetter("lineno", "end_lineno", "col_offset", "end_col_offset")
    functions = (each for each in ast.walk(tree) if isinstance(each, Function))
    nodes = {(*place(each), getattr(each, "name", "<lambda>")): each for each in functions}
    waiting = [code]
    while waiting:
        for step in dis.get_instructions(waiting.pop()):
            if isinstance(step.argval, CodeType):
                waiting.append(step.argval)
                key: Any = *(step.positions or ()), step.argval.co_name
                if key in nodes:
                    yield step.argval, nodes[key]


def counterparts(old: Any, new: Any) -> dict[ast.AST, Any]:
    """For the functions and classes inside one version of a scope, those of another that are surely the same.

    One is known by its name. One with none of its own is known by its place, and so only while the code
    around it is the same: once two buttons have changed places, nothing tells whose each lambda is.
    """
    before, after = _definitions(old.body), _definitions(new.body)
    pairs: dict[ast.AST, Any] = {}
    if shape(old.body) == shape(new.body):
        pairs = dict(zip(before, after, strict=True))
    else:
        groups = [(before, after, _name)]
        if not isinstance(old, Function):  # the statements of a module or a class stand alone
            groups.append((old.body, new.body, shape))
        for olds, news, key in groups:
            ones, others = _unique(olds, key), _unique(news, key)
            for each in ones.keys() & others.keys() - {None}:
                if key is shape:
                    pairs.update(zip(_definitions(ones[each]), _definitions(others[each]), strict=True))
                else:
                    pairs[ones[each]] = others[each]
    for one, other in list(pairs.items()):
        pairs |= counterparts(one, other)
    return pairs


def _definitions(node: Any) -> list[Any]:
    return [each for each in evaluated(node, enters_classes=False) if isinstance(each, Function | Named)]


def _name(node: Any) -> Hashable:
    return (type(node).__name__, node.name) if isinstance(node, Named) else None


def _unique(nodes: list[Any], key: Any) -> dict[Hashable, Any]:
    keys = list(map(key, nodes))
    counts = Counter(keys)
    return {each: node for each, node in zip(keys, nodes, strict=True) if counts[each] == 1}
