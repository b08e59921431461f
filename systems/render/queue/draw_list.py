"""What one view draws, in order."""

from collections.abc import Collection, Hashable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from vitrail.framework.frame_cache import FrameCache, Latest
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.cull.frustum import box_around, boxes_in_view, rows_in_view
from vitrail.systems.render.extract.renderables import Layers, Renderables
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.queue.batching import Bins, Selection, SortedQueue
from vitrail.systems.render.queue.sorting import back_to_front
from vitrail.systems.render.view import View

_FEW_ROWS = 4096  # whose spheres are quicker to try than their box


class DrawList(NamedTuple):
    draws: list[DrawMesh]
    bins: Bins


@lru_cache(64)
def _mask(layers: frozenset[int]) -> int:
    return sum(1 << layer for layer in layers)


class DrawLists:
    """Makes the draw lists of a scene, out of the parts of earlier ones wherever it can."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._latest = scene, Latest()
        self._lists = FrameCache()
        # This one ages only in frames that make a list, or a pause would throw all the parts away.
        self._parts, self._has_made = FrameCache(), False

    def of(
        self, view: View, layers: Collection[int], casters: bool = False, camera: View | None = None
    ) -> DrawList:
        """What is in the layers and in the view's frustum. Casters need no sorting.

        Levels of detail go by the distance from `camera`, which a light's view needs to be told.
        """
        scene, mask = self._scene, _mask(frozenset(layers))
        camera = (camera or view) if scene.has_levels else None
        key = scene.table, view.key, mask, casters, camera and camera.key
        return self._lists.get(key, partial(self._make, view, mask, casters, camera))

    def boxes(self, layers: Collection[int], casters: bool) -> list[Floats]:
        """Around all in these layers that casts shadows, or around all that could receive them."""
        mask = _mask(frozenset(layers))
        parts = [
            (each, each.casting if casters else each.shown)
            for each in self._scene.renderables
            if not each.is_billboard
        ]
        found = [self._lists.get((*each, mask), partial(_box, *each, mask)) for each in parts]
        return [each for each in found if each is not None]

    def end_frame(self) -> None:
        self._lists.end_frame()
        if self._has_made:
            self._parts.end_frame()
            self._has_made = False

    def _make(self, view: View, mask: int, casters: bool, camera: View | None) -> DrawList:
        scene, sources, selections, self._has_made = self._scene, [], [], True
        for number, cutting in self._reaching(view):
            source, start = scene.renderables[number], scene.table.pages[number].start
            key = source, start, view.key, mask, casters, camera and camera.key
            found = self._parts.get(key, partial(self._select, source, start, mask, casters, camera, cutting))
            if found is not None:
                self._parts.keep(found[1])
                sources += [source]
                selections += [found[0]]
        bins = self._parts.get((*selections, casters), partial(Bins, selections, not casters))
        draws: list[DrawMesh] = []
        for part in bins.parts:
            if isinstance(part, SortedQueue):
                part = back_to_front(part, sources, scene.table, view.pose[:3, 2], self._parts)
            draws += part
        return DrawList(draws, bins)

    def _reaching(self, view: View) -> list[tuple[int, Floats | None]]:
        """The number of each page that may reach into the view, and the planes that may cut it."""
        sources, pages = self._scene.renderables, self._scene.table.pages
        if len(pages) < 3 and (not pages or pages[-1].start + len(pages[-1].colors) <= _FEW_ROWS):
            return [(number, view.planes) for number in range(len(pages))]
        boxes = self._latest.get("boxes", sources, lambda: np.array([each.spheres.box for each in sources]))
        return boxes_in_view(boxes, view.planes)

    def _select(
        self,
        source: Renderables,
        start: int,
        mask: int,
        casters: bool,
        camera: View | None,
        cutting: Floats | None,
    ) -> tuple[Selection, dict[Hashable, Selection]] | None:
        """The selection, and its entry in the cache, by which other views and later frames will share it."""
        passing = rows_in_view(source, source.casting if casters else source.shown, mask, cutting)
        if passing is False:
            return None
        span, shown = range(start, start + len(source.colors)), None
        if camera is not None and (source.membership is not None or source.keys.levels is not None):
            rows = np.arange(len(span)) if passing is True else np.flatnonzero(passing)
            rows, shown = source.seen_from(camera.pose[:3, 3], rows)
            if not len(rows):
                return None
            passing = np.zeros(len(span), bool)
            passing[rows] = True
        arrays = None if passing is True else passing, source.mirrored, shown
        key = source.keys, span, *[each if each is None else each.tobytes() for each in arrays]
        selection = self._parts.get(key, partial(Selection, source.keys, span, *arrays))
        return selection, {key: selection}


def _box(source: Renderables, layers: Layers, mask: int) -> Floats | None:
    passing = rows_in_view(source, layers, mask, None)
    if passing is False:
        return None
    return box_around(source, None if passing is True else np.flatnonzero(passing))
