"""How one of Vitrail's own classes is saved: as the keywords of a function that makes it, and checks them."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from vitrail.framework import checks
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat


class Link(NamedTuple):
    """An entity's id among a kind's keywords. A `weak` one that points out of the scene is dropped."""

    entity: int
    weak: bool = False


@dataclasses.dataclass(frozen=True)
class Kind:
    type: Any
    describe: Callable[[Any], dict[str, Any]]
    make: Callable[..., Any]
    # An "asset" is written once and shared by all that use it. Each copy of a prefab has its own "parts".
    role: Literal["component", "value", "asset", "part"]
    keywords: tuple[str, ...] = ()  # besides those that `make` names

    def __post_init__(self) -> None:
        named = inspect.signature(self.make).parameters.values()
        own = [each.name for each in named if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        vars(self).update(keywords=tuple(dict.fromkeys((*own, *self.keywords))))


def plain(value: Any) -> Any:
    """Tuples and sets as lists, which need no tags, for a function that takes either."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if type(value) is Color:
        return color_data(value, float)
    if isinstance(value, frozenset):
        return sorted(value)
    return [plain(each) for each in value] if isinstance(value, tuple) and type(value) is not Link else value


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


def attributes(*names: str) -> Callable[[Any], dict[str, Any]]:
    return lambda value: {name: plain(getattr(value, name)) for name in names}


def public_fields(kind: Any) -> tuple[str, ...]:
    return tuple(each.name for each in dataclasses.fields(kind) if each.name[0] != "_")


def by_fields(kind: Any, role: Any = "component") -> Kind:
    """For a dataclass that takes its own fields."""
    return Kind(
        kind, attributes(*public_fields(kind)), lambda **given: kind(**given), role, public_fields(kind)
    )
