// The parts of PBR shading that material features build on.
#define VT_DIELECTRIC 0.04
#define VT_SMOOTHEST 0.03  // a perfect mirror would show a point light in no pixel at all

uniform sampler2D u_specular_albedo;  // see systems/render/extract/sky.py

struct Reflectance {  // of the base layer
    vec3 dielectric;  // what the part that is no metal mirrors head on,
    float at_rim;     // and at a grazing angle
    vec3 diffuse;     // of what enters that part, what it scatters,
    vec3 passing;     // and what it lets through
    vec3 metal;       // what the rest mirrors head on
    float rebound;    // how much more direct light would leave white facets if it could meet several
    vec3 normal;      // in which the surroundings are mirrored
};

float largest(vec3 v) {
    return max(max(v.x, v.y), v.z);
}

float schlick(float cosine) {
    return pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

float seen_cosine(vec3 normal, vec3 to_eye) {
    return clamp(abs(dot(normal, to_eye)), 1e-4, 1.0);
}

float ggx_alpha(float roughness) {
    return max(roughness, VT_SMOOTHEST) * max(roughness, VT_SMOOTHEST);
}

// The BRDF of white facets times π, since a light of intensity 1 fully lights a white surface.
float ggx(vec3 normal, vec3 to_eye, vec3 to_light, float roughness) {
    float lit = max(dot(normal, to_light), 0.0), seen = seen_cosine(normal, to_eye);
    float a2 = ggx_alpha(roughness) * ggx_alpha(roughness);
    // The sine comes from a cross product, since one minus the cosine has no digits left in a highlight.
    vec3 halfway = unit_or_zero(to_light + to_eye), sine = cross(normal, halfway);
    float cosine = dot(normal, halfway), spread = dot(sine, sine) + cosine * cosine * a2;
    float masking = lit * sqrt(mix(seen * seen, 1.0, a2)) + seen * sqrt(mix(lit * lit, 1.0, a2));
    return a2 / max(spread * spread, 1e-30) * 0.5 / masking;
}

// The lobe mirrors x times its reflectance head on, and y times that at the rim, of an even light.
vec2 specular_albedo(vec3 normal, vec3 to_eye, float roughness) {
    return textureLod(u_specular_albedo, vec2(seen_cosine(normal, to_eye), (roughness * 31.0 + 0.5) / 32.0), 0.0).xy;
}
