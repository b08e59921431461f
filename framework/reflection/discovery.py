"""Types and asset readers register themselves when they are imported, which is put off for a quick start."""

import importlib

deferred_imports: list[str] = []  # a layer above adds the names of its modules


def import_deferred() -> None:
    """For when a file may name any type. A name stays listed until it is done, so other threads wait too."""
    for name in list(deferred_imports):
        importlib.import_module(name)
        deferred_imports[:] = [each for each in deferred_imports if each != name]
