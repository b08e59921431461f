"""All that a world has to draw, as one instance table that any number of views can cull."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from vitrail.components.camera import Camera, cameras_in_order
from vitrail.components.environment import Screen
from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.components.visibility import Visibility
from vitrail.framework import checks
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import ColumnTicks
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache, Latest
from vitrail.framework.graphics.debug import DebugLines
from vitrail.framework.graphics.instances import InstanceTable, Page
from vitrail.framework.math.matrices import Floats, Matrix
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.extract.ancestry import Ancestry
from vitrail.systems.render.extract.batch_keys import BatchKeys
from vitrail.systems.render.extract.debug_lines import debug_lines
from vitrail.systems.render.extract.detail_groups import DetailGroups
from vitrail.systems.render.extract.hidden import Hidden, find_hidden
from vitrail.systems.render.extract.lights import Lights, gather_lights
from vitrail.systems.render.extract.meshes import MeshGroup, group_blocks
from vitrail.systems.render.extract.model_levels import ModelLevels
from vitrail.systems.render.extract.renderables import Deformation, Renderables
from vitrail.systems.render.view import camera_rect, camera_view, lens_of
from vitrail.systems.transforms import Poses, WorldMatrices

if TYPE_CHECKING:
    from vitrail.systems.render.extract.batches import Batch

T = TypeVar("T")
Source: TypeAlias = Callable[[World, "Extraction"], Iterable["Batch"]]
Deformer: TypeAlias = Callable[
    [World, "Scene", Mapping[BlockGroup, BatchKeys]], Mapping[BlockGroup, Deformation]
]

_layout_of, _latest_of, _shapes_of = attrgetter("layout"), attrgetter("latest"), attrgetter("shapes")


class Scene(Transient):
    """A resource. `table.pages` has a page for each of `renderables`."""

    lights: Lights

    def __init__(self, world: World) -> None:
        self._world = weakref.ref(world)  # which holds this
        self._storage, self._lines = world.resources[Storage], world.resources[DebugLines]
        self.matrices = WorldMatrices(self._storage)
        # While there is any of some components or resources: what to draw, culled and sorted with meshes.
        self.sources: list[tuple[frozenset[type], Source, Extraction]] = []
        # While there is any of some components: how they bend the meshes of each group of blocks.
        self.deformers: dict[tuple[type, ...], Deformer] = {}
        self.cache = FrameCache()  # for sources
        self.renderables: list[Renderables] = []
        self.table = InstanceTable([], series=object())
        self.values: dict[str, Any] = {}  # that a deformer gives to every shader
        self.version = 0  # grows when any column is written, or any entity comes or goes
        self.has_levels = self.is_being_recorded = False
        self._blocks: list[Block] | None = None
        self._layout = self._tick = -1
        self._ticks: list[ColumnTicks] = []  # of every column of every block
        self._groups: dict[Hashable, MeshGroup] = {}
        self._keys: dict[BlockGroup, BatchKeys] = {}
        self._meshes: list[Renderables] = []
        self._latest = Latest()
        self.hidden: Hidden | None = None
        self._model_levels: ModelLevels | None = None

    def update(self) -> None:
        """Catch up with the world, except under a frame whose draws list the rows as they are."""
        if self.is_being_recorded:
            return
        world: Any = self._world()
        blocks, keys = self._storage.blocks(), self._keys.values()
        layout = max(map(_layout_of, blocks), default=0)
        if blocks is not self._blocks or layout != self._layout:
            self._regroup()
            self._blocks, self._layout, self._tick = blocks, layout, -1
            self._ticks = [each for block in blocks for each in block.ticks.values()]
        tick = max(map(_latest_of, self._ticks), default=0)
        if tick != self._tick or [*map(BatchKeys.shapes, keys)] != [*map(_shapes_of, self._groups.values())]:
            self._tick = -1  # until it is done, so that an error comes again
            self.hidden = self.find_hidden()
            self._meshes = self._extract_meshes(world)
            self.lights = gather_lights(self._storage, self.matrices, self.hidden, self._latest)
            self._tick, self.version = tick, self.version + 1
        found, classes = [*self._meshes], self._storage.database.classes
        resources = world.resources.by_class.keys()
        for needs, source, extraction in self.sources:
            if not (needs.isdisjoint(classes) and resources.isdisjoint(needs)):
                found += _renderables_of(source(world, extraction))
        if self.hidden is not None:
            found = [self.hidden.left_out_of(each, self.cache) for each in found]
        if self._model_levels is not None:
            found = self._model_levels.applied(
                found, len(self._meshes), self.matrices, self.version, self.cache
            )
        if lines := [each for stage in self._lines.by_stage.values() for each in stage if len(each.ends)]:
            found.append(debug_lines(lines))
        if found != self.renderables:
            self.renderables, self.table = found, InstanceTable(_pages(found), self.table.series)

    def _regroup(self) -> None:
        apart = frozenset([LevelsOfDetail]).union(*self.deformers)
        before, self._groups = self._groups, {}
        for name, blocks in group_blocks(self._storage.blocks(Transform, MeshRenderer), apart).items():
            is_same = name in before and before[name].rows.blocks == blocks
            self._groups[name] = before[name] if is_same else MeshGroup(name, blocks)
        self.matrices.forget_removed([each.rows for each in self._groups.values()])
        self.has_levels = bool(detailed := self._storage.blocks(LevelsOfDetail))
        self._model_levels = None
        if any(block.linked for block in detailed):
            ancestry = self._ancestry()
            self._model_levels = self._latest.get(
                "model levels", ancestry, lambda: ModelLevels(DetailGroups(ancestry))
            )

    def _ancestry(self) -> Ancestry:
        rows = self._storage.rows(linked=True)
        return self._latest.get("ancestry", rows, lambda: Ancestry(rows))

    def find_hidden(self) -> Hidden | None:
        """What a Visibility hides at this moment, which needs no `update`."""
        if not (blocks := self._storage.blocks(Visibility)):
            return None
        ancestry = self._ancestry()
        key = ancestry, blocks, [block.changed_at(Visibility.visible) for block in blocks]
        return self._latest.get("hidden", key, lambda: find_hidden(blocks, ancestry, self.hidden))

    def _extract_meshes(self, world: World) -> list[Renderables]:
        groups, classes = self._groups.values(), self._storage.database.classes
        poses = self.matrices.of([each.posed for each in groups])
        self._keys = keys = {each.rows: each.keys() for each in groups}
        deformations: dict[BlockGroup, Deformation] = {}
        self.values = {}
        for kinds, deform in self.deformers.items():
            if not classes.isdisjoint(kinds):
                deformations |= deform(world, self, keys)
        return [
            each.renderables(keys[each.rows], posed, deformations.get(each.rows))
            for each, posed in zip(groups, poses, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """What a camera sees. It is the same object for as long as that stays the same."""

    position: Vec3
    planes: Floats  # (planes, 4): a point is in view if `planes @ (x, y, z, 1)` has nothing below 0
    layers: frozenset[int]


class Extraction(Transient):
    """What a source of renderables is given. Each source has its own."""

    def __init__(self, world: World, cache: FrameCache, matrices: WorldMatrices) -> None:
        self._world, self._cache, self._matrices = weakref.ref(world), cache, matrices

    def cached(self, name: Hashable, version: object, make: Callable[..., T], *arguments: Any) -> T:
        """What `make(*arguments)` gave under this name, unless the `version` differs from the last one.

        It is dropped after a frame in which it was not asked for.
        """
        entry: list[Any] = self._cache.get((self, name), list)
        if not entry or entry[0] != version:
            entry[:] = version, make(*arguments)
        result: T = entry[1]
        return result

    def poses(self, blocks: list[Block]) -> list[Poses]:
        """Where each block's entities are. Each is the same object until one of its entities moves."""
        return self._matrices.of(blocks)

    def viewpoints(self) -> list[Viewpoint]:
        """One for each camera, and six for one that draws a cube."""
        world: Any = self._world()
        found = []
        for entity, camera in cameras_in_order(world):
            matrix = world.get(entity, Transform).world_matrix
            size, layers = camera_rect(camera, world.resources[Screen]).size, frozenset(camera.layers)
            for face in range(6) if camera.target is not None and camera.target.is_cube else [None]:
                key = Viewpoint, matrix.tobytes(), size, face, lens_of(camera), layers
                found.append(self._cache.get(key, partial(_viewpoint, camera, matrix, size, face)))
        return found


def _viewpoint(camera: Camera, matrix: Matrix, size: Any, face: int | None) -> Viewpoint:
    view = camera_view(camera, matrix, size, face)
    return Viewpoint(Vec3(*view.pose[:3, 3]), view.planes, frozenset(camera.layers))


def _renderables_of(given: Iterable["Batch"]) -> list[Renderables]:
    batches = list(checks.instance("What a source of renderables gives", given, Iterable))
    # Shadows and motion follow rows by their batch, so one that is filled twice in a frame would spoil them.
    if len({id(each) for each in batches if hasattr(each, "renderables")}) < len(batches):
        checks.refuse(
            "What a source of renderables gives", "MeshBatches and SpriteBatches, each once", batches
        )
    return [made for each in batches if (made := each.renderables()) is not None]


def _pages(renderables: list[Renderables]) -> list[Page]:
    """Each has room up to a power of two, so that a spawn seldom moves the pages after it."""
    pages, start = [], 0
    for each in renderables:
        pages.append(Page(start, each.poses.matrices, each.colors, each.properties, each.inputs))
        start += max(1 << (len(each.colors) - 1).bit_length(), 64)
    return pages
