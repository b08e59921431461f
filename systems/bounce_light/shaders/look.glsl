// All that a job's probe sees, as an octahedral map: the light of the scenery and the share that is open sky,
// and one over the distance. The sky is left to lit shaders, which have it far more sharply.
#define VT_TILE ivec2(32, 32)
#define VT_TILE_BY_JOB
#include "tiles.glsl"

#ifdef FRAGMENT
#include "light.glsl"

layout(location = 0) out vec4 vt_out[2];

void main() {
    uvec4 place = place_of(u_jobs[v_job], VT_POSITION);
    vec3 from = uintBitsToFloat(place.xyz), way = octahedral_way(vec2(own_texel()) + 0.5, 32.0);
    Path path = follow_ray(from, way, place.w == VT_FREE ? VT_FAR : -1.0, VT_PRESENT, -1, 1e30);
    vec3 share = scattered_share(path), at = path.is_open ? from : path.end.position, normal = path.is_open ? way : path.end.normal;
    vec3 light = path.glow + share * (direct_light(at, normal, share != vec3(0.0)) + probed_diffuse(at, normal).rgb);
    float sky = path.is_open ? min(min(path.through.r, path.through.g), path.through.b) : 0.0;
    if (path.is_open) light += (path.through - sky) * mirrored_open_sky(way, 0.2);
    vt_out[0] = vec4(storable(light), sky);
    vt_out[1] = vec4(path.is_open ? 0.0 : min(1.0 / distance(at, from), 1e4));
}
#endif
