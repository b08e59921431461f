"""Follows GLSL's #if and its kin, to learn what a variant holds before a driver has seen it."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from vitrail.framework.graphics.glsl import SourceLine

_DIRECTIVE = re.compile(r"\s*#\s*(\w+)\s*((\w*)(.*))")
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_MACRO_DEPTH = 4
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.Invert: operator.not_,  # `!` is parsed as `~`, which binds as tightly
}


def live_lines(lines: Iterable[SourceLine]) -> Iterator[SourceLine]:
    """Those in the branches that are taken. Faults are left for the compiler to report."""
    macros: dict[str, str] = {}
    branches: list[list[bool]] = []  # for each open #if, whether each of its branches so far is taken
    for line in lines:
        found = _DIRECTIVE.match(line.text)
        word, rest, name, value = found.groups() if found else ("",) * 4
        if word in ("ifdef", "ifndef"):
            branches.append([(name in macros) == (word == "ifdef")])
        elif word == "if":
            branches.append([_holds(rest, macros)])
        elif word in ("elif", "else") and branches:
            branches[-1].append(not any(branches[-1]) and (word == "else" or _holds(rest, macros)))
        elif word == "endif":
            del branches[-1:]
        elif all(each[-1] for each in branches):
            if word == "define":
                macros[name] = value
            elif word == "undef":
                macros.pop(name, None)
            yield line


def _holds(condition: str, macros: dict[str, str]) -> bool:
    """One that cannot be worked out, such as a call of a macro, counts as false."""
    text = _DEFINED.sub(lambda found: str(int((found[1] or found[2]) in macros)), condition)
    for _ in range(_MACRO_DEPTH):
        text = _NAME.sub(lambda found: macros.get(found[0], "0"), text[:1000])
    text = re.sub("!(?!=)", "~", text).replace("&&", " and ").replace("||", " or ")
    try:
        return bool(_value(ast.parse(text.strip(), mode="eval").body))
    except (SyntaxError, KeyError, ZeroDivisionError, RecursionError):
        return False


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.BoolOp(joint, parts):
            return (all if isinstance(joint, ast.And) else any)(map(_value, parts))
        case ast.UnaryOp(prefix, operand):
            return _OPERATORS[type(prefix)](_value(operand))
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            return _OPERATORS[type(sign)](_value(left), _value(right))
    raise SyntaxError
