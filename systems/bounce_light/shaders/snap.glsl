// A probe's place: where each of its six faces looks from, and which way; then its position; then its fences.
//
// A face lights the surfaces that look the way it does. So if one of those lies behind it within a cell, it
// looks from that surface. It then has the light there, as a lightmap would, and not that of the air nearby.
#define VT_TILE ivec2(4, 2)
#include "tiles.glsl"

#ifdef FRAGMENT
#include "rays.glsl"

uniform usampler2D u_positions, u_planes;
layout(location = 0) out uvec4 vt_out;

void main() {
    int part = own_texel().y * 4 + own_texel().x;
    uvec4 place = texelFetch(u_positions, ivec2(v_job & 7, v_job >> 3), 0);
    vec3 position = uintBitsToFloat(place.xyz), axis = face_axis(part);
    float cell = node_of(own_slot()).w;
    Hit hit = nearest_hit(position, -axis, part < 6 ? 1.1 * cell : -1.0, VT_PRESENT);
    Landing at = landing_of(hit, position, -axis);
    bool snaps = hit.entity >= 0 && !at.is_inside && dot(at.normal, axis) > 0.4;
    if (snaps) position = at.position + axis * min(0.01 * cell + clearance(position), hit.distance);
    vt_out = uvec4(floatBitsToUint(position), packSnorm4x8(vec4(snaps ? at.normal : axis, snaps)));
    if (part == VT_POSITION) vt_out = place;
    if (part == VT_FENCE) vt_out = texelFetch(u_planes, ivec2(v_job & 7, v_job >> 3), 0);
}
#endif
