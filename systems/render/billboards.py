"""Flat, unlit things that a feature may draw: sprites, letters, particles and debug lines.

A billboard's `inputs` are: its frame; its offset across and up; and its flags, as in shaders/inputs.glsl.
"""

from typing import Any

import numpy as np

from vitrail.components.material import ALPHA_MODES, Material
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.debug import Lines
from vitrail.framework.graphics.geometry import make_geometry
from vitrail.framework.graphics.mesh import shared_mesh
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.render.chunks import NO_LAYERS, Chunk, Layers, spheres_around
from vitrail.systems.render.looks import Look, Looks
from vitrail.systems.transforms import Poses

FLIP, BILLBOARD, UPRIGHT = 1, 2, 4

_LINE = Look(
    shared_mesh(make_geometry([(-0.5, 0, 0), (0.5, 0, 0)], corners=2), "debug line"), Material.unlit(), False
)


def billboard_chunk(
    looks: Looks, poses: Poses, colors: Floats, shown: Layers, reach: Any, **more: Any
) -> Chunk:
    radii = poses.stretch * reach
    spheres = spheres_around(poses.origins, radii, radii.max())
    return Chunk(poses, looks, colors, None, shown, NO_LAYERS, spheres, is_card=True, **more)


def billboard_look(atlas: Atlas, order: int = 0, alpha: Any = None) -> Look:
    alpha = alpha or atlas._alpha
    queue = ALPHA_MODES[alpha][1] + order
    material = Material.unlit(
        texture=atlas.texture, sampler=atlas._sampler, alpha=alpha, cull="off", queue=queue
    )
    return Look(atlas._mesh, material, False)


def billboard_reach(atlas: Atlas) -> float:
    return float(np.linalg.norm(atlas._quads[:, :2] / 2 + np.abs(atlas._quads[:, 2:]), axis=1).max())


def line_chunk(lines: list[Lines]) -> Chunk:
    ends = np.concatenate([each.ends for each in lines], dtype=np.float32)
    colors = np.repeat(
        np.array([each.color for each in lines], np.float32), [len(each.ends) for each in lines], axis=0
    )
    matrices = np.zeros((len(ends), 3, 4), np.float32)
    matrices[:, :, 0], matrices[:, :, 3] = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    poses = Poses(frozen(matrices), matrices[:, :, 3].T, np.linalg.norm(matrices[:, :, 0], axis=1), None)
    return billboard_chunk(
        Looks([_LINE], None), poses, frozen(colors), Layers(np.ones(1, np.uint32), 1, complete=True), 0.5
    )
