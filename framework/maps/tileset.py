"""All the tiles of a map, by their numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.animation.timeline import NO_TIMELINE, Timeline
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.maps.grid import DIAGONAL, NUMBER, TURN_60, TURNS
from vitrail.framework.math.matrices import frozen
from vitrail.framework.math.outlines import Outline
from vitrail.framework.reflection.registry import register_type

MAX_TILES = 2**20


@register_type(name="TileFacts")
@dataclass(frozen=True)
class TileFacts:
    """`shapes` are in units from the middle of its picture, with Y up. `animation` names other tiles."""

    type: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    shapes: Sequence[Outline] = ()
    animation: Timeline = NO_TIMELINE

    def is_any_of(self, names: Collection[str]) -> bool:
        return any(each == self.type or self.properties.get(each) is True for each in names)


@register_type(name="Tileset", role="asset")
class Tileset:
    """A tile's `pictures` are the number of its atlas, or -1, and its frame there.

    Its picture is in the middle of a box, which stands on the bottom left of its cell, moved by its
    `offsets`. That box is the picture's own size, unless `fits` gives each tile's box and then its scale.
    """

    def __init__(
        self,
        atlases: Sequence[Atlas],
        pictures: Any,
        offsets: Any,
        facts: dict[int, TileFacts],
        fits: Any = None,
    ) -> None:
        self.atlases = [checks.instance("An atlas", each, Atlas) for each in atlases]
        self.pictures = _table("pictures", pictures, np.int32, (-1, 2))
        self.offsets = _table("offsets", offsets, np.float32, self.pictures.shape)
        self.fits = None if fits is None else _table("fits", fits, float, (len(self), 4))
        self.facts: dict[int, TileFacts] = {}
        for number, each in facts.items():
            tile = checks.integer("A tile", number, 0, len(self) - 1)
            self.facts[tile] = checks.instance("A tile's facts", each, TileFacts)
        starts = np.cumsum([0, *map(len, self.atlases)])
        (which, frames), counts = self.pictures.T, np.append(np.diff(starts), 1)
        has_atlas = (which >= -1) & (which < len(self.atlases))
        if not has_atlas.all() or ((frames < 0) | (frames >= counts[which])).any():
            raise ValueError("a tile's picture is in none of its atlases")
        frame_sizes = np.concatenate([*(each.quads[:, :2] for each in self.atlases), [(0, 0)]])
        self.sizes = frame_sizes[starts[which] + frames]
        if self.fits is not None:
            if not ((self.fits > 0) & (self.fits < 1e9)).all():
                raise ValueError("a tile's size and scale must be above 0")
            self.sizes = self.fits[:, :2]
        self.reach = float((self.sizes + np.abs(self.offsets)).max(initial=0))
        self.animations = {number: each.animation for number, each in facts.items() if each.animation.steps}
        if any(each.frames.max() >= len(self) for each in self.animations.values()):
            raise ValueError("an animation shows a tile that does not exist")

    @staticmethod
    def of_atlas(atlas: Atlas) -> "Tileset":
        frames = np.arange(len(atlas))
        return Tileset([atlas], np.column_stack([0 * frames, frames]), -atlas.quads[:, 2:], {})

    def middles(self, tiles: NDArray[np.int32]) -> NDArray[Any]:
        """Of the pictures of a grid's records, from their cells' corners."""
        sizes = self.sizes[tiles[:, NUMBER]]
        halves = np.where(tiles[:, TURNS, None] & DIAGONAL, sizes[:, ::-1], sizes) / 2
        return np.asarray(halves + self.offsets[tiles[:, NUMBER]])

    def warps(self, tiles: NDArray[np.int32]) -> NDArray[Any] | None:
        """For each record, a matrix that scales and turns it once it is flipped. None if none needs one."""
        sixths = tiles[:, TURNS] // TURN_60
        if self.fits is None and not sixths.any():
            return None
        scales = np.ones((len(tiles), 2)) if self.fits is None else self.fits[tiles[:, NUMBER], 2:]
        scales = np.where(tiles[:, TURNS, None] & DIAGONAL, scales[:, ::-1], scales)
        cosine, sine = np.cos(sixths * np.pi / 3), np.sin(sixths * np.pi / 3)
        return np.asarray(np.column_stack([cosine, sine, -sine, cosine]).reshape(-1, 2, 2) * scales[:, None])

    def __len__(self) -> int:
        return len(self.pictures)

    def _save_(self) -> dict[str, Any]:
        facts = list(map(list, self.facts.items()))
        data = {"atlases": self.atlases, "pictures": self.pictures, "offsets": self.offsets, "facts": facts}
        return data if self.fits is None else data | {"fits": self.fits}

    @staticmethod
    def _load_(atlases: Any, pictures: Any, offsets: Any, facts: Any, fits: Any = None) -> "Tileset":
        return Tileset(atlases, pictures, offsets, dict(facts), fits)

    def __repr__(self) -> str:
        return f"Tileset({len(self)} tiles)"


def _table(name: str, values: Any, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
    return frozen(checks.array(name, values).astype(dtype).reshape(shape))
