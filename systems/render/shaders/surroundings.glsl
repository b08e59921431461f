// The light that comes from everywhere: an even one or the sky's, or with VT_BOUNCE_LIGHT what probes saw.
uniform vec3 u_ambient;

#include "panorama.glsl"

struct Surroundings {
    vec3 diffuse;   // the mean around the normal
    vec3 mirrored;  // and around the direction of reflection
};

vec3 mirrored_open_sky(vec3 way, float roughness) {
#ifdef VT_SKY_LIGHT
    return mirrored_sky(way, roughness);
#else
    return u_ambient;
#endif
}

#ifdef VT_BOUNCE_LIGHT
#include "probes.glsl"

uniform mat3 u_sky_faces[2];  // the open sky's light on +X, +Y and +Z, and on their opposites

// Most pixels need none of the sky, yet all would pay for looking it up. So it too is read as a probe is.
vec3 with_open_sky(vec4 probed, vec3 normal) {
    return probed.rgb + probed.a * (u_sky_faces[0] * (normal * max(normal, 0.0)) + u_sky_faces[1] * (normal * min(normal, 0.0)));
}
#endif

// What a white matt surface shows of it. `#include <surroundings>` gives users this.
vec3 surrounding_light(vec3 position, vec3 normal) {
#ifdef VT_BOUNCE_LIGHT
    return with_open_sky(probed_diffuse(position, unit_or_zero(normal)), unit_or_zero(normal));
#elif defined(VT_SKY_LIGHT)
    return diffuse_sky(normal);
#else
    return u_ambient;
#endif
}

Surroundings surroundings(vec3 position, vec3 normal, vec3 reflection, float roughness) {
    vec3 way = normalize(mix(reflection, normal, pow(roughness, 4.0)));  // a rough lobe leans to the normal
#ifdef VT_BOUNCE_LIGHT
    vec4 mirrored, diffuse = probed_diffuse_and_mirrored(position, normal, way, roughness, mirrored);
    return Surroundings(with_open_sky(diffuse, normal), mirrored.rgb + mirrored.a * mirrored_open_sky(way, roughness));
#else
    return Surroundings(surrounding_light(position, normal), mirrored_open_sky(way, roughness));
#endif
}
