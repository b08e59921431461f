"""Loading a saved scene, once or as a prefab."""

import contextlib
import enum
import warnings
from collections.abc import Container, Iterator, Mapping
from itertools import repeat
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.ecs.fields import map_distinct
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import for_each, shared_field
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError, VitrailWarning
from vitrail.framework.files import PathLike
from vitrail.framework.flow.states import StateStack
from vitrail.framework.flow.tasks import TaskRunner
from vitrail.framework.loading import LoadContext
from vitrail.framework.reflection.data import ReplaceHooks, SettleHooks
from vitrail.systems.scenes.classes import is_savable
from vitrail.systems.scenes.contents import Contents
from vitrail.systems.scenes.document import read_document
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.numbering import Numbering, former_ids
from vitrail.systems.scenes.reader import Migration
from vitrail.systems.scenes.replacing import Replacement, state_named
from vitrail.systems.scenes.scene_reader import SceneReader

Types: TypeAlias = Mapping[str, type | None]
Migrations: TypeAlias = Mapping[type, Migration]

_MOST_REPORTS = 20


class _Scene:
    def __init__(self, path: PathLike, types: Types | None, migrations: Migrations | None) -> None:
        for kind in checks.instance("types", types or {}, Mapping).values():
            checks.instance("Each of types", kind or type, type)
        for kind, migration in checks.instance("migrations", migrations or {}, Mapping).items():
            if not isinstance(kind, type) or not is_savable(kind) or issubclass(kind, enum.Enum):
                checks.refuse("Each key of migrations", "one of the game's own classes with fields", kind)
            checks.function(f"The migration of {kind.__name__}", migration, "fields", "version")
        self.context = LoadContext(find_asset(path, may_be_saved=True))
        try:
            with memory.collector_paused():
                self._document, self._ids, self._children, self.roots = read_document(
                    self.context.read(self.context.path)
                )
        except ValueError as error:
            raise self.context.error(error) from None
        self._types = types or {}
        self.reader = SceneReader(self.context, self._document, self._types, migrations or {})
        self.version = self._document.header.version

    def check(self) -> None:
        self._read(Numbering(self._ids, self._document.world, 1))

    @contextlib.contextmanager
    def spawned(
        self, world: World, parent: SupportsIndex | None, how: Literal["copy", "add", "replace"]
    ) -> Iterator[tuple[list[int], list[Any]]]:
        """Gives the roots and the resources. If anything raises, even in the block, no entity is left."""
        storage = checks.instance("world", world, World).resources[Storage]
        above, states = None if parent is None else storage.alive(parent), world.resources[StateStack]
        with memory.collector_paused():
            old = Replacement(world, self._document, self._types) if how == "replace" else None
            if old is not None and above is not None and above not in old.staying:
                raise ArgumentError(f"Entity {above} cannot be the parent: the file would replace it.")
            taken = old.staying if old else self._taken_ids(world) if how == "add" else None
            numbering = Numbering(self._ids, self._document.world, storage.database.next_id, taken)
            contents, ids = self._read(numbering), numbering.entities
            components = dict(zip(ids.values(), contents.components.values(), strict=True))
            by_class = {each: dict(zip(map(type, own), own, strict=True)) for each, own in components.items()}
            reused = {*filter(storage.database.next_id.__gt__, components), *(old.entities if old else ())}
            for hook in world.resources[ReplaceHooks] if reused else ():
                hook(world, sorted(reused))
            if old is not None:
                old.clear(by_class)
            storage.database.assign(by_class)
            storage.database.next_id = numbering.next_id
            try:
                roots = self._settle(storage, contents, ids, above or (old.parent if old else None))
                if old is not None:
                    old.finish(ids)
                elif taken is not None:
                    states.adopt(list(components), states.top)
                for fit in contents.fits:
                    fit.refit(world, components)
                for settle in world.resources[SettleHooks]:
                    settle(world)
                yield roots, list(contents.resources.values())
            except BaseException:
                storage.delete(ids.values())
                raise
            for tween, state in contents.tweens:
                tween.owner = states.top if how == "copy" else state_named(states, state)
                world.resources[TaskRunner].resume(tween)

    def _taken_ids(self, world: World) -> Container[int] | None:
        """For adding to a world. None if something there could hold a saved id, and mean another by it."""
        database = world.resources[Storage].database
        if not database.entities and not world.resources[TaskRunner].timers():
            return ()
        former = former_ids(self._ids, self._document.world)
        return range(database.next_id) if former and former[0] >= database.next_id else None

    def _read(self, numbering: Numbering) -> Contents:
        try:
            return Contents(self.reader, self._document, numbering)
        except Fault as fault:
            raise self.context.error(fault) from fault.__cause__

    def _settle(
        self, storage: Storage, contents: Contents, ids: dict[int, int], above: int | None
    ) -> list[int]:
        """Give the new entities their parents and their rows. Gives the roots."""
        for entry in self._document.entities:
            storage.adopt(ids[entry.id], contents.components[entry.id])
        for each, children in self._children.items():
            for child in children:
                storage.link(ids[child], ids[each])
        roots = list(map(ids.__getitem__, self.roots))
        if above is not None:
            for root in roots:
                storage.link(root, int(above))
        for table, columns in zip(self._document.tables, contents.tables, strict=True):
            _make_rows(storage, np.fromiter(map(ids.__getitem__, table.ids.tolist()), np.int64), columns)
        return list(map(EntityId, roots))

    def warn(self) -> None:
        """Of all that no longer fits, once."""
        reports = self.reader.art.reports
        if fresh := [each for each, is_told in reports.items() if not is_told]:
            reports.update(dict.fromkeys(fresh, True))
            more = [f"and {len(fresh) - _MOST_REPORTS} more"] * (len(fresh) > _MOST_REPORTS)
            listed = "; ".join(fresh[:_MOST_REPORTS] + more)
            message = f"{self.context.path} was loaded, but not all is as it was saved: {listed}."
            warnings.warn(message, VitrailWarning, stacklevel=4)


