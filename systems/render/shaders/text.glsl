#include "screen.glsl"

#ifdef FRAGMENT
uniform vec4 u_color;
uniform vec4 u_background;
#ifdef VT_EMOJI
uniform sampler2D u_emoji;  // premultiplied
#endif

void main() {
    vec4 under = vec4(u_background.rgb, 1.0) * u_background.a;
#ifdef VT_EMOJI
    vec4 emoji = texture(u_emoji, viewport_uv()) * u_color.a;
    under = emoji + under * (1.0 - emoji.a);
#endif
    float ink = texture(source, viewport_uv()).r * u_color.a;
    vt_out = mix(under, vec4(u_color.rgb, 1.0), ink);
}
#endif
