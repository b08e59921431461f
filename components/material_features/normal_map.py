"""A map that tilts the normal, with red to the right and green up, as glTF has it.

A mesh with no tangents gets them from screen derivatives, which follow skins and morphs. No MikkTSpace
library is on PyPI to make them with.
"""

from vitrail.components.material_features.feature import LIT, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet

_GLSL = """
uniform float u_normal_scale;

void apply_normal_map(inout Surface s, vec4 uvs, float side) {
    s.normal = mapped_normal(s, placed_uv(uvs, u_normal_map_uv), side, normal_map(uvs), u_normal_scale);
}
"""

FEATURE = MaterialFeature(
    shadings=LIT,
    options={"normal_scale": (1.0, checks.number)},
    maps={"normal_map": "data"},
    glsl=Snippet("normal_map", _GLSL),
    uniforms=lambda material: {"u_normal_scale": material.normal_scale},
    needs_tangents=True,
)
