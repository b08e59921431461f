// The start of every pass over probes. It covers the viewport, or the tiles, VT_TILE in size, of some slots.
#include "../../render/shaders/common.glsl"
#include "../../render/shaders/probes.glsl"

uniform int u_jobs[VT_PROBE_ROW];  // those slots
uniform int u_job_count;

#ifdef VERTEX
layout(location = 0) in vec2 a_corner;
flat out int v_job;

void main() {
    v_job = gl_InstanceID;
    gl_Position = vec4(a_corner, 0.0, 1.0);
#ifdef VT_TILE
#ifdef VT_TILE_BY_JOB
    ivec2 tile = ivec2(v_job & 7, v_job >> 3);
#else
    ivec2 tile = probe_tile(u_jobs[v_job]);
#endif
    if (u_job_count > 0) gl_Position.xy = (vec2(tile) + 0.5 + 0.5 * a_corner) * vec2(VT_TILE) / u_viewport.zw * 2.0 - 1.0;
#endif
}
#else
flat in int v_job;
uniform int u_probe_count;
uniform usampler2D u_places;  // see snap.glsl
uniform sampler2D u_faces;    // and gather.glsl

#define VT_POSITION 6  // the texels of a place after those of its six faces
#define VT_FENCE 7
#define VT_FREE 1u     // what a probe is, once it is placed
#define VT_BURIED 2u

#ifdef VT_TILE
int own_slot() {
    ivec2 tile = ivec2(gl_FragCoord.xy) / VT_TILE;
    return min(tile.y * VT_PROBE_ROW + tile.x, u_probe_count - 1);
}

ivec2 own_texel() {
    return ivec2(gl_FragCoord.xy) % VT_TILE;
}
#endif

// Where a slot's node is, and then the spacing of its grid.
vec4 node_of(int slot) {
    int number = 0;
    for (int n = 1; n < u_grid_count; n++) number += int(slot >= grid_at(n).first_slot);
    Grid grid = grid_at(number);
    int own = slot - grid.first_slot;
    ivec3 node = ivec3(own % grid.shape.x, own / grid.shape.x % grid.shape.y, own / (grid.shape.x * grid.shape.y)) - grid.wrap;
    return vec4(grid.corner + vec3(node + grid.shape * ivec3(lessThan(node, ivec3(0)))) * grid.spacing, grid.spacing);
}

ivec2 small_texel(int slot, int part) {
    return probe_tile(slot) * ivec2(4, 2) + ivec2(part & 3, part >> 2);
}

uvec4 place_of(int slot, int part) {
    return texelFetch(u_places, small_texel(slot, part), 0);
}

// 0 if it has not been placed since its grid slid.
uint state_of(int slot) {
    vec4 node = node_of(slot);
    uvec4 place = place_of(slot, VT_POSITION);
    return all(lessThan(abs(uintBitsToFloat(place.xyz) - node.xyz), vec3(0.95 * node.w))) ? place.w : 0u;
}

// In the order +X, -X, +Y, -Y, +Z, -Z.
vec3 face_axis(int face) {
    return vec3(equal(ivec3(face >> 1), ivec3(0, 1, 2))) * float(1 - 2 * (face & 1));
}

// How bright a probe's surroundings are. Its mirror is stored over this, and so follows the light at once.
float brightness_of(int slot) {
    vec3 sum = vec3(0.0);
    for (int face = 0; face < 6; face++) sum += texelFetch(u_faces, small_texel(slot, face), 0).rgb;
    return dot(sum, VT_LUMINANCE) / 6.0 + 1e-3;
}

// Which node a mirror was made for, in numbers that half floats hold exactly.
vec3 mirror_mark(int slot) {
    vec4 node = node_of(slot);
    return mod(floor(node.xyz / node.w + 0.3183), 1024.0) + 2.0;
}

uint packed_light(vec3 light) {
    light = clamp(storable(light), 0.0, 6e4);
    float power = max(ceil(log2(max(max(light.r, light.g), max(light.b, 1e-9)) / 511.0)), -24.0);
    uvec3 parts = min(uvec3(light * exp2(-power) + 0.5), 511u);
    return parts.r | parts.g << 9u | parts.b << 18u | uint(power + 24.0) << 27u;
}

// The direction of a texel of an octahedral map. The map has a rim one texel wide, which continues it.
vec3 octahedral_way(vec2 pixel, float side) {
    vec2 at = (pixel - 1.0) / (side - 2.0) * 2.0 - 1.0;
    if (abs(at.x) > 1.0) at = vec2(sign(at.x) * 2.0 - at.x, -at.y);
    if (abs(at.y) > 1.0) at = vec2(-at.x, sign(at.y) * 2.0 - at.y);
    float up = 1.0 - abs(at.x) - abs(at.y);
    if (up < 0.0) at = (1.0 - abs(at.yx)) * (step(0.0, at) * 2.0 - 1.0);
    return normalize(vec3(at.x, up, at.y));
}
#endif
