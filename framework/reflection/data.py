"""Instances as plain data, in the short forms that a person would write."""

import functools
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.reflection.registry import Transient, describe


class EntityRef(NamedTuple):
    """An entity's id in saved data. A `weak` one that points out of the scene is dropped."""

    entity: int
    weak: bool = False


def field_data(value: Any) -> dict[str, Any]:
    """The saved fields of a class with a name, as keywords: a start for a `_save_` that has more to say.

    A Columnar's defaults are left out, and so is a default set, such as that of all 32 layers.
    """
    descriptor, data = describe(type(value)), {}
    declared = getattr(descriptor.type, "__dataclass_fields__", {})
    for key, name in descriptor.keywords.items():
        if (column := descriptor.columns.get(name)) is not None:
            each = column_data(column.stored(value), column) if column.shape else getattr(value, name)
            is_default = each == _default(column)
        else:
            each, field = getattr(value, name), declared.get(name)
            is_rare = field is not None and (type(each) is frozenset or "is_rare" in field.metadata)
            is_default = field is not None and is_rare and each == field.default
        if not is_default:
            data[key] = plain(each)
    return data


def attributes(*names: str) -> Callable[[Any], dict[str, Any]]:
    return lambda value: {name: plain(getattr(value, name)) for name in names}


def column_data(row: Any, column: Any) -> Any:
    parts = tidy(np.array(row, np.float32))
    return color_data(parts, np.float32) if isinstance(column.default, Color) else parts


@functools.cache
def _default(column: Any) -> Any:
    return plain(column.default)


def plain(value: Any) -> Any:
    """Tuples and sets as lists, which need no tags, for a function that takes either."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if type(value) is Color:
        return color_data(value, float)
    if isinstance(value, frozenset):
        return sorted(value)
    is_list = isinstance(value, tuple) and type(value) is not EntityRef
    return [plain(each) for each in value] if is_list else value


def tidy(array: NDArray[Any]) -> Any:
    """As lists, with few digits where those read back exactly: 0.1, and not 0.10000000149."""
    if array.dtype != np.float32:
        return array.tolist()
    rounded = array.astype(float).round(6)
    return np.where(rounded.astype(np.float32) == array, rounded, array).tolist()


def color_data(parts: Any, precision: Any) -> Any:
    """As hex, if that reads back exactly."""
    whole = [round(part * 255) for part in parts]
    if all(
        0 <= byte <= 255 and precision(byte / 255) == precision(part)
        for byte, part in zip(whole, parts, strict=True)
    ):
        return "#" + bytes(whole[:3] if whole[3] == 255 else whole).hex()
    return list(parts)


def exact_quat(numbers: Any, in_column: bool = False) -> Quat:
    """Scaled to a length of 1 again, a saved rotation could differ in its last bit.

    A column may hold any length, and is scaled when it is read.
    """
    unit = Quat(*checks.numbers("A rotation", numbers, 4))
    low, high = (1e-6, 1e6) if in_column else (0.999, 1.001)
    return tuple.__new__(Quat, map(float, numbers)) if low < math.hypot(*numbers) < high else unit


class SaveHooks(dict[type, Callable[[Any, int, Any], Any]], Transient):
    """A resource. For a class whose system holds part of its state, it has a function of the world, the
    entity and the component, which gives the component to save in its place.
    """


class ReplaceHooks(list[Callable[[Any, Collection[int]], None]], Transient):
    """A resource. Each function is given the world and the entities that a load is about to replace.

    Some may have been despawned already. Those that are loaded may have the very same ids,
    so a feature forgets here what it keeps by id.
    """


class SettleHooks(list[Callable[[Any], None]], Transient):
    """A resource. Each function is given the world before a save and after a load.

    A feature whose system clears up after a component catches up here, since no step may come in between.
    """
