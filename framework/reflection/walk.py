"""Decides what kind of thing a value is, and what its parts are.

Checkpoints, checksums, saves, the network and the search for edits each go through values in an order of
their own, which their formats or their speed fix. What they find in a value is decided here: `shapes` is what
it holds in memory, and `state` is what its class declares, for one purpose.
"""

import array
import copy
import enum
import functools
import struct
import types
import typing
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import attrgetter, methodcaller
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.data import field_data
from vitrail.framework.reflection.fields import Purpose
from vitrail.framework.reflection.registry import TypeDescriptor, describe

ATOMS = int, float, str, bytes, types.NoneType, np.generic, enum.Enum
POINTER = struct.calcsize("P")
_VALUES = *ATOMS, Vec3, Quat, Color, PurePath
# What a closure remembers is not the world's: a test's list of results must not be rolled back.
_CODE = type, types.FunctionType, types.MethodDescriptorType, types.ModuleType, weakref.ref
_UNSET = object()


class Shape(NamedTuple):
    """One way of holding state: how to copy it out, what the copy holds, and how to put it back."""

    take: Callable[[Any], Any]
    held: Callable[[Any], Iterable[Any]]
    put: Callable[[Any, Any], object] | None = None  # None where it cannot change
    # Of the object: what is the same in every run, as an address is not. With None, its attributes are.
    parts: Callable[[Any], Iterable[Any]] | None = None
    is_late: bool = False  # whether `put` runs the class's own code, which may look inside what it is given


def state(descriptor: TypeDescriptor, value: Any, purpose: Purpose) -> dict[str, Any]:
    """The parts of an instance whose form is "keywords", "columns" or "fields", by name."""
    kept = descriptor.kept[purpose]
    if descriptor.form == "keywords":
        data: dict[str, Any] = value._save_() if hasattr(descriptor.type, "_save_") else field_data(value)
        left_out = _left_out(descriptor, purpose)
        return {key: each for key, each in data.items() if key not in left_out} if left_out else data
    if descriptor.columns:
        return {name: descriptor.columns[name].stored(value) for name in kept}
    for name in descriptor.attributes(value).keys() - descriptor.fields.keys():
        raise ValueError(f"its attribute {name!r} is not a field. Declare it in a dataclass")
    return {name: getattr(value, name) for name in kept if hasattr(value, name)}


@functools.cache
def _left_out(descriptor: TypeDescriptor, purpose: Purpose) -> set[str]:
    unkept = descriptor.fields.keys() - descriptor.kept[purpose].keys()
    return {key for key, name in descriptor.keywords.items() if name in unkept}


def is_fixed(kind: type) -> bool:
    """Whether instances hold no state of the game, so that keeping the reference is enough."""
    return _is_fixed(describe(kind))


@functools.cache
def _is_fixed(descriptor: TypeDescriptor) -> bool:
    kind = descriptor.type
    if issubclass(kind, _VALUES + _CODE) or descriptor.role in ("asset", "transient"):
        return True
    if kind is types.MethodType or any(base.__module__ == "logging" for base in kind.__mro__):
        return kind is not types.MethodType  # a logger leads to every other in the process
    if descriptor.is_frozen:
        hints = (getattr(each.hint, "__origin__", each.hint) for each in descriptor.fields.values())
        return all(
            each is typing.Literal or (type(each) is type and issubclass(each, _VALUES)) for each in hints
        )
    # Python's own rule: a built-in type that is hashed by its value, as a date is, never changes.
    is_value = kind.__hash__ not in (None, object.__hash__) and not issubclass(kind, tuple | frozenset)
    return kind is object or (is_value and not _is_pure_python(descriptor))


def _is_pure_python(descriptor: TypeDescriptor) -> bool:
    """Whether its `__dict__` and slots are all that an instance has room for."""
    kind = descriptor.type
    pointers = len(descriptor.slots) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return bool(kind.__basicsize__ <= object.__basicsize__ + POINTER * pointers and not kind.__itemsize__)


