"""Components whose fields live in numpy columns."""

import typing
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs import fields as kinds
from vitrail.framework.ecs.block import AnyField, Block, Column, Draft, Place
from vitrail.framework.ecs.columns import Columns
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.fields import FieldDescriptor, declared
from vitrail.framework.reflection.registry import describe, known_fields

C = TypeVar("C", bound="Columnar")

_KINDS: dict[Any, tuple[type[AnyField], Any]] = {
    float: (kinds.FloatField, 0.0),
    int: (kinds.IntField, 0),
    bool: (kinds.BoolField, False),
    Vec3: (kinds.Vec3Field, Vec3()),
    Quat: (kinds.QuatField, Quat()),
    Color: (kinds.ColorField, "white"),
}


class Shared:
    """A base for immutable, hashable components that systems group entities by, such as Material.

    Storage keeps a column of them, in which equal ones are one object.
    """

    __slots__ = ()


@dataclass(frozen=True)
class Many:
    """The values of one component for `World.spawn_many`."""

    kind: "type[Columnar]"
    values: dict[AnyField, NDArray[Any]]


class _Slotted(type):
    """Gives subclasses no `__dict__`: handles stay small, and a misspelt attribute cannot be set."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "_Slotted":
        return super().__new__(cls, name, bases, {"__slots__": (), **namespace})

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__":
            raise ArgumentError(
                f"{cls.__name__} is Columnar, which makes its own __init__. Remove @dataclass."
            )
        super().__setattr__(name, value)


@dataclass_transform(eq_default=False)
class Columnar(checks.Strict, metaclass=_Slotted):
    """A component stored in columns. Annotate its fields as in a dataclass, with or without defaults.

    A field is a `float`, `int`, `bool`, `Vec3`, `Quat`, `Color` or `Entity`. An instance is a handle onto one
    entity's row: it follows the row when that moves, and raises once the entity is gone.
    """

    __slots__ = ("storage_place",)
    _internal = "columns_type copied_values storage_place"  # long names, which no game's field will want
    if typing.TYPE_CHECKING:  # as an annotation, it would be taken for a field
        storage_place: Place
    _fields: ClassVar[dict[str, AnyField]] = {}
    _public: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _required: ClassVar[tuple[str, ...]] = ()
    _optional: ClassVar[tuple[str, ...]] = ()  # fields for which None is a value, and not the lack of one
    _has_many: ClassVar[bool] = True  # False where the constructor's arguments are not the fields

    def __init_subclass__(cls) -> None:
        found = {
            name: field
            for base in reversed(cls.__bases__)
            for name, field in getattr(base, "_fields", {}).items()
        }
        own = vars(cls)
        hints, marked = typing.get_type_hints(cls), typing.get_type_hints(cls, include_extras=True)
        for name in cls.__annotations__:
            is_declared = name[0] == "_" or isinstance(own.get(name), kinds.Field)
            if not is_declared and ClassVar not in (hints[name], typing.get_origin(hints[name])):
                if hints[name] not in _KINDS or name == "entities" or hasattr(Columnar, name):
                    raise ArgumentError(
                        f"{cls.__name__}.{name} cannot be a column. A field is a float, int, bool, Vec3, "
                        "Quat, Color or Entity, not called 'entities' or 'many'. "
                        "Keep other data in a dataclass."
                    )
                found[name] = _column(declared(cls, name, marked[name]), *_KINDS[hints[name]])
        cls._fields = {}
        for name, field in (found | {k: v for k, v in own.items() if isinstance(v, kinds.Field)}).items():
            cls._fields[name] = field = field.of(cls, name)
            if name in own and not isinstance(own[name], kinds.Field):
                field.default = field.parse(own[name])
            setattr(cls, name, field)
        cls._public = tuple(name for name in cls._fields if name[0] != "_")
        cls._defaults = {name: field.default for name, field in cls._fields.items()}
        cls._required = tuple(
            name for name, default in cls._defaults.items() if default is None and name not in cls._optional
        )

    def __init__(self, /, *values: Any, **named: Any) -> None:
        fields, parsed = self._fields, self._defaults.copy()
        for name, value in self._named(values, named).items():
            parsed[name] = fields[name].parse(value)
        bind(self, Draft(parsed))

    @classmethod
    def _named(cls, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        fields = cls._fields
        if not named.keys() <= fields.keys():
            checks.known_keywords(f"{cls.__name__}()", named, cls._public)
        given = dict(zip(cls._public, values, strict=False), **named) if values else named
        for name in cls._required:
            if name not in given:
                raise ArgumentError(f"{cls.__name__}() needs its {name}.")
        if len(given) != len(values) + len(named):
            raise ArgumentError(
                f"{cls.__name__}() takes at most one value for each of: {', '.join(cls._public)}."
            )
        return given

    @classmethod
    def many(cls, /, *values: Any, **named: Any) -> Many:
        """This component for `World.spawn_many`. Each field is one value for all, or one for each entity."""
        if not cls._has_many:
            raise ArgumentError(
                f"{cls.__name__} has no many(). Give spawn_many one {cls.__name__}(...) for all."
            )
        given = cls._defaults | cls._named(values, named)
        return Many(cls, {field: field.parse_many(given[name]) for name, field in cls._fields.items()})

    @classmethod
    def columns_type(cls) -> type[Columns[Self]]:
        return Columns

    def copied_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def __getstate__(self) -> Any:
        """For checkpoints. One that has a row is restored with its block."""
        return self.storage_place.values if isinstance(self.storage_place, Draft) else None

    def __setstate__(self, values: Any) -> None:
        if values is not None:
            bind(self, Draft(values))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a pickle, has the same values and belongs to no entity."""
        return handle_with, (type(self), self.copied_values())

    def __repr__(self) -> str:
        if not self.storage_place.is_live:
            return f"{type(self).__name__}(<gone>)"
        values = (f"{name}={value!r}" for name, value in self.copied_values().items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(values)})"


