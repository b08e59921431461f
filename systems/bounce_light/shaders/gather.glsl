// The light on each of a probe's faces: what trace.glsl found, and one more bounce of what the probes have.
// The last channel is 1 once the probe has been traced.
#define VT_TILE ivec2(4, 2)
#include "tiles.glsl"

#ifdef FRAGMENT
uniform usampler2D u_hits;
layout(location = 0) out vec4 vt_out;

void main() {
    int slot = own_slot(), face = min(own_texel().y * 4 + own_texel().x, 5), n = 0;
    uint state = state_of(slot);
    vec3 from = uintBitsToFloat(place_of(slot, face).xyz), sum = vec3(0.0);
    ivec2 first = probe_tile(slot) * ivec2(24, 16) + ivec2(face % 3, face / 3) * 8;
    float cell = node_of(slot).w;
    do {
        uvec4 hit = texelFetch(u_hits, first + ivec2(n & 7, n >> 3), 0);
        vec4 color = unpackUnorm4x8(hit.y);
        vec3 offset = (vec3(unpackUnorm2x16(hit.z), unpackUnorm2x16(hit.w).x) * 2.0 - 1.0) * exp2(round(color.a * 255.0));
        vec3 normal = unit_or_zero(vec3(uvec3(hit.w >> 16u, hit.w >> 21u, hit.w >> 26u) & 31u) - 15.0);
        sum += unpacked_light(hit.x, 1.0) + color.rgb * color.rgb * probed_diffuse(from + offset * cell, normal).rgb;
    } while (++n < 64 && state == VT_FREE);
    vt_out = vec4(state == VT_FREE ? storable(sum / 64.0) : vec3(0.0), state != 0u);
}
#endif
