"""Which rows a view can see. A box settles most of a large scene, and a sphere for each row the rest."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.renderables import Layers, Renderables

_FEW_ROWS = 1024


def boxes_in_view(boxes: Floats, planes: Floats) -> list[tuple[int, Floats | None]]:
    """The number of each box that reaches into a frustum, with the planes that cut it, if any do."""
    corners, limits = _corner_tests(planes.astype(np.float32, copy=False).tobytes())
    is_inside = (boxes @ corners >= limits).reshape(len(boxes), 2, len(planes))
    found: Any = np.logical_and.reduce(is_inside, 2).tolist()
    return [
        (each, None if is_whole else planes[~is_inside[each, 1]])
        for each, (reaches, is_whole) in enumerate(found)
        if reaches
    ]


@functools.lru_cache(32)
def _corner_tests(data: bytes) -> tuple[Floats, Floats]:
    """A box times the matrix gives how far it reaches into each plane at most, and then at least."""
    planes = np.frombuffer(data, np.float32).reshape(-1, 4).T
    towards, away = np.maximum(planes[:3], 0), np.minimum(planes[:3], 0)
    corners = np.concatenate([np.concatenate([away, towards]), np.concatenate([towards, away])], axis=1)
    return corners, -np.concatenate([planes[3], planes[3]])


def rows_in_view(
    renderables: Renderables, layers: Layers, mask: int, cutting: Floats | None
) -> NDArray[np.bool_] | bool:
    """Whether each row passes, or True for all and False for none."""
    passing: Any = layers.rows_in(mask)
    if passing is not False and cutting is not None:
        distances = cutting[:, :3] @ renderables.spheres.centers
        distances += cutting[:, 3:]
        inside = np.minimum.reduce(distances) + renderables.spheres.radii >= 0
        passing = inside if passing is True else passing & inside
    if passing is True or passing is False:
        return passing
    count = passing.nonzero()[0].size
    found: NDArray[np.bool_] | bool = passing if 0 < count < passing.size else count > 0
    return found


def box_around(renderables: Renderables, rows: NDArray[np.intp] | None) -> Floats:
    """The lowest and highest corner around some rows, or around all."""
    (centers, radii, around), keys = renderables.spheres, renderables.keys
    if rows is not None:
        centers, radii = centers[:, rows], radii[rows]
    reach = np.array([radii] * 3)
    # A sphere is a poor fit for a floor, so rows get their mesh's own box: among many, only the large ones.
    least = 0.01 * max(map(operator.sub, around[3:], around)) if len(radii) > _FEW_ROWS else -1
    large = (radii > least).nonzero()[0]
    if renderables.deformation is not None:
        large = large[~renderables.deformation.rows[large if rows is None else rows[large]]]
    own = large if rows is None else rows[large]
    half = keys.half_sizes if keys.index is None else keys.half_sizes[keys.index[own]]
    reach[:, large] = (np.abs(renderables.poses.matrices.take(own)[:, :, :3]) @ half[:, :, None])[:, :, 0].T
    return np.array([np.minimum.reduce(centers - reach, 1), np.maximum.reduce(centers + reach, 1)])
