"""Remembers the state of Python objects, and puts it back into those same objects.

Copies would not do. One object is often held from several places, such as a component, a tween and a
button's callback, and all of those must see it go back. So each mutable object that can be reached gets a
shallow copy of its own state, and restoring writes that into it.
"""

import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, compress, filterfalse, repeat
from operator import is_
from typing import Any

from vitrail.framework.errors import VitrailError
from vitrail.framework.reflection.registry import describe
from vitrail.framework.reflection.walk import POINTER, Shape, alone, is_fixed, shapes

_PYTHONS = sys.stdlib_module_names - {"__main__"}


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
                own, inner = shapes(descriptor), kind if descriptor.save else saver
                if descriptor.save and kind in self._by_save:
                    own, inner = [Shape(descriptor.save, alone, _put_loaded, is_late=True)], saver
                if fresh and not own:
                    raise _OutOfReach(saver) if saver else _refusal(fresh[0], holder)
                named = holder if kind.__module__ in _PYTHONS else kind
                for shape in own if fresh else ():
                    states = list(map(shape.take, fresh))
                    waiting.append((list(chain.from_iterable(map(shape.held, states))), named, inner))
                    if shape.put is not None:
                        yield shape, fresh, states

    def size(self) -> int:
        """In bytes, roughly."""
        states = [each for _, _, own in self._records for each in own]
        inner = (
            each.values() if type(each) is dict else each for each in states if type(each) in (dict, tuple)
        )
        data = (each for each in chain.from_iterable(inner) if type(each) is bytes)
        return sum(map(sys.getsizeof, chain(states, data))) + 2 * POINTER * len(states)

    def restore(self, staying: Iterable[tuple[Any, str]] = ()) -> None:
        """The innermost first, so that a `__setstate__` or a `load` is given data that is itself restored.

        The attributes in `staying` keep their present values, and a `__setstate__` sees those.
        """
        present = [(owner, name, getattr(owner, name)) for owner, name in staying]
        for is_late in (False, True):
            for shape, objects, states in self._records[::-1]:
                if shape.is_late == is_late:
                    deque(map(shape.put, objects, states), maxlen=0)
            for owner, name, value in present:
                setattr(owner, name, value)


def _refusal(value: Any, holder: type | None) -> VitrailError:
    if isinstance(value, types.GeneratorType):  # running it again from its start would repeat what it did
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


def _put_loaded(target: Any, data: Any) -> None:
    descriptor = describe(type(target))
    loaded = descriptor.from_data(data)
    for shape in shapes(descriptor):
        if shape.put is not None:
            shape.put(target, shape.take(loaded))
