"""Which rows a view can see. A box settles most of a large scene, and a sphere for each row the rest."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.renderables import Layers, Renderables

_FEW_ROWS = 1024


def boxes_in_view(boxes: Floats, planes: Floats) -> list[tuple[int, Floats | None]]:
    """The number of each box that reaches into a frustum, with the planes that cut it, if any do."""
    towards, away = np.maximum(planes[:, :3], 0), np.minimum(planes[:, :3], 0)
    low, high = boxes[:, :3], boxes[:, 3:]
    reaching: Any = (high @ towards.T + low @ away.T >= -planes[:, 3]).all(axis=1)
    cut = low @ towards.T + high @ away.T < -planes[:, 3]
    is_cut: Any = cut.any(axis=1).tolist()
    return [(each, planes[cut[each]] if is_cut[each] else None) for each in reaching.nonzero()[0].tolist()]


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
