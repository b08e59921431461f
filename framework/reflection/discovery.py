"""Where the types are that a file may name, besides in the modules that are imported already."""

import importlib
import weakref
from types import CellType, FunctionType

# Types and asset readers register themselves when they are imported, which is put off for a quick start.
deferred_imports: list[str] = []  # a layer above adds the names of its modules
_closures = weakref.WeakKeyDictionary[FunctionType, None]()  # as a set that keeps its order


def import_deferred() -> None:
    """For when a file may name any type. A name stays listed until it is done, so other threads wait too."""
    for name in list(deferred_imports):
        importlib.import_module(name)
        deferred_imports[:] = [each for each in deferred_imports if each != name]


def note_closure(function: object) -> None:
    """For a system or a state. Once a game's `build` has returned, only these lead to the classes in it."""
    if type(function) is FunctionType and function.__closure__:
        _closures[function] = None


def enclosed_classes() -> list[type]:
    """Those that noted functions name, or the functions beside them that they call, from the oldest."""
    found: list[type] = []
    for noted in _closures.keyrefs():
        functions = list(filter(None, [noted()]))
        for cell in (cell for each in functions for cell in each.__closure__ or ()):
            if cell == CellType():  # its variable is not set yet
                continue
            if issubclass(type(held := cell.cell_contents), type):
                found.append(held)
            elif type(held) is FunctionType and held not in functions:
                functions.append(held)
    return found
