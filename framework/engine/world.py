"""The World: entities, their components, and the resources that systems reach through it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from types import FunctionType
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.audio.player import Audio
from vitrail.framework.ecs import bulk, gathering, queries
from vitrail.framework.ecs.block import Draft
from vitrail.framework.ecs.changes import ChangeTracker
from vitrail.framework.ecs.columnar import Columnar, Many
from vitrail.framework.ecs.esper_world import esper_world_for
from vitrail.framework.ecs.events import EventLog, Events
from vitrail.framework.ecs.ids import EntityId, id_array
from vitrail.framework.ecs.randomness import RandomGenerators
from vitrail.framework.ecs.resources import Resources
from vitrail.framework.ecs.schedule import STAGES
from vitrail.framework.ecs.storage import Storage, entity_id
from vitrail.framework.ecs.time import Clock, Time
from vitrail.framework.errors import ArgumentError, MissingError, suggest
from vitrail.framework.flow.states import States, StateStack
from vitrail.framework.flow.tasks import TaskRunner, Tasks
from vitrail.framework.graphics.debug import Debug, DebugLines
from vitrail.framework.input.input import Input
from vitrail.framework.input.state import InputState
from vitrail.framework.platform.window import Window
from vitrail.framework.reflection.data import ReplaceHooks, SaveHooks, SettleHooks
from vitrail.framework.reflection.registry import Transient

if TYPE_CHECKING:
    from vitrail.framework.engine.checkpoints import Checkpoint

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
View = TypeVar("View", covariant=True)

Types: TypeAlias = type | Iterable[type]


class _Viewed(Protocol[View]):
    """A Columnar class, which names the type of its views."""

    def columns_type(self) -> type[View]: ...


class World(checks.Strict, Transient):
    """Entities and their components. esper's own functions see and change the same ones."""

    __slots__ = (
        "__weakref__",
        "_storage",
        "audio",
        "debug",
        "events",
        "input",
        "resources",
        "states",
        "tasks",
        "time",
        "window",
    )

    def __init__(self, seed: int | None = 0) -> None:
        # Each part that games see is a thin front on a resource, which is what the rest of Vitrail uses.
        self.resources = resources = Resources()
        self._storage = storage = resources.add(Storage(resources))
        clock, states = resources.add(Clock()), resources.add(StateStack(storage))
        input = resources.add(InputState(clock, states, STAGES))
        self.time = Time(clock)
        self.states = States(states)
        self.input = Input(input)
        self.window = Window(input)
        self.events, self.tasks = Events(resources.add(EventLog())), Tasks(resources.add(TaskRunner(states)))
        self.audio, self.debug = Audio(resources), Debug(resources.add(DebugLines()))
        resources.add(RandomGenerators(None if seed is None else checks.integer("seed", seed, 0)))
        resources.add(ChangeTracker(storage))
        resources.add(SaveHooks())
        resources.add(ReplaceHooks())
        resources.add(SettleHooks())
        storage.release_with(self, resources.add(esper_world_for(storage)).retire)

    @property
    def random(self) -> "np.random.Generator":
        """The game's random numbers, which checkpoints and recordings hold."""
        return self.resources[RandomGenerators].generator

    @random.setter
    def random(self, generator: "np.random.Generator") -> None:
        self.resources[RandomGenerators].generator = generator

    def __contains__(self, entity: object) -> bool:
        database = self._storage.database
        return entity in database.entities and entity not in database.dying

    def __len__(self) -> int:
        database = self._storage.database
        return len(database.entities) - len(database.entities.keys() & database.dying)

    @checks.keywords
    def spawn(self, *components: object, parent: SupportsIndex | None = None) -> int:
        """Make an entity and return its id."""
        parent = None if parent is None else self._storage.alive(parent)
        entity = self._storage.spawn(_by_class(components))
        if parent is not None:
            self._storage.link(entity, parent)
        return EntityId(entity)

    @checks.keywords
    def spawn_many(
        self, *components: object, count: int | None = None, parent: SupportsIndex | None = None
    ) -> NDArray[np.int64]:
        """Make an entity for each row of the `.many()` components, and return their ids.

        Every entity also gets each plain component: the same object if it is immutable, else a
        shallow copy. `count` is needed only when no field has rows.
        """
        parent = None if parent is None else self._storage.alive(parent)
        if not components:
            raise ArgumentError("spawn_many needs at least one component, such as Transform.many(...).")
        _by_class(components, in_bulk=True)
        return id_array(bulk.spawn_many(self._storage, components, count, parent))

    def despawn(self, entity: SupportsIndex) -> None:
        """Remove an entity and its descendants. Doing it twice is harmless."""
        self._storage.delete([entity_id(entity)])

    def despawn_many(self, entities: Iterable[SupportsIndex] | NDArray[np.integer[Any]]) -> None:
        if not isinstance(entities, Iterable):
            checks.refuse("The entities", "a sequence of ids", entities)
        ids = np.asarray(entities).tolist() if isinstance(entities, np.ndarray) else entities
        self._storage.delete(list(map(entity_id, ids)))

    def get(self, entity: SupportsIndex, kind: type[A]) -> A:
        """An entity's component of exactly this type."""
        held = self._storage.database.entities[self._storage.alive(entity)]
        if kind not in held:
            name = checks.instance("The kind of component", kind, type).__name__
            others = ", ".join(each.__name__ for each in held) or "no components"
            raise MissingError(f"Entity {entity} has no {name}. It has {others}. Ask world.has() first.")
        component: A = held[kind]
        return component

    def has(self, entity: SupportsIndex, *types: type) -> bool:
        """Whether the entity is alive and has all these components."""
        wanted = set(queries.type_tuple("What an entity has", types))
        entity = entity_id(entity)
        return entity in self and wanted <= self._storage.database.entities[entity].keys()

    def add(self, entity: SupportsIndex, *components: object) -> None:
        """Give an entity components, each in place of any of its type."""
        entity, storage = self._storage.alive(entity), self._storage
        held = storage.database.entities[entity]
        new = [each for each in components if each is None or held.get(type(each)) is not each]
        for kind, component in _by_class(new).items():
            storage.add(entity, kind, component)

    def remove(self, entity: SupportsIndex, kind: type[A]) -> A:
        """Take a component off an entity and return it. It keeps its values and can be added again."""
        component = self.get(entity, kind)
        self._storage.remove(entity_id(entity), kind)
        return component

    @checks.keywords
    def set_parent(
        self, entity: SupportsIndex, parent: SupportsIndex | None, *, keep_world: bool = False
    ) -> None:
        """Attach an entity to another, or detach it. Its Transform is kept, and is relative to the parent.

        With `keep_world`, its Transform changes so that it stays where it is in the world.
        """
        storage, is_staying = self._storage, checks.flag("keep_world", keep_world)
        child, above = storage.alive(entity), None if parent is None else storage.alive(parent)
        edits = storage.hierarchy.edits_to_stay(child, above, storage.components) if is_staying else []
        storage.link(child, above)
        for edit in edits:
            edit()

    def parent(self, entity: SupportsIndex) -> int | None:
        parent = self._storage.hierarchy.parents.get(self._storage.alive(entity))
        return None if parent is None else EntityId(parent)

    def children(self, entity: SupportsIndex) -> list[int]:
        """In the order they were attached."""
        attached = self._storage.hierarchy.children.get(self._storage.alive(entity), ())
        return [EntityId(each) for each in attached if each in self]

    @checks.keywords
    def find(self, name: str, within: SupportsIndex | None = None) -> int:
        """The first entity with this Name: in the whole world, or in the tree that `within` heads."""
        storage, root = self._storage, None if within is None else self._storage.alive(within)
        found = storage.names.find(checks.instance("The name", name, str), root)
        if found is not None:
            return EntityId(found)
        where = "The world" if within is None else f"Entity {within}"
        hint = suggest(name, dict(islice(storage.names.named(root), 200)))
        raise MissingError(f"{where} has nothing named {name!r}. {hint}")

    @overload
    def query(self, a: type[A], /, *, without: Types = ()) -> Iterator[tuple[int, tuple[A]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: Types = ()
    ) -> Iterator[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Types = ()
    ) -> Iterator[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Types = ()
    ) -> Iterator[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(self, *types: type, without: Types = ()) -> Iterator[tuple[int, tuple[Any, ...]]]: ...
    @checks.keywords
    def query(self, *types: type, without: Types = ()) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """`entity, (a, b)` for each entity with all of `types` and none of `without`, in no set order.

        The loop skips entities despawned while it runs, and does not visit new ones.
        """
        return queries.each_entity(self._storage, _wanted(types), queries.type_tuple("without", without))

    @overload
    def columns(
        self, a: _Viewed[A], /, *, without: Types = (), read_only: Types = ()
    ) -> Iterator[tuple[A]]: ...
    @overload
    def columns(
        self, a: _Viewed[A], b: _Viewed[B], /, *, without: Types = (), read_only: Types = ()
    ) -> Iterator[tuple[A, B]]: ...
    @overload
    def columns(
        self, a: _Viewed[A], b: _Viewed[B], c: _Viewed[C], /, *, without: Types = (), read_only: Types = ()
    ) -> Iterator[tuple[A, B, C]]: ...
    @overload
    def columns(
        self, *types: type, without: Types = (), read_only: Types = ()
    ) -> Iterator[tuple[Any, ...]]: ...
    @checks.keywords
    def columns(self, *types: Any, without: Types = (), read_only: Types = ()) -> Iterator[tuple[Any, ...]]:
        """A view of each type's columns, once for each block of matching entities.

        Fetching a column counts as writing it, unless its type is in `read_only`. A type that is not
        Columnar only filters: its view has nothing but `entities`. Rows stay put until the outermost
        loop ends, so a view may still show an entity that the loop has despawned.
        """
        excluded, fixed = queries.type_tuple("without", without), queries.type_tuple("read_only", read_only)
        return queries.each_block(self._storage, _wanted(types), excluded, fixed)

    def gather(self, entities: ArrayLike, field: Any) -> NDArray[Any]:
        """A copy of one field, such as `Transform.position`, with a row for each of these entities."""
        return gathering.gather(self._storage, entities, field)

    def scatter(self, entities: ArrayLike, field: Any, values: Any) -> None:
        """Set one field of these entities, to one value for all or to one for each."""
        gathering.scatter(self._storage, entities, field, values)

    def added(self, kind: type) -> NDArray[np.int64]:
        """The entities that have gained this component since the calling system last asked, oldest first."""
        return self.resources[ChangeTracker].answer("added", _wanted((kind,))[0])

    def removed(self, kind: type) -> NDArray[np.int64]:
        """The entities that have lost it since then, or were despawned with it."""
        return self.resources[ChangeTracker].answer("removed", _wanted((kind,))[0])

    def changed(self, kind: type) -> NDArray[np.int64]:
        """The entities on which it is new or was written since then."""
        return self.resources[ChangeTracker].answer("changed", _wanted((kind,))[0])

    def checkpoint(self) -> "Checkpoint":
        """The whole simulation as it is now, in memory. It raises while a coroutine is running."""
        from vitrail.framework.engine.checkpoints import Checkpoint

        return Checkpoint(self.resources)

    def restore(self, checkpoint: "Checkpoint") -> None:
        """Go back, or forward, to a checkpoint of this world, at once. It can be restored again later."""
        from vitrail.framework.engine.checkpoints import Checkpoint

        checks.instance("What is restored", checkpoint, Checkpoint).restore_into(self.resources)


def _wanted(types: tuple[type, ...]) -> tuple[type, ...]:
    if not types:
        raise ArgumentError("A query needs at least one component class, as in world.query(Transform).")
    return queries.type_tuple("What a query asks for", types)


def _by_class(components: Iterable[object], in_bulk: bool = False) -> dict[type, Any]:
    """Raises unless one entity can be given them all."""
    seen: dict[type, Any] = {}
    for component in components:
        kind = type(component)
        if isinstance(component, Columnar):
            place = component.storage_place
            if not in_bulk and (not isinstance(place, Draft) or place.owner is not None):
                raise ArgumentError(
                    f"This {kind.__name__} was spawned before, and a handle serves one entity. "
                    "Make a new one, or pass copy.copy() of it."
                )
        elif isinstance(component, Many):
            kind = component.kind
            if not in_bulk:
                raise ArgumentError(f"{kind.__name__}.many() is for world.spawn_many().")
        elif isinstance(component, type | FunctionType):
            checks.refuse("A component", f"an instance, such as {component.__qualname__}()", component)
        elif (advice := getattr(kind, "_instead_of_spawning", None)) is not None:
            raise ArgumentError(f"A {kind.__name__} is not a component. {advice}")
        elif component is None or kind in (tuple, list):
            checks.refuse("A component", "one object (unpack a sequence with *)", component)
        if kind in seen:
            raise ArgumentError(f"An entity can hold one {kind.__name__}, but two were given.")
        seen[kind] = component
    return seen