def _make_rows(storage: Storage, entities: Any, columns: list[Any]) -> None:
    types = frozenset(kind for kind, _, _ in columns)
    given = {field: rows for _, _, fields in columns for field, rows in fields.items()}
    for kind, objects, _ in columns:
        if issubclass(kind, Shared):
            given[shared_field(kind)] = map_distinct(storage.tables.canonical, np.fromiter(objects, object))
    is_linked = np.isin(entities, [*storage.hierarchy.parents, *storage.hierarchy.children])
    for linked in np.unique(is_linked).tolist():
        own = slice(None) if (is_linked == linked).all() else is_linked == linked
        storage.make_rows((types, linked), entities[own].tolist(), {k: v[own] for k, v in given.items()})
    for_each(storage.unsettled.pop, entities[is_linked].tolist(), repeat(None))
    storage.names.add(entities.tolist() if Name in types else ())


@checks.keywords
def load_scene(
    world: World,
    path: PathLike,
    *,
    replace: bool = False,
    parent: SupportsIndex | None = None,
    types: Types | None = None,
    migrations: Migrations | None = None,
    version: int | None = None,
) -> list[int]:
    """Add a file's entities to the world, replace the resources that it holds, and return its roots.

    With `replace`, they take the place of all that the same `save_scene` call would save now, and have the
    ids that they had. Art that has changed or gone is reported in a warning.

    The game's own classes are found by name among those already imported; `types` settles a name that
    is ambiguous or has changed, and drops a class that it gives as None. `migrations` has, for a class whose
    fields have changed, a function of `(fields, version)` that edits what was saved. A save that is newer
    than `version` is refused. A bad file raises AssetError and changes nothing.
    """
    scene = _Scene(path, types, migrations)
    if version is not None and scene.version > checks.integer("version", version, 0):
        raise scene.context.error(f"a newer game saved it (version {scene.version}, and this is {version})")
    scene.reader.is_from_older_game = version is not None and scene.version < version
    how: Any = "replace" if checks.flag("replace", replace) else "add"
    with scene.spawned(world, parent, how) as (roots, resources):
        for resource in resources:
            world.resources.add(resource)
    scene.warn()
    return roots


class Prefab:
    """What `load_prefab` gives. All its copies share their meshes and materials, and so batch together."""

    def __init__(self, scene: _Scene) -> None:
        self._scene = scene

    @checks.keywords
    def spawn(self, world: World, *components: object, parent: SupportsIndex | None = None) -> int:
        """Spawn a copy and return its root, which gets `components` in place of its own of those types."""
        with self._scene.spawned(world, parent, "copy") as ((root,), _):
            world.add(root, *components)
        self._scene.warn()
        return root

    def __repr__(self) -> str:
        return f"Prefab({self._scene.context.path.name!r})"

    _summary_ = __repr__


@checks.keywords
def load_prefab(
    path: PathLike, *, types: Types | None = None, migrations: Migrations | None = None
) -> Prefab:
    """Read one tree that `save_scene(world, path, root=entity)` wrote. A bad file raises AssetError."""
    scene = _Scene(path, types, migrations)
    if len(scene.roots) != 1:
        raise scene.context.error(f"a prefab has one root, and it has {len(scene.roots)}. Save it with root=")
    scene.check()
    scene.warn()
    return Prefab(scene)
