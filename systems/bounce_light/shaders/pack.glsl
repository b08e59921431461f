// A probe as lit shaders read it, so that they need two texels of each. For each octant that a normal may lie
// in, a texel has the three faces that it blends, and how far the probe has faded in. Then come its fences; and
// then its position, and the brightness that its mirror is to have, or 0 if it has none.
#define VT_TILE ivec2(10, 1)
#include "tiles.glsl"

#ifdef FRAGMENT
layout(location = 0) out uvec4 vt_out;

void main() {
    int slot = own_slot(), part = own_texel().x;
    uint state = state_of(slot);
    for (int axis = 0; axis < 3; axis++) {
        vec4 face = texelFetch(u_faces, small_texel(slot, 2 * axis + (part >> axis & 1)), 0);
        vt_out[axis] = packed_light(face.rgb);
        vt_out.w = state == 0u ? 0u : uint(face.a * 255.0 + 0.5);
    }
    if (part == 8) vt_out = place_of(slot, VT_FENCE);
    if (part == 9) {
        ivec2 mark = min(probe_tile(slot) * ivec2(48, 32) + ivec2(32, 0), textureSize(u_probe_mirrors, 0) - 1);
        bool has_mirror = state == VT_FREE && texelFetch(u_probe_mirrors, mark, 0).gba == mirror_mark(slot);
        vt_out = uvec4(place_of(slot, VT_POSITION).xyz, floatBitsToUint(has_mirror ? brightness_of(slot) : 0.0));
    }
}
#endif
