"""Objects of which a world has one each, such as the score or the environment."""

from typing import Any, TypeVar

from vitrail.framework import checks
from vitrail.framework.errors import MissingError
from vitrail.framework.reflection.registry import Transient, describe

R = TypeVar("R")


class Resources(checks.Strict, Transient):
    """One object for each type: `resources.add(Score())`, then `resources[Score]`."""

    __slots__ = ("__weakref__", "by_class")
    _internal = "by_class"

    def __init__(self) -> None:
        self.by_class: dict[type, Any] = {}  # with Vitrail's own state too

    def add(self, resource: R) -> R:
        """Store a resource, in place of any of its type, and return it."""
        if isinstance(resource, type):
            checks.refuse("A resource", f"an instance, such as {resource.__name__}()", resource)
        replaced, self.by_class[type(resource)] = self.by_class.get(type(resource)), resource
        if isinstance(replaced, Closeable) and replaced is not resource:
            replaced.close()
        return resource

    def get(self, kind: type[R]) -> R | None:
        """The resource of this type, or None if there is none."""
        resource: R | None = self.by_class.get(kind)
        return resource

    def remove(self, kind: type[R]) -> R:
        resource = self[kind]
        del self.by_class[kind]
        return resource

    def __getitem__(self, kind: type[R]) -> R:
        if kind not in self.by_class:
            name = checks.instance("The kind of resource", kind, type).__name__
            if describe(kind).is_features_own:
                raise MissingError(f"This needs the {name} of an App. Use app.world, and not a bare World().")
            raise MissingError(
                f"The world has no {name} resource. Call world.resources.add() first. "
                "If a state adds it, that happens in the next step."
            )
        resource: R = self.by_class[kind]
        return resource

    def __contains__(self, kind: type) -> bool:
        return kind in self.by_class


class Closeable(Transient):
    """A base for a resource that holds a thread, a file or a device. Its App calls `close` as it closes."""

    __slots__ = ()

    def close(self) -> None:
        raise NotImplementedError(f"{type(self).__name__} is Closeable, and so needs a `close` method.")


def resource_or_new(resources: Resources, kind: type[R], *arguments: Any) -> R:
    """A feature's state, which is made when it is first needed."""
    return resources[kind] if kind in resources else resources.add(kind(*arguments))
