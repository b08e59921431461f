"""A world's renderers, ready to be culled by any number of views."""

import weakref
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.recorder import ALL_QUEUES
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.frame_cache import FrameCache, Latest
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.debug import DebugLines
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.billboards import line_chunk
from vitrail.systems.render.chunks import Chunk, ChunkSource
from vitrail.systems.render.culling import Selection, boxes_in_view, rows_in_view
from vitrail.systems.render.deformation import Deformer
from vitrail.systems.render.hooks import RenderHooks
from vitrail.systems.render.lights import Lights, gather_lights
from vitrail.systems.render.looks import NOTHING
from vitrail.systems.render.sorting import needs_sorting, ordered_draws
from vitrail.systems.render.view import View
from vitrail.systems.transforms import WorldMatrices


@dataclass(frozen=True, eq=False)
class Visible:
    """The renderers that passed a cull."""

    _selections: tuple[Selection, ...]
    _backwards: Floats | None
    _cache: FrameCache

    def draws(self, queues: tuple[int, int] = ALL_QUEUES) -> list[DrawMesh]:
        """Batched and sorted, from the first of `queues` to the last, both included."""
        first, last = queues
        return [draw for draw in self._draws if first <= draw.material.queue <= last]

    @cached_property
    def _draws(self) -> list[DrawMesh]:
        backwards = self._backwards if any(map(needs_sorting, self._materials)) else None
        key = "draws", self._selections, None if backwards is None else backwards.tobytes()
        batches = (batch for selection in self._selections for batch in selection.batches)
        return self._cache.get(key, lambda: ordered_draws(batches, backwards))

    @cached_property
    def _materials(self) -> set[Material]:
        return self._cache.get(
            ("materials", self._selections),
            lambda: {batch.look.material for selection in self._selections for batch in selection.batches},
        )

    def _boxes(self) -> list[Floats]:
        return [selection.box for selection in self._selections if not selection.chunk.is_card]


@lru_cache(64)
def _mask(layers: frozenset[int]) -> int:
    return sum(1 << layer for layer in layers)


class Scene(Transient):
    """A resource."""

    lights: Lights

    def __init__(self, world: World, cache: FrameCache) -> None:
        self._world = weakref.ref(world)  # which holds this
        self._storage, self.cache = world.resources[Storage], cache
        self.matrices = WorldMatrices(self._storage)
        self.deformer = Deformer(self._storage, self.matrices, cache)
        self._hooks, self._lines = world.resources.add(RenderHooks()), world.resources[DebugLines]
        self._sources: dict[Block, ChunkSource] = {}
        self._culled: dict[Hashable, Visible] = {}
        self._latest = Latest()
        self._has_levels = False
        self.chunks: list[Chunk] = []

    def update(self) -> None:
        """Catch up with the world."""
        blocks = self._storage.blocks(Transform, MeshRenderer)
        if blocks != list(self._sources):
            self._sources = {block: self._sources.get(block) or ChunkSource(block) for block in blocks}
        self.matrices.forget_removed()
        poses = self.matrices.of(blocks)
        looks = {block: source.looks() for block, source in self._sources.items()}
        deformed = self.deformer.update(looks)
        self.chunks = [
            source.chunk(looks[block], each, deformed.get(block))
            for (block, source), each in zip(self._sources.items(), poses, strict=True)
        ]
        world: Any = self._world()
        for kind, extract in self._hooks.extractors.items():
            if kind in self._storage.database.classes or kind in world.resources:
                self.chunks += extract(world, self)
        if lines := [each for stage in self._lines.by_stage.values() for each in stage if len(each.ends)]:
            self.chunks.append(line_chunk(lines))
        self.lights = gather_lights(self._storage, self.matrices, self.cache)
        self._has_levels = bool(self._storage.blocks(LevelsOfDetail))
        self._culled.clear()

    def cull(
        self, view: View | None, layers: Collection[int], casters: bool = False, camera: View | None = None
    ) -> Visible:
        """What is in the layers and, unless `view` is None, in its frustum. Casters need no sorting.

        Levels of detail go by the distance from `camera`, which a light's view needs to be told.
        """
        mask, camera = _mask(frozenset(layers)), (camera or view) if self._has_levels else None
        key = view and view.key, mask, casters, camera and camera.key
        if key not in self._culled:
            chunks, select = self.chunks, partial(self._select, mask, casters, camera)
            found = [
                self.cache.get((chunks[each], key), partial(select, chunks[each], cutting))
                for each, cutting in self._reaching(view)
            ]
            backwards = None if casters or view is None else view.pose[:3, 2].astype(np.float32)
            self._culled[key] = Visible(tuple(filter(None, found)), backwards, self.cache)
        return self._culled[key]

    def _reaching(self, view: View | None) -> list[tuple[int, Floats | None]]:
        chunks = self.chunks
        if view is None or not chunks:
            return [(each, None) for each in range(len(chunks))]
        boxes = self._latest.get("boxes", chunks, lambda: np.array([each.spheres.box for each in chunks]))
        return boxes_in_view(boxes, view.planes)

    def _select(
        self, mask: int, casters: bool, camera: View | None, chunk: Chunk, cutting: Floats | None
    ) -> Selection | None:
        rows = rows_in_view(chunk, chunk.casting if casters else chunk.shown, mask, cutting)
        if rows is False:
            return None
        chosen, shown = None if rows is True else rows, None
        if chunk.looks.levels is not None and camera is not None:
            chosen = np.arange(len(chunk.colors)) if chosen is None else chosen
            shown = chunk.looks.seen_from(camera.pose[:3, 3], chunk.poses.origins, chosen)
            chosen, shown = chosen[shown != NOTHING], shown[shown != NOTHING]
            if not len(chosen):
                return None
        # Views that see the same rows share their arrays, and so their uploads.
        key = chunk, *(each if each is None else each.tobytes() for each in (chosen, shown))
        return self.cache.get(key, lambda: Selection(chunk, chosen, shown))
