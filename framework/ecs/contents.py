"""Finds edits to plain objects, which leave no tick: Python tells nobody that a list has grown.

Each object is remembered as a *pattern*, a copy of its attributes that stays `==` to them until they are
edited. Numbers, strings and lists of them are copied as they are, so thousands are compared in one C loop.
"""

import functools
import zlib
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from vitrail.framework.reflection.digest import digest
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.framework.reflection.walk import is_fixed, shapes

_COMMONEST = frozenset([int, float, bool, str, type(None)])
_DEEPEST = 16


class Contents(Transient):
    """What some components held at one moment. It is never changed, so checkpoints need not copy it."""

    def __init__(self, ids: list[int], patterns: list[Any]) -> None:
        self._ids, self._patterns = ids, patterns

    def compare(self, kind: type, ids: list[int], objects: list[Any]) -> tuple["Contents", list[int]]:
        """What these components of one class hold now, and the ids of those that are new or edited."""
        try:
            states = list(map(read, objects)) if (read := _reader(kind)) else objects
        except (AttributeError, TypeError):  # a slot is unset, or esper holds them under another class's name
            states = objects
        patterns = self._patterns
        if ids != self._ids:
            patterns = list(map(dict(zip(self._ids, patterns, strict=True)).get, ids))
        if _matches(patterns, states):
            return Contents(ids, patterns), []
        patterns = patterns.copy()
        rows = [row for row, same in enumerate(map(_matches, patterns, states)) if not same]
        for row in rows:
            try:
                patterns[row] = _pattern(states[row], set(), 0)
            except RecursionError:
                patterns[row] = _Through(digest, digest(states[row]))
        return Contents(ids, patterns), [ids[row] for row in rows]


class _Through:
    """The pattern of something whose own `==` would not do. It is equal if a function of it is."""

    def __init__(self, read: Callable[[Any], Any], pattern: Any) -> None:
        self._read, self._pattern = read, pattern

    def __eq__(self, value: Any) -> bool:
        return bool(self._pattern == self._read(value))


def _matches(pattern: Any, value: Any) -> bool:
    try:
        return bool(pattern == value)
    except Exception:  # it has become something of another kind, such as an array where a number was
        return False


def _pattern(value: Any, seen: set[int], depth: int) -> Any:
    """Raises RecursionError unless it is a shallow tree. A graph is left to `digest`, which is slower."""
    kind: Any = type(value)
    if kind in _COMMONEST or is_fixed(kind):
        return value
    if depth > _DEEPEST or (id(value) in seen and kind is not tuple):
        raise RecursionError
    seen.add(id(value))
    if kind in (list, tuple):
        return kind([_pattern(each, seen, depth + 1) for each in value])
    if kind is dict:
        if not depth:  # a component's attributes, whose order is nothing to a game, as a dictionary's is
            return {name: _pattern(each, seen, 1) for name, each in value.items()}
        return _Through(_items, [_pattern(each, seen, depth + 1) for each in _items(value)])
    if kind is set and all(map(is_fixed, set(map(type, value)))):
        return value.copy()
    if kind is np.ndarray and value.dtype != object:
        return _Through(_array_sum, _array_sum(value))
    if (read := _reader(kind)) is not None:
        attributes = read if read is vars else describe(kind).attributes
        inner = {name: _pattern(each, seen, depth + 1) for name, each in attributes(value).items()}
        return _Through(lambda each: type(each) is kind and attributes(each), inner)
    return _Through(digest, digest(value))


@functools.cache
def _reader(kind: Any) -> Callable[[Any], Any] | None:
    """The quickest way to all of an instance's attributes. None if those are not just what its state is."""
    descriptor = describe(kind)
    is_plain = (own := shapes(descriptor)) and not any(each.parts or each.is_late for each in own)
    if not is_plain or descriptor.form not in (None, "fields") or hasattr(kind, "_digest_"):
        return None
    members = (each for base in kind.__mro__ for each in vars(base).values())
    if any(isinstance(each, functools.cached_property) for each in members):
        return descriptor.attributes
    if descriptor.slots:
        return descriptor.attributes if kind.__dictoffset__ else attrgetter("__class__", *descriptor.slots)
    return vars if kind.__dictoffset__ else type


def _items(entries: dict[Any, Any]) -> list[Any]:
    return [*entries, *entries.values()]


def _array_sum(array: Any) -> object:
    return array.shape, zlib.crc32(array.tobytes())
