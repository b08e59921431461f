"""Finds edits to plain objects, which leave no tick: Python tells nobody that a list has grown.

Each object is remembered as a *pattern*, a copy of its attributes that stays `==` to them until they are
edited. Numbers, strings and lists of them are copied as they are, so thousands are compared in one C loop.
"""

from collections.abc import Callable
from typing import Any

from vitrail.framework.reflection.digest import digest
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.framework.reflection.walk import attribute_reader, is_fixed, shapes

_COMMONEST = frozenset([int, float, bool, str, type(None)])
_DEEPEST = 16


class Patterns(Transient):
    """What some components held at one moment. It is never changed, so checkpoints need not copy it."""

    def __init__(self, ids: list[int], patterns: list[Any]) -> None:
        self._ids, self._patterns = ids, patterns

    def compare(self, kind: type, ids: list[int], objects: list[Any]) -> tuple["Patterns", list[int]]:
        """What these components of one class hold now, and the ids of those that are new or edited."""
        try:
            states = list(map(read, objects)) if (read := attribute_reader(describe(kind))) else objects
        except (AttributeError, TypeError):  # a slot is unset, or esper holds them under another class's name
            states = objects
        patterns = self._patterns
        if ids != self._ids:
            patterns = list(map(dict(zip(self._ids, patterns, strict=True)).get, ids))
        if _matches(patterns, states):
            return Patterns(ids, patterns), []
        patterns = patterns.copy()
        rows = [row for row, same in enumerate(map(_matches, patterns, states)) if not same]
        for row in rows:
            try:
                patterns[row] = _pattern(states[row], set(), 0)
            except RecursionError:
                patterns[row] = _Through(digest, digest(states[row]))
        return Patterns(ids, patterns), [ids[row] for row in rows]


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
    if kind is dict and not depth:  # a component's attributes, whose order means nothing to a game
        return {name: _pattern(each, seen, 1) for name, each in value.items()}
    if kind is set and all(map(is_fixed, set(map(type, value)))):
        return value.copy()
    descriptor = describe(kind)
    if (read := attribute_reader(descriptor)) is not None:
        attributes = read if read is vars else descriptor.attributes
        named = {name: _pattern(each, seen, depth + 1) for name, each in attributes(value).items()}
        return _Through(lambda each: type(each) is kind and attributes(each), named)
    if len(own := shapes(descriptor)) == 1 and (parts := own[0].parts) and kind is not set:
        listed = [_pattern(each, seen, depth + 1) for each in parts(value)]
        return _Through(lambda each: type(each) is kind and list(parts(each)), listed)
    return _Through(digest, digest(value))
