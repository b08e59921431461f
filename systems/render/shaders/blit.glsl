#include "screen.glsl"
#include "material.glsl"

#ifdef FRAGMENT
#ifdef VT_USER_LIGHTS
#include "lights.glsl"
#endif
#ifdef VT_USER_SURROUNDINGS
#include "surroundings.glsl"
#endif
#include "effect_libraries.glsl"
bool vt_discarded = false;  // what a user's `discard` sets
#pragma user_code

void main() {
    vec2 uv = viewport_uv();
#ifdef VT_EACH_SAMPLE
    find_added_light(uv);
#endif
#ifdef VT_USER_EFFECT
    vec4 color = effect(uv) * material_color(uv);
#else
    vec4 color = texture(source, uv);
#ifdef VT_SOURCE_REVERSED
    color.r = 1.0 - color.r;
#endif
#ifdef VT_SOURCE_PREMULTIPLIED
    color.rgb /= max(color.a, 1e-6);
#endif
    color *= material_color(uv);
#endif
#ifdef VT_DEFERRED_DISCARD
    if (vt_discarded) discard;
#endif
#ifdef VT_CLIP
    if (color.a < u_cutoff) discard;
#endif
#ifdef VT_INTO_DEPTH
    gl_FragDepth = vt_flipped(color.r);
#endif
    vt_out = for_blending(color);
#ifdef VT_DITHER
    // Up to half a step of the target's bytes, either way, so that a slow gradient shows no bands.
    vec3 light = clamp(vt_out.rgb, 0.0, 1.0);
    vec3 stored = mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
    float offset = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));  // Roberts's R2 sequence
    vt_out.rgb = decode_srgb(vec4(floor(stored * 255.0 + mix(0.02, 0.98, offset)) / 255.0, 1.0)).rgb;
#endif
}
#endif
