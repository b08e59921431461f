"""A game's own classes: which can be saved, and finding one by name among those that are imported already."""

import dataclasses
import enum
import sys
import typing
import weakref
from collections.abc import Iterable
from typing import Any

from vitrail.framework.ecs.columnar import Columnar

# Of two classes with one name in one module, the one that was saved is meant.
last_saved: weakref.WeakValueDictionary[tuple[str, str], type] = weakref.WeakValueDictionary()
_hints: weakref.WeakKeyDictionary[type, dict[str, Any]] = weakref.WeakKeyDictionary()


def is_record(kind: type) -> bool:
    """Whether it is plain data, so that an instance can be made without running any of its code."""
    module = str(kind.__module__).split(".")
    if (module[0] in sys.stdlib_module_names and module != ["__main__"]) or hasattr(kind, "__del__"):
        return False
    if module[0] == "vitrail" and module[1:2] != ["demos"]:
        return False
    if issubclass(kind, Columnar | enum.Enum) or is_named_tuple(kind):
        return True
    own: Any = kind
    return own.__new__ is object.__new__ and (
        dataclasses.is_dataclass(kind) or own.__init__ is object.__init__
    )


def class_name(kind: type) -> str:
    """With any classes that it is nested in, as in "Door.State"."""
    return kind.__qualname__.rpartition("<locals>.")[2]


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def field_hints(kind: Any) -> dict[str, Any]:
    """Of a dataclass or a named tuple; a tag has none. A hint that cannot be worked out counts as Any."""
    if kind not in _hints:
        names = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
        written = {k: v for base in reversed(kind.__mro__) for k, v in _annotations(base).items()}
        _hints[kind] = {
            name: _resolved(kind, name, written.get(name, Any))
            for name in (kind._fields if is_named_tuple(kind) else names)
        }
    return _hints[kind]


def _annotations(kind: type) -> dict[str, Any]:
    return dict(getattr(kind, "__annotations__", {}))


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


def defaults_of(kind: Any, names: Iterable[str]) -> dict[str, Any]:
    if is_named_tuple(kind):
        return {name: kind._field_defaults[name] for name in names if name in kind._field_defaults}
    found = {}
    for field in (kind.__dataclass_fields__[name] for name in names):
        if field.default is not dataclasses.MISSING:
            found[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            found[field.name] = field.default_factory()
    return found


def find_class(name: str, module: str | None) -> type:
    """A script is `__main__` when it is run and has its own name in a test, so the module is only a hint."""
    if (module, name) in last_saved:
        return last_saved[module or "", name]
    named = [each for each in _all_classes() if class_name(each) == name and is_record(each)]
    found = [each for each in named if each.__module__ == module] or list(filter(_is_the_games, named))
    newest = {each.__module__: each for each in found}
    if not newest:
        where = "" if module is None else f", which was in the module {module!r} when it was saved"
        raise ValueError(f"there is no class {name!r}{where}. Import it before loading, or name it in types=")
    if len(newest) > 1:
        raise ValueError(f"{' and '.join(sorted(newest))} each have a class {name!r}. Choose one with types=")
    return found[-1]


def games_class_names() -> list[str]:
    return sorted({class_name(each) for each in _all_classes() if is_record(each) and _is_the_games(each)})


def _is_the_games(kind: type) -> bool:
    return "-packages" not in (getattr(sys.modules.get(kind.__module__), "__file__", None) or "")


def _all_classes() -> Iterable[type]:
    found: dict[int, type] = {}
    waiting: list[type] = [object]
    for kind in waiting:
        below: list[type] = type.__subclasses__(kind)
        fresh = {id(each): each for each in below if id(each) not in found}
        found |= fresh
        waiting += fresh.values()
    return found.values()
