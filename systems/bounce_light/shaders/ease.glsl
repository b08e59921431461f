// Probes are traced a few at a time. What is shown follows them gently, so that no wave runs over the walls.
#define VT_TILE ivec2(4, 2)
#include "tiles.glsl"

#ifdef FRAGMENT
uniform sampler2D u_before;
uniform float u_share;
layout(location = 0) out vec4 vt_out;

void main() {
    vec4 before = texelFetch(u_before, ivec2(gl_FragCoord.xy), 0), latest = texelFetch(u_faces, ivec2(gl_FragCoord.xy), 0);
    vec3 light = mix(before.a > 0.0 ? before.rgb : latest.rgb, latest.rgb, u_share);
    vt_out = state_of(own_slot()) == 0u ? vec4(0.0) : vec4(light, min(before.a + u_share, latest.a));
}
#endif
