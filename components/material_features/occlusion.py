"""A map whose red is the share of the surrounding light that reaches the surface."""

from vitrail.components.material_features.feature import LIT, MAP_OPTION, MaterialFeature
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.settings import between

_GLSL = """
uniform sampler2D u_occlusion_map;
uniform vec4 u_occlusion_map_uv[3];
uniform float u_occlusion_strength;

void apply_occlusion(inout Surface s, vec4 uvs, float side) {
    float reaching = texture(u_occlusion_map, placed_uv(uvs, u_occlusion_map_uv)).r;
    s.occlusion = mix(1.0, reaching, u_occlusion_strength);
}
"""

FEATURE = MaterialFeature(
    shadings=LIT,
    options={"occlusion_map": MAP_OPTION, "occlusion_strength": (1.0, between(0, 1))},
    maps={"occlusion_map": "data"},
    glsl=Snippet("occlusion", _GLSL),
    uniforms=lambda material: {"u_occlusion_strength": material.occlusion_strength},
)
