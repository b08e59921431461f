"""A map whose red is the share of the surrounding light that reaches the surface."""

from vitrail.components.material_features.feature import LIT, MaterialFeature
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.reflection.fields import Range

_GLSL = """
uniform float u_occlusion_strength;

void apply_occlusion(inout Surface s, vec4 uvs, float side) {
    s.occlusion = mix(1.0, occlusion_map(uvs).r, u_occlusion_strength);
}
"""

FEATURE = MaterialFeature(
    shadings=LIT,
    options={"occlusion_strength": (1.0, Range(0, 1))},
    maps={"occlusion_map": "data"},
    glsl=Snippet("occlusion", _GLSL),
    uniforms=lambda material: {"u_occlusion_strength": material.occlusion_strength},
)
