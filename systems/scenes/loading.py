"""Loading a saved scene, once or as a prefab."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, SupportsIndex

import esper

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.world import World
from vitrail.framework.files import PathLike, find_asset
from vitrail.framework.loading import Reading
from vitrail.systems.scenes.document import read_document
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.reader import Reader


class _Scene:
    def __init__(self, path: PathLike, types: Mapping[str, type] | None) -> None:
        for kind in checks.instance("types", types or {}, Mapping).values():
            checks.instance("Each of types", kind, type)
        self.reading = Reading(find_asset(path, may_be_saved=True))
        try:
            with memory.collector_paused():
                self._document, self.roots = read_document(self.reading.read(self.reading.path))
        except ValueError as error:
            raise self.reading.error(error) from None
        self._reader = Reader(self.reading, self._document, types or {})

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
            resources = [reader.component(*each) for each in self._document.resources.items()]
            for entry in self._document.entities:
                owner = f"entity {entry.id}'s "
                rows.append([reader.component(*each) for each in entry.components.items()])
        except Fault as fault:
            raise self.reading.error(f"in {owner}{fault}") from None
        return resources, rows


@checks.keywords
def load_scene(
    world: World,
    path: PathLike,
    *,
    parent: SupportsIndex | None = None,
    types: Mapping[str, type] | None = None,
) -> list[int]:
    """Add a file's entities to the world, replace the resources that it holds, and return its roots.

    The game's own classes are found by name among those already imported; `types` settles a name that
    is ambiguous or has changed. A bad file raises AssetError and changes nothing.
    """
    with _Scene(path, types).spawned(world, parent) as (roots, resources):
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
def load_prefab(path: PathLike, *, types: Mapping[str, type] | None = None) -> Prefab:
    """Read one tree that `save_scene(world, path, root=entity)` wrote. A bad file raises AssetError."""
    scene = _Scene(path, types)
    if len(scene.roots) != 1:
        raise scene.reading.error(f"a prefab has one root, and it has {len(scene.roots)}. Save it with root=")
    scene.check()
    return Prefab(scene)
