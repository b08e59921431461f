"""The changes that saving a file has made to the running program, which can be taken back."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from vitrail.tools.code_reloading.values import ABSENT, Variable, is_same


class Edit:
    def __init__(self) -> None:
        self.replaced: dict[Variable, Any] = {}  # with the values from before
        self.fresh: set[Variable] = set()  # those that what is made from them has yet to follow
        self._undo: list[Callable[[], object]] = []

    def define(self, variable: Variable, value: Any) -> None:
        if (old := variable.value) is ABSENT:
            self._undo.append(partial(variable.names.pop, variable.name, None))
        elif is_same(old, value):
            return
        else:
            self._undo.append(partial(variable.names.update, {variable.name: old}))
            self.replaced.setdefault(variable, old)
            self.fresh.add(variable)
        variable.names[variable.name] = value

    def set(self, target: Any, name: str, value: Any) -> None:
        old = vars(target).get(name, ABSENT) if isinstance(target, type) else getattr(target, name)
        setattr(target, name, value)
        self._undo.append(
            partial(delattr, target, name) if old is ABSENT else partial(setattr, target, name, old)
        )

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()

    @contextlib.contextmanager
    def as_before(self) -> Iterator[None]:
        """Meanwhile, the variables have their old values."""
        now = {each: each.value for each in self.replaced}
        try:
            for each, value in self.replaced.items():
                each.names[each.name] = value
            yield
        finally:
            for each, value in now.items():
                each.names[each.name] = value
