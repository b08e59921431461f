"""Ground that is made from a grid of heights."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.physics.collider import Collider, options_of, terrain_collider
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset, load_now
from vitrail.framework.ecs.columnar import Columnar, Many, handle_with, hidden_fields, with_values
from vitrail.framework.ecs.fields import BoolField, FloatField, IntField, ObjectField
from vitrail.framework.errors import ArgumentError
from vitrail.framework.files import PathLike
from vitrail.framework.graphics.images import decode_image
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.maps.height_field import HeightField
from vitrail.framework.math.matrices import Array, Matrix, frozen
from vitrail.framework.reflection.registry import register_type

OfPlace: TypeAlias = Callable[[Array, Array], ArrayLike]  # given the world's x and z

_TRIES = 50  # rounds of throwing points at ground that may refuse them


class _TexturesField(ObjectField[Any]):
    def parse(self, value: Any) -> tuple[Texture, ...]:
        if not isinstance(value, list | tuple) or len(value) > 4:
            checks.refuse("textures", "a list of up to four Textures", value)
        return tuple(checks.instance("Each of textures", each, Texture) for each in value)


@register_type(name="Terrain", role="component")
class Terrain(Columnar):
    """Ground that is drawn and is solid, centred on its entity. `heights[row, column]` has rows along +Z.

    `heights` is an array or the path of a grey image, and is multiplied by `height`. `size` is in metres.
    Each of `textures` repeats every `tile` metres, and `blend` has a weight for each of them at each place.
    """

    tile: FloatField = FloatField(4.0, 1e-3, 1e7)
    solid: BoolField = BoolField(True)
    layer: IntField = IntField(0, 0, 31)
    visible: BoolField = BoolField(True)
    cast_shadows: BoolField = BoolField(True)
    _field = ObjectField(HeightField, HeightField(np.zeros((2, 2)), 1)).flagged(saved=True)
    _textures = _TexturesField(tuple, ()).flagged(saved=True)
    _blend = _TexturesField(tuple, ()).flagged(saved=True)  # none, or one
    _needs_transform, _has_many = True, False

    @checks.keywords
    def __init__(
        self,
        heights: ArrayLike | PathLike,
        size: float | tuple[float, float] | None = None,
        *,
        height: float = 1.0,
        textures: Sequence[Texture] = (),
        blend: ArrayLike | Texture | None = None,
        tile: float = 4.0,
        solid: bool = True,
        layer: int = 0,
        visible: bool = True,
        cast_shadows: bool = True,
    ) -> None:
        if isinstance(heights, str | os.PathLike):
            heights = load_now(find_asset(heights), _read_heights)
        values = checks.array("heights", heights) * checks.number("height", height)
        spacing = [max(side - 1, 1) for side in (1, 1, *values.shape)[:-3:-1]]
        field = HeightField(values, spacing if size is None else size)
        super().__init__(tile, solid, layer, visible, cast_shadows, _field=field)
        self.paint(textures, blend)

    @property
    def heights(self) -> Array:
        """Read-only: change them with `edit`."""
        return self._field.heights

    @property
    def size(self) -> tuple[float, ...]:
        return self._field.size

    @checks.keywords
    def paint(self, textures: Sequence[Texture], blend: ArrayLike | Texture | None = None) -> None:
        """Replace its textures. `blend` is (rows, columns, textures), or an image with a channel for each."""
        count = len(HIDDEN.textures.parse(textures))
        if (blend is None) == (count > 1):
            raise ArgumentError("A Terrain takes a blend if it has several textures, and only then.")
        self._blend, self._textures = [] if blend is None else [_weights(blend, count)], textures

    def height_at(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The ground's height in the world, for one place or for arrays. Beyond the rim it is the rim's."""
        height = self._ground(*np.broadcast_arrays(_finite("x", x), _finite("z", z)))[0]
        return height if height.ndim else float(height)

    @checks.keywords
    def edit(self, x: float, z: float, radius: float, *, by: float = 0.0, to: float | None = None) -> None:
        """Raise the ground around a place in the world `by` so much, or level it `to` a height.

        The change is whole within half the radius, and fades to nothing at its edge.
        """
        field, matrix, radius = self._field, self._matrix(), checks.positive("radius", radius)
        own = np.linalg.solve(matrix, (checks.number("x", x), 0, checks.number("z", z), 1))[::2]
        middle = (own + np.divide(field.size, 2)) / field.cell
        reach = radius / np.linalg.norm(matrix[:3, ::2], axis=0) / field.cell
        columns, rows = (
            np.arange(int(np.clip(at - far, 0, side)), int(np.clip(at + far + 1, 0, side)))
            for at, far, side in zip(middle, reach, field.heights.shape[::-1], strict=True)
        )
        if len(rows) and len(columns):
            away = np.hypot((columns - middle[0]) / reach[0], (rows[:, None] - middle[1]) / reach[1])
            share = (2 - 2 * away).clip(0, 1)
            now = field.heights[np.ix_(rows, columns)]
            level = now if to is None else (checks.number("to", to, -1e6, 1e6) - matrix[1, 3]) / matrix[1, 1]
            change = level + checks.number("by", by, -1e6, 1e6) / matrix[1, 1] - now
            self._field = field.edited(rows[0], columns[0], now + change * share**2 * (3 - 2 * share))

    @checks.keywords
    def scatter(
        self,
        count: int,
        *,
        where: OfPlace | None = None,
        max_slope: float = 90.0,
        scale: float | tuple[float, float] = 1.0,
        seed: int = 0,
    ) -> Many:
        """Transforms for `spawn_many`: upright on the ground, each placed, turned and scaled at random.

        `where(x, z)` is given arrays, and says how likely each place is to be kept, from 0 to 1.
        """
        dice, matrix = np.random.default_rng(checks.integer("seed", seed, 0)), self._matrix()
        count, found = checks.integer("count", count, 0, 10**7), np.empty((3, 0))
        steepest = np.tan(np.radians(checks.number("max_slope", max_slope, 0, 90)))
        for _ in range(_TRIES):
            own = dice.uniform(-0.5, 0.5, (max(count, 4096), 2)) * self.size
            x, z = matrix[:3:2, ::2] @ own.T + matrix[:3:2, 3:]
            y, slope = self._ground(x, z)
            odds = 1 if where is None else checks.array("What `where` gives", where(x, z))
            are_kept = (slope <= steepest) & (dice.random(len(x)) < odds)
            found = np.hstack([found, np.stack([x, y, z])[:, are_kept]])
            if found.shape[1] >= count:
                break
        else:
            raise ArgumentError(
                f"Only {found.shape[1]:,} of {count:,} places were found. Allow more of the ground."
            )
        least, most = sorted(checks.one_or_each("scale", scale, 2))
        turns, sizes = dice.uniform(0, np.pi, count), dice.uniform(least, most, count)
        rotations = np.column_stack([0 * turns, np.sin(turns), 0 * turns, np.cos(turns)])
        return Transform.many(found.T[:count], rotations, sizes[:, None].repeat(3, axis=1))

    def _ground(self, x: Array, z: Array) -> tuple[Array, Array]:
        """Heights and slopes, in the world."""
        matrix = self._matrix()
        (a, b), (c, d) = np.linalg.pinv(matrix[:3:2, ::2])
        x, z = x - matrix[0, 3], z - matrix[2, 3]
        height, along_x, along_z = self._field.at(a * x + b * z, c * x + d * z)
        slope = np.hypot(a * along_x + c * along_z, b * along_x + d * along_z) * abs(matrix[1, 1])
        return height * matrix[1, 1] + matrix[1, 3], slope

    def _matrix(self) -> Matrix:
        home = self.storage_place.locate()
        place = None if home is None else home[0].components(home[1]).get(Transform)
        matrix: Matrix = np.eye(4) if place is None else place.world_matrix
        if np.abs(matrix[1, ::2]).max() > 1e-5 * np.abs(matrix[:3, :3]).max():
            raise ArgumentError("A tilted Terrain has no one height at a place. Turn it only about Y.")
        return matrix

    @classmethod
    def _load_(cls, **options: Any) -> Self:
        return with_values(handle_with(cls, {}), options)


