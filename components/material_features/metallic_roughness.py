"""A map whose green multiplies `roughness` and whose blue multiplies `metallic`, as glTF has it."""

from vitrail.components.material_features.feature import MAP_OPTION, MaterialFeature
from vitrail.framework.graphics.state import Snippet

_GLSL = """
uniform sampler2D u_metallic_roughness_map;
uniform vec4 u_metallic_roughness_map_uv[3];

void apply_metallic_roughness(inout Surface s, vec4 uvs, float side) {
    vec4 texel = texture(u_metallic_roughness_map, placed_uv(uvs, u_metallic_roughness_map_uv));
    s.roughness *= texel.g;
    s.metallic *= texel.b;
}
"""

FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={"metallic_roughness_map": MAP_OPTION},
    maps={"metallic_roughness_map": "data"},
    glsl=Snippet("metallic_roughness", _GLSL),
)
