// All lighting, for the forward passes and for deferred alike.
#define VT_MAX_SUNS 4
#define VT_MAX_LIGHTS 12

uniform vec3 u_ambient;
// Three to a light, directional ones first: position and range; colour and cone scale;
// the way to the light and cone offset.
uniform vec4 u_lights[3 * VT_MAX_LIGHTS];
uniform int u_local_lights;

#include "shadows.glsl"
#include "panorama.glsl"
#ifdef VT_WITH_PBR
#include "pbr.glsl"
#endif

// What goes to the eye of the light that comes from everywhere.
vec3 surrounding_light(Surface s, int shading) {
#ifdef VT_SKY_LIGHT
    vec3 diffuse = diffuse_sky(s.normal);
#else
    vec3 diffuse = u_ambient;
#endif
#ifdef VT_WITH_PBR
    vec3 mirrored = diffuse;
#ifdef VT_SKY_LIGHT
    // A rough lobe leans from the mirror direction towards the normal.
    mirrored = mirrored_sky(normalize(mix(reflect(-s.to_eye, s.normal), s.normal, pow(s.roughness, 4.0))), s.roughness);
#endif
    if (shading == VT_PBR) return pbr_surroundings(s, mirrored, diffuse);
#endif
    return diffuse * s.color.rgb;
}

// What goes to the eye of white light that arrives from one direction.
vec3 reflected_light(Surface s, int shading, vec3 to_light) {
#ifdef VT_WITH_PBR
    if (shading == VT_PBR) return pbr_direct(s, to_light);
#endif
    float facing = dot(s.normal, to_light);
    float aligned = shading == VT_PHONG ? dot(s.to_eye, reflect(-to_light, s.normal))
                                        : dot(s.normal, normalize(to_light + s.to_eye));
    return facing > 0.0 ? facing * s.color.rgb + s.specular * pow(clamp(aligned, 0.0, 1.0), s.shininess) : vec3(0.0);
}

vec3 local_light(Surface s, int shading, vec4 place, vec4 color, vec4 aim) {
    vec3 offset = place.xyz - s.position;
    float squared = max(dot(offset, offset), 1e-6);
    vec3 to_light = offset * inversesqrt(squared);
    float ratio = squared / (place.w * place.w);
    float cone = clamp(dot(to_light, aim.xyz) * color.w + aim.w, 0.0, 1.0);
    return color.rgb * (max(1.0 - ratio * ratio, 0.0) * cone * cone / squared) * reflected_light(s, shading, to_light);
}

#ifdef VT_CLUSTERS
uniform sampler2D u_cluster_lights;
uniform sampler2D u_cluster_lists;
uniform ivec3 u_cluster_grid;
uniform vec2 u_cluster_depth;  // where the first slice starts, and how deep they all are

vec3 clustered_lights(Surface s, int shading) {
    vec3 seen = (u_view * vec4(s.position, 1.0)).xyz;
    vec3 fraction = vec3(eye_to_uv(seen), sqrt(max(-seen.z - u_cluster_depth.x, 0.0) / u_cluster_depth.y));
    ivec3 at = clamp(ivec3(fraction * vec3(u_cluster_grid)), ivec3(0), u_cluster_grid - 1);
    int cell = (at.z * u_cluster_grid.y + at.y) * u_cluster_grid.x + at.x;
    int end = int(table_row(u_cluster_lists, cell + 1).r);
    vec3 total = vec3(0.0);
    for (int entry = int(table_row(u_cluster_lists, cell).r); entry < end; entry++) {
        int row = 3 * int(table_row(u_cluster_lists, entry).r);
#ifdef VT_CLUSTER_CONES
        vec4 aim = table_row(u_cluster_lights, row + 2);
#else
        vec4 aim = vec4(0.0, 0.0, 0.0, 1.0);
#endif
        total += local_light(s, shading, table_row(u_cluster_lights, row), table_row(u_cluster_lights, row + 1), aim);
    }
    return total;
}
#endif

// `mesh_normal` is the normal before a shader bent it, which is what shadow maps were drawn with.
vec3 lit_color(Surface s, int shading, vec3 mesh_normal, bool receives_shadows) {
    vec3 total = surrounding_light(s, shading) * s.occlusion + s.emission;
    for (int i = 0; i < VT_SUNS; i++) {
        vec3 light = u_lights[3 * i + 1].rgb * reflected_light(s, shading, u_lights[3 * i + 2].xyz);
#ifdef VT_SHADOWS
        if (receives_shadows && light != vec3(0.0)) light *= directional_shadow(i, s.position, mesh_normal);
#endif
        total += light;
    }
#ifdef VT_LOCAL_LIGHTS
    for (int i = VT_MAX_SUNS; i < VT_MAX_SUNS + u_local_lights; i++) {
        vec3 light = local_light(s, shading, u_lights[3 * i], u_lights[3 * i + 1], u_lights[3 * i + 2]);
#ifdef VT_LOCAL_SHADOWS
        if (receives_shadows && light != vec3(0.0)) light *= local_shadow(i, s.position, mesh_normal);
#endif
        total += light;
    }
#endif
#ifdef VT_CLUSTERS
    total += clustered_lights(s, shading);
#endif
    return total;
}
