// Stores what look.glsl saw as three octahedral maps: at the left a sharp one, 32 texels across; beside that one
// of 16 with the nearness and the probe's mark; and below that a blurred one of 8, for rough surfaces.
#define VT_TILE ivec2(48, 32)
#include "tiles.glsl"

#ifdef FRAGMENT
uniform sampler2D u_seen, u_distances;
layout(location = 0) out vec4 vt_out;

vec2 seen_uv(vec3 way) {
    return (vec2(v_job & 7, v_job >> 3) * 32.0 + 1.0 + octahedral_uv(way) * 30.0) / 256.0;
}

void main() {
    ivec2 texel = own_texel();
    int slot = own_slot(), n = 0;
    bool is_blurred = texel.x >= 32 && texel.x < 40 && texel.y >= 16 && texel.y < 24;
    vec3 axis = is_blurred ? octahedral_way(vec2(texel & 7) + 0.5, 8.0) : octahedral_way(vec2(texel & 15) + 0.5, 16.0);
    vec3 side = normalize(cross(axis, vec3(0.267, 0.802, 0.535)));
    vec4 sum = vec4(0.0);
    do {
        vec2 disc = spiral_point(n, 96);
        vec3 way = axis + mat2x3(side, cross(axis, side)) * disc * (0.3 + 0.6 * dot(disc, disc));
        sum += textureLod(u_seen, seen_uv(way), 0.0) / 96.0;
    } while (++n < 96 && is_blurred);
    if (texel.x < 32) sum = texelFetch(u_seen, ivec2(v_job & 7, v_job >> 3) * 32 + texel, 0);
    vt_out = vec4(storable(sum.rgb / brightness_of(slot)), sum.a);
    if (texel.x >= 32 && texel.y < 16) vt_out = vec4(textureLod(u_distances, seen_uv(axis), 0.0).r, mirror_mark(slot));
}
#endif
