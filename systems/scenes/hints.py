"""Which type a bare JSON value stands for under an annotation. Any other type is written with a tag."""

import collections.abc
import enum
import functools
import types
import typing
from pathlib import Path
from typing import Any, Literal, NamedTuple

from vitrail.framework.ecs.fields import Entity, is_entity
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import describe

MAX_DEPTH = 64  # of values within values
VECTORS = Vec3, Quat, Color
SEQUENCES = list, tuple, set, frozenset, collections.deque
SCALARS = types.NoneType, bool, int, float, str
TAGGED: dict[str, type] = {each.__name__: each for each in (*SCALARS, *SEQUENCES, *VECTORS, dict, bytes)}
_CONCRETE: dict[Any, type] = {
    collections.abc.Sequence: list,
    collections.abc.Collection: list,
    collections.abc.Iterable: list,
    collections.abc.MutableSequence: list,
    collections.abc.Mapping: dict,
    collections.abc.MutableMapping: dict,
}
_WORDS = {
    types.NoneType: "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
}


class Choice(NamedTuple):
    kind: Any
    arguments: tuple[Any, ...] = ()  # the hints of what it holds; or for a scalar, a Literal's values


class Meanings(NamedTuple):
    bare: dict[type, Choice]  # by the type of a JSON value
    by_type: dict[Any, Choice]
    is_entity: bool

    def __str__(self) -> str:
        words = [_WORDS.get(each.kind) or f"a {each.kind.__name__}" for each in self.by_type.values()]
        return " or ".join(['an entity, such as {"$entity": 1}'] * self.is_entity + words)


class Fault(ValueError):
    """A value that cannot be written or read. Each level that it passes through adds its step to `where`."""

    def __init__(self, cause: object) -> None:
        super().__init__(str(cause).rstrip("."))
        self.where: list[str] = []

    @staticmethod
    def of(error: Exception) -> "Fault":
        return error if isinstance(error, Fault) else Fault(error)

    def at(self, step: str) -> "Fault":
        self.where.insert(0, step)
        return self

    def of_entity(self, entity: int) -> "Fault":
        """For a row of a table, which is otherwise known only by its first entity."""
        self.args = (f"{self.args[0]} (see entity {entity})",)
        return self

    def __str__(self) -> str:
        where = "".join(self.where).lstrip(".")
        return f"{where[:200]}: {self.args[0]}" if where else str(self.args[0])


@functools.lru_cache(maxsize=1024)
def _meanings(hint: Any) -> Meanings:
    choices, bare = _choices(hint), {}
    for choice in reversed(choices):
        bare.update(dict.fromkeys(_json_types(choice.kind), choice))
    by_type = {each.kind: each for each in choices if each.kind is not Entity}
    return Meanings(bare, by_type, Choice(Entity) in choices)


def meanings(hint: Any) -> Meanings:
    return _meanings(Any if type(hint).__hash__ is None else hint)


def _choices(hint: Any) -> list[Choice]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if is_entity(hint):
        return [Choice(Entity)]
    if isinstance(hint, typing.NewType):
        return _choices(hint.__supertype__)
    if type(hint).__name__ == "TypeAliasType":  # the `type` statement of Python 3.12
        return _choices(hint.__value__)
    if origin in (typing.Annotated, typing.Final):
        return _choices(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return [choice for each in arguments for choice in _choices(each)]
    if origin is Literal:
        kinds = dict.fromkeys(map(type, arguments))
        return [Choice(kind, tuple(each for each in arguments if type(each) is kind)) for kind in kinds]
    kind = origin or hint
    if kind in (Any, object) or not isinstance(kind, type):
        return [Choice(each) for each in (*SCALARS, list, dict)]
    return [Choice(_CONCRETE.get(kind, kind), arguments)]


def _json_types(kind: Any) -> tuple[type, ...]:
    if kind in SCALARS:
        return (int, float) if kind is float else (kind,)
    if kind in SEQUENCES or kind in VECTORS:
        return (list,)
    if kind is dict or (isinstance(kind, type) and kind is not Path and describe(kind).is_record):
        return (str, int) if issubclass(kind, enum.Enum) else (dict,)
    return ()


def item_hints(choice: Choice, count: int) -> tuple[Any, ...] | None:
    """A hint for each item of a sequence, or None if it may not have that many."""
    arguments = choice.arguments
    if choice.kind is tuple and arguments and arguments[-1] is not ...:
        return arguments if len(arguments) == count else None
    return (arguments[0] if arguments else Any,) * count
