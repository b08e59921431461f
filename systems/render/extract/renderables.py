"""What the renderer works on: rows of things to draw, as arrays that are ready to cull and upload."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.batch_keys import NOTHING, BatchKeys
from vitrail.systems.render.extract.detail_groups import Membership
from vitrail.systems.render.view import View
from vitrail.systems.transforms import Poses

# For picking: one row's vertices in the world as its vertex shader places them, and their UVs.
Placer: TypeAlias = Callable[["Renderables", int, Geometry, View], tuple[NDArray[Any], Any]]


@dataclass(frozen=True, eq=False)
class Layers:
    """A bit for each row's layer, or 0 where the row is left out."""

    bits: NDArray[np.uint32]
    present: int
    complete: bool  # no row is left out

    @staticmethod
    def of(bits: NDArray[np.uint32]) -> "Layers":
        return Layers(bits, int(np.bitwise_or.reduce(bits)), bool(bits.all()))

    def rows_in(self, mask: int) -> NDArray[np.bool_] | bool:
        if not self.present & mask:
            return False
        return True if self.complete and not self.present & ~mask else (self.bits & np.uint32(mask)) != 0


ALL_IN_LAYER_0 = Layers(np.ones(1, np.uint32), 1, complete=True)
NO_LAYERS = Layers(np.zeros(1, np.uint32), 0, complete=False)


class Spheres(NamedTuple):
    """A sphere in the world around each row, and a box around them all."""

    centers: Floats  # (3, rows)
    radii: Floats
    box: list[float]  # its lowest corner, and then its highest


@dataclass(eq=False, slots=True)
class Deformation:
    """What a feature's part of the vertex shader does to some meshes, as skins and morphs do."""

    inputs: Floats  # (rows, 4), for that shader
    rows: NDArray[np.bool_]  # those that it changes
    margins: Floats  # how far it moves each row's vertices, in the mesh's units
    boxes: Floats  # (2, 3, rows): around each row that it places in the world itself, and NaN for the others
    mirrored: NDArray[np.bool_]  # for each row that it places
    place: Placer


@dataclass(eq=False, slots=True)
class Renderables:
    """Never changed. The same one is given until something differs, and the next shares what does not."""

    poses: Poses
    keys: BatchKeys
    colors: Floats
    spheres: Spheres
    shown: Layers
    casting: Layers = NO_LAYERS
    mirrored: NDArray[np.bool_] | None = None  # None if no row is
    properties: Floats | None = None  # these two are as in a Page
    inputs: Floats | None = None
    deformation: Deformation | None = None
    place: Placer | None = None  # None where the matrix alone places a mesh
    entities: NDArray[np.int64] | None = None  # that its rows belong to. One may have many rows
    is_pickable: bool = False
    source: Hashable = None  # the same for those that follow one another, if they cast shadows
    kin: Hashable = None  # a row that comes or goes may be found by its entity among those of the same kin
    is_billboard: bool = False  # it is unlit, and so receives no shadows
    ties: NDArray[np.int64] | None = None  # of rows at one depth, the higher is drawn later
    as_one: bool = False  # its rows are sorted as one thing, and not among themselves
    stand_in: "Renderables | None" = None  # for bounced light, if these rows change as a camera moves
    membership: Membership | None = None  # if any row is below a LevelsOfDetail

    def seen_from(self, eye: NDArray[Any], rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], Any]:
        """Those of some rows that levels of detail show, and their keys' numbers if distance decides them."""
        if self.membership is not None:
            rows = rows[self.membership.shown_from(eye, rows)]
        if self.keys.levels is None or self.keys.index is None:
            return rows, None
        keys = self.keys.levels.shown(eye, self.poses.origins.take(rows, axis=1), self.keys.index.take(rows))
        return rows[keys != NOTHING], keys[keys != NOTHING]


def layers_of(layer: NDArray[Any], included: NDArray[Any]) -> Layers:
    if included.all() and not np.bitwise_or.reduce(layer):
        return ALL_IN_LAYER_0
    return Layers.of((np.uint32(1) << layer.astype(np.uint32)) * included)


def spheres_around(centers: Floats, radii: Floats, largest: float) -> Spheres:
    (x, y, z), (a, b, c) = np.minimum.reduce(centers, 1).tolist(), np.maximum.reduce(centers, 1).tolist()
    more = float(largest)
    return Spheres(centers, radii, [x - more, y - more, z - more, a + more, b + more, c + more])
