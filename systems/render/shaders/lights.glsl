// The lights that reach a point. `#include <lights>` gives users LightSample, sun_count, light_count and get_light.
#define VT_MAX_SUNS 4
#define VT_MAX_LIGHTS 12
#ifndef VT_SUNS
#define VT_SUNS 0
#endif

// Three to a light, directional ones first: position and range; colour and cone scale;
// the way to the light and cone offset.
uniform vec4 u_lights[3 * VT_MAX_LIGHTS];
uniform bool u_receive_shadows = true;
#ifdef VT_LOCAL_LIGHTS
uniform int u_local_lights;
#else
#define u_local_lights 0
#endif

#include "shadows.glsl"

struct LightSample {
    vec3 direction;  // to the light
    vec3 color;      // with its intensity and falloff
    vec3 shadow;     // white where nothing is in the way
};

LightSample local_sample(vec3 position, vec4 place, vec4 color, vec4 aim) {
    vec3 offset = place.xyz - position;
    float squared = max(dot(offset, offset), 1e-6);
    vec3 to_light = offset * inversesqrt(squared);
    float ratio = squared / (place.w * place.w);
    float cone = clamp(dot(to_light, aim.xyz) * color.w + aim.w, 0.0, 1.0);
    return LightSample(to_light, color.rgb * (max(1.0 - ratio * ratio, 0.0) * cone * cone / squared), vec3(1.0));
}

LightSample sun_sample(int slot) {
    return LightSample(u_lights[3 * slot + 2].xyz, u_lights[3 * slot + 1].rgb, vec3(1.0));
}

LightSample slot_sample(int slot, vec3 position) {
    return local_sample(position, u_lights[3 * slot], u_lights[3 * slot + 1], u_lights[3 * slot + 2]);
}

#ifdef VT_CLUSTERS
uniform sampler2D u_cluster_lights;
uniform sampler2D u_cluster_lists;
uniform int u_cluster_count;  // of the lights
uniform ivec3 u_cluster_grid;
uniform vec2 u_cluster_depth;  // where the first slice starts, and how deep they all are

// Where the list of the point's cell starts and ends.
ivec2 cluster_entries(vec3 position) {
    vec3 seen = (u_view * vec4(position, 1.0)).xyz;
    vec3 fraction = vec3(eye_to_uv(seen), sqrt(max(-seen.z - u_cluster_depth.x, 0.0) / u_cluster_depth.y));
    ivec3 at = clamp(ivec3(fraction * vec3(u_cluster_grid)), ivec3(0), u_cluster_grid - 1);
    int cell = (at.z * u_cluster_grid.y + at.y) * u_cluster_grid.x + at.x;
    return ivec2(table_row(u_cluster_lists, cell).r, table_row(u_cluster_lists, cell + 1).r);
}

LightSample clustered_sample(int light, vec3 position) {
    int row = 3 * light;
#ifdef VT_CLUSTER_CONES
    vec4 aim = table_row(u_cluster_lights, row + 2);
#else
    vec4 aim = vec4(0.0, 0.0, 0.0, 1.0);
#endif
    return local_sample(position, table_row(u_cluster_lights, row), table_row(u_cluster_lights, row + 1), aim);
}

LightSample cluster_sample(int entry, vec3 position) {
    return clustered_sample(int(table_row(u_cluster_lists, entry).r), position);
}
#endif

// How many directional lights there are. They come first, from the brightest.
int sun_count() {
    return VT_SUNS;
}

int light_count(vec3 position) {
#ifdef VT_CLUSTERS
    ivec2 entries = cluster_entries(position);
    return VT_SUNS + u_local_lights + entries.y - entries.x;
#else
    return VT_SUNS + u_local_lights;
#endif
}

// `normal` is that of the surface at the point, which keeps it from shadowing itself. It is zero in mid-air.
LightSample get_light(int index, vec3 position, vec3 normal) {
    LightSample light = LightSample(vec3(0.0, 1.0, 0.0), vec3(0.0), vec3(1.0));
    int local = index - VT_SUNS;
    if (index >= 0 && local < 0) {
        light = sun_sample(index);
#ifdef VT_SHADOWS
        if (u_receive_shadows) light.shadow = directional_shadow(index, position, normal);
#endif
    } else if (local >= 0 && local < u_local_lights) {
        light = slot_sample(VT_MAX_SUNS + local, position);
#ifdef VT_LOCAL_SHADOWS
        if (u_receive_shadows && light.color != vec3(0.0)) light.shadow = local_shadow(VT_MAX_SUNS + local, position, normal);
#endif
    }
#ifdef VT_CLUSTERS
    ivec2 entries = cluster_entries(position);
    int entry = entries.x + local - u_local_lights;
    if (entry >= entries.x && entry < entries.y) light = cluster_sample(entry, position);
#endif
    return light;
}

// Only lights that every pixel has can cast shadows, so neighbouring pixels are in step for the derivatives.
LightSample get_light(int index, vec3 position) {
#ifdef FRAGMENT
    return get_light(index, position, unit_or_zero(cross(dFdx(position), dFdy(position))));
#else
    return get_light(index, position, vec3(0.0));
#endif
}
