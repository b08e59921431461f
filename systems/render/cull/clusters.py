"""Sorts many lights into a grid of cells over the view, so that a pixel tries only those nearby.

It is done in numpy, as OpenGL 4.1 has no compute shaders. Both pipelines use it, so lighting is written once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.texture import lookup_table
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.runs import ranges
from vitrail.systems.render.view import View

_FINEST = 64, 36, 24  # across, down and deep; under 65,536 cells, so that numpy sorts them by radix
_MAX_ENTRIES = 300_000  # beyond this the grid is made coarser


def cluster_values(lights: Floats, view: View) -> dict[str, Any]:
    """`lights` is packed as in `Lights.packed`. shaders/lights.glsl finds a pixel's cell the same way."""
    x, y, z = view.matrix[:3, :3] @ lights[:, 0, :3].T + view.matrix[:3, 3:]
    depth, radius = -z, lights[:, 0, 3]
    near = max(view.near, (depth - radius).min())
    span = max(min(view.far, (depth + radius).max()) - near, 1e-6)
    lens = view.projection
    # Tiles need a picture that is upright and square to the view. Any other gets slices alone.
    is_upright = lens[0, 0] > 0 and lens[1, 1] > 0 and not (lens[0, 1] or lens[1, 0] or lens[3, :2].any())
    slant = lens[:2, 3] if view.is_perspective else lens[[0, 1, 3], 2]
    grid = np.array(_FINEST if is_upright and not slant.any() else (1, 1, _FINEST[2]))
    lens = lens / (-lens[3, 2] if view.is_perspective else lens[3, 3])
    shift = -lens[:2, 2] if view.is_perspective else lens[:2, 3]
    while True:
        # Slices thicken with distance, as tiles widen.
        first, last = (
            _cell(np.sqrt(np.maximum(depth + side - near, 0) / span), grid[2]) for side in (-radius, radius)
        )
        light, layer = ranges(first, last + 1)
        front, back = (near + span * (edge / grid[2]) ** 2 for edge in (layer, layer + 1))
        middle, full = depth[light], radius[light]
        front, back = np.maximum(front, middle - full), np.minimum(back, middle + full)
        reach = np.sqrt(np.maximum(full**2 - (np.clip(middle, front, back) - middle) ** 2, 0))
        distances = np.maximum([front, back], view.near) if view.is_perspective else np.ones((1, 1))
        left, columns = _tiles(x[light], reach, lens[0, 0] / distances, shift[0], grid[0])
        top, rows = _tiles(-y[light], reach, lens[1, 1] / distances, -shift[1], grid[1])
        if (columns * rows).sum() <= _MAX_ENTRIES or grid.max() == 1:
            break
        grid = (grid + 1) // 2
    piece, step = ranges(np.zeros(len(rows), np.intp), columns * rows)
    down, across = np.divmod(step, columns[piece])
    cells = ((layer * grid[1] + top) * grid[0] + left)[piece] + down * grid[0] + across
    members = light[piece[np.argsort(cells.astype(np.uint16), kind="stable")]]
    # One table: where each cell's list starts, where the last ends, and then the lists.
    starts = np.cumsum(np.concatenate([[grid.prod() + 1], np.bincount(cells, minlength=grid.prod())]))
    return {
        "u_cluster_lights": lookup_table(lights.reshape(-1, 4), "lights"),
        "u_cluster_lists": lookup_table(np.concatenate([starts, members])[:, None], "light lists"),
        "u_cluster_count": len(lights),
        "u_cluster_grid": grid,
        "u_cluster_depth": (near, span),
    }


def _cell(fraction: NDArray[Any], cells: int) -> NDArray[np.intp]:
    index: NDArray[np.intp] = np.clip(fraction * cells, 0, cells - 1).astype(np.intp)
    return index


def _tiles(
    center: Any, reach: Any, scales: Any, shift: float, cells: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first tile, and how many, that an interval covers at either of two distances."""
    first = _cell(((center - reach) * scales).min(axis=0) / 2 + (0.5 + shift / 2), cells)
    return first, _cell(((center + reach) * scales).max(axis=0) / 2 + (0.5 + shift / 2), cells) - first + 1
