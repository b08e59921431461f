"""Passes and effects whose commands may be reused, and how to tell that what they read has changed."""

import dis
import functools
import inspect
import weakref
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, TypeVar

import numpy as np

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework import checks
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color

F = TypeVar("F", bound=Callable[..., Any])

_PLAIN = frozenset({NoneType, bool, int, float, str, Color})
# Of those that can change, the encoder watches what matters as it draws with them.
_FIXED = (*_PLAIN, np.number, Enum, PurePath, Material, Mesh, Shader, Texture)
# Not a mark on the function, which `functools.wraps` would copy to a wrapper that has promised nothing.
_pure: weakref.WeakSet[Any] = weakref.WeakSet()


def pure(function: F) -> F:
    """Decorates a pass, or an effect's `render`, so that it runs only when something that it reads changes.

    Vitrail sees what it takes from its context, from `self` and from the variables that it names. The promise
    is that it depends on nothing else, such as a clock or what a function that it calls may read.
    """
    if type(function) is not FunctionType:
        checks.refuse("What is pure", "a function, with @pure on the line above its def", function)
    _pure.add(function)
    return function


def is_pure(function: object) -> bool:
    return type(function) is FunctionType and function in _pure


def variables_of(function: Any) -> list[Callable[[], object]]:
    """A reader for each variable around a function that it names, but for code and for constants."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    readers = {name: partial(getattr, cell, "cell_contents", None) for name, cell in cells}
    for name in _globals_in(function.__code__) & function.__globals__.keys():
        readers[name] = partial(function.__globals__.get, name)
    defaults = [each for each in ("__defaults__", "__kwdefaults__") if getattr(function, each)]
    readers |= {name: partial(getattr, function, name) for name in defaults}
    return [read for name, read in readers.items() if not _is_constant(name, read())]


@functools.lru_cache(256)
def _globals_in(code: CodeType) -> set[str]:
    names = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return names.union(*[_globals_in(each) for each in code.co_consts if isinstance(each, CodeType)])


def _is_constant(name: str, value: object) -> bool:
    if name.isupper() and isinstance(value, (tuple, *_FIXED)):
        return True
    return isinstance(value, type | ModuleType) or (inspect.isroutine(value) and not inspect.ismethod(value))


def attributes_of(value: object) -> Any:
    state: Any = object.__getstate__(value)
    return (state[0] or {}) | state[1] if type(state) is tuple else state or {}


def fingerprint(value: Any, depth: int = 4) -> object:
    """Equal to an earlier result only if nothing in the value has changed.

    What cannot be seen whole, such as a World or a Transform, gives a result that equals no other.
    """
    kind = type(value)
    if issubclass(kind, Effect) or hasattr(kind, "__dataclass_fields__"):
        value = attributes_of(value)
    match value:
        case dict() | list() | tuple() | set() | frozenset() if depth:
            items = (*value, *value.values()) if isinstance(value, dict) else (*value,)
            kinds = (*map(type, items),)
            return (
                kind,
                kinds,
                items if {*kinds} <= _PLAIN else [fingerprint(each, depth - 1) for each in items],
            )
        case np.ndarray() if not value.dtype.hasobject:
            return value.shape, value.dtype, value.tobytes()
    return value if isinstance(value, (*_FIXED, FunctionType, type)) else object()
