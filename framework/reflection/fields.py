"""What is known of one field of a class: its type, its bounds, and where its value goes."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError

Purpose: TypeAlias = Literal["saved", "summed", "sent"]
# A Columnar with a format of its own first travels whole, as it is saved. A private column of one goes only
# then ("once"), unless a change in it has the whole sent again ("whole") or it travels by itself (True).
Sending: TypeAlias = bool | Literal["once", "whole"]


@dataclasses.dataclass(frozen=True)
class Range:
    """The bounds of a number, both included: `share: Annotated[float, Range(0, 1)]`. One may be left open."""

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if (
            not all(isinstance(each, int | float) for each in (self.low, self.high))
            or not self.low <= self.high
        ):
            checks.refuse("A Range", "two numbers, the lower one first", (self.low, self.high))

    def __call__(self, name: str, value: Any) -> float:
        return checks.number(name, value, self.low, self.high)


class FieldFlags(NamedTuple):
    """Leaves a field out of saves, checksums or the network: `Annotated[float, FieldFlags(sent=False)]`."""

    saved: bool | None = None
    summed: bool | None = None
    sent: bool | None = None


class FieldDescriptor(NamedTuple):
    """One of `describe(kind).fields`. `default` makes its default, and is None if it has none."""

    name: str
    hint: Any
    range: Range | None = None
    saved: bool = True
    summed: bool = True
    sent: Sending = True
    default: Callable[[], Any] | None = None
    is_whole: bool = False  # whether its range is of whole numbers
    may_be_none: bool = False

    def holds(self, number: float) -> bool:
        return self.range is None or self.range.low <= number <= self.range.high

    def check(self, label: str, value: Any) -> Any:
        """The value of a field that has a range, as a plain number. It raises if that is out of bounds."""
        if self.range is None or (value is None and self.may_be_none):
            return value
        return (checks.integer if self.is_whole else checks.number)(
            label, value, self.range.low, self.range.high
        )

    def clamp(self, value: float) -> float:
        """The nearest number that it holds."""
        nearest = value if self.range is None else min(max(self.range.low, value), self.range.high)
        return (math.ceil if nearest > value else math.floor)(nearest) if self.is_whole else float(nearest)


def rare(default: Any, repr: bool = True) -> Any:
    """The default of a dataclass's field that few ever set, and that is saved only where it differs."""
    return dataclasses.field(default=default, repr=repr, metadata={"is_rare": True})


def declared(owner: type, name: str, hint: Any, **usual: Any) -> FieldDescriptor:
    """What an annotation says, over what is `usual` for such a field."""
    field, kinds, waiting = FieldDescriptor(name, hint, **usual), set[Any](), [hint]
    for each in waiting:
        origin = typing.get_origin(each)
        waiting += typing.get_args(each)
        if isinstance(each, Range):
            field = field._replace(range=each)
        elif isinstance(each, FieldFlags):
            field = field._replace(**{k: v for k, v in each._asdict().items() if v is not None})
        elif isinstance(origin or each, type) and origin not in (typing.Annotated, types.UnionType):
            kinds.add(origin or each)
    if field.range is None:
        return field
    if not {int, float, types.NoneType, typing.SupportsIndex} >= kinds > set():
        raise ArgumentError(f"{owner.__name__}.{name} cannot have a Range, which is for an int or a float.")
    return field._replace(is_whole=float not in kinds, may_be_none=types.NoneType in kinds)


def resolved(owner: type, name: str, hint: Any) -> Any:
    """Each is resolved alone, so that one which names something unknown spoils no other. That gives Any, or
    an error to raise later if what it says matters.
    """
    holder = type("Holder", (), {"__annotations__": {name: hint}, "__module__": owner.__module__})
    try:
        return typing.get_type_hints(holder, localns={owner.__name__: owner}, include_extras=True)[name]
    except (NameError, TypeError):
        if any(word in str(hint) for word in ("Entity", "Range(", "FieldFlags(")):
            return NameError(f"the annotation {hint!r} of {owner.__name__}.{name} names something unknown")
        return Any
