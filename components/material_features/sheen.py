"""The pale rim of velvet and other cloth, as KHR_materials_sheen has it."""

import functools
from typing import Any

import numpy as np

from vitrail.components.material_features.feature import SHARE_OPTION, MaterialFeature
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color, linear_color, parse_color

_GLSL = """
uniform vec4 u_sheen;  // its colour and its roughness
uniform sampler2D u_sheen_albedo;
vec4 vt_sheen;

void apply_sheen(inout Surface s, vec4 uvs, float side) {
    vt_sheen = u_sheen * vec4(sheen_color_map(uvs).rgb, sheen_roughness_map(uvs).a);
}

// What the fibres send back of an even light. The base gets the rest.
vec3 sheen_albedo(Surface s) {
    vec2 at = vec2(seen_cosine(s.normal, s.to_eye), vt_sheen.a);
    return vt_sheen.rgb * textureLod(u_sheen_albedo, at, 0.0).r;
}

// Conty and Kulla's spread of fibres, with the masking of Ashikhmin and Premoze.
void direct_sheen(inout vec3 light, Surface s, vec3 to_light) {
    float lit = max(dot(s.normal, to_light), 0.0), seen = seen_cosine(s.normal, s.to_eye);
    float power = 1.0 / max(vt_sheen.a * vt_sheen.a, 0.005);
    float sine = clamp(length(cross(s.normal, unit_or_zero(to_light + s.to_eye))), 1e-6, 1.0);
    float fibres = (2.0 + power) * pow(sine, power) / (8.0 * (lit + seen - lit * seen));
    light = light * (1.0 - largest(sheen_albedo(s))) + vt_sheen.rgb * fibres * lit;
}

void surrounding_sheen(inout vec3 light, Surface s, vec3 diffuse) {
    light = light * (1.0 - largest(sheen_albedo(s))) + sheen_albedo(s) * diffuse;
}
"""


@functools.cache
def _albedo() -> Texture:
    """`direct_sheen` summed over the sky. The cosine of the view runs across, and roughness down."""
    steps = (np.arange(32, dtype=np.float32) + 0.5) / 32
    power, seen = 1 / np.maximum(steps**2, 0.005)[:, None, None, None], steps[:, None, None]
    lit, around = steps[:, None], np.cos(np.pi * steps)
    aligned = lit * seen + np.sqrt((1 - lit**2) * (1 - seen**2)) * around
    sine = np.sqrt((1 - (lit + seen) ** 2 / (2 + 2 * aligned)).clip(0))
    fibres = (2 + power) * sine**power / (8 * (lit + seen - lit * seen))
    return Texture((2 * fibres * lit).mean(axis=(2, 3)).clip(0, 1), srgb=False, name="sheen albedo")


def _uniforms(material: Any) -> dict[str, Any]:
    color = linear_color(material.sheen_color)[:3]
    return {"u_sheen": (*color, material.sheen_roughness), "u_sheen_albedo": _albedo()}


FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={"sheen_color": (Color("black"), parse_color), "sheen_roughness": SHARE_OPTION},
    maps={"sheen_color_map": "plain", "sheen_roughness_map": "data"},
    glsl=Snippet("sheen", _GLSL),
    uniforms=_uniforms,
    is_used=lambda material: any(material.sheen_color[:3]),
    implied=lambda given: (
        ({"sheen_color": Color("white")} if given.get("sheen_color_map") else {})
        | ({"sheen_roughness": 1.0} if given.get("sheen_roughness_map") else {})
    ),
)
