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

#ifdef VT_DITHER
// Up to half a step of the target's bytes, either way, so that a slow gradient shows no bands.
void vt_undithered();

void main() {
    vt_undithered();
    vec3 light = clamp(vt_out.rgb, 0.0, 1.0);
    vec3 stored = mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
    float offset = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));  // Roberts's R2 sequence
    vt_out.rgb = decode_srgb(vec4(floor(stored * 255.0 + mix(0.02, 0.98, offset)) / 255.0, 1.0)).rgb;
}
#define main vt_undithered
#endif
#endif