def _column(field: FieldDescriptor, kind: Any, default: Any) -> Any:
    if field.range is not None:
        column = kind(field.clamp(default), field.range.low, field.range.high)
    else:
        column = (kinds.EntityField if kinds.is_entity(field.hint) else kind)(default)
    return column.flagged(saved=field.saved, summed=field.summed, sent=field.sent)


# What follows is for the storage and for built-in features. None of it is offered to games.
bind: typing.Callable[[Columnar, Place], None] = vars(Columnar)["storage_place"].__set__


def detach(handle: Columnar) -> None:
    """Let a handle keep its values, and belong to no entity."""
    bind(handle, Draft(handle.copied_values()))


def view_of(kind: type, block: Block, count: int, read_only: bool) -> Columns[Any]:
    if issubclass(kind, Columnar):
        return kind.columns_type()(kind, kind._fields, block, count, read_only)
    return Columns(kind, {}, block, count, read_only)


def columns_of(kind: type) -> tuple[Column, ...]:
    """All whose ticks tell of a change to one class of component."""
    return (kind, *kind._fields.values()) if issubclass(kind, Columnar) else (kind,)


def hidden_fields(kind: type[Columnar]) -> Any:
    """The columns that a component shares with its system alone, by their names without the underscore."""
    return SimpleNamespace(**{name[1:]: field for name, field in kind._fields.items() if name[0] == "_"})


def handle_with(kind: type[C], values: dict[str, Any]) -> C:
    """A handle with no entity, made without the class's own `__init__`. The values must be valid."""
    bind(handle := object.__new__(kind), Draft({k: v.default for k, v in kind._fields.items()} | values))
    return handle


def with_values(handle: C, given: dict[str, Any]) -> C:
    """Set a new handle's fields from the keywords that were saved."""
    known_fields(given, names := describe(type(handle)).keywords)
    for key, value in given.items():
        setattr(handle, names[key], value)
    return handle
