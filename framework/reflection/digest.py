"""A number for a value, which is the same in every run for as long as the value is."""

import enum
import zlib
from collections import deque
from collections.abc import Mapping
from functools import partial
from pathlib import PurePath
from types import MethodType
from typing import Any

import numpy as np

from vitrail.framework.reflection.data import plain, to_data
from vitrail.framework.reflection.registry import describe
from vitrail.framework.reflection.snapshot import is_fixed


def digest(value: Any, is_member: bool = False) -> int:
    """It walks breadth first, and meets an object once, so that a large graph is neither deep nor slow."""
    stream, queue = list[Any](), deque([value])
    seen: dict[int, tuple[int, Any]] = {}  # an object is held, so that no other takes its id
    while queue:
        value = queue.popleft()
        if value is None or isinstance(value, int | float | str | bytes | np.generic | enum.Enum):
            stream.append(value)
        elif isinstance(value, set | frozenset):
            # A set has no order to go by, so each member is taken alone, and the sets in it by their size.
            stream.append(len(value) if is_member else sorted(digest(each, True) for each in value))
        elif id(value) in seen:
            stream.append([seen[id(value)][0]])
        else:
            if not isinstance(value, tuple) and not is_fixed(type(value)):
                seen[id(value)] = len(seen), value
            waiting = len(queue)
            queue.extend(_parts(value))
            stream.append((len(queue) - waiting,))
    return zlib.crc32(repr(stream).encode(errors="replace"))


def _parts(value: Any) -> Any:
    """Addresses, folders and functions are left out, since they differ between runs or machines."""
    descriptor, name = describe(type(value)), type(value).__name__
    if descriptor.role == "transient" or (descriptor.columns and not value._is_live_()):
        return [name]
    if isinstance(value, np.ndarray):
        return value.ravel() if value.dtype == object else [value.shape, zlib.crc32(value.tobytes())]
    if descriptor.role == "asset" and descriptor.type.__eq__ is object.__eq__:
        # A mesh, a picture or a sound may be huge, so its name and size stand for it.
        return [name if descriptor.type.__repr__ is object.__repr__ else repr(value)]
    if hasattr(descriptor.type, "_digest_"):
        return value._digest_()
    if descriptor.is_registered and descriptor.is_built_in:
        # Defaults are left out, so that an option that is added later does not spoil old recordings.
        usual = {k: plain(v.default) for k, v in getattr(value, "__dataclass_fields__", {}).items()}
        data = to_data(value).items()
        return name, [(k, v) for k, v in data if isinstance(v, np.ndarray) or v != usual.get(k, ...)]
    if descriptor.save is not None:
        return name, descriptor.save(value)
    if descriptor.columns:
        return [getattr(value, each) for each in descriptor.columns]
    if isinstance(value, Mapping | list | tuple | deque | bytearray):
        return value.items() if isinstance(value, Mapping) else value
    if isinstance(value, np.random.Generator):
        return [value.bit_generator.state]
    if isinstance(value, MethodType | partial):
        return []
    if isinstance(value, PurePath):
        return [value.name]
    if is_fixed(type(value)) and not descriptor.is_frozen:
        return [] if callable(value) or " at 0x" in (text := repr(value)) else [text]
    state = value.__getstate__() if hasattr(value, "__setstate__") else descriptor.attributes(value)
    return name, state
