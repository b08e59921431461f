"""A number for a value, which is the same in every run for as long as the value is."""

import functools
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from operator import methodcaller
from pathlib import PurePath
from typing import Any

import numpy as np

from vitrail.framework.reflection.data import plain
from vitrail.framework.reflection.registry import TypeDescriptor, describe
from vitrail.framework.reflection.walk import ATOMS, is_fixed, shapes, state


def digest(value: Any, summarised: list[Any] | None = None, is_member: bool = False) -> int:
    """It walks breadth first, and meets an object once, so that a large graph is neither deep nor slow.

    An object that is all inner workings has a `_summary_` to stand for it, and is added to `summarised`.
    """
    stream, queue = list[Any](), deque([value])
    seen: dict[int, tuple[int, Any]] = {}  # an object is held, so that no other takes its id
    while queue:
        value = queue.popleft()
        if isinstance(value, ATOMS):
            stream.append(value)
        elif isinstance(value, set | frozenset):
            # A set has no order to go by, so each member is taken alone, and the sets in it by their size.
            members = (digest(each, summarised, True) for each in value)
            stream.append(len(value) if is_member else sorted(members))
        elif id(value) in seen:
            stream.append([seen[id(value)][0]])
        else:
            if not isinstance(value, tuple) and not is_fixed(type(value)):
                seen[id(value)] = len(seen), value
            waiting, descriptor = len(queue), describe(type(value))
            is_gone = descriptor.columns and not value.storage_place.is_live
            visit = _visitor(descriptor)
            if visit is _summary and summarised is not None:
                summarised.append(value)
            queue.extend([type(value).__name__] if is_gone else visit(value))
            stream.append((len(queue) - waiting,))
    return zlib.crc32(repr(stream).encode(errors="replace"))


def _summary(value: Any) -> list[str]:
    return [value._summary_()]


@functools.cache
def _visitor(descriptor: TypeDescriptor) -> Callable[[Any], Any]:
    """What gives an instance's parts. Stored recordings hold the sums, so none of this may ever change."""
    kind, name, save = descriptor.type, descriptor.type.__name__, descriptor.save
    # A mesh, a picture or a sound may be huge, so its name and size stand for it.
    is_bulky = descriptor.role == "asset" and kind.__eq__ is object.__eq__
    if descriptor.role == "transient" or (is_bulky and kind.__repr__ is object.__repr__):
        return lambda _: [name]
    if is_bulky:
        return lambda value: [repr(value)]
    if hasattr(kind, "_summary_"):
        return _summary
    if hasattr(kind, "_digest_"):
        return methodcaller("_digest_")
    if descriptor.form == "keywords":
        # Defaults are left out, so that an option that is added later does not spoil old recordings.
        usual = {k: plain(v.default) for k, v in getattr(kind, "__dataclass_fields__", {}).items()}
        return lambda value: (name, _unusual(state(descriptor, value, "summed"), usual))
    if save is not None and not issubclass(kind, np.ndarray):
        return lambda value: (name, save(value))
    if descriptor.columns:
        return lambda value: [getattr(value, each) for each in descriptor.kept["summed"]]
    for parts in filter(None, (each.parts for each in shapes(descriptor))):
        return parts
    if issubclass(kind, Mapping):
        return methodcaller("items")
    if issubclass(kind, PurePath):  # its folder differs between machines
        return lambda value: [value.name]
    if is_fixed(kind) and not descriptor.is_frozen:
        return lambda value: [] if callable(value) or " at 0x" in (text := repr(value)) else [text]
    if left_out := descriptor.fields.keys() - descriptor.kept["summed"].keys():
        return lambda value: (
            name,
            {k: v for k, v in descriptor.attributes(value).items() if k not in left_out},
        )
    take = methodcaller("__getstate__") if hasattr(kind, "__setstate__") else descriptor.attributes
    return lambda value: (name, take(value))


def _unusual(data: dict[str, Any], usual: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(k, v) for k, v in data.items() if isinstance(v, np.ndarray) or v != usual.get(k, ...)]
