"""Type descriptors: what a class's fields are, and how an instance becomes plain data and comes back."""

import dataclasses
import enum
import inspect
import sys
from collections.abc import Callable, Collection
from functools import cached_property, partial
from types import MemberDescriptorType
from typing import Any, Literal, TypeAlias, TypeVar, overload

import numpy as np

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.reflection.discovery import deferred_imports, import_deferred
from vitrail.framework.reflection.fields import FieldDescriptor, Purpose, Sending, declared, resolved

T = TypeVar("T", bound=type)
Role: TypeAlias = Literal["value", "component", "resource", "part", "asset", "runtime", "transient"]
Form: TypeAlias = Literal["keywords", "custom", "enum", "columns", "fields"]
Save: TypeAlias = Callable[[Any], Any]


class Transient:
    """A base for caches, devices and immutable results. It gives its subclasses the role "transient"."""

    __slots__ = ()


@dataclasses.dataclass(frozen=True, eq=False)
class TypeDescriptor:
    """What `describe` gives: a class's `role`, any fixed `name` that it has in files, and its `fields`."""

    type: Any
    role: Role = "value"
    save: Save | None = None  # these four are as given to `register_type`
    load: Save | None = None
    name: str | None = None
    is_sent: bool = True
    is_registered: bool = False

    @cached_property
    def form(self) -> Form | None:
        """What stands for an instance in a file or on the network, or None if nothing can."""
        if self.name is not None or self.save is not None:
            return "custom" if self.name is None else "keywords"
        if not self.is_record:
            return None
        return "enum" if issubclass(self.type, enum.Enum) else "columns" if self.columns else "fields"

    @property
    def is_game_state(self) -> bool:
        """Whether games make and use it, as they do not make a feature's own resources."""
        return self.role not in ("runtime", "transient")

    @property
    def is_features_own(self) -> bool:
        return self.role == "runtime" or issubclass(self.type, Transient)

    @cached_property
    def is_record(self) -> bool:
        """Whether it is plain data, of which an instance can be made without running its code."""
        kind, package = self.type, str(self.type.__module__).partition(".")[0]
        is_pythons = package in sys.stdlib_module_names and package != "__main__"
        if self.name is not None or self.is_features_own or is_pythons or hasattr(kind, "__del__"):
            return False
        if hasattr(kind, "_fields") and (self.columns or issubclass(kind, tuple | checks.Strict)):
            return True
        is_plain = dataclasses.is_dataclass(kind) or kind.__init__ is object.__init__
        return issubclass(kind, enum.Enum) or (kind.__new__ is object.__new__ and is_plain)

    @cached_property
    def is_frozen(self) -> bool:
        return dataclasses.is_dataclass(self.type) and self.type.__dataclass_params__.frozen is True  # type: ignore[union-attr]

    @cached_property
    def has_own_format(self) -> bool:
        """Whether something other than its public fields is saved."""
        is_more = hasattr(self.type, "_save_") or any(
            k[0] == "_" and v.flags.get("saved") for k, v in self.columns.items()
        )
        return self.save is not None or (self.name is not None and is_more)

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The Fields of a Columnar."""
        fields = getattr(self.type, "_fields", None)
        return fields if isinstance(fields, dict) else {}

    @cached_property
    def fields(self) -> dict[str, FieldDescriptor]:
        """In order, whether the class declares them as a dataclass, a named tuple or a Columnar does."""
        kind = self.type
        names = list(getattr(kind, "_fields", ()) if issubclass(kind, tuple) else self.columns)
        written = {k: v for base in reversed(kind.__mro__) for k, v in inspect.get_annotations(base).items()}
        if dataclasses.is_dataclass(kind):
            names = [each.name for each in dataclasses.fields(kind)]
        elif self.name is not None and not names:
            names = list(written)
        return {name: self._field(name, resolved(kind, name, written.get(name, Any))) for name in names}

    def _field(self, name: str, hint: Any) -> FieldDescriptor:
        is_private, column = name[0] == "_" and self.name is not None, self.columns.get(name)
        if column is not None:
            # Private objects and whole numbers are choices that a game makes, and floats a system's workings.
            private: Sending = "whole" if column.dtype in (object, np.int64) else "once"
            sent = private if is_private and self.has_own_format else True
            field = FieldDescriptor(
                name, hint, column.range, not is_private, True, sent, lambda: column.default
            )
            return field._replace(is_whole=column.dtype is np.int64, **column.flags)
        field = declared(self.type, name, hint, saved=not is_private, default=_default(self.type, name))
        if field.default is None and not is_private and not (field.saved and field.sent):
            raise ArgumentError(f"{self.type.__name__}.{name} is left out, so it needs a default to load as.")
        return field

    @cached_property
    def hints(self) -> dict[str, Any]:
        """The fields' annotations, for a use that would go wrong in silence if one could not be resolved."""
        for field in self.fields.values():
            if isinstance(field.hint, NameError):
                raise ValueError(*field.hint.args)
        return {name: each.hint for name, each in self.fields.items()}

    @cached_property
    def kept(self) -> dict[Purpose, dict[str, FieldDescriptor]]:
        """The fields that are saved, those that are summed, and those that are sent."""
        purposes: tuple[Purpose, ...] = "saved", "summed", "sent"
        return {each: {k: v for k, v in self.fields.items() if getattr(v, each)} for each in purposes}

    @cached_property
    def bounded(self) -> dict[str, FieldDescriptor]:
        """The fields that have a range."""
        return {name: each for name, each in self.fields.items() if each.range is not None}

    @cached_property
    def properties(self) -> list[str]:
        """What a registered Columnar keeps outside its columns, such as a body's velocity."""
        members = vars(self.type).items() if self.is_registered and self.columns else ()
        return [name for name, each in members if isinstance(each, property) and each.fset]

    @cached_property
    def public(self) -> list[str]:
        return [name for name in (*self.kept["saved"], *self.properties) if name[0] != "_"]

    @cached_property
    def keywords(self) -> dict[str, str]:
        """For a class with a name: the attribute that each keyword in a file stands for."""
        return {name: name for name in self.public} | self._private

    @cached_property
    def _private(self) -> dict[str, str]:
        return {name.lstrip("_"): name for name in self.kept["saved"] if name[0] == "_"}

    @cached_property
    def slots(self) -> dict[str, MemberDescriptorType]:
        bases = [base for base in self.type.__mro__ if "__slots__" in vars(base)]
        return {k: v for base in bases for k, v in vars(base).items() if type(v) is MemberDescriptorType}

    def attributes(self, value: Any) -> dict[str, Any]:
        """All that an instance holds, whether or not it is a field, but for what a property has cached."""
        held = {name: getattr(value, name) for name in self.slots if hasattr(value, name)}
        return held | {
            name: each
            for name, each in getattr(value, "__dict__", {}).items()
            if not isinstance(getattr(self.type, name, None), cached_property)
        }

    def from_data(self, data: Any) -> Any:
        """Make an instance of a registered class. With no `load`, the data are keywords."""
        if self.load is not None:
            return self.load(data)
        known_fields(checks.instance("It", data, dict), self._accepted or data)
        if hasattr(self.type, "_load_"):
            return self.type._load_(**data)
        if self._private.keys().isdisjoint(data):
            return self.type(**data)
        made = self.type(**{key: each for key, each in data.items() if key not in self._private})
        for key in self._private.keys() & data:
            setattr(made, self._private[key], data[key])
        return made

    @cached_property
    def _accepted(self) -> Collection[str] | None:
        """None where there are too many to list, and the function that takes them checks them."""
        if not (hasattr(self.type, "_save_") or hasattr(self.type, "_load_")):
            return self.keywords
        named = inspect.signature(getattr(self.type, "_load_", self.type)).parameters
        own = [
            name for name, each in named.items() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        return None if "options" in named else own + list(self.keywords) * (len(own) < len(named))


def _default(kind: Any, name: str) -> Callable[[], Any] | None:
    field, missing = getattr(kind, "__dataclass_fields__", {}).get(name), dataclasses.MISSING
    if field is not None and field.default_factory is not missing:
        return partial(field.default_factory)
    value = getattr(kind, "_field_defaults", {}).get(name, missing) if field is None else field.default
    return None if value is missing else lambda: value


# Types are registered for the process, and not for an App, so that a scene can be loaded into a bare World.
_descriptors: dict[type, TypeDescriptor] = {}
_named: dict[str, type] = {}


def describe(kind: type) -> TypeDescriptor:
    """All that Vitrail knows of a class."""
    if kind not in _descriptors:
        role: Role = "transient" if issubclass(kind, Transient) else "value"
        _descriptors.setdefault(kind, TypeDescriptor(kind, role))  # another thread may have registered it
    return _descriptors[kind]


def described_types() -> list[type]:
    return list(_descriptors)


def named_types() -> dict[str, type]:
    """The classes that have a fixed name in files."""
    if deferred_imports:
        import_deferred()
    return _named


def checked(kind: type, **values: Any) -> dict[str, Any]:
    """For a class's own constructor: values of its fields, each checked against that field's range."""
    fields = describe(kind).fields
    return {name: fields[name].check(f"{kind.__name__}.{name}", each) for name, each in values.items()}


@overload
def register_type(
    kind: T,
    save: Save | None = None,
    load: Save | None = None,
    *,
    role: Role = "value",
    name: str | None = None,
    sent: bool = True,
) -> T: ...
@overload
def register_type(
    *, role: Role = "value", name: str | None = None, sent: bool = True
) -> Callable[[T], T]: ...
@checks.keywords
def register_type(
    kind: Any = None,
    save: Save | None = None,
    load: Save | None = None,
    *,
    role: Role = "value",
    name: str | None = None,
    sent: bool = True,
) -> Any:
    """Let a class join in saves, checksums, checkpoints and the inspector. It also works as a decorator.

    `save(instance)` gives plain data, and `load(data)` makes an instance from that. Without them, a dataclass
    or a Columnar is saved as its fields. `role` says how instances are shared; "transient" is for what is no
    part of the game, such as a connection. A class with a `name` goes by that in files, as Vitrail's own do,
    and is loaded by calling it with keywords. With `sent=False` it cannot be replicated.
    """
    checks.option("role", role, Role)
    if kind is None:
        return lambda decorated: register_type(decorated, save, load, role=role, name=name, sent=sent)
    before = describe(checks.instance("The class", kind, type))
    descriptor = TypeDescriptor(kind, role, save, load, name, checks.flag("sent", sent), True)
    if kind.__module__ == "builtins" or before.name is not None:
        raise ArgumentError(f"{kind.__name__} cannot be registered: how it is saved is part of the format.")
    if save is not None or load is not None:
        checks.function("save", save, "instance")
        checks.function("load", load, "data")
    elif descriptor.is_game_state and not (before.is_record or (name and hasattr(kind, "_save_"))):
        raise ArgumentError(f"{kind.__name__} is not a dataclass, so register_type needs save= and load=.")
    if name is not None:
        _give_name(descriptor, checks.instance("name", name, str))
    _descriptors[kind] = descriptor
    return kind


def _give_name(descriptor: TypeDescriptor, name: str) -> None:
    kind, other = descriptor.type, _named.get(name, descriptor.type)
    if descriptor.save or not descriptor.is_game_state or issubclass(kind, enum.Enum):
        raise ArgumentError(f"{kind.__name__} is not saved as keywords, so it takes no name=.")
    if not name[:1].isupper() and "." not in name:  # the tags of a file's own are lower-case words
        checks.refuse("name", 'a name such as "Route" or "patrol.Route"', name)
    if (other.__module__, other.__qualname__) != (kind.__module__, kind.__qualname__):  # or it was reloaded
        raise ArgumentError(f"{other.__module__} and {kind.__module__} each name a class {name!r}.")
    _named[name] = kind


def known_fields(data: Collection[str], valid: Collection[str], remedy: str = "") -> None:
    for name in data:
        if name not in valid:
            raise ValueError(f"it has no field {name!r}. {suggest(name, valid)}{remedy}")
