"""A game's own classes: which can be saved, and finding one by name among those that are imported already."""

import dataclasses
import sys
import weakref
from collections.abc import Iterable
from typing import Any

from vitrail.framework.reflection.registry import describe

# Of two classes with one name in one module, the one that was saved is meant.
last_saved: weakref.WeakValueDictionary[tuple[str, str], type] = weakref.WeakValueDictionary()


def is_savable(kind: type) -> bool:
    descriptor = describe(kind)
    return descriptor.role != "transient" and (descriptor.is_record or descriptor.load is not None)


def class_name(kind: type) -> str:
    """With any classes that it is nested in, as in "Door.State"."""
    return kind.__qualname__.rpartition("<locals>.")[2]


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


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
    named = [each for each in _all_classes() if class_name(each) == name and is_savable(each)]
    found = [each for each in named if each.__module__ == module] or list(filter(_is_the_games, named))
    newest = {each.__module__: each for each in found}
    if not newest:
        where = "" if module is None else f", which was in the module {module!r} when it was saved"
        raise ValueError(f"there is no class {name!r}{where}. Import it before loading, or name it in types=")
    if len(newest) > 1:
        raise ValueError(f"{' and '.join(sorted(newest))} each have a class {name!r}. Choose one with types=")
    return found[-1]


def games_class_names() -> list[str]:
    return sorted({class_name(each) for each in _all_classes() if is_savable(each) and _is_the_games(each)})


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
