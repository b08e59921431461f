"""A layer of varnish over all the rest, as KHR_materials_clearcoat has it."""

from vitrail.components.material_features.feature import SHARE_OPTION, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet

_GLSL = """
uniform vec3 u_clearcoat;  // its share, its roughness and the scale of its normal map
vec3 vt_coat_normal;
vec2 vt_coat;              // the share of the light that it mirrors, and its roughness

// It lies on the mesh, and fills in the bumps of the base's normal map.
void apply_clearcoat(inout Surface s, vec4 uvs, float side) {
    Surface coat = s;
    coat.normal = unit_or_zero(v_normal) * side;
#ifdef VT_CLEARCOAT_NORMAL_MAP
    vec2 uv = placed_uv(uvs, u_clearcoat_normal_map_uv);
    coat.normal = mapped_normal(coat, uv, side, clearcoat_normal_map(uvs), u_clearcoat.z);
#endif
    vt_coat_normal = coat.normal;
    vt_coat = u_clearcoat.xy * vec2(clearcoat_map(uvs).r, clearcoat_roughness_map(uvs).g);
    vt_coat.x *= mix(VT_DIELECTRIC, 1.0, schlick(seen_cosine(coat.normal, s.to_eye)));
    vt_coat.y = max(vt_coat.y, sqrt(1.6 * bend_of(coat.normal)));
}

void direct_clearcoat(inout vec3 light, Surface s, vec3 to_light) {
    float mirror = ggx(vt_coat_normal, s.to_eye, to_light, vt_coat.y);
    light = mix(light, vec3(mirror * max(dot(vt_coat_normal, to_light), 0.0)), vt_coat.x);
}

void surrounding_clearcoat(inout vec3 light, Surface s, vec3 diffuse) {
    vec3 way = reflect(-s.to_eye, vt_coat_normal);
    light = mix(light, surroundings(s.position, vt_coat_normal, way, vt_coat.y).mirrored, vt_coat.x);
}

void covered_clearcoat(inout vec3 light) {
    light *= 1.0 - vt_coat.x;
}
"""

FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={
        "clearcoat": SHARE_OPTION,
        "clearcoat_roughness": SHARE_OPTION,
        "clearcoat_normal_scale": (1.0, checks.number),
    },
    maps={"clearcoat_map": "data", "clearcoat_roughness_map": "data", "clearcoat_normal_map": "data"},
    glsl=Snippet("clearcoat", _GLSL),
    uniforms=lambda material: {
        "u_clearcoat": (material.clearcoat, material.clearcoat_roughness, material.clearcoat_normal_scale)
    },
    is_used=lambda material: material.clearcoat > 0,
    implied=lambda given: {
        name: 1.0 for name in ("clearcoat", "clearcoat_roughness") if given.get(f"{name}_map")
    },
    needs_tangents=True,
)
