"""Remembers the state of Python objects, and puts it back into those same objects.

Copies would not do. One object is often held from several places, such as a component, a tween and a
button's callback, and all of those must see it go back. So each mutable object that can be reached gets a
shallow copy of its own state, and restoring writes that into it.
"""

import array
import copy
import enum
import functools
import struct
import sys
import types
import typing
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, filterfalse, repeat
from operator import attrgetter, is_, methodcaller
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.errors import VitrailError
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import TypeDescriptor, describe

_VALUES = int, float, str, bytes, types.NoneType, Vec3, Quat, Color, np.generic, enum.Enum, PurePath
# What a closure remembers is not the world's: a test's list of results must not be rolled back.
_CODE = type, types.FunctionType, types.MethodDescriptorType, types.ModuleType, weakref.ref
_POINTER = struct.calcsize("P")
_UNSET = object()


class _Copier(NamedTuple):
    """How to copy one kind of state out of an object, what the copy holds, and how to put it back."""

    take: Callable[[Any], Any]
    held: Callable[[Any], Iterable[Any]]
    put: Callable[[Any, Any], object] | None = None  # None where it cannot change


class _OutOfReach(Exception):
    """Something that cannot be copied lies inside an instance of this class, which has a `save`."""


class ObjectSnapshot:
    def __init__(self, roots: list[Any]) -> None:
        # `save` and `load` may lose what a file has no use for, so they serve only where nothing else can.
        self._by_save: set[type] = set()
        while True:
            try:
                self._records = list(self._taken(roots))
                return
            except _OutOfReach as error:
                self._by_save.add(error.args[0])

    def _taken(self, roots: list[Any]) -> Iterator[tuple[Any, list[Any], list[Any]]]:
        """Objects of one class are handled together, so that the loops over them run in C."""
        seen: dict[int, Any] = {}
        # Each batch comes with the nearest class around it, for errors, and the nearest that has a `save`.
        waiting: deque[tuple[list[Any], Any, Any]] = deque([(roots, None, None)])
        while waiting:
            batch, holder, saver = waiting.popleft()
            kinds = list(map(type, batch))
            for kind in filterfalse(is_fixed, dict.fromkeys(kinds)):
                found = list(compress(batch, map(is_, kinds, repeat(kind))))
                by_id = dict(zip(map(id, found), found, strict=True))
                fresh = list(map(by_id.get, filterfalse(seen.__contains__, by_id)))
                descriptor = describe(kind)
                seen |= by_id
                copiers, inner = _copiers(descriptor), kind if descriptor.save else saver
                if kind in self._by_save:
                    copiers, inner = [_Copier(typing.cast(Any, descriptor.save), _alone, _put_loaded)], saver
                if fresh and not copiers:
                    raise _OutOfReach(saver) if saver else _refusal(fresh[0], holder)
                named = holder if kind.__module__ in sys.stdlib_module_names - {"__main__"} else kind
                for copier in copiers if fresh else ():
                    states = list(map(copier.take, fresh))
                    waiting.append((list(chain.from_iterable(map(copier.held, states))), named, inner))
                    if copier.put is not None:
                        yield copier.put, fresh, states

    def size(self) -> int:
        """In bytes, roughly."""
        states = [each for _, _, own in self._records for each in own]
        inner = (
            each.values() if type(each) is dict else each for each in states if type(each) in (dict, tuple)
        )
        data = (each for each in chain.from_iterable(inner) if type(each) is bytes)
        return sum(map(sys.getsizeof, chain(states, data))) + 2 * _POINTER * len(states)

    def restore(self, staying: Iterable[tuple[Any, str]] = ()) -> None:
        """The innermost first, so that a `__setstate__` or a `load` is given data that is itself restored.

        The attributes in `staying` keep their present values, and a `__setstate__` sees those.
        """
        present = [(owner, name, getattr(owner, name)) for owner, name in staying]
        for is_late in (False, True):
            for put, objects, states in self._records[::-1]:
                if (put in _LATE) == is_late:
                    deque(map(put, objects, states), maxlen=0)
            for owner, name, value in present:
                setattr(owner, name, value)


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
        hints = (getattr(each, "__origin__", each) for each in descriptor.fields.values())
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
    return bool(kind.__basicsize__ <= object.__basicsize__ + _POINTER * pointers and not kind.__itemsize__)


