// The start of every shader that covers the viewport: one triangle at the far plane.
#include "common.glsl"

#ifdef VERTEX
layout(location = 0) in vec2 a_corner;

void main() {
    gl_Position = vec4(a_corner, vt_flipped(1.0), 1.0);
}
#else
uniform sampler2D source;
layout(location = 0) out vec4 vt_out;

// From (0, 0) at the viewport's top left to (1, 1).
vec2 viewport_uv() {
    return (gl_FragCoord.xy - u_viewport.xy) / u_viewport.zw;
}

vec2 source_texel() {
    return 1.0 / vec2(textureSize(source, 0));
}
#endif
