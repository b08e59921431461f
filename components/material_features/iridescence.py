"""A film as thin as a wave of light, like a soap bubble's, as KHR_materials_iridescence has it."""

from typing import Any

from vitrail.components.material_features.feature import SHARE_OPTION, MaterialFeature
from vitrail.framework import checks
from vitrail.framework.graphics.state import Snippet
from vitrail.framework.reflection.fields import Range

_GLSL = """
uniform vec4 u_iridescence;  // its share, its index of refraction, and its least and greatest thickness
vec2 vt_film;                // its share and its thickness here

void apply_iridescence(inout Surface s, vec4 uvs, float side) {
    float thickness = mix(u_iridescence.z, u_iridescence.w, iridescence_thickness_map(uvs).g);
    vt_film = vec2(u_iridescence.x * iridescence_map(uvs).r, thickness);
}

// Airy's sum of the waves that leave the film after 0, 1, 2 ... trips through it. As Belcour and Barla show,
// averaging over a band of wavelengths damps each term by the band's Fourier transform. Red, green and blue
// are each taken as one Gaussian band.
vec3 film_reflectance(vec3 base, float seen) {
    float ior = mix(1.0, u_iridescence.y, smoothstep(0.0, 0.03, vt_film.y));
    float inside = sqrt(max(1.0 - (1.0 - seen * seen) / (ior * ior), 0.0));
    vec3 root = sqrt(clamp(base, 0.0, 0.9999)), base_ior = (1.0 + root) / (1.0 - root);
    vec3 step_down = (base_ior - ior) / (base_ior + ior);
    float step_in = (ior - 1.0) / (ior + 1.0), top = mix(step_in * step_in, 1.0, schlick(seen));
    vec3 bottom = mix(step_down * step_down, vec3(1.0), schlick(inside));
    vec3 round_trip = clamp(top * bottom, 1e-12, 0.9999);
    vec3 returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);

    float path = 2.0 * ior * vt_film.y * inside;
    // A wave that is mirrored by something of a higher index is turned by half its length.
    vec3 turns = path / vec3(612.0, 545.0, 455.0) + 0.5 * vec3(greaterThan(base_ior, vec3(ior)));
    vec3 blur = path * vec3(4.2e-4, 5.2e-4, 5.0e-4), total = top + returned, term = returned - (1.0 - top);
    for (float trips = 1.0; trips <= 2.0; trips++) {
        term *= sqrt(round_trip);
        total += 2.0 * term * cos(radians(360.0) * trips * turns) * exp(-0.5 * trips * trips * blur * blur);
    }
    return clamp(total, 0.0, 1.0);
}

// Each becomes the reflectance head on that gives the film's at the angle of view.
void reflectance_iridescence(inout Reflectance r, Surface s) {
    float seen = seen_cosine(s.normal, s.to_eye), rim = min(schlick(seen), 0.9999);
    vec3 dielectric = max(film_reflectance(r.dielectric, seen) - rim, 0.0) / (1.0 - rim);
    vec3 metal = max(film_reflectance(r.metal, seen) - rim, 0.0) / (1.0 - rim);
    r.dielectric = mix(r.dielectric, dielectric, vt_film.x);
    r.metal = mix(r.metal, metal, vt_film.x);
    r.at_rim = mix(r.at_rim, 1.0, vt_film.x);
}
"""


def _range(name: str, value: Any) -> tuple[float, ...]:
    pair = value if isinstance(value, tuple | list) else (value, value)
    return tuple(checks.number(name, each, 0, 1e6) for each in checks.numbers(name, pair, 2))


FEATURE = MaterialFeature(
    shadings=("pbr",),
    options={
        "iridescence": SHARE_OPTION,
        "iridescence_ior": (1.3, Range(1, 1e6)),
        "iridescence_thickness": ((100.0, 400.0), _range),
    },
    maps={"iridescence_map": "data", "iridescence_thickness_map": "data"},
    glsl=Snippet("iridescence", _GLSL),
    uniforms=lambda material: {
        "u_iridescence": (material.iridescence, material.iridescence_ior, *material.iridescence_thickness)
    },
    is_used=lambda material: material.iridescence > 0,
    implied=lambda given: {"iridescence": 1.0} if given.get("iridescence_map") else {},
)
