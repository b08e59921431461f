"""Gives a rough surface back the direct light that meets several of its facets, which glTF drops."""

from vitrail.components.material_features.feature import MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet

_GLSL = """
// The lobe keeps its shape, and grows by what it lost. Each further facet tints the light again (Turquin).
void reflectance_multiple_scattering(inout Reflectance r, Surface s) {
    vec2 albedo = specular_albedo(s.normal, s.to_eye, s.roughness);
    r.rebound = 1.0 / (albedo.x + albedo.y) - 1.0;
}
"""

FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={"multiple_scattering": (False, checks.flag)},
    glsl=Snippet("multiple_scattering", _GLSL),
    is_used=lambda material: material.multiple_scattering,
)