HIDDEN = hidden_fields(Terrain)


def collider_for(terrain: Terrain, like: Collider | None) -> Collider:
    """Its heights as they are now, with the options of another Collider."""
    return terrain_collider(HIDDEN.field.stored(terrain), options_of(like))


def ground_of(collider: Collider | None) -> HeightField | None:
    return None if collider is None else collider.height_field


def _finite(name: str, value: Any) -> Array:
    if not np.isfinite(values := checks.array(name, value).astype(float)).all():
        checks.refuse(name, "finite", value)
    return values


def _weights(blend: Any, count: int) -> Texture:
    values = blend.read()[..., :count] if isinstance(blend, Texture) else _finite("blend", blend)
    if values.shape[2:] != (count,) or values.min() < 0:
        checks.refuse("blend", f"of shape (rows, columns, {count}), and not negative", values)
    weights = np.zeros((*values.shape[:2], 4), np.uint8)
    weights[..., :count] = np.rint(255.0 * values / np.maximum(values.sum(axis=2, keepdims=True), 1e-30))
    return Texture(weights, srgb=False, name="blend")


def _read_heights(context: LoadContext) -> Array:
    data = context.read(context.path)
    pixels = decode_image(data, str(context.path), context.spend, deep=True, warn=context.warn)
    return frozen(pixels if pixels.ndim == 2 else pixels[..., 0] / (255 if pixels.dtype == np.uint8 else 1))
