"""Small pictures of what each material does to light, for rays to read where they land.

They are drawn by the material's own program, so maps, material features and users' shaders all count.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.commands import Clear, DrawMesh, SetTarget, whole
from vitrail.framework.graphics.instances import Instances, own_instances
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math import matrices
from vitrail.framework.math.rect import Rect
from vitrail.systems.bounce_light.scenery import Scenery
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.targets import TRANSPARENT
from vitrail.systems.render.record.uniforms import ViewUniforms
from vitrail.systems.render.view import View

_ATLAS_SIDE, _LARGEST_SWATCH = 768, 128
_MAX_PERSONAL = 256  # swatches that serve one entity, or one colour of a material
_NAMES = "u_swatch_scatters", "u_swatch_gives", "u_swatch_stops"
_VIEW = View(np.eye(4), matrices.orthographic(2, 2, -1, 1), -1, 1)


class Swatches(NamedTuple):
    numbers: NDArray[np.intp]  # of each row's swatch
    has_color: NDArray[np.bool_]  # whether that has the row's own colour in it already
    draws: list[DrawMesh]
    side: int


def plan_swatches(scenery: Scenery) -> Swatches:
    """A shader may treat each entity differently, and an entity's alpha decides what passes through it."""
    rows, materials = scenery.rows, {material: None for _, material in scenery.kinds}
    places = {material: place for place, material in enumerate(materials)}
    facts = [
        (places[each], each.shader is not None, each.uses_alpha or each.is_glass) for _, each in scenery.kinds
    ]
    material, has_shader, has_alpha = np.array(facts)[rows.kinds].T
    tones = (rows.colors.clip(0, 1) * 255).round().astype(np.uint8).view(np.uint32)[:, 0].astype(np.int64)
    by_color = np.where(has_alpha | has_shader, tones, -1)
    for variant in np.where(has_shader, np.arange(len(tones)), by_color), by_color, np.full(len(tones), -1):
        _, firsts, numbers = np.unique(material * 2**33 + variant, return_index=True, return_inverse=True)
        if len(firsts) <= len(places) + _MAX_PERSONAL:
            break
    colors = np.where(variant[firsts, None] < 0, np.float32(1), rows.colors[firsts])
    own = own_instances(rows.matrices[firsts], colors, rows.properties[firsts])
    draws = [
        DrawMesh(Mesh.quad(), scenery.kinds[kind][1], Instances(own.rows, number, number + 1, own.table))
        for number, kind in enumerate(rows.kinds[firsts].tolist())
    ]
    is_plain = not any(each.shader or each.maps for each in materials)
    side = 1 if is_plain else min(max(_ATLAS_SIDE // math.ceil(len(draws) ** 0.5), 1), _LARGEST_SWATCH)
    return Swatches(numbers, variant >= 0, draws, side)


def draw_swatches(encoder: Encoder, swatches: Swatches) -> dict[str, Any]:
    """Gives the values that shaders/rays.glsl reads them by."""
    across, side = math.ceil(len(swatches.draws) ** 0.5), swatches.side
    textures = tuple(
        RenderTexture.attachment(name[2:].replace("_", " "), (across * side, across * side), "hdr")
        for name in _NAMES
    )
    target = RenderTarget(SetTarget(textures, None, whole(textures[0])), "swatch")
    with encoder.scope("swatches", target):
        encoder.uniforms = ViewUniforms("view of the swatches", _VIEW, ())
        encoder.clear(Clear(TRANSPARENT, None))
        for number, draw in enumerate(swatches.draws):
            encoder.target = target.within(Rect(number % across * side, number // across * side, side, side))
            encoder.draw_meshes([draw])
    return {"u_swatches": (across, side), **dict(zip(_NAMES, textures, strict=True))}
