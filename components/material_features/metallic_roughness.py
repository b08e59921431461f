"""A map whose green multiplies `roughness` and whose blue multiplies `metallic`, as glTF has it."""

from vitrail.components.material_features.feature import MaterialFeature
from vitrail.framework.graphics.state import Snippet

_GLSL = """
void apply_metallic_roughness(inout Surface s, vec4 uvs, float side) {
    vec4 texel = metallic_roughness_map(uvs);
    s.roughness *= texel.g;
    s.metallic *= texel.b;
}
"""

FEATURE = MaterialFeature(
    shadings=("pbr",),
    maps={"metallic_roughness_map": "data"},
    glsl=Snippet("metallic_roughness", _GLSL),
)
