"""Light that a surface gives off, whatever falls on it."""

from vitrail.components.material_features.feature import LIT, MaterialFeature
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.math.color import Color, linear_color, parse_color
from vitrail.framework.reflection.fields import Range

_GLSL = """
uniform vec3 u_emission;

void apply_emission(inout Surface s, vec4 uvs, float side) {
    s.emission = u_emission * emissive_map(uvs).rgb;
}
"""

FEATURE = MaterialFeature(
    shadings=("unlit", *LIT),
    options={"emissive": (Color("black"), parse_color), "emissive_strength": (1.0, Range(0))},
    maps={"emissive_map": "plain"},
    glsl=Snippet("emission", _GLSL),
    uniforms=lambda material: {
        "u_emission": [part * material.emissive_strength for part in linear_color(material.emissive)[:3]]
    },
    # It costs one uniform, where a variant without it would stall the first frame in which something glows.
    is_used=lambda material: True,
    # Or a map would be multiplied by black.
    implied=lambda given: {} if given.get("emissive_map") is None else {"emissive": Color("white")},
)
