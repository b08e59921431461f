"""Type descriptors: what a class's fields are, and how an instance becomes plain data and comes back."""

import dataclasses
import enum
import functools
import inspect
import sys
import typing
from collections.abc import Callable, Collection
from types import MemberDescriptorType
from typing import Any, Literal, TypeAlias, TypeVar, overload

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.reflection.discovery import import_built_ins

T = TypeVar("T", bound=type)
Role: TypeAlias = Literal["value", "component", "resource", "part", "asset", "runtime", "transient"]
Save: TypeAlias = Callable[[Any], Any]

# As a field's metadata: it is saved only where it differs from its default, as few ever set it.
OMITTED_BY_DEFAULT = {"is_omitted": True}


class Transient:
    """A base for caches, devices and immutable results. It gives its subclasses the role "transient"."""

    __slots__ = ()


@dataclasses.dataclass(frozen=True, eq=False)
class TypeDescriptor:
    type: Any
    role: Role = "value"
    save: Save | None = None  # as given to `register_type`
    load: Save | None = None
    is_registered: bool = False
    name: str | None = None
    is_sent: bool = True

    @functools.cached_property
    def is_built_in(self) -> bool:
        module = str(self.type.__module__).split(".")
        return module[0] == "vitrail" and module[1:2] != ["demos"]

    @property
    def is_game_state(self) -> bool:
        """Whether games make and use it, as they do not make a feature's own resources."""
        return self.role not in ("runtime", "transient") and (self.is_registered or not self.is_built_in)

    @functools.cached_property
    def is_record(self) -> bool:
        """Whether it is a game's plain data, of which an instance can be made without running its code."""
        kind, package = self.type, str(self.type.__module__).partition(".")[0]
        if self.is_built_in or hasattr(kind, "__del__") or package in sys.stdlib_module_names - {"__main__"}:
            return False
        if hasattr(kind, "_fields") and (self.columns or issubclass(kind, tuple | checks.Strict)):
            return True
        is_plain = dataclasses.is_dataclass(kind) or kind.__init__ is object.__init__
        return issubclass(kind, enum.Enum) or (kind.__new__ is object.__new__ and is_plain)

    @functools.cached_property
    def is_frozen(self) -> bool:
        return dataclasses.is_dataclass(self.type) and self.type.__dataclass_params__.frozen is True  # type: ignore[union-attr]

    @functools.cached_property
    def columns(self) -> dict[str, Any]:
        """The Fields of a Columnar."""
        fields = getattr(self.type, "_fields", None)
        return fields if isinstance(fields, dict) else {}

    @functools.cached_property
    def fields(self) -> dict[str, Any]:
        """Each field's annotation, in order, however the class declares them. An unknown one is Any."""
        kind, names = self.type, list(getattr(self.type, "_fields", ()))
        written = {k: v for base in reversed(kind.__mro__) for k, v in inspect.get_annotations(base).items()}
        if dataclasses.is_dataclass(kind):
            names = [each.name for each in dataclasses.fields(kind)]
        elif self.is_built_in and not names:
            names = list(written)
        return {name: _resolved(kind, name, written.get(name, Any)) for name in names}

    @functools.cached_property
    def properties(self) -> list[str]:
        """What a registered Columnar keeps outside its columns, such as a body's velocity."""
        members = vars(self.type).items() if self.is_registered and self.columns else ()
        return [name for name, each in members if isinstance(each, property) and each.fset]

    @functools.cached_property
    def public(self) -> list[str]:
        return [name for name in (*self.fields, *self.properties) if name[0] != "_"]

    @functools.cached_property
    def slots(self) -> dict[str, MemberDescriptorType]:
        bases = [base for base in self.type.__mro__ if "__slots__" in vars(base)]
        return {k: v for base in bases for k, v in vars(base).items() if type(v) is MemberDescriptorType}

    @property
    def has_own_format(self) -> bool:
        """Whether something other than its fields is saved."""
        return self.save is not None or (self.is_built_in and hasattr(self.type, "_save_"))

    def attributes(self, value: Any) -> dict[str, Any]:
        """All that an instance holds, whether or not it is a field, but for what a property has cached."""
        held = {name: getattr(value, name) for name in self.slots if hasattr(value, name)}
        return held | {
            name: each
            for name, each in getattr(value, "__dict__", {}).items()
            if not isinstance(getattr(self.type, name, None), functools.cached_property)
        }

    def from_data(self, data: Any) -> Any:
        """Make an instance of a registered class. With no `load`, the data are keywords."""
        if self.load is not None:
            return self.load(data)
        known_fields(checks.instance("It", data, dict), self._keywords or data)
        return getattr(self.type, "_load_", self.type)(**data)

    @functools.cached_property
    def _keywords(self) -> list[str] | None:
        """None where there are too many to list, and the function that takes them checks them."""
        if not hasattr(self.type, "_load_"):
            return self.public
        named = inspect.signature(self.type._load_).parameters
        own = [name for name, each in named.items() if each.kind != each.VAR_KEYWORD]
        return None if "options" in named else own + self.public * (len(own) < len(named))


_descriptors: dict[type, TypeDescriptor] = {}


def describe(kind: type) -> TypeDescriptor:
    if kind not in _descriptors:
        _descriptors[kind] = TypeDescriptor(kind, "transient" if issubclass(kind, Transient) else "value")
    return _descriptors[kind]


@functools.cache
def built_in_types() -> dict[str, type]:
    """Vitrail's own registered classes, by the names that files give them."""
    import_built_ins()
    known = [each for each in list(_descriptors.values()) if each.is_registered and each.is_built_in]
    return {each.type.__name__: each.type for each in known}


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
    or a Columnar is saved as its public fields, and loaded by calling the class. `role` says how instances
    are shared; "transient" is for what is no part of the game, such as a connection.
    """
    checks.option("role", role, Role)
    if kind is None:
        return lambda decorated: register_type(decorated, save, load, role=role, name=name, sent=sent)
    descriptor = TypeDescriptor(
        checks.instance("The class", kind, type), role, save, load, role != "runtime", name, sent
    )
    if kind.__module__ == "builtins" or (describe(kind).is_built_in and describe(kind).is_registered):
        raise ArgumentError(f"{kind.__name__} cannot be registered: how it is saved is part of the format.")
    if save is not None or load is not None:
        checks.function("save", save, "instance")
        checks.function("load", load, "data")
    elif not (role in ("runtime", "transient") or descriptor.is_built_in or descriptor.is_record):
        raise ArgumentError(f"{kind.__name__} is not a dataclass, so register_type needs save= and load=.")
    _descriptors[kind] = descriptor
    return kind


def known_fields(data: Collection[str], valid: Collection[str], remedy: str = "") -> None:
    for name in data:
        if name not in valid:
            raise ValueError(f"it has no field {name!r}. {suggest(name, valid)}{remedy}")


def _resolved(kind: type, name: str, hint: Any) -> Any:
    holder = type("Holder", (), {"__annotations__": {name: hint}, "__module__": kind.__module__})
    try:
        return typing.get_type_hints(holder, localns={kind.__name__: kind}, include_extras=True)[name]
    except (NameError, TypeError):
        if "Entity" in str(hint):
            raise ValueError(
                f"the annotation {hint!r} of {kind.__name__}.{name} names something unknown"
            ) from None
        return Any
