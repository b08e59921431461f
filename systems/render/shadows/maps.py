"""The shadow maps of one App: a layer of one texture array for each, kept while nothing changes."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from vitrail.framework.graphics.texture import RenderTexture
from vitrail.systems.render.shadows.casters import CasterHistory
from vitrail.systems.render.shadows.fitting import ShadowLayout

MAX_LAYERS = 16  # more than one camera can use; past it, cameras take turns and redraw


@dataclass
class ShadowTile:
    """What one cascade or face of a map was last drawn from."""

    tint: RenderTexture | None
    is_tinted: bool = False
    view: object = None
    casters: object = None
    stored: object = None  # the still casters whose depths the slot's `still` texture has for this tile


@dataclass
class Slot:
    layer: int
    tiles: list[ShadowTile] = field(default_factory=list)
    still: RenderTexture | None = None  # made when something first moves among still casters
    used: bool = True  # in this frame


class ShadowMaps:
    def __init__(self) -> None:
        self._slots: dict[Hashable, Slot] = {}  # the longest unused first
        self._depth: RenderTexture | None = None
        self._tint: RenderTexture | None = None
        self.casters = CasterHistory()
        # In this frame, for each directional light and set of casters: each camera, and its cascades.
        self.fitted: dict[Hashable, list[tuple[Hashable, ShadowLayout]]] = {}

    def reserve(self, keys: list[Hashable], resolution: int) -> tuple[RenderTexture, list[Slot]]:
        wanted = min(len(self._slots.keys() | keys), MAX_LAYERS)
        if self._depth is None or self._depth.layers < wanted or self._depth.size[0] != resolution:
            layers = 1 << (wanted - 1).bit_length()
            self._depth = RenderTexture.attachment(
                "shadow map", (resolution, resolution), "depth", layers=layers
            )
            self._tint = None
            self._slots = {key: Slot(layer) for layer, key in enumerate(self._slots)}
        for key in keys:
            slot = self._slots.pop(key, None)
            if slot is None:
                free = set(range(self._depth.layers)) - {each.layer for each in self._slots.values()}
                unwanted = (each for each in self._slots if each not in keys)
                slot = Slot(min(free) if free else self._slots.pop(next(unwanted)).layer)
            slot.used = True
            self._slots[key] = slot
        return self._depth, [self._slots[key] for key in keys]

    def tint(self) -> RenderTexture:
        """The colour that light keeps behind casters that blend. Made only if there are any."""
        assert self._depth is not None
        if self._tint is None:
            self._tint = RenderTexture.attachment(
                "shadow tint", self._depth.size, "fine", layers=self._depth.layers
            )
        return self._tint

    def forget_contents(self) -> None:
        self.fitted = {}
        for slot in self._slots.values():
            slot.tiles = []

    def end_frame(self) -> None:
        if not self._slots:
            return
        self.fitted = {}
        self._slots = {key: slot for key, slot in self._slots.items() if slot.used}
        for slot in self._slots.values():
            slot.used = False
        if not self._slots:
            self._depth = self._tint = None
            self.casters = CasterHistory()
