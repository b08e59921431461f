"""Saving a world, or one tree of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from vitrail.components.environment import Environment
from vitrail.components.joint import Joint
from vitrail.components.ui import Theme
from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.queries import type_tuple
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import ArgumentError, AssetError
from vitrail.framework.files import PathLike, write_whole
from vitrail.framework.loading import MAX_FILE_BYTES, printable
from vitrail.systems.scenes.document import Document, Entry, write_document
from vitrail.systems.scenes.header import make_header
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.writer import Writer


@checks.keywords
def save_scene(
    world: World,
    path: PathLike,
    *,
    root: SupportsIndex | None = None,
    resources: type | Iterable[type] = (),
    without: type | Iterable[type] = (),
    omit: type | Iterable[type] = (),
    entities: bool = True,
    version: int = 0,
    name: str = "",
    picture: ArrayLike | None = None,
) -> None:
    """Write every entity, the Environment and the Theme as JSON; or, for a prefab, only the tree of `root`.

    `resources` names more to save. Entities with any of `without` are left out with their descendants,
    and components and resources in `omit` are left off. With `entities=False` it writes `resources`
    alone. `version`, `name` and `picture` are for `read_save_info`, and the version for migrations too.
    If this raises, the old file is still whole.
    """
    checks.instance("world", world, World)
    if not isinstance(path, str | Path) and not hasattr(path, "__fspath__"):
        checks.refuse("The path", "a string or a Path", path)
    chosen = _chosen(world, root, type_tuple("without", without)) if checks.flag("entities", entities) else []
    ids = {entity: number for number, entity in enumerate(chosen, 1)}
    kept = [each for each in (Environment, Theme) if entities and root is None and each in world.resources]
    omitted = type_tuple("omit", omit)
    writer, document = Writer(Path(path).resolve().parent, ids, world), Document()
    document.header = make_header(version, name, picture)
    owner = "the resource "
    try:
        for kind in dict.fromkeys((*kept, *type_tuple("resources", resources))):
            if kind not in omitted:
                document.resources.update([writer.component(world.resources[kind])])
        with memory.collector_paused():
            for entity in chosen:
                owner = f"entity {entity}'s "
                components = map(writer.component, _components(world, entity, omitted))
                children = [
                    ids[each] for each in world._storage.hierarchy.children.get(entity, ()) if each in ids
                ]
                document.entities.append(Entry(ids[entity], dict(components), children))
    except Fault as fault:
        raise AssetError(printable(f"{path} was not saved, because of {owner}{fault}.")) from None
    document.types, document.assets = writer.types, writer.assets
    data = write_document(document)
    if len(data) > MAX_FILE_BYTES:
        raise AssetError(f"{path} was not saved: it would pass the limit of {MAX_FILE_BYTES >> 30} GiB.")
    write_whole(path, data)


def _chosen(world: World, root: SupportsIndex | None, without: tuple[type, ...]) -> list[int]:
    """In the order of spawning, which orders cameras, sprites and UIs."""
    storage = world._storage
    storage.settle()
    held = storage.database.entities
    chosen = set(held if root is None else storage.hierarchy.family(world._alive(root)))
    for entity in [each for each in chosen if each not in world or not held[each].keys().isdisjoint(without)]:
        if entity in chosen:
            chosen.difference_update(storage.hierarchy.family(entity))
    if root is not None and not chosen:
        raise ArgumentError(f"Entity {root} cannot be saved as a prefab: `without` leaves it out.")
    return sorted(chosen)


def _components(world: World, entity: int, omitted: tuple[type, ...]) -> Iterable[Any]:
    for kind, component in world._storage.database.entities[entity].items():
        if kind in omitted:
            continue
        if kind is not type(component):
            fault = Fault(f"it has the type alias {kind.__name__}, which a file cannot hold")
            raise fault.at(type(component).__name__)
        if kind is Joint and (simulation := world._storage.services.get("simulation")):
            component = simulation.mirror.joint_as_it_stands(entity, component)
        yield component