@functools.cache
def shapes(descriptor: TypeDescriptor) -> list[Shape]:
    """A subclass of a container has attributes besides. There are none for a class that is out of reach."""
    kind = descriptor.type
    if issubclass(kind, np.random.Generator):  # not in the table, since naming it imports numpy.random
        return [_RANDOM]
    found = [shape for bases, shape in _CONTAINERS if issubclass(kind, bases)][:1]
    # `dataclass(frozen=True, slots=True)` adds these two methods itself.
    if not found and hasattr(kind, "__setstate__") and not descriptor.is_frozen:
        own = Shape(methodcaller("__getstate__"), alone, _put_state, is_late=True)
        return [] if issubclass(kind, Iterator) else [own]
    if not found and not _is_pure_python(descriptor):
        return []
    if kind.__dictoffset__:
        found.append(Shape(lambda each: vars(each).copy(), dict.values, _put_attributes))
    if names := tuple(descriptor.slots):
        found.append(Shape(lambda each: [getattr(each, name, _UNSET) for name in names], iter, _put_slots))
    return found or [Shape(_nothing, _nothing)]


@functools.cache
def attribute_reader(descriptor: TypeDescriptor) -> Callable[[Any], Any] | None:
    """The quickest way to all of an instance's attributes. None if those are not just what its state is."""
    kind, own = descriptor.type, shapes(descriptor)
    is_plain = own and not any(each.parts or each.is_late for each in own)
    if not is_plain or descriptor.form not in (None, "fields") or hasattr(kind, "_digest_"):
        return None
    members = (each for base in kind.__mro__ for each in vars(base).values())
    if any(isinstance(each, functools.cached_property) for each in members):
        return descriptor.attributes
    if descriptor.slots:
        return descriptor.attributes if kind.__dictoffset__ else attrgetter("__class__", *descriptor.slots)
    return vars if kind.__dictoffset__ else type


def _nothing(_: Any) -> tuple[Any, ...]:
    return ()


def alone(state: Any) -> tuple[Any, ...]:
    return (state,)


def _put_items(target: Any, items: Any) -> None:
    target[:] = items


def _put_deque(target: Any, items: Any) -> None:
    target.clear()
    target.extend(items)


def _put_entries(target: Any, entries: dict[Any, Any]) -> None:
    target.clear()
    target.update(entries)


def _take_set(target: set[Any]) -> Any:
    """A set's order depends on its past, so it is refilled now just as it will be on each restore."""
    _put_entries(target, members := dict.fromkeys(target))
    return members


def _put_array(target: Any, values: Any) -> None:
    if values is not None:
        target.flags.writeable = True
        if target.shape != values.shape:  # it was reshaped in place
            target.resize(values.shape, refcheck=False)
        target[...] = values


def _put_attributes(target: Any, attributes: dict[str, Any]) -> None:
    _put_entries(vars(target), attributes)


def _put_slots(target: Any, values: list[Any]) -> None:
    for (name, slot), value in zip(describe(type(target)).slots.items(), values, strict=True):
        if value is not _UNSET:
            slot.__set__(target, value)
        elif hasattr(target, name):
            slot.__delete__(target)


def _put_state(target: Any, state: Any) -> None:
    target.__setstate__(state)


def _keys_and_values(entries: Any) -> Iterable[Any]:
    return chain(entries, entries.values())


_ARRAY = Shape(
    lambda each: each.copy() if each.flags.writeable else None,
    lambda values: values.flat if values is not None and values.dtype == object else (),
    _put_array,
    lambda each: each.ravel() if each.dtype == object else [each.shape, zlib.crc32(each.tobytes())],
)
_RANDOM = Shape(
    lambda each: copy.deepcopy(each.bit_generator.__getstate__()),
    _nothing,
    lambda each, state: each.bit_generator.__setstate__(copy.deepcopy(state)),
    lambda each: [each.bit_generator.state],
)
_ITEMS = methodcaller("items")
_CONTAINERS: list[tuple[Any, Shape]] = [
    (types.MethodType, Shape(attrgetter("__self__"), alone, None, _nothing)),
    (functools.partial, Shape(attrgetter("func", "args", "keywords"), iter, None, _nothing)),
    (list, Shape(list, iter, _put_items, iter)),
    (dict, Shape(dict, _keys_and_values, _put_entries, _ITEMS)),
    ((tuple, frozenset), Shape(tuple, iter, None, iter)),
    (set, Shape(_take_set, iter, _put_entries, iter)),
    (deque, Shape(list, iter, _put_deque, iter)),
    (types.MappingProxyType, Shape(dict, _keys_and_values, None, _ITEMS)),
    (bytearray, Shape(copy.copy, _nothing, _put_items, iter)),
    (array.array, Shape(copy.copy, _nothing, _put_items)),
    (np.ndarray, _ARRAY),
]
