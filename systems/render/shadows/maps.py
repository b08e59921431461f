"""The shadow maps of one App: a layer of one texture array for each, kept while nothing changes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.texture import RenderTexture, attachment

MAX_LAYERS = 16  # more than one camera can use; past it, cameras take turns and redraw


@dataclass
class Slot:
    layer: int
    content: "Content | None" = None
    used: bool = True  # in this frame


class Content:
    """Everything that decides what a map looks like."""

    def __init__(self, views: list[bytes], draws: Sequence[DrawMesh], nonce: object) -> None:
        """`nonce` differs from frame to frame when the map depends on something that cannot be compared."""
        self._draws = draws
        self._facts: list[Any] = [views, nonce]
        for draw in draws:
            texture = draw.material.texture
            self._facts.append(
                (draw.mesh._geometry, draw.material, draw.count, getattr(texture, "_version", 0))
            )

    def same_as(self, other: "Content | None") -> bool:
        if other is None or self._facts != other._facts:
            return False
        # Arrays are rebuilt block by block, so one may be new and still hold the same casters.
        return all(
            ours is theirs
            or (
                np.array_equal(ours.matrices, theirs.matrices)
                and (
                    (ours.material.alpha == "opaque" and not ours.material.blend)
                    or np.array_equal(ours.colors, theirs.colors)
                )
            )
            for ours, theirs in zip(self._draws, other._draws, strict=True)
        )


class ShadowMaps:
    def __init__(self) -> None:
        self._slots: dict[Hashable, Slot] = {}  # the longest unused first
        self._depth: RenderTexture | None = None
        self._tint: RenderTexture | None = None

    def reserve(self, keys: list[Hashable], resolution: int) -> tuple[RenderTexture, list[Slot]]:
        wanted = min(len(self._slots.keys() | keys), MAX_LAYERS)
        if self._depth is None or self._depth._layers < wanted or self._depth.size[0] != resolution:
            layers = 1 << (wanted - 1).bit_length()
            self._depth = attachment("shadow map", (resolution, resolution), "depth", layers=layers)
            self._tint = None
            self._slots = {key: Slot(layer) for layer, key in enumerate(self._slots)}
        for key in keys:
            slot = self._slots.pop(key, None)
            if slot is None:
                free = set(range(self._depth._layers)) - {each.layer for each in self._slots.values()}
                unwanted = (each for each in self._slots if each not in keys)
                slot = Slot(min(free) if free else self._slots.pop(next(unwanted)).layer)
            slot.used = True
            self._slots[key] = slot
        return self._depth, [self._slots[key] for key in keys]

    def tint(self) -> RenderTexture:
        """The colour that light keeps behind casters that blend. Made only if there are any."""
        assert self._depth is not None
        if self._tint is None:
            self._tint = attachment("shadow tint", self._depth.size, "fine", layers=self._depth._layers)
        return self._tint

    def forget_contents(self) -> None:
        for slot in self._slots.values():
            slot.content = None

    def end_frame(self) -> None:
        self._slots = {key: slot for key, slot in self._slots.items() if slot.used}
        for slot in self._slots.values():
            slot.used = False
        if not self._slots:
            self._depth = self._tint = None
