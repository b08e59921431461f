"""Mutable dataclasses whose attributes are validated whenever they are set."""

import dataclasses
import typing
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar, dataclass_transform

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.reflection.fields import FieldFlags, Range, declared

Rule: TypeAlias = Callable[[str, Any], Any]


def one_of(valid: Any) -> Rule:
    return lambda name, value: checks.option(name, value, valid)


def a(kind: type) -> Rule:
    return lambda name, value: checks.instance(name, value, kind)


def optional(rule: Rule) -> Rule:
    return lambda name, value: None if value is None else rule(name, value)


AnyColor: TypeAlias = Annotated[ColorLike, parse_color]
Amount: TypeAlias = Annotated[float, Range(0)]
Fraction: TypeAlias = Annotated[float, Range(0, 1)]
Positive: TypeAlias = Annotated[float, checks.positive]


class Settings(checks.Strict):
    """The base of a `@settings` class. Each field is `Annotated` with its Range, or with another rule."""

    __slots__ = ()
    _internal = "field_rules field_values"
    field_rules: ClassVar[dict[str, Rule]] = {}
    field_values: ClassVar[Callable[[Any], object]] = id  # for a user's subclass, whose fields are not known

    def __post_init__(self) -> None:
        """Refuse values that do not fit one another. It also runs after each later change."""

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name not in self.field_rules:
                super().__setattr__(name, value)
                return
            value = self.field_rules[name](f"{type(self).__name__}.{name}", value)
            try:
                before = object.__getattribute__(self, name)
            except AttributeError:  # still in __init__
                object.__setattr__(self, name, value)
                return
            object.__setattr__(self, name, value)
            try:
                self.__post_init__()
            except ArgumentError:
                object.__setattr__(self, name, before)
                raise


S = TypeVar("S", bound=Settings)


@dataclass_transform(eq_default=False, field_specifiers=(dataclasses.field,))
def settings(plain: type[S]) -> type[S]:
    kind: Any = dataclasses.dataclass(slots=True, eq=False)(plain)
    hints = typing.get_type_hints(kind, include_extras=True)
    kind.field_rules = {
        name: _rule(kind, name, hint) for name, hint in hints.items() if hasattr(hint, "__metadata__")
    }
    kind.field_values = attrgetter(
        "__class__", *(each.name for each in dataclasses.fields(kind) if each.compare)
    )
    kind.__init__ = checks.keywords(kind.__init__)
    return typing.cast(type[S], kind)


def _rule(kind: type, name: str, hint: Any) -> Rule:
    first: Rule = hint.__metadata__[0]
    return declared(kind, name, hint).check if isinstance(first, Range | FieldFlags) else first


def values_of(settings: Settings) -> object:
    """Equal for as long as no field is given another value.

    A field that may hold a user's objects, whose `==` may do anything, has `compare=False` and is left out.
    """
    return type(settings).field_values(settings)
