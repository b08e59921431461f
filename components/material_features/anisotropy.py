"""Highlights that are drawn out one way, like brushed metal's, as KHR_materials_anisotropy has them."""

import math
from typing import Any

from vitrail.components.material_features.feature import SHARE_OPTION, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet

_GLSL = """
uniform vec3 u_anisotropy;  // the cosine and the sine of its turn, and its strength
vec4 vt_stretch;            // the way in the world that highlights are drawn out, and how much

void apply_anisotropy(inout Surface s, vec4 uvs, float side) {
    vec3 texel = vec3(1.0, 0.0, 1.0);
    vec2 uv = uvs.xy;
#ifdef VT_ANISOTROPY_MAP
    texel = anisotropy_map(uvs).rgb * vec3(2.0, 2.0, 1.0) - vec3(1.0, 1.0, 0.0);
    uv = placed_uv(uvs, u_anisotropy_map_uv);
#endif
    vec2 way = mat2(u_anisotropy.xy, -u_anisotropy.y, u_anisotropy.x) * texel.xy;
    vt_stretch = vec4(unit_or_zero(tangent_frame(s, uv, side) * way), u_anisotropy.z * texel.z);
}

// GGX with a roughness for each of two axes. A mesh that has no UVs gives no axes, and stays as it is.
void highlight_anisotropy(inout float mirror, Surface s, vec3 to_light) {
    vec3 across = unit_or_zero(cross(s.normal, vt_stretch.xyz));
    if (across == vec3(0.0)) return;
    mat3 frame = mat3(cross(across, s.normal), across, s.normal);
    float narrow = ggx_alpha(s.roughness);
    vec3 alphas = vec3(mix(narrow, 1.0, vt_stretch.w * vt_stretch.w), narrow, 1.0);
    vec3 light = to_light * frame, eye = s.to_eye * frame, facet = unit_or_zero(light + eye) / alphas;
    float masking = max(light.z, 0.0) * length(eye * alphas) + max(abs(eye.z), 1e-4) * length(light * alphas);
    mirror = 0.5 / max(alphas.x * alphas.y * dot(facet, facet) * dot(facet, facet) * masking, 1e-30);
}

// The surroundings are read once, so the normal leans to where the grooves would mirror them (McAuley).
void reflectance_anisotropy(inout Reflectance r, Surface s) {
    vec3 groove = cross(s.normal, vt_stretch.xyz);
    float kept = 1.0 - vt_stretch.w * (1.0 - s.roughness);
    r.normal = normalize(mix(cross(cross(groove, s.to_eye), groove), r.normal, max(pow(kept, 4.0), 1e-4)));
}
"""


def _uniforms(material: Any) -> dict[str, Any]:
    turn = math.radians(material.anisotropy_rotation)
    return {"u_anisotropy": (math.cos(turn), math.sin(turn), material.anisotropy)}


FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={"anisotropy": SHARE_OPTION, "anisotropy_rotation": (0.0, checks.number)},
    maps={"anisotropy_map": "data"},
    glsl=Snippet("anisotropy", _GLSL),
    uniforms=_uniforms,
    is_used=lambda material: material.anisotropy > 0,
    implied=lambda given: {"anisotropy": 1.0} if given.get("anisotropy_map") else {},
    needs_tangents=True,
)
