"""Loading a saved scene, once or as a prefab."""

import contextlib
import enum
from collections.abc import Iterator, Mapping
from itertools import count, repeat, starmap
from typing import Any, SupportsIndex, TypeAlias

import esper
import numpy as np

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import for_each, shared_field
from vitrail.framework.ecs.world import World
from vitrail.framework.files import PathLike, find_asset
from vitrail.framework.loading import LoadContext
from vitrail.systems.scenes.classes import is_savable
from vitrail.systems.scenes.document import read_document
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.reader import Migration, Reader
from vitrail.systems.scenes.tables import read_column

Types: TypeAlias = Mapping[str, type | None]
Migrations: TypeAlias = Mapping[type, Migration]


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
        self._reader = Reader(self.context, self._document, types or {}, migrations or {})
        self.version = self._document.header.version

    def check(self) -> None:
        self._read(dict(zip(self._ids, count(1))))

    @contextlib.contextmanager
    def spawned(self, world: World, parent: SupportsIndex | None) -> Iterator[tuple[list[int], list[Any]]]:
        """Gives the roots and the resources. If anything raises, even in the block, no entity is left."""
        storage = checks.instance("world", world, World).resources[Storage]
        above = None if parent is None else storage.alive(parent)
        with memory.collector_paused():
            ids = dict(zip(self._ids, count(storage.database.next_id)))
            resources, components, tables = self._read(ids)
            with storage.database:
                list(starmap(esper.create_entity, components.values()))
            try:
                for entry in self._document.entities:
                    storage.adopt(ids[entry.id], components[entry.id])
                for each, children in self._children.items():
                    for child in children:
                        storage.link(ids[child], ids[each])
                roots = list(map(ids.__getitem__, self.roots))
                for root in () if above is None else roots:
                    storage.link(root, above)
                for table, columns in zip(self._document.tables, tables, strict=True):
                    _make_rows(
                        storage, np.fromiter(map(ids.__getitem__, table.ids.tolist()), np.int64), columns
                    )
                yield roots, resources
            except BaseException:
                storage.delete(ids.values())
                raise

    def _read(self, ids: dict[int, int]) -> tuple[list[Any], dict[int, Any], list[list[Any]]]:
        """The resources, each entity's components, and each table's columns."""
        reader, owner, tables = self._reader, "the resource ", []
        components: dict[int, Any] = dict.fromkeys(ids, ())
        reader.begin(ids)
        try:
            resources = reader.components(self._document.resources)
            for entry in self._document.entities:
                owner = f"entity {entry.id}'s "
                components[entry.id] = reader.components(entry.components)
            for table in self._document.tables:
                owner, kept = f"the table of entity {table.ids[0]}'s ", table.components.items()
                tables.append(
                    [
                        read_column(reader, *each, len(table.ids))
                        for each in kept
                        if not reader.is_dropped(each[0])
                    ]
                )
                components.update(
                    zip(table.ids.tolist(), zip(*(each[1] for each in tables[-1]), strict=True), strict=False)
                )
        except Fault as fault:
            raise self.context.error(f"in {owner}{fault}") from fault.__cause__
        return resources, components, tables


def _make_rows(storage: Storage, entities: Any, columns: list[Any]) -> None:
    types = frozenset(kind for kind, _, _ in columns)
    given = {field: rows for _, _, fields in columns for field, rows in fields.items()}
    for kind, objects, _ in columns:
        if issubclass(kind, Shared):
            rows = np.fromiter(objects, object)
            _, firsts, which = np.unique(identities(rows), return_index=True, return_inverse=True)
            given[shared_field(kind)] = np.fromiter(map(storage.tables.canonical, rows[firsts]), object)[
                which
            ]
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
    parent: SupportsIndex | None = None,
    types: Types | None = None,
    migrations: Migrations | None = None,
    version: int | None = None,
) -> list[int]:
    """Add a file's entities to the world, replace the resources that it holds, and return its roots.

    The game's own classes are found by name among those already imported; `types` settles a name that
    is ambiguous or has changed, and drops a class that it gives as None. `migrations` has, for a class whose
    fields have changed, a function of `(fields, version)` that edits what was saved. A save that is newer
    than `version` is refused. A bad file raises AssetError and changes nothing.
    """
    scene = _Scene(path, types, migrations)
    if version is not None and scene.version > checks.integer("version", version, 0):
        raise scene.context.error(f"a newer game saved it (version {scene.version}, and this is {version})")
    with scene.spawned(world, parent) as (roots, resources):
        for resource in resources:
            world.resources.add(resource)
        return roots


class Prefab:
    """What `load_prefab` gives. All its copies share their meshes and materials, and so batch together."""

    def __init__(self, scene: _Scene) -> None:
        self._scene = scene

    @checks.keywords
    def spawn(self, world: World, *components: object, parent: SupportsIndex | None = None) -> int:
        """Spawn a copy and return its root, which gets `components` in place of its own of those types."""
        with self._scene.spawned(world, parent) as ((root,), _):
            world.add(root, *components)
            return root

    def __repr__(self) -> str:
        return f"Prefab({self._scene.context.path.name!r})"


@checks.keywords
def load_prefab(
    path: PathLike, *, types: Types | None = None, migrations: Migrations | None = None
) -> Prefab:
    """Read one tree that `save_scene(world, path, root=entity)` wrote. A bad file raises AssetError."""
    scene = _Scene(path, types, migrations)
    if len(scene.roots) != 1:
        raise scene.context.error(f"a prefab has one root, and it has {len(scene.roots)}. Save it with root=")
    scene.check()
    return Prefab(scene)
