// The light that comes from everywhere: an even one or the sky's, or with VT_BOUNCE_LIGHT what probes saw.
uniform vec3 u_ambient;

#include "panorama.glsl"

struct Surroundings {
    vec3 diffuse;   // the mean around the normal
    vec3 mirrored;  // and around the direction of reflection
};

Surroundings open_sky(vec3 normal, vec3 way, float roughness) {
#ifdef VT_SKY_LIGHT
    return Surroundings(diffuse_sky(normal), mirrored_sky(way, roughness));
#else
    return Surroundings(u_ambient, u_ambient);
#endif
}

#ifdef VT_BOUNCE_LIGHT
#include "probes.glsl"
#endif

Surroundings surroundings(vec3 position, vec3 normal, vec3 reflection, float roughness) {
    vec3 way = normalize(mix(reflection, normal, pow(roughness, 4.0)));  // a rough lobe leans to the normal
#ifdef VT_BOUNCE_LIGHT
    return probed_surroundings(position, normal, way, roughness);
#else
    return open_sky(normal, way, roughness);
#endif
}

// What a white matt surface shows of it. `#include <surroundings>` gives users this.
vec3 surrounding_light(vec3 position, vec3 normal) {
#ifdef VT_BOUNCE_LIGHT
    return probed_diffuse(position, normal);
#else
    return open_sky(normal, normal, 1.0).diffuse;
#endif
}