@functools.cache
def _copiers(descriptor: TypeDescriptor) -> list[_Copier]:
    """None, for a class whose state is out of reach."""
    kind = descriptor.type
    found = [copier for bases, copier in _CONTAINERS if issubclass(kind, bases)][:1]
    if issubclass(kind, np.random.Generator):
        return [_Copier(lambda dice: copy.deepcopy(dice.bit_generator.__getstate__()), _nothing, _put_dice)]
    # `dataclass(frozen=True, slots=True)` adds these two methods itself.
    if not found and hasattr(kind, "__setstate__") and not descriptor.is_frozen:
        return (
            [] if issubclass(kind, Iterator) else [_Copier(methodcaller("__getstate__"), _alone, _put_state)]
        )
    if not found and not _is_pure_python(descriptor):
        return []
    if kind.__dictoffset__:
        found.append(_Copier(lambda each: vars(each).copy(), dict.values, _put_attributes))
    if names := tuple(descriptor.slots):
        found.append(_Copier(lambda each: [getattr(each, name, _UNSET) for name in names], iter, _put_slots))
    return found or [_Copier(_nothing, _nothing)]


def _refusal(value: Any, holder: type | None) -> VitrailError:
    if isinstance(value, types.GeneratorType):
        return VitrailError(
            f"There can be no checkpoint while the coroutine {value.__qualname__} is running, since Python "
            "cannot copy one. Wait for it to end, or write it with tasks.after(), every() and tween()."
        )
    where = "the world" if holder is None else f"a {holder.__name__}"
    return VitrailError(
        f"There can be no checkpoint, since {where} holds a {type(value).__name__}, whose state cannot be "
        "copied. Give the class that holds it to register_type(), with save= and load=, or, if it is no "
        'part of the game, with role="transient".'
    )


def _nothing(_: Any) -> tuple[Any, ...]:
    return ()


def _alone(state: Any) -> tuple[Any, ...]:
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


def _put_dice(dice: Any, state: Any) -> None:
    dice.bit_generator.__setstate__(copy.deepcopy(state))


def _put_state(target: Any, state: Any) -> None:
    target.__setstate__(state)


def _put_loaded(target: Any, data: Any) -> None:
    descriptor = describe(type(target))
    loaded = descriptor.from_data(data)
    for copier in _copiers(descriptor):
        if copier.put is not None:
            copier.put(target, copier.take(loaded))


def _keys_and_values(entries: Any) -> Iterable[Any]:
    return chain(entries, entries.values())


_LATE = _put_state, _put_loaded
_CONTAINERS: list[tuple[Any, _Copier]] = [
    (types.MethodType, _Copier(attrgetter("__self__"), _alone)),
    (functools.partial, _Copier(attrgetter("func", "args", "keywords"), iter)),
    (list, _Copier(list, iter, _put_items)),
    (dict, _Copier(dict, _keys_and_values, _put_entries)),
    ((tuple, frozenset), _Copier(tuple, iter)),
    (set, _Copier(_take_set, iter, _put_entries)),
    (deque, _Copier(list, iter, _put_deque)),
    (types.MappingProxyType, _Copier(dict, _keys_and_values)),
    ((bytearray, array.array), _Copier(copy.copy, _nothing, _put_items)),
    (
        np.ndarray,
        _Copier(
            lambda each: each.copy() if each.flags.writeable else None,
            lambda values: values.flat if values is not None and values.dtype == object else (),
            _put_array,
        ),
    ),
]
