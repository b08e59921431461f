"""Which entities a Visibility hides, and renderables with their rows left out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.visibility import Visibility
from vitrail.framework.ecs.block import Block
from vitrail.framework.frame_cache import FrameCache
from vitrail.systems.render.extract.ancestry import Ancestry
from vitrail.systems.render.extract.renderables import Layers, Renderables


@dataclass(frozen=True, eq=False)
class Hidden:
    """Never changed, and the same object for as long as the same entities are hidden."""

    entities: NDArray[np.int64]  # in order, and at least one

    def has(self, entities: NDArray[Any]) -> NDArray[np.bool_]:
        return np.isin(entities, self.entities)

    def left_out_of(self, source: Renderables, cache: FrameCache) -> Renderables:
        if (owners := source.entities) is None:
            return source

        def layers() -> tuple[Layers, Layers, object]:
            if not (gone := self.has(owners)).any():
                return source.shown, source.casting, owners
            shown = Layers.of(source.shown.bits * ~gone)
            casting = shown if source.casting is source.shown else Layers.of(source.casting.bits * ~gone)
            return shown, casting, owners

        # Rows that only move keep their layers, and so their draws. The entry keeps the id taken.
        shown, casting, _ = cache.get((self, id(owners), source.shown, source.casting), layers)
        if shown is source.shown and casting is source.casting:
            return source
        stand_in = source.stand_in and self.left_out_of(source.stand_in, cache)
        return cache.get(
            (self, source), lambda: replace(source, shown=shown, casting=casting, stand_in=stand_in)
        )


def find_hidden(blocks: list[Block], ancestry: Ancestry, before: Hidden | None) -> Hidden | None:
    """`blocks` are those with a Visibility. It gives None if nothing is hidden."""
    found = [block.entities[~block.read(Visibility.visible)] for block in blocks]
    if any(len(each) and block.linked for each, block in zip(found, blocks, strict=True)):
        found.append(ancestry.entities[ancestry.nearest(~ancestry.column(Visibility.visible, True)) >= 0])
    entities = np.unique(np.concatenate(found))
    if before is not None and np.array_equal(before.entities, entities):
        return before
    return Hidden(entities) if len(entities) else None
