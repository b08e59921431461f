"""A map that tilts the normal, with red to the right and green up, as glTF has it."""

from vitrail.components.material_features.feature import LIT, MAP_OPTION, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet

_GLSL = """
uniform sampler2D u_normal_map;
uniform vec4 u_normal_map_uv[3];
uniform float u_normal_scale;

// The ways in which a normal map's red and green lean, on the side that `s.normal` points to.
mat2x3 tangent_frame(Surface s, vec2 uv, float side) {
#ifdef VT_TANGENTS
    vec3 right = unit_or_zero(v_tangent.xyz - s.normal * dot(s.normal, v_tangent.xyz));
    return mat2x3(right * side, cross(s.normal, right) * (v_tangent.w < 0.0 ? -1.0 : 1.0));
#else
    // Solved from how position and UV change across the screen, so it follows any deformation.
    vec2 across = dFdx(uv), down = dFdy(uv);
    mat2x3 steps = mat2x3(dFdx(s.position), dFdy(s.position)) * sign(across.x * down.y - across.y * down.x);
    vec3 along_u = unit_or_zero(steps * vec2(down.y, -across.y));
    vec3 along_v = unit_or_zero(steps * vec2(-down.x, across.x));
    vec3 right = unit_or_zero(along_u - s.normal * dot(s.normal, along_u)), up = cross(s.normal, right);
    return mat2x3(right, dot(up, along_v) > 0.0 ? -up : up) * side;
#endif
}

// `side` is -1 on a back face, whose normal has been flipped already.
void apply_normal_map(inout Surface s, vec4 uvs, float side) {
    vec2 uv = placed_uv(uvs, u_normal_map_uv);
    vec3 lean = texture(u_normal_map, uv).xyz * 2.0 - 1.0;
    vec3 sideways = tangent_frame(s, uv, side) * (lean.xy * u_normal_scale);
    s.normal = unit_or_zero(sideways + s.normal * max(lean.z, 1e-3));
}
"""

FEATURE = MaterialFeature(
    shadings=LIT,
    options={"normal_map": MAP_OPTION, "normal_scale": (1.0, checks.number)},
    maps={"normal_map": "data"},
    glsl=Snippet("normal_map", _GLSL),
    uniforms=lambda material: {"u_normal_scale": material.normal_scale},
)
