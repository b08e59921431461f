"""A texture cut into frames, for sprites."""

import warnings
import weakref
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, VitrailWarning
from vitrail.framework.graphics import shapes
from vitrail.framework.graphics.geometry import make_geometry
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.sampler import Filter, Sampler
from vitrail.framework.graphics.texture import Texture, lookup_table
from vitrail.framework.reflection.data import plain
from vitrail.framework.reflection.registry import register_type

Blending: TypeAlias = Literal["blend", "clip", "add"]
BlendMode: TypeAlias = Literal[
    "plus",
    "multiply",
    "screen",
    "overlay",
    "darken",
    "lighten",
    "color_dodge",
    "color_burn",
    "hard_light",
    "soft_light",
    "difference",
    "exclusion",
]
BLEND_MODES: tuple[BlendMode, ...] = get_args(BlendMode)

_wholes: "weakref.WeakValueDictionary[tuple[int, tuple[int, int]], Atlas]" = weakref.WeakValueDictionary()


@register_type(name="Atlas", role="asset")
class Atlas(checks.Guarded):
    """Frames on a `grid` of (columns, rows), numbered along each row; or as (x, y, width, height) in pixels.

    A frame is one unit tall, unless `pixels_per_unit` says otherwise. `pivot` is the point of it that
    stands on the entity, as fractions from its top left, or one for each frame.
    Use `filter="nearest"` for pixel art. `alpha` may be a blend mode, such as "multiply".
    """

    __slots__ = (
        "__weakref__",
        "_options",
        "_recut",
        "_size",
        "alpha",
        "mesh",
        "quads",
        "rects",
        "sampler",
        "texture",
        "uvs",
    )
    _internal = "alpha as_drawn mesh of_cards quads rects sampler uvs with_blend_mode"
    texture: Texture
    alpha: Blending | BlendMode
    sampler: Sampler
    mesh: Mesh
    # Each of these has a row for each frame.
    rects: NDArray[Any]  # its corner and size in pixels
    uvs: NDArray[Any]  # the same in UVs
    quads: NDArray[Any]  # its size and middle in units

    @checks.keywords
    def __init__(
        self,
        texture: Texture,
        grid: tuple[int, int] | None = None,
        frames: Sequence[Sequence[float]] | None = None,
        pixels_per_unit: float | None = None,
        pivot: tuple[float, float] | Sequence[tuple[float, float]] = (0.5, 0.5),
        filter: Filter = "linear",
        alpha: Blending | BlendMode = "blend",
    ) -> None:
        self._set(texture=checks.instance("The texture", texture, Texture))
        self._set(alpha=checks.option("alpha", alpha, get_args(Blending) + BLEND_MODES))
        self._set(sampler=Sampler(filter, "clamp", mipmaps=filter == "linear"))
        self._size = texture.size
        self._recut: tuple[tuple[int, int], Atlas] | None = None
        rects = _rects(texture.size, grid, frames)
        scale = None if pixels_per_unit is None else checks.positive("pixels_per_unit", pixels_per_unit)
        sizes = rects[:, 2:] / (scale or rects[:, 3:])
        pivots = checks.array("pivot", pivot).astype(float)
        if pivots.shape != (len(rects), 2) or not np.isfinite(pivots).all():
            pivots = np.array(checks.numbers("pivot", pivot, 2))
        quads = np.hstack([sizes, sizes * (pivots - 0.5) * (-1, 1)])
        cut = {"grid": checks.pixel_size("grid", grid or (1, 1))} if frames is None else {"frames": rects}
        self._options: dict[str, Any] = dict(cut, pixels_per_unit=scale, pivot=pivots.tolist())
        self._options.update(filter=filter, alpha=alpha)
        # A frame owns the texels whose centres it holds, and filtering must reach no others.
        low, high = np.ceil(rects[:, :2] - 0.5), np.ceil(rects[:, :2] + rects[:, 2:] - 0.5)
        is_cut = bool((high - low != texture.size).any())
        inset = (0.5 if filter == "linear" else 0.01) * is_cut
        uvs = np.hstack([low + inset, high - low - 2 * inset]) / np.tile(texture.size, 2)
        mesh = _card_mesh(uvs, quads, texture.name, texture if is_cut else None)
        self._set(rects=rects, uvs=uvs, quads=quads, mesh=mesh)

    def as_drawn(self) -> "Atlas":
        """It is cut again if its texture has changed size. Frames that do not fit keep their share of it."""
        if (size := self.texture.size) == self._size:
            return self
        if self._recut is None or self._recut[0] != size:
            try:
                self._recut = size, Atlas(self.texture, **self._options)
            except ArgumentError:
                message = f"{self!r} does not fit in {self.texture!r}, which has shrunk."
                warnings.warn(message, VitrailWarning, stacklevel=1)
                self._recut = size, self
        return self._recut[1]

    def with_blend_mode(self, mode: BlendMode) -> "Atlas":
        options: dict[str, Any] = self._options | {"alpha": mode}
        return Atlas(self.texture, **options)

    @classmethod
    def of_cards(cls, texture: Texture, uvs: NDArray[Any], quads: NDArray[Any]) -> "Atlas":
        """Its frames each have a size and a middle of their own, as glyphs do. It cannot be saved."""
        atlas = cls(texture)
        atlas._set(uvs=uvs, quads=quads, mesh=_card_mesh(uvs, quads, texture.name, texture))
        return atlas

    def _save_(self) -> dict[str, Any]:
        return {"texture": self.texture, **plain(self._options)}

    def __len__(self) -> int:
        return len(self.quads)

    def __repr__(self) -> str:
        return f"Atlas({self.texture.name!r}, {len(self)} frames)"


def whole_atlas(texture: Texture) -> Atlas:
    """The same one each time, so that sprites of one texture batch."""
    key = id(texture), texture.size
    return _wholes.get(key) or _wholes.setdefault(key, Atlas(texture))


def _card_mesh(uvs: NDArray[Any], quads: NDArray[Any], name: str, atlas: Texture | None) -> Mesh:
    """A quad that each instance cuts to a frame: a corner and size in UVs; a size and middle in units."""
    table = lookup_table(np.hstack([uvs, quads]).reshape(-1, 4), "frames")
    return Mesh.of(replace(make_geometry(*shapes.quad()), frames=table, atlas=atlas), name, is_shared=True)


def _rects(size: tuple[int, int], grid: Any, frames: Any) -> NDArray[Any]:
    if grid is not None and frames is not None:
        raise ArgumentError("An Atlas takes a grid or a list of frames, but not both.")
    if frames is None:
        columns, rows = checks.pixel_size("grid", grid or (1, 1))
        checks.integer("The number of frames", columns * rows, 1, 65536)
        down, across = np.divmod(np.arange(columns * rows), columns)
        cell, one = np.divide(size, (columns, rows)), np.ones_like(down)
        frames = np.column_stack([across, down, one, one]) * np.tile(cell, 2)
    rects, edges = checks.array("frames", frames).astype(float), np.add(size, 1e-6)
    is_table = rects.shape[1:] == (4,) and len(rects)
    if not (is_table and (rects >= (0, 0, 1, 1)).all() and (rects[:, :2] + rects[:, 2:] <= edges).all()):
        wanted = f"(x, y, width, height) within the texture's {size[0]}×{size[1]} pixels"
        checks.refuse("Each frame", wanted, frames)
    return rects
