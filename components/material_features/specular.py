"""How much a surface that is no metal mirrors, as KHR_materials_ior and KHR_materials_specular have it."""

from typing import Any

from vitrail.components.material_features.feature import MaterialFeature
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.math.color import Color, linear_color, parse_color
from vitrail.framework.reflection.fields import Range

_GLSL = """
uniform vec4 u_specular;  // what it mirrors head on, and a factor for every angle
uniform float u_ior_reflectance;
vec4 vt_specular;

void apply_specular(inout Surface s, vec4 uvs, float side) {
    vt_specular = u_specular * vec4(specular_color_map(uvs).rgb, specular_map(uvs).a);
}

void reflectance_specular(inout Reflectance r, Surface s) {
    r.dielectric = min(u_ior_reflectance * vt_specular.rgb, 1.0) * vt_specular.a;
    r.at_rim = vt_specular.a;
}
"""


def _uniforms(material: Any) -> dict[str, Any]:
    head_on = ((material.ior - 1) / (material.ior + 1)) ** 2
    return {
        "u_specular": (*linear_color(material.specular_color)[:3], material.specular),
        "u_ior_reflectance": head_on * material.specular_color_strength,
    }


def _is_used(material: Any) -> bool:
    has_map = not material.maps.keys().isdisjoint(FEATURE.maps)
    return has_map or any(getattr(material, name) != usual for name, (usual, _) in FEATURE.options.items())


FEATURE: MaterialFeature = MaterialFeature(
    shadings=("pbr",),
    options={
        "ior": (1.5, Range(1, 1e6)),
        "specular": (1.0, Range(0, 1)),
        "specular_color": (Color("white"), parse_color),
        "specular_color_strength": (1.0, Range(0)),
    },
    maps={"specular_map": "data", "specular_color_map": "plain"},
    glsl=Snippet("specular", _GLSL),
    uniforms=_uniforms,
    is_used=_is_used,
)
