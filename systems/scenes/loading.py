"""Loading a saved scene, once or as a prefab."""

import contextlib
import enum
from collections.abc import Iterator, Mapping
from typing import Any, SupportsIndex, TypeAlias

import esper

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.world import World
from vitrail.framework.files import PathLike, find_asset
from vitrail.framework.loading import Reading
from vitrail.systems.scenes.classes import is_record
from vitrail.systems.scenes.document import read_document
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.reader import Migration, Reader

Types: TypeAlias = Mapping[str, type | None]
Migrations: TypeAlias = Mapping[type, Migration]


class _Scene:
    def __init__(self, path: PathLike, types: Types | None, migrations: Migrations | None) -> None:
        for kind in checks.instance("types", types or {}, Mapping).values():
            checks.instance("Each of types", kind or type, type)
        for kind, migration in checks.instance("migrations", migrations or {}, Mapping).items():
            if not isinstance(kind, type) or not is_record(kind) or issubclass(kind, enum.Enum):
                checks.refuse("Each key of migrations", "one of the game's own classes with fields", kind)
            checks.function(f"The migration of {kind.__name__}", migration, "fields", "version")
        self.reading = Reading(find_asset(path, may_be_saved=True))
        try:
            with memory.collector_paused():
                self._document, self.roots = read_document(self.reading.read(self.reading.path))
        except ValueError as error:
            raise self.reading.error(error) from None
        self._reader = Reader(self.reading, self._document, types or {}, migrations or {})
        self.version = self._document.header.version

    def check(self) -> None:
        self._read({entry.id: number for number, entry in enumerate(self._document.entities, 1)})

    @contextlib.contextmanager
    def spawned(self, world: World, parent: SupportsIndex | None) -> Iterator[tuple[list[int], list[Any]]]:
        """Gives the roots and the resources. If anything raises, even in the block, no entity is left."""
        storage, entries = checks.instance("world", world, World)._storage, self._document.entities
        above = None if parent is None else world._alive(parent)
        with memory.collector_paused():
            with storage.database:
                ids = {entry.id: esper.create_entity() for entry in entries}
            try:
                resources, rows = self._read(ids)
                with storage.database:
                    for entry, components in zip(entries, rows, strict=True):
                        for component in components:
                            esper.add_component(ids[entry.id], component)
                        storage.adopt(ids[entry.id], components)
                        for child in entry.children:
                            storage.link(ids[child], ids[entry.id])
                roots = [ids[each] for each in self.roots]
                for root in () if above is None else roots:
                    storage.link(root, above)
                yield roots, resources
            except BaseException:
                storage.delete(ids.values())
                raise

    def _read(self, ids: dict[int, int]) -> tuple[list[Any], list[list[Any]]]:
        """The resources, and each entity's components."""
        reader, owner, rows = self._reader, "the resource ", []
        reader.begin(ids)
        try:
            resources = reader.components(self._document.resources)
            for entry in self._document.entities:
                owner = f"entity {entry.id}'s "
                rows.append(reader.components(entry.components))
        except Fault as fault:
            raise self.reading.error(f"in {owner}{fault}") from fault.__cause__
        return resources, rows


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
        raise scene.reading.error(f"a newer game saved it (version {scene.version}, and this is {version})")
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
        return f"Prefab({self._scene.reading.path.name!r})"


@checks.keywords
def load_prefab(
    path: PathLike, *, types: Types | None = None, migrations: Migrations | None = None
) -> Prefab:
    """Read one tree that `save_scene(world, path, root=entity)` wrote. A bad file raises AssetError."""
    scene = _Scene(path, types, migrations)
    if len(scene.roots) != 1:
        raise scene.reading.error(f"a prefab has one root, and it has {len(scene.roots)}. Save it with root=")
    scene.check()
    return Prefab(scene)
