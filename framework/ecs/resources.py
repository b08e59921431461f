"""Objects of which a world has one each, such as the score or the environment."""

from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.errors import MissingError

R = TypeVar("R")


class Resources(checks.Strict):
    """One object for each type: `resources.add(Score())`, then `resources[Score]`."""

    __slots__ = ("_items",)

    def __init__(self) -> None:
        self._items: dict[type, Any] = {}

    def add(self, resource: R) -> R:
        """Store a resource, in place of any of its type, and return it."""
        if isinstance(resource, type):
            checks.refuse("A resource", f"an instance, such as {resource.__name__}()", resource)
        self._items[type(resource)] = resource
        return resource

    def remove(self, kind: type[R]) -> R:
        resource = self[kind]
        del self._items[kind]
        return resource

    def __getitem__(self, kind: type[R]) -> R:
        if checks.instance("The kind of resource", kind, type) not in self._items:
            raise MissingError(
                f"The world has no {kind.__name__} resource. Call world.resources.add() first."
            )
        resource: R = self._items[kind]
        return resource

    def __contains__(self, kind: type) -> bool:
        return kind in self._items
