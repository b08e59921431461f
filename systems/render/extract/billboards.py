"""Flat, unlit things that a feature may draw: sprites, letters, particles and debug lines.

A billboard's `inputs` are: its frame; its offset across and up; and its flags, as in shaders/inputs.glsl.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.components.material_options import ALPHA_MODES
from vitrail.framework.graphics.atlas import BLEND_MODES, Atlas
from vitrail.framework.graphics.debug import Lines
from vitrail.framework.graphics.geometry import Geometry, make_geometry
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.graphics.mesh import shared_mesh
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys
from vitrail.systems.render.extract.blend_modes import blend_mode_options
from vitrail.systems.render.extract.renderables import ALL_IN_LAYER_0, Layers, Renderables, spheres_around
from vitrail.systems.render.view import View
from vitrail.systems.transforms import Poses

FLIP, BILLBOARD, UPRIGHT, FLIP_Y = 1, 2, 4, 8
TILE_TURNS = 16  # times a number whose bits are the diagonal, the vertical and the horizontal flip

_LINE = shared_mesh(make_geometry([(-0.5, 0, 0), (0.5, 0, 0)], corners=2), "debug line")
# After sprites of the highest order, which write no depth and so would cover a line in their own plane.
_LINES = BatchKeys([BatchKey(_LINE, Material.unlit(queue=ALPHA_MODES["blend"][1] + 401), False)], None)


def billboards(
    keys: BatchKeys, poses: Poses, colors: Floats, shown: Layers, reach: Any, **more: Any
) -> Renderables:
    """`reach` is how far each row's corners are from its origin, before its scale."""
    radii = poses.stretch * reach
    spheres = spheres_around(poses.origins, radii, radii.max())
    return Renderables(poses, keys, colors, spheres, shown, place=_corners, is_billboard=True, **more)


def lower_is_later(heights: NDArray[Any]) -> NDArray[np.int64]:
    """As ties, which have 32 bits."""
    bits = np.subtract(0, heights, dtype=np.float32).view(np.int32)
    return np.asarray((bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) + 2**31)


def _corners(renderables: Renderables, row: int, geometry: Geometry, view: View) -> tuple[NDArray[Any], Any]:
    """As shaders/inputs.glsl places them."""
    assert renderables.inputs is not None and geometry.frames is not None and geometry.uvs is not None
    frame, flags = renderables.inputs[row, ::3].astype(int)
    rect, quad = geometry.frames.pixels.reshape(-1, 2, 4)[frame]
    (matrix,) = renderables.poses.matrices.take(np.array([row]))
    axes = matrix[:, :2]
    if flags & BILLBOARD:
        up = (0, 1, 0) if flags & UPRIGHT else view.pose[:3, 1]
        axes = np.column_stack([view.pose[:3, 0], up]) * np.linalg.norm(axes, axis=0)
    corners = (geometry.positions[:, :2] * quad[:2] + quad[2:]) * [
        -1 if flags & each else 1 for each in (FLIP, FLIP_Y)
    ]
    return corners @ axes.T + matrix[:, 3], rect[:2] + geometry.uvs * rect[2:]


def billboard_key(atlas: Atlas, order: int = 0, alpha: Any = None) -> BatchKey:
    alpha = alpha or atlas.alpha
    mixing: Any = blend_mode_options(alpha) if alpha in BLEND_MODES else {"alpha": alpha}
    queue = ALPHA_MODES[mixing["alpha"]][1] + order
    material = Material.unlit(texture=atlas.texture, sampler=atlas.sampler, cull="off", queue=queue, **mixing)
    return BatchKey(atlas.mesh, material, False)


def billboard_reach(atlas: Atlas) -> float:
    return float(np.linalg.norm(atlas.quads[:, :2] / 2 + np.abs(atlas.quads[:, 2:]), axis=1).max())


def debug_lines(lines: list[Lines]) -> Renderables:
    ends = np.concatenate([each.ends for each in lines], dtype=np.float32)
    colors = np.repeat(
        np.array([each.color for each in lines], np.float32), [len(each.ends) for each in lines], axis=0
    )
    matrices = np.zeros((len(ends), 3, 4), np.float32)
    matrices[:, :, 0], matrices[:, :, 3] = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    poses = Poses(Matrices(matrices), matrices[:, :, 3].T, np.linalg.norm(matrices[:, :, 0], axis=1), None)
    return billboards(_LINES, poses, frozen(colors), ALL_IN_LAYER_0, 0.5, as_one=True)
