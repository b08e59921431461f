"""Glass, as KHR_materials_transmission, _volume and _dispersion have it.

Thin smooth glass only dims what is behind it, which blending does exactly. Glass that bends or blurs light
reads a copy of the picture so far: see systems/render/record/backdrop.py.
"""

import math
from collections.abc import Mapping
from typing import Any

from vitrail.components.material_features.feature import SHARE_OPTION, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.math.color import Color, linear_color, parse_color
from vitrail.framework.reflection.fields import Range

_GLSL = """
uniform vec4 u_glass;       // its transmission, thickness, index of refraction, and half that index's spread
uniform vec3 u_absorption;  // for each metre
uniform sampler2D u_backdrop, u_backdrop_depth;
vec2 vt_glass;              // its transmission here, and its thickness in metres

void apply_transmission(inout Surface s, vec4 uvs, float side) {
    vt_glass = u_glass.xy * vec2(transmission_map(uvs).r, thickness_map(uvs).g * v_stretch);
}

vec3 glass_tint(Surface s) {
    return vt_glass.x * min(s.color.rgb, 1.0) * exp(-u_absorption * vt_glass.y);
}

// Facets turn light that passes through them less as the index falls to that of air.
float glass_roughness(Surface s) {
    return s.roughness * sqrt(clamp(2.0 * u_glass.z - 2.0, 0.0, 1.0));
}

void reflectance_transmission(inout Reflectance r, Surface s) {
    r.diffuse *= 1.0 - vt_glass.x;
    r.passing = glass_tint(s);
}

// A light behind frosted glass makes it glow. Through clear glass it is as invisible as it is in the open.
void direct_transmission(inout vec3 light, Surface s, vec3 to_light) {
    float rough = glass_roughness(s), lit = max(-dot(s.normal, to_light), 0.0) * smoothstep(0.0, 0.1, rough);
    float lobe = ggx(s.normal, s.to_eye, reflect(to_light, s.normal), rough);
    light += glass_tint(s) * ((1.0 - VT_DIELECTRIC) * (1.0 - s.metallic) * lit * lobe);
}

vec3 backdrop_color(Surface s, float ior) {
    vec3 leaving = s.position + refract(-s.to_eye, s.normal, 1.0 / ior) * vt_glass.y;
    vec2 uv = eye_to_uv((u_view * vec4(leaving, 1.0)).xyz);
    // The picture also has what stands before the glass, which must not show in it.
    float nearest = vt_flipped(gl_FragCoord.z);
    vec2 bent = uv;
    bool is_hidden;
    float back = 1.0 / 32.0;
    do {  // towards this pixel, ever faster, until it is clear of that
        is_hidden = any(lessThan(textureGather(u_backdrop_depth, uv), vec4(nearest)));
        back *= 2.0;
        if (is_hidden) uv = mix(bent, s.screen_uv, back);
    } while (is_hidden && back < 1.0);
#ifdef VT_FROSTED
    float rough = glass_roughness(s), lens = camera_is_perspective() ? abs(u_projection[1][1]) : 2.0;
    float radius = 0.2 * rough * rough * lens * u_viewport.w;
    vec4 sum = vec4(textureLod(u_backdrop, uv, log2(max(radius, 1.0))).rgb, 1.0) * 1e-3;
    for (int n = 0; n < 12; n++) {
        vec2 at = uv + spiral_point(n, 12) * radius / u_viewport.zw;
        float is_behind = step(nearest, textureLod(u_backdrop_depth, at, 0.0).r);
        sum += is_behind * vec4(textureLod(u_backdrop, at, log2(max(0.5 * radius, 1.0))).rgb, 1.0);
    }
    return sum.rgb / sum.a;
#else
    return textureLod(u_backdrop, uv, 0.0).rgb;
#endif
}

void behind_transmission(inout vec3 light, Surface s) {
    light = backdrop_color(s, u_glass.z);
#ifdef VT_DISPERSION
    light.r = backdrop_color(s, max(u_glass.z - u_glass.w, 1.0)).r;
    light.b = backdrop_color(s, u_glass.z + u_glass.w).b;
#endif
}
"""


def is_frosted(material: Any) -> bool:
    """A shader may make a smooth material rough."""
    return bool(material.roughness > 0.05 or material.shader) and material.ior > 1


def refracts(material: Any) -> bool:
    """Whether it is glass that bends or blurs what is behind it."""
    return material.is_glass and (is_frosted(material) or material.thickness * (material.ior - 1) > 0)


def _uniforms(material: Any) -> dict[str, Any]:
    # Dispersion is 20 over Abbe's number, which is the index less 1, over its spread from red to blue.
    spread = (material.ior - 1) * material.dispersion / 40
    left, distance = linear_color(material.attenuation_color)[:3], material.attenuation_distance or math.inf
    return {
        "u_glass": (material.transmission, material.thickness, material.ior, spread),
        "u_absorption": [-math.log(max(part, 1e-30)) / distance for part in left],
    }


def _distance(name: str, value: Any) -> float | None:
    is_endless = value is None or (isinstance(value, float) and value == math.inf)
    return None if is_endless else max(checks.positive(name, value), 1e-30)


def _implied(given: Mapping[str, Any]) -> dict[str, Any]:
    """Glass is sorted, and casts shadows, as things that blend do."""
    if not (transmission := given.get("transmission", 1.0 if given.get("transmission_map") else 0.0)):
        return {}
    if given.get("blend") or given.get("alpha") not in (None, "opaque", "clip", "blend"):
        raise ArgumentError('Glass has a blending of its own, so alpha must be "opaque", "clip" or "blend".')
    thickness = given.get("thickness", 1.0 if given.get("thickness_map") else 0.0)
    implied = {"transmission": transmission, "thickness": thickness, "depth_write": thickness > 0}
    return implied | {"blend": ("src_alpha", "one_minus_src_alpha")}


FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={
        "transmission": SHARE_OPTION,
        "thickness": (0.0, Range(0, 1e9)),
        "attenuation_color": (Color("white"), parse_color),
        "attenuation_distance": (None, _distance),
        "dispersion": (0.0, Range(0, 1e3)),
    },
    maps={"transmission_map": "data", "thickness_map": "data"},
    glsl=Snippet("transmission", _GLSL),
    uniforms=_uniforms,
    is_used=lambda material: material.transmission > 0,
    implied=_implied,
    keywords=lambda material: [
        "VT_GLASS",
        *["VT_FROSTED"] * is_frosted(material),
        *["VT_DISPERSION"] * (material.dispersion * material.thickness > 0),
    ],
)
