"""Saving a world, or one tree of it."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, filterfalse
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.ecs import memory
from vitrail.framework.ecs.block import ENTITY, AnyField, Block, joined
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.queries import type_tuple
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError, AssetError
from vitrail.framework.files import PathLike, write_whole
from vitrail.framework.flow.states import StateStack
from vitrail.framework.loading import MAX_FILE_BYTES
from vitrail.framework.reflection.data import SaveHooks, SettleHooks
from vitrail.framework.reflection.registry import describe
from vitrail.systems.scenes.arrays import array_data
from vitrail.systems.scenes.classes import class_name
from vitrail.systems.scenes.document import (
    MAX_TABLE_ROWS,
    Column,
    Document,
    Entry,
    SavedWorld,
    Table,
    to_runs,
    write_document,
)
from vitrail.systems.scenes.header import make_header
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.scene_writer import SceneWriter
from vitrail.systems.scenes.tables import FEWEST_ROWS, field_column, is_plain_columnar, values_column
from vitrail.systems.scenes.tweens import write_tweens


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
    excluded, omitted = type_tuple("without", without), type_tuple("omit", omit)
    storage, states = world.resources[Storage], world.resources[StateStack]
    root = storage.alive(root) if checks.flag("entities", entities) and root is not None else None
    for settle in world.resources[SettleHooks]:
        settle(world)
    chosen = chosen_entities(world, root, excluded) if entities else []
    if root is not None and not chosen:
        raise ArgumentError(f"Entity {root} cannot be saved as a prefab: `without` leaves it out.")
    ids, header = dict(zip(chosen, count(1))), make_header(version, name, picture)
    writer = SceneWriter(Path(path).resolve().parent, ids, storage, omitted)
    always = [kind for kind in world.resources.by_class if describe(kind).role == "resource"]
    wanted = dict.fromkeys((*always * (entities and root is None), *type_tuple("resources", resources)))
    try:
        with memory.collector_paused():
            document = _written(world, writer, ids, list(filter(writer.saves, wanted)))
            while writer.is_stale:
                writer.restart()
                document = _written(world, writer, ids, list(filter(writer.saves, wanted)))
    except Fault as fault:
        raise AssetError(f"{path} was not saved, because of {fault}.") from None
    owned, depths = dict[str, Any](), states.depths(chosen)
    for depth, state in enumerate(states.entered, 1):
        owned[state.name] = owned.get(state.name, False) | (depths == depth)
    document.header = header
    document.world = SavedWorld(
        to_runs(chosen),
        storage.database.next_id,
        sorted(writer.gone),
        root,
        entities,
        sorted(map(class_name, excluded)),
        sorted(map(class_name, omitted)),
        {name: to_runs(np.flatnonzero(own) + 1) for name, own in owned.items()} or None,
        sorted(filter(None, map(ids.get, states.kept))),
    )
    data = write_document(document)
    if len(chosen) > MAX_TABLE_ROWS:
        raise AssetError(f"{path} was not saved: it would pass the limit of {MAX_TABLE_ROWS:,} entities.")
    if len(data) > MAX_FILE_BYTES:
        raise AssetError(f"{path} was not saved: it would pass the limit of {MAX_FILE_BYTES >> 30} GiB.")
    write_whole(path, data)


def _written(world: World, writer: SceneWriter, ids: dict[int, int], resources: list[type]) -> Document:
    document, owner, storage, chosen = Document(), "the resource ", world.resources[Storage], list(ids)

    def children(entity: int) -> list[int]:
        return [ids[each] for each in storage.hierarchy.children.get(entity, ()) if each in ids]

    try:
        document.resources.update(writer.component(world.resources[kind]) for kind in resources)
        tables = sorted(_tables(storage, chosen), key=lambda each: each[2][0])
        in_tables = set(chain.from_iterable(own.tolist() for _, _, own in tables))
        for entity in filterfalse(in_tables.__contains__, chosen):
            owner, kinds = f"entity {entity}'s ", filter(writer.saves, storage.components(entity))
            components = (writer.component(_as_saved(world, entity, kind)) for kind in kinds)
            document.entities.append(Entry(ids[entity], dict(components), children(entity)))
        for blocks, rows, own in tables:
            owner = f"entity {own[0]}'s, or a like one's, "
            parents = [
                (ids[each], children(each)) for each in filter(storage.hierarchy.children.get, own.tolist())
            ]
            kinds = filter(writer.saves, storage.components(own[0]))
            columns = dict(_column(world, writer, kind, blocks, rows) for kind in kinds)
            numbers = np.searchsorted(chosen, own).astype(np.int32) + 1
            document.tables.append(Table(array_data(numbers), columns, parents))
        owner = "a tween: "
        document.tweens = list(write_tweens(world, writer, ids, resources))
    except Fault as fault:
        raise Fault(f"{owner}{fault}") from None
    document.types, document.assets, document.objects = writer.types, writer.assets, writer.objects
    for asset, name in list(writer.asset_names.items()):
        if hasattr(type(asset), "_outline_") and (outline := asset._outline_(world, writer.asset_name)):
            document.models[name] = outline
    return document


def chosen_entities(world: World, root: int | None, without: tuple[type, ...]) -> list[int]:
    """In the order of spawning, which orders cameras, sprites and UIs."""
    storage = world.resources[Storage]
    storage.settle()
    held = storage.database.entities
    chosen = set(held if root is None else storage.hierarchy.family(root))
    unwanted = [each for each in chosen if not held[each].keys().isdisjoint(without)] if without else []
    for entity in (*unwanted, *storage.database.dying):
        if entity in chosen:
            chosen.difference_update(storage.hierarchy.family(entity))
    return sorted(chosen)


def _as_saved(world: World, entity: int, kind: type) -> Any:
    component, hook = world.resources[Storage].components(entity)[kind], world.resources[SaveHooks].get(kind)
    if kind is not type(component):
        raise Fault(f"it has the type alias {kind.__name__}, which a file cannot hold").at(
            type(component).__name__
        )
    return component if hook is None else hook(world, entity, component)


def _tables(
    storage: Storage, chosen: list[int]
) -> Iterator[tuple[list[Block], NDArray[np.intp], NDArray[Any]]]:
    """For each large group: its blocks, its chosen rows in the order of their ids, and those ids."""
    for blocks in storage.tables.blocks.values() if not storage.loops else ():
        if min(sum(map(len, blocks)), len(chosen)) >= FEWEST_ROWS:
            ids = joined(blocks, ENTITY)
            own, rows, _ = np.intersect1d(ids, chosen, assume_unique=True, return_indices=True)
            if len(own) >= FEWEST_ROWS:
                yield blocks, rows, own


def _column(
    world: World, writer: SceneWriter, kind: type, blocks: list[Block], rows: NDArray[np.intp]
) -> tuple[str, Column]:
    def chosen(field: AnyField) -> NDArray[Any]:
        return joined(blocks, field)[rows]

    try:
        if is_plain_columnar(kind):
            fields = {
                name: field_column(writer, each, chosen(each))
                for name, each in describe(kind).columns.items()
                if name in describe(kind).kept["saved"]
            }
            return writer.type_name(kind), Column(fields=fields)
    except ValueError as error:
        raise Fault.of(error).at(kind.__name__) from None
    _as_saved(world, chosen(ENTITY).item(0), kind)  # which refuses a type alias
    if kind in world.resources[SaveHooks]:
        objects = np.fromiter((_as_saved(world, each, kind) for each in chosen(ENTITY).tolist()), object)
    elif issubclass(kind, Shared):
        objects = chosen(shared_field(kind))
    else:
        objects = np.concatenate([world.resources[Storage].objects(block, kind) for block in blocks])[rows]
    _, firsts, counts = np.unique(identities(objects), return_index=True, return_counts=True)
    for each in objects[firsts[counts > 1]]:  # met twice, it is known to be shared
        writer.component(each)
    column = values_column(objects, lambda each: writer.component(each)[1])
    return writer.type_name(kind), column
