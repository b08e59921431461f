"""What a piece of a game's code refers to, and whether a value is one that can be made again."""

import ast
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import MethodType, ModuleType
from typing import Any

import numpy as np

from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.registry import describe
from vitrail.framework.reflection.walk import is_fixed
from vitrail.tools.code_reloading.syntax import evaluated

ABSENT: Any = object()


@dataclass(frozen=True)
class Variable:
    """A global of some module."""

    module: str
    name: str
    names: dict[str, Any] = field(compare=False)

    @staticmethod
    def of(names: dict[str, Any], name: str) -> "Variable":
        return Variable(names["__name__"], name, names)

    @property
    def value(self) -> Any:
        return self.names.get(self.name, ABSENT)


def variables_in(node: Any, names: dict[str, Any]) -> Iterator[Variable]:
    """Those that it reads when it runs, as `NAME` or as `module.NAME`."""
    for each in evaluated(node):
        if isinstance(getattr(each, "ctx", None), ast.Load) and (found := _variable(each, names)):
            yield found


def _variable(node: ast.AST, names: dict[str, Any]) -> Variable | None:
    if isinstance(node, ast.Name):
        return Variable.of(names, node.id)
    if isinstance(node, ast.Attribute) and (owner := _variable(node.value, names)):
        return Variable.of(vars(owner.value), node.attr) if isinstance(owner.value, ModuleType) else None
    return None


def called_in(node: Any, names: dict[str, Any]) -> Iterator[Any]:
    """The functions that it calls by name, with decorators and the methods that make an instance."""
    for each in evaluated(node):
        for callee in [each.func] if isinstance(each, ast.Call) else getattr(each, "decorator_list", ()):
            if found := _variable(callee, names):
                yield found.value
                if isinstance(found.value, type):
                    yield from (getattr(found.value, name, None) for name in ("__init__", "__post_init__"))
            elif isinstance(callee, ast.Attribute) and (found := _variable(callee.value, names)):
                kind = found.value if isinstance(found.value, type) else type(found.value)
                yield from (vars(base).get(callee.attr) for base in kind.__mro__)


def is_live(variable: Variable) -> bool:
    """Whether code that uses it may change the running game, as a second `world.spawn()` would."""
    value = variable.value
    if variable.name == "App" or isinstance(value, BaseApp | World | MethodType):  # `v.App` is no global yet
        return True
    if isinstance(value, type):
        return issubclass(value, BaseApp)
    return value is not ABSENT and not (callable(value) or is_data(value))


def is_data(value: Any, depth: int = 20) -> bool:
    parts = _parts(value)
    if parts is None:
        return isinstance(value, np.ndarray | set | frozenset) or is_fixed(type(value))
    return depth > 0 and all(is_data(each, depth - 1) for each in parts)


def is_same(one: Any, other: Any, assets_are_alike: bool = False) -> bool:
    """Two meshes or materials are never equal, however they were made."""
    if one is other or type(one) is not type(other):
        return one is other
    if describe(type(one)).role == "asset":
        return assets_are_alike
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)
    if (ones := _parts(one)) is None or (others := _parts(other)) is None:
        return (one == other) is True or (isinstance(one, np.generic) and bool(one == other))
    return len(ones) == len(others) and all(map(is_same, ones, others, [assets_are_alike] * len(ones)))


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    if dataclasses.is_dataclass(type(value)) and describe(type(value)).role != "asset":
        return [getattr(value, each.name, None) for each in dataclasses.fields(value)]
    return None
