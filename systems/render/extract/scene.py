"""All that a world has to draw, as one instance table that any number of views can cull."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from operator import attrgetter
from typing import Any, TypeAlias

from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.components.visibility import Visibility
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.ecs.resources import by_class
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.ticks import ColumnTicks
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache, Latest
from vitrail.framework.graphics.debug import DebugLines
from vitrail.framework.graphics.instances import InstanceTable, Page
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.extract.ancestry import Ancestry
from vitrail.systems.render.extract.batch_keys import BatchKeys
from vitrail.systems.render.extract.billboards import debug_lines
from vitrail.systems.render.extract.detail_groups import DetailGroups
from vitrail.systems.render.extract.hidden import Hidden, find_hidden
from vitrail.systems.render.extract.lights import Lights, gather_lights
from vitrail.systems.render.extract.meshes import MeshGroup, group_blocks
from vitrail.systems.render.extract.model_levels import ModelLevels
from vitrail.systems.render.extract.renderables import Deformation, Renderables
from vitrail.systems.transforms import WorldMatrices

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
        # While there is a component or resource of a class: what to draw, culled and sorted with meshes.
        self.extractors: dict[type, Callable[[World, Scene], Iterable[Renderables]]] = {}
        # While there is any of some components: how they bend the meshes of each group of blocks.
        self.deformers: dict[tuple[type, ...], Deformer] = {}
        self.cache = FrameCache()  # for extractors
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
        found, classes, resources = [*self._meshes], self._storage.database.classes, by_class(world.resources)
        for kind, extract in self.extractors.items():
            if kind in classes or kind in resources:
                found += extract(world, self)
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
        linked = [block for block in self._storage.blocks() if block.linked]
        key = linked, [*map(_layout_of, linked)]
        return self._latest.get("ancestry", key, lambda: Ancestry(linked))

    def find_hidden(self) -> Hidden | None:
        """What a Visibility hides at this moment, which needs no `update`."""
        if Visibility not in self._storage.database.classes or not (
            blocks := self._storage.blocks(Visibility)
        ):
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


def _pages(renderables: list[Renderables]) -> list[Page]:
    """Each has room up to a power of two, so that a spawn seldom moves the pages after it."""
    pages, start = [], 0
    for each in renderables:
        pages.append(Page(start, each.poses.matrices, each.colors, each.properties, each.inputs))
        start += max(1 << (len(each.colors) - 1).bit_length(), 64)
    return pages
