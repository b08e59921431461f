"""A game's own classes: which can be saved, and finding one by name among those that are imported already."""

import inspect
import sys
import traceback
import weakref
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from vitrail.framework.asset_store import is_our_file
from vitrail.framework.reflection.discovery import enclosed_classes
from vitrail.framework.reflection.registry import describe, described_types

# Of two classes with one name in one module, the one that was saved is meant.
last_saved: weakref.WeakValueDictionary[tuple[str, str], type] = weakref.WeakValueDictionary()


def is_savable(kind: type) -> bool:
    """Whether a file can hold it as one of a game's own, by its module and not by a fixed name."""
    descriptor = describe(kind)
    return descriptor.is_game_state and descriptor.form not in (None, "keywords")


def class_name(kind: type) -> str:
    """With any classes that it is nested in, as in "Door.State"."""
    return describe(kind).name or _own_name(kind)


def _own_name(kind: type) -> str:
    return kind.__qualname__.rpartition("<locals>.")[2]


def find_class(name: str, module: str | None) -> type:
    """A script is `__main__` when it is run and has its own name in a test, so the module is only a hint."""
    if (module, name) in last_saved:
        return last_saved[module or "", name]
    named = [each for each in _classes_called(name) if _own_name(each) == name and is_savable(each)]
    found = [each for each in named if each.__module__ == module] or list(filter(_is_the_games, named))
    newest = {each.__module__: each for each in found}
    if not newest:
        where = "" if module is None else f", which was in the module {module!r} when it was saved"
        raise ValueError(f"there is no class {name!r}{where}. Import it before loading, or name it in types=")
    if len(newest) > 1:
        raise ValueError(f"{' and '.join(sorted(newest))} each have a class {name!r}. Choose one with types=")
    return found[-1]


def games_class_names() -> set[str]:
    held = (each for names in _modules() for each in list(names.values()) if issubclass(type(each), type))
    return set(map(class_name, filter(is_savable, filter(_is_the_games, [*described_types(), *held]))))


def _classes_called(name: str) -> Iterator[type]:
    """Those that Vitrail has met, then those that systems, modules and last running functions hold."""
    yield from described_types()
    yield from enclosed_classes()
    first, *inner = name.split(".")
    frames = [each for each, _ in traceback.walk_stack(inspect.currentframe())][::-1]
    codes = ((each, each.f_code) for each in frames)
    running = [
        frame.f_locals if first in code.co_varnames + code.co_cellvars + code.co_freevars else frame.f_globals
        for frame, code in codes
    ]
    found: Any
    for found in (names.get(first) for names in (*_modules(), *running)):
        for each in inner:
            found = vars(found).get(each) if issubclass(type(found), type) else None
        if issubclass(type(found), type):
            yield found


def _modules() -> list[dict[str, Any]]:
    """Their dictionaries, since asking a lazy module for an attribute would import something."""
    return [vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType]


def _is_the_games(kind: type) -> bool:
    """Whether its file is neither Vitrail's nor that of an installed package."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return "-packages" not in file and not is_our_file(file)
