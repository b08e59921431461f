"""Passes and effects whose commands may be reused, and how to tell that what they read has changed."""

import dis
import functools
import weakref
from collections.abc import Callable
from enum import Enum
from functools import partial
from operator import call, itemgetter
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, TypeAlias, TypeVar

import numpy as np

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework import checks
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color

F = TypeVar("F", bound=Callable[..., Any])
Reader: TypeAlias = Callable[[], Any]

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


def variables_of(function: Any) -> tuple[tuple[Reader, ...], Callable[[Any], Any] | None]:
    """A reader for each value around a function or a method that it names, but for code.

    Globals that hold constants, as most do, come apart: one getter reads them all with no call of Python.
    """
    plain = getattr(function, "__func__", function)
    code, space = plain.__code__, plain.__globals__
    cells = zip(code.co_freevars, plain.__closure__ or (), strict=True)
    roots = {name: partial(getattr, cell, "cell_contents", None) for name, cell in cells}
    defaults = [each for each in ("__defaults__", "__kwdefaults__") if getattr(plain, each)]
    readers, constants = list[Reader](partial(getattr, plain, each) for each in defaults), set[str]()
    if plain is not function:
        roots[code.co_varnames[0]] = partial(getattr, function, "__self__")
        readers.append(roots[code.co_varnames[0]])
    for opname, name, *path in _dotted_names(code):
        if opname == "IMPORT_NAME":  # no variable holds the module, so what is read of it cannot be followed
            readers.append(object)
        elif opname != "LOAD_GLOBAL":
            readers += _readers(roots[name], name, path) if name in roots else []
        elif name in space and is_constant(space[name]):
            constants.add(name)
        elif name in space:
            readers += _readers(partial(space.get, name), name, path)
    return tuple(dict.fromkeys(readers)), itemgetter(*constants) if constants else None


def is_constant(value: object) -> bool:
    """Whether it cannot change in place, so that `==` tells whether a variable still holds it."""
    if isinstance(value, _FIXED):
        return value is not None  # which most often waits for a value of another kind
    return isinstance(value, tuple) and all(map(is_constant, value))


@functools.lru_cache(256)
def _dotted_names(code: CodeType) -> set[tuple[str, ...]]:
    """Such as `options.glow`, each after the instruction that loads its first name."""
    found: list[tuple[str, ...]] = [()]
    for each in dis.get_instructions(code):
        if each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            found[-1] += (each.argval,) if found[-1] else ()
        elif each.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "IMPORT_NAME") or "LOAD_FAST" in each.opname:
            # From Python 3.13, one instruction may load two locals.
            found.append((each.opname, each.argval[-1] if type(each.argval) is tuple else each.argval))
        elif each.opname != "EXTENDED_ARG":
            found.append(())
    inner = [_dotted_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return {*filter(None, found)}.union(*inner)


def _readers(read: Reader, name: str, path: list[str], owner: object = None) -> list[Reader]:
    """It goes on to an attribute that `fingerprint` would not see: a module's, a class's, or a property."""
    value = read()
    if isinstance(value, Effect) or hasattr(type(value), "__dataclass_fields__"):
        goes_on = path and path[0] not in attributes_of(value)
    else:
        goes_on = path and isinstance(value, type | ModuleType)
    found = _readers(lambda: getattr(read(), path[0], None), path[0], path[1:], value) if goes_on else []
    # A function under another name than its own may be swapped, and a bound method has its object's state.
    bound = getattr(value, "__self__", None) if callable(value) else None
    is_code = callable(value) and getattr(value, "__name__", None) == name
    is_code &= bound is None or bound is owner or isinstance(bound, type | ModuleType)
    return found if is_code or (goes_on and isinstance(value, ModuleType)) else [read, *found]


def fingerprint_of_results(readers: tuple[Reader, ...]) -> object:
    return [*map(fingerprint, map(call, readers))]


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
